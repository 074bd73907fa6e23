"""Train an encoder on a GPU, in JAX, with the scenes made there too.

    python pack.py CORPUS NOISE ROOMS PACK     # these two where Wakelamp is installed
    python teacher.py PACK
    pip install 'jax[cuda13]' optax numba soundfile torch transformers
    python unpack.py PACK
    python train.py PACK IN.npz OUT.npz STEPS

IN.npz is a model's `weights.npz`. Put OUT.npz in its place in a copy of the model's folder, and
`wakelamp pretrain --base COPY` trains its verifier.
"""

import re
import sys
from collections import deque
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import encoder
import jax
import jax.numpy as jnp
import numpy as np
import optax
import scenes
from encoder import Weights
from jax import Array
from plans import STEPS, Plan, Planner

SCENES = 256  # a batch
# The network has no norms. With a higher rate and less decay, a long run diverges.
RATE, WEIGHT_DECAY, WARM_UP_STEPS = 1.5e-3, 0.05, 200
GUESSER = 256  # channels between the encoder and its guess at the teacher's frames
REPORT_STEPS, HELD_BACK_BATCHES = 4000, 12
_BLOCK = re.compile(r"\d+")

Batch = tuple[Array, ...]


def load(path: Path) -> Weights:
    """The blocks' weights are stacked, so that the optimiser takes them all at once."""
    stored = {
        key.removeprefix("encoder/"): array
        for key, array in np.load(path).items()
        if key.startswith("encoder/")
    }
    weights = {name: array for name, array in stored.items() if not _BLOCK.search(name)}
    blocks = range(sum(name.startswith("filter") for name in stored))
    for first in (name for name in stored if _BLOCK.findall(name) == ["0"]):
        stack = [stored[first.replace("0", str(block))] for block in blocks]
        weights[first.replace("0", "")] = np.stack(stack)
    rng, channels = np.random.default_rng(0), len(weights["exit.kernel"])
    for layer, rows, columns in ("guesser", channels, GUESSER), ("guess", GUESSER, 64):
        weights[f"{layer}.kernel"] = rng.normal(0, 0.1 / rows**0.5, (rows, columns))
        weights[f"{layer}.bias"] = np.zeros(columns)
    return {name: jnp.asarray(array, jnp.float32) for name, array in weights.items()}


def save(path: Path, weights: Weights) -> None:
    arrays = {}
    for name, array in jax.device_get(weights).items():
        layer, dot, part = name.partition(".")
        if layer in {"filter", "mixer", "projection"}:
            arrays |= {f"encoder/{layer}{at}{dot}{part}": one for at, one in enumerate(array)}
        elif not layer.startswith("guess"):
            arrays[f"encoder/{name}"] = array
    np.savez(path, format=2, **arrays)


def _matrices(weights: Weights) -> dict[str, optax.contrib.MuonDimensionNumbers | None]:
    return {
        name: optax.contrib.MuonDimensionNumbers(array.ndim - 2, array.ndim - 1)
        if name.endswith("kernel") and name != "exit.kernel"
        else None
        for name, array in weights.items()
    }


# At a rate of 1, which `learn` scales.
OPTIMISER = optax.chain(
    optax.clip_by_global_norm(2),
    optax.contrib.muon(
        1,
        weight_decay=WEIGHT_DECAY,
        adam_b2=0.98,
        adam_weight_decay=WEIGHT_DECAY,
        consistent_rms=0.2,
        muon_weight_dimension_numbers=_matrices,
    ),
)


@jax.jit
def learn(
    weights: Weights, state: optax.OptState, batch: Batch, rate: float
) -> tuple[Weights, optax.OptState, Array]:
    """Also returns the two losses that it lowers: CTC, and the error in the teacher's frames."""
    spectra, taught, is_speech, labels, windows = batch
    (logits, guess), back = jax.vjp(lambda named: encoder.run(named, spectra), weights)
    loss, slope = encoder.ctc(logits.reshape(len(labels), STEPS, -1), labels, windows)
    phonemes, values = (labels > 0).sum(), is_speech.sum() * guess.shape[1]
    error = (guess - taught.reshape(guess.shape)) * is_speech.reshape(-1, 1)
    [gradients] = back((slope.reshape(logits.shape) / phonemes, error * (2 / values)))
    updates, state = OPTIMISER.update(gradients, state, weights)
    weights = jax.tree.map(lambda old, update: old + rate * update, weights, updates)
    return weights, state, jnp.stack([loss / phonemes, jnp.square(error).sum() / values])


def batches(sounds: scenes.Sounds, planner: Planner, steps: int, seed: int) -> Iterator[Batch]:
    def draw(step: int) -> Plan:
        return jax.device_put(planner.draw(SCENES, seed, step))

    key = jax.random.key(seed)
    with ThreadPoolExecutor(4) as pool:
        ahead = deque(pool.submit(draw, step) for step in range(8))
        for step in range(steps):
            ahead.append(pool.submit(draw, step + len(ahead)))
            plan = ahead.popleft().result()
            yield *scenes.render(sounds, plan, key, step), plan.labels, plan.windows


def main(pack: Path, start: Path, out: Path, steps: int) -> None:
    """The rate falls evenly to nothing."""
    arrays = {name: np.load(pack / f"{name}.npy", "r") for name in ("speech", "taught")}
    sounds = jax.device_put(arrays | dict(np.load(pack / "sounds.npz")))
    held_back = list(batches(sounds, Planner(pack, held_back=True), HELD_BACK_BATCHES, 0))
    weights, best = load(start), np.inf
    state, recent = OPTIMISER.init(weights), deque[Array](maxlen=50)
    for step, batch in enumerate(batches(sounds, Planner(pack, held_back=False), steps, 1), 1):
        rate = RATE * min(step / WARM_UP_STEPS, 1 - step / steps)
        weights, state, losses = learn(weights, state, batch, rate)
        recent.append(losses)
        recent[0].block_until_ready()  # or batches would be queued without limit
        if step % REPORT_STEPS == 0 or step == steps:
            held = np.mean([learn(weights, state, one, 0.0)[2] for one in held_back], axis=0)
            sys.stdout.write(f"Step {step}: {np.mean(recent, axis=0)}, held back {held}\n")
            best = min(best, held[0])
            if not held[0] < best * 1.5:
                sys.exit(f"The loss has run away. Go on from {out} at a lower RATE.")
            save(out, weights)


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:4]), int(sys.argv[4]))
