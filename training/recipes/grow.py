"""Start an encoder of today's shape from a trained one that has no front, and one layer a block.

    python grow.py OLD_MODEL CORPUS ROOMS NEW_MODEL

The new one hears almost as the old one does. Go on with `wakelamp pretrain --base NEW_MODEL`.
"""

import sys
from pathlib import Path

import numpy as np
import tensorflow as tf
from numpy.typing import NDArray

from wakelamp.lamp import model
from wakelamp_training.augment import streams
from wakelamp_training.augment.effects import Augmenter
from wakelamp_training.augment.noise import Noise
from wakelamp_training.corpora import speech
from wakelamp_training.models import export, model_folder, networks, weights
from wakelamp_training.models.networks import ENCODER, INPUT_SCALE, Stack
from wakelamp_training.train import loop

FRONT_STEPS, STREAM_FRAMES, STREAMS = 1200, 1500, 400
FILTER_SPREAD, MIXER_SPREAD = 0.6, 0.6  # of their outputs, so that all weights are of like size

Array = NDArray[np.float32]


def regressed(inputs: Array, outputs: Array) -> tuple[Array, Array]:
    """Return the kernel and bias that come nearest."""
    solution = np.linalg.lstsq(np.pad(inputs, ((0, 0), (0, 1)), constant_values=1), outputs)[0]
    return solution[:-1], solution[-1]


def tamed(taps: Array) -> Array:
    """A channel that was silent would get huge taps, and the new front may wake it."""
    norms = np.linalg.norm(taps, axis=1, keepdims=True)
    usual = np.median(norms)
    return np.where(norms > 5 * usual, taps * usual / norms, taps)


def blocks(old: Stack, features: Array) -> tuple[dict[str, Array], float]:
    """Return all after the entry, with a stream that is centred, and the stream's new unit."""
    seen = {name: tensor.numpy() for name, tensor in old.activations(features).items()}
    streams = [seen[f"stream{at}"] for at in range(len(old.blocks) + 1)]
    unit = float(np.mean([stream.std(axis=0) for stream in streams]))
    means = [0, *(stream.mean(axis=0) for stream in streams[1:])]
    grown = {}
    for at in old.blocks:
        taps, (kernel, bias) = old.named[f"filter{at}"].numpy(), old.folded(f"mixer{at}")
        filtered, hidden = seen[f"filter{at}"], seen[f"mixer{at}"]
        kept = np.argsort(-hidden.std(axis=0))[: ENCODER.hidden]
        spread = (filtered.std(axis=0) + 1e-3) / FILTER_SPREAD
        gain = MIXER_SPREAD / (filtered @ kernel).numpy().std(axis=0)[kept]
        bias += (taps.sum(axis=(0, 1, 3)) * means[at]) @ kernel.numpy()
        grown[f"filter{at}"] = tamed(taps * (unit / spread)[:, None])
        grown[f"mixer{at}.kernel"] = kernel.numpy()[:, kept] * spread[:, None] * gain
        grown[f"mixer{at}.bias"] = bias.numpy()[kept] * gain
        added = (hidden + means[at] - means[at + 1]) / unit
        projection = regressed(hidden[:, kept] * gain, added)
        grown[f"projection{at}.kernel"], grown[f"projection{at}.bias"] = projection
    kernel, bias = (part.numpy() for part in old.folded("exit"))
    return grown | {"exit.kernel": kernel * unit, "exit.bias": bias + means[-1] @ kernel}, unit


def front(old: Stack, unit: float, heard: list[Array]) -> dict[str, Array]:
    """Teach a spectral front to give what the old entry gives."""
    fresh = networks.new_encoder().arrays()
    new = Stack(
        {name: fresh[name] for name in fresh if name[:4] in ("band", "patc", "entr", "exit")}
    )
    new.named["exit.kernel"].trainable = new.named["exit.bias"].trainable = False
    kernel, bias = old.folded("entry")

    def losses(features: tf.Tensor) -> loop.Losses:
        wanted = tf.nn.relu(features @ kernel + bias) / unit
        return {
            "error": tf.reduce_mean((new(features)[0] - wanted) ** 2) / tf.reduce_mean(wanted**2)
        }

    def batch(step: int, index: int) -> loop.Batch:
        return (heard[(step * loop.STREAMS + index) % len(heard)],)

    checkpoint = loop.checkpoint_for(kernel.numpy())
    loop.fit(new, losses, batch, loop.Schedule(FRONT_STEPS, FRONT_STEPS), checkpoint, rate=8e-3)
    checkpoint.unlink()
    return dict(new.arrays())


def main(source: Path, corpus: Path, rooms: Path, out: Path) -> None:
    old, earlier = Stack(weights.load(source, "encoder")), model.load(source).description
    spoken = speech.load(corpus, rooms_folder=rooms).training
    augmenter, rng = Augmenter(Noise(), [one.clip for one in spoken]), np.random.default_rng(0)
    inputs = []
    for _ in range(STREAMS):
        streams.add_speech(stream := streams.Stream(), STREAM_FRAMES, spoken, augmenter, rng)
        inputs.append(stream.inputs())
    heard = [rows.astype(np.float32) * INPUT_SCALE for rows in inputs]
    rest, unit = blocks(old, np.concatenate(heard[:40]))
    encoder = Stack(front(old, unit, heard) | rest)
    record = {key: value for key, value in earlier.training.items() if key.startswith("encoder_")}
    model_folder.write(
        out,
        export.to_tflite(encoder, networks.idle_head(encoder), np.concatenate(inputs[:3])),
        {"encoder": encoder.arrays()},
        verifier=model.load(source).network.verifier or {},
        decoding=earlier.decoding,
        credited=earlier.credits,
        training=record | {"encoder_command": f"{record['encoder_command']}; then grow.py"},
    )


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
