"""Readies a trained stack for int8: its channels' units, its weights' rounding and its ranges."""

from dataclasses import dataclass

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray
from wakelamp._engine import lib

from wakelamp.engine.frontend import BANDS, INPUT_FRAMES
from wakelamp_training.models import networks
from wakelamp_training.models.networks import Stack
from wakelamp_training.models.weights import Weights

Array = NDArray[np.float32]
Ranges = dict[str, tuple[float, float]]

_DAMPING = 0.01  # of the inputs' mean power, so that rounding leans on no rare correlation
_OUTPUTS = "logits", "evidence"  # whose extremes matter most


@dataclass(frozen=True)
class Quantised:
    """Each kernel is on its int8 grid. Each tensor of a step has its least and greatest value."""

    weights: Weights
    ranges: Ranges
    embeddings: Array  # for the inputs that it was made with,
    units: Array  # and what one of each channel stands for


def _activations(stack: Stack, inputs: Array) -> dict[str, Array]:
    return {name: np.asarray(tensor) for name, tensor in stack.activations(inputs).items()}


def _peaks(activations: Array) -> Array:
    return np.abs(activations).reshape(-1, activations.shape[-1]).max(axis=0)


def _units(peaks: Array) -> Array:
    """A tensor has one int8 scale, so each channel is put in a unit that fills it about as well."""
    return np.maximum(peaks, peaks.max() / 100 + 1e-9) ** 0.75


def _equalised(stack: Stack, inputs: Array, input_units: Array) -> tuple[dict[str, Array], Array]:
    """Return weights with no norms that give the same logits, and the embedding's units."""
    peaks = {name: _peaks(one) for name, one in _activations(stack, inputs * input_units).items()}
    streams = [one / (one.max() or 1) for name, one in peaks.items() if name.startswith("stream")]
    stream = _units(np.mean(streams, axis=0))
    weights = {}

    def convert(layer: str, taken: Array, given: Array) -> Array:
        kernel, bias = map(np.asarray, stack.folded(layer))
        weights[f"{layer}.kernel"] = kernel * np.resize(taken, len(kernel))[:, None] / given
        weights[f"{layer}.bias"] = bias / given
        return given

    units = input_units
    for layer in ("bands", "patches") if "bands" in peaks else ():
        units = convert(layer, units, _units(peaks[layer]))
    convert("entry", units, stream)
    for block in stack.blocks:
        name, mixer, projection = (f"{kind}{block}" for kind in networks.BLOCK_LAYERS)
        units = _units(peaks[name])
        weights[name] = stack.named[name].numpy() * (stream / units)[:, None]
        if f"{projection}.kernel" in stack.named:
            convert(projection, convert(mixer, units, _units(peaks[mixer])), stream)
        else:
            convert(mixer, units, stream)
    convert("exit", stream, np.ones(1, np.float32))
    return weights | (_live_patches(weights, peaks["patches"]) if "bands" in peaks else {}), stream


def _live_patches(weights: Weights, peaks: Array) -> dict[str, Array]:
    """Leave out the front's channels that never fire, in the whole tiles that the engine takes."""
    spare = (peaks == 0).sum() // lib.WL_TILE_CHANNELS * lib.WL_TILE_CHANNELS
    kept = np.sort(np.argsort(peaks)[min(spare, len(peaks) - 1) :])
    entry = weights["entry.kernel"]
    by_position = entry.reshape(-1, len(peaks), entry.shape[1])
    return {
        **{name: weights[name][..., kept] for name in ("patches.kernel", "patches.bias")},
        "entry.kernel": by_position[:, kept].reshape(-1, entry.shape[1]),
    }


def rounded(kernel: Array, inputs: Array) -> Array:
    """Round the rows in turn, and have the later ones make up for each error, as GPTQ does.

    Each column's largest weight is kept, since the converter takes the column's scale from it.
    """
    inputs = inputs.reshape(-1, len(kernel))
    power = (inputs.T @ inputs).astype(float)
    power += np.eye(len(power)) * (_DAMPING * power.diagonal().mean() + 1e-9)
    shares = np.linalg.cholesky(np.linalg.inv(power)).T
    scales = np.abs(kernel).max(axis=0) / 127 + 1e-30
    steps, largest = kernel / scales.astype(float), np.abs(kernel).argmax(axis=0)
    for at, row in enumerate(steps):
        whole = np.where(largest == at, 127 * np.sign(kernel[at]), np.rint(row).clip(-127, 127))
        steps[at:] -= np.outer(shares[at, at:] / shares[at, at], row - whole)
    return (steps * scales).astype(np.float32)


def _windows(image: Array, window: tuple[int, int]) -> Array:
    """Return what a convolution of the front multiplies, from `[image, time, band, channel]`."""
    return np.moveaxis(sliding_window_view(image, window, (1, 2))[:, :, ::2], 3, -1)


def _range(tensor: Array, clipped_share: float) -> tuple[float, float]:
    steps = tensor.reshape(len(tensor), -1)
    least = np.quantile(steps.min(axis=1), clipped_share)
    return min(float(least), 0), max(float(np.quantile(steps.max(axis=1), 1 - clipped_share)), 1e-6)


def quantised(
    stack: Stack,
    inputs: Array,
    input_units: Array,
    clipped_share: float = 0,
    evidence: Weights | None = None,
) -> Quantised:
    """In `clipped_share` of the steps, a hidden tensor may go past its range, for finer steps."""
    weights, units = _equalised(stack, inputs, input_units)
    seen = _activations(Stack(weights), inputs)
    embeddings = seen[f"stream{len(stack.blocks)}"]
    taken = {"entry": seen.get("patches", inputs), "exit": embeddings}
    if "bands" in seen:
        seen["spectra"] = inputs.reshape(-1, INPUT_FRAMES, BANDS) @ networks.INVERSE_DCT
        taken["bands"] = _windows(seen["spectra"][..., None], networks.BANDS_WINDOW)
        taken["patches"] = _windows(seen["bands"], networks.PATCHES_WINDOW)
        seen |= {name: seen[name][0] for name in ("bands", "patches")}
    for at in stack.blocks:
        taken |= {f"mixer{at}": seen[f"filter{at}"], f"projection{at}": seen[f"mixer{at}"]}
        seen[f"projection{at}"] = seen[f"stream{at + 1}"] - seen[f"stream{at}"]
    seen["logits"] = embeddings @ weights["exit.kernel"] + weights["exit.bias"]
    if evidence:
        weights["evidence.kernel"] = evidence["kernel"] * units[:, None]
        weights["evidence.bias"], taken["evidence"] = evidence["bias"], embeddings
        seen["evidence"] = embeddings @ weights["evidence.kernel"] + evidence["bias"]
    for layer, own in taken.items():
        if (name := f"{layer}.kernel") in weights:
            weights[name] = rounded(weights[name], own)
    ranges = {
        name: _range(one, clipped_share * (name not in _OUTPUTS)) for name, one in seen.items()
    }
    return Quantised(weights, ranges, embeddings, units)
