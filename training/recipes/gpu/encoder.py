"""`wakelamp_training.models.networks.Stack` and its CTC loss, for a GPU."""

from collections.abc import Mapping

import jax
import jax.numpy as jnp
import numpy as np
from jax import Array
from plans import BANDS, STEP_FRAMES

Weights = Mapping[str, Array]
INPUT_FRAMES = 5
TAUGHT_BLOCKS = 8  # the teacher's frames are predicted from this many
_IMPOSSIBLE = -1e9


def _earlier(rows: Array, steps: int) -> Array:
    return jnp.pad(rows, ((steps, 0), (0, 0)))[: len(rows)]


def _as_dense(kernel: Array, bias: Array, times: int, width: int, bands: int) -> list[Array]:
    """Lay out a convolution that moves two bands at a time as one matrix, which is far faster."""
    positions = np.arange(0, bands - width + 1, 2)
    places = np.arange(bands)[:, None, None] == positions[:, None] + np.arange(width)
    kernel = kernel.reshape(times, width, -1, len(bias))
    matrix = jnp.einsum("bpw,twic->tbipc", places.astype(kernel.dtype), kernel)
    return [matrix.reshape(-1, len(positions) * len(bias)), jnp.tile(bias, len(positions))]


def run(weights: Weights, spectra: Array) -> tuple[Array, Array]:
    """Map one stream of frames to its logits, and its guess at the teacher's frames."""
    named = {name: array.astype(spectra.dtype) for name, array in weights.items()}

    def dense(layer: str, inputs: Array, *block: int) -> Array:
        return inputs @ named[f"{layer}.kernel"][block] + named[f"{layer}.bias"][block]

    steps = spectra.reshape(-1, STEP_FRAMES * BANDS)
    inputs = jnp.hstack([_earlier(steps, 1), steps])[:, -INPUT_FRAMES * BANDS :]
    matrix, bias = _as_dense(named["bands.kernel"], named["bands.bias"], INPUT_FRAMES, 5, BANDS)
    bands = jax.nn.relu(inputs @ matrix + bias)
    matrix, bias = _as_dense(named["patches.kernel"], named["patches.bias"], 2, 4, 18)
    patches = jax.nn.relu(jnp.hstack([_earlier(bands, 1), bands]) @ matrix + bias)
    streams = [jax.nn.relu(dense("entry", patches))]
    for block, taps in enumerate(weights["filter"][:, 0, :, :, 0]):
        padded = jnp.pad(streams[-1], ((len(taps) - 1, 0), (0, 0)))
        branch = sum(padded[at : at + len(steps)] * tap for at, tap in enumerate(taps))
        branch = jax.nn.relu(dense("mixer", branch.astype(spectra.dtype), block))
        streams.append(streams[-1] + dense("projection", branch, block))
    guess = dense("guess", jax.nn.relu(dense("guesser", streams[TAUGHT_BLOCKS])))
    return dense("exit", streams[-1]).astype(jnp.float32), guess.astype(jnp.float32)


def _arrivals(emitted: Array, first: Array) -> Array:
    """The log-probability of arriving in each state at each step. Odd states are labels."""

    def step(arriving: Array, row: Array) -> tuple[Array, Array]:
        padded = jnp.pad(arriving + row, ((0, 0), (2, 0)), constant_values=_IMPOSSIBLE)
        skips = jnp.where(np.arange(row.shape[1]) % 2, padded[:, :-2], _IMPOSSIBLE)
        return jnp.logaddexp(jnp.logaddexp(padded[:, 2:], padded[:, 1:-1]), skips), arriving

    return jax.lax.scan(step, first, emitted, unroll=8)[1]


def ctc(logits: Array, labels: Array, windows: Array) -> tuple[Array, Array]:
    """Return the summed loss of `[scene, step, label]`, and its gradient.

    Each label must come within its window of steps.
    """
    scenes, steps, size = logits.shape
    logs = jax.nn.log_softmax(logits)
    states = jnp.pad(jnp.stack([0 * labels, labels], 2).reshape(scenes, -1), ((0, 0), (0, 1)))
    windows = jnp.pad(jnp.repeat(windows, 2, axis=1), ((0, 0), (0, 1), (0, 0)))
    state, last = jnp.arange(states.shape[1]), 2 * (labels > 0).sum(axis=1, keepdims=True)
    time = jnp.arange(steps)[:, None, None]
    allowed = (state % 2 == 0) | (windows[..., 0] <= time) & (time < windows[..., 1])
    emitted = jnp.take_along_axis(logs.swapaxes(0, 1), states[None], axis=2)
    emitted = jnp.where(allowed & (state <= last), emitted, _IMPOSSIBLE)
    # The backward sweep is the forward one, on the scene reversed.
    firsts = jnp.vstack([state <= jnp.minimum(last, 1), (state >= last - 1)[:, ::-1]])
    both = _arrivals(
        jnp.hstack([emitted, emitted[::-1, :, ::-1]]), jnp.where(firsts, 0, _IMPOSSIBLE)
    )
    through = both[:, :scenes] + emitted + both[::-1, scenes:, ::-1]
    shares = jnp.einsum("tbs,bsl->btl", jax.nn.softmax(through), jax.nn.one_hot(states, size))
    return -jax.nn.logsumexp(through[-1], axis=1).sum(), jnp.exp(logs) - shares
