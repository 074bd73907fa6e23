"""Make the table that whitens the frames of templates, from about an hour of any speech.

    python whitening.py SPEECH host_tools/wakelamp/engine/whitening.npy

Templates that lamps have stored depend on the table, so a new one needs new formats for them.
"""

import sys
from pathlib import Path

import numpy as np

from wakelamp import audio, image
from wakelamp.audio.folders import audio_under
from wakelamp.engine import frontend
from wakelamp.engine.binding import Engine
from wakelamp.engine.verifier import NO_ACCENT
from wakelamp.lamp import model as models
from wakelamp.support.phonemes import ARPABET

FILES = 500
PADDING_SAMPLES = frontend.SAMPLE_RATE // 2  # of faint hiss, since a lamp hears pauses too


def main(speech: Path, table: Path) -> None:
    network = models.load().network
    engine, random = Engine(image.pack(network, [])), np.random.default_rng(0)
    labels = [1 + network.decoding.phonemes.index(phoneme) for phoneme in ARPABET]
    paths, frames = audio_under(speech), []
    for path in paths[:: max(1, len(paths) // FILES)]:
        samples = np.pad(audio.read(path), PADDING_SAMPLES)
        samples = audio.to_samples(samples / 32768 + random.normal(0, 1e-4, len(samples)))
        outputs = engine.network_outputs(frontend.network_inputs(frontend.mel_power(samples)))
        logits = outputs[: len(outputs) // 2 * 2, : network.logits.size] * network.logits.scale
        costs = np.minimum(logits.max(axis=1, keepdims=True) - logits, NO_ACCENT)[:, labels]
        frames.append((costs[::2] + costs[1::2]) / 2)
    costs = np.concatenate(frames)
    costs -= costs.mean(axis=1, keepdims=True)
    variances, axes = np.linalg.eigh(np.cov(costs.T))  # the first is 0, after that subtraction
    matrix = (axes[:, 1:] / np.sqrt(variances[1:])) @ axes[:, 1:].T
    np.save(table, np.vstack([costs.mean(axis=0), matrix]).astype(np.float32))


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
