"""Untrained models of any shape, for tests of what does not depend on the weights."""

from itertools import count

import numpy as np

from wakelamp.engine.layers import Addition, Network, Tensor, Weighted
from wakelamp.lamp.model import Description, Model, TypedRule


def random_model(width, head_width, blocks, seed=0):
    rng, indices, layers = np.random.default_rng(seed), count(), []

    def tensor(size):
        return Tensor(next(indices), size, rng.uniform(0.05, 0.15), int(rng.integers(-40, 20)))

    def weighted(source, size, taps=0, relu=False):
        weights = rng.integers(-128, 128, (taps, size) if taps else (size, source.size), np.int8)
        scales = rng.uniform(0.5, 2, size) / weights.std() / np.sqrt(taps or source.size)
        bias = rng.integers(-3000, 3000, size, np.int32)
        layers.append(Weighted(bool(taps), source, tensor(size), relu, weights, scales, bias))
        return layers[-1].output

    def block(source, taps):
        mixed = weighted(weighted(source, source.size, taps), source.size, relu=True)
        layers.append(Addition(source, mixed, tensor(source.size), relu=taps == 1))
        return layers[-1].output

    features = tensor(200)
    embedding = weighted(features, width, relu=True)
    for _ in range(blocks):
        embedding = block(embedding, 7)
    logits = weighted(embedding, 40)
    heads = weighted(block(weighted(embedding, head_width), 1), 3)
    typed = TypedRule(base=-5, phonemes=[0] * 39)
    return Model(
        Description(network_sha256="0" * 64, phrases=[], typed=typed, credits=[], training={}),
        Network(tuple(layers), features, logits, heads),
    )
