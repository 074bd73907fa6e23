"""Untrained models of any shape, for tests of what does not depend on the weights."""

from dataclasses import replace
from itertools import count

import numpy as np

from wakelamp.engine import verifier
from wakelamp.engine.decoding import Decoding
from wakelamp.engine.layers import (
    Addition,
    Network,
    Patches,
    Tensor,
    Weighted,
    Window,
    evidence_size,
)
from wakelamp.lamp.model import Description, Model


def random_verifier(rng):
    """Its log-odds lie within a few units of 0."""
    weights = {name: rng.normal(0, 0.7, shape) for name, shape in verifier.shapes(40).items()}
    for name in "phoneme.kernel", "sentence.kernel", "output.kernel":
        weights[name] *= 1.4 / np.sqrt(len(weights[name]))
    weights["output.bias"] -= 1.5
    weights["slopes"] = np.abs(weights["slopes"]) / 4
    weights["accents"] = 6 + 2 * weights["accents"]
    return {name: array.astype(np.float32) for name, array in weights.items()}


def random_model(width, head_width, blocks, seed=0, *, front=0, hidden=0, evidence=False):
    """`front` is the channels of two convolutions, and `hidden` the width inside each block."""
    rng, indices, layers = np.random.default_rng(seed), count(), []

    def tensor(size):
        return Tensor(next(indices), size, rng.uniform(0.05, 0.15), int(rng.integers(-40, 20)))

    def add(source, shape, *, depthwise=False, relu=False, patches=None):
        size, depth = shape[::-1] if depthwise else shape
        weights = rng.integers(-128, 128, shape, np.int8)
        scales = rng.uniform(0.5, 2, size) / weights.std() / np.sqrt(depth)
        bias = rng.integers(-3000, 3000, size, np.int32)
        output = tensor(size * int(np.prod(patches.output_shape if patches else 1)))
        layers.append(Weighted(depthwise, source, output, relu, weights, scales, bias, patches))
        return output

    def dense(source, size, relu=False):
        return add(source, (size, source.size), relu=relu)

    def block(source, taps, hidden=0):
        filtered = add(source, (taps, source.size), depthwise=True)
        mixed = dense(filtered, hidden or source.size, relu=True)
        mixed = dense(mixed, source.size) if hidden else mixed
        layers.append(Addition(source, mixed, tensor(source.size), relu=taps == 1))
        return layers[-1].output

    def convolutions(source):
        first = add(source, (front, 25), relu=True, patches=Patches((5, 40), (5, 5), (1, 2)))
        window = replace(first, index=next(indices), size=2 * first.size)
        layers.append(Window(first, window))
        return add(window, (front, 6 * front), patches=Patches((2, 18), (2, 3), (1, 2)))

    features = tensor(200)
    embedding = dense(convolutions(features) if front else features, width, relu=True)
    for _ in range(blocks):
        embedding = block(embedding, 7, hidden)
    logits = dense(embedding, 40)
    heads = dense(block(dense(embedding, head_width), 1), 3)
    told = dense(embedding, evidence_size(40)) if evidence else None
    decoding = Decoding(beam=100)  # so that there are candidates
    hashes = {"network_sha256": "0" * 64, "verifier_sha256": "0" * 64}
    return Model(
        Description(**hashes, phrases=[], decoding=decoding, credits=[], training={}),
        Network(tuple(layers), features, logits, heads, told, decoding, random_verifier(rng)),
    )
