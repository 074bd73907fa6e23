"""Packs a network and its phrases into the bytes that the engine runs: see `engine/model.h`.

The image is made afresh for every run and every build, so its layout is free to change.
"""

import math
import struct
import zlib
from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from wakelamp._engine import lib
from wakelamp.engine import frontend
from wakelamp.engine.binding import SCORE_ONE
from wakelamp.engine.layers import Addition, Network, Tensor, Weighted
from wakelamp.errors import InputError
from wakelamp.language.phrases import Phrase, labels

MAX_PHRASES: int = lib.WL_MAX_PHRASES
MAX_TEXT_BYTES: int = lib.WL_TEXT_BYTES - 1

_PREFIX = struct.Struct("<4I")
_HEADER = struct.Struct("<8I3i")
_LAYER = struct.Struct("<B3b4H3I")
_PHRASE = struct.Struct(f"<{lib.WL_TEXT_BYTES}siIH2BI")
_ADD_HEADROOM = 1 << 20


def _padded(size: int, unit: int) -> int:
    return size + -size % unit


class _Body:
    """What follows the header. Each part starts on a word."""

    def __init__(self) -> None:
        self.data = bytearray(frontend.tables())

    def add(self, part: bytes) -> int:
        offset = _PREFIX.size + _HEADER.size + len(self.data)
        self.data += part + bytes(-len(part) % 4)
        return offset


class _Arena:
    """Gives each tensor a place in the engine's working memory."""

    def __init__(self) -> None:
        self.size = 0
        self._places: dict[int, int] = {}

    def reserve(self, size: int) -> int:
        offset = self.size
        self.size += _padded(size, lib.WL_DEPTH_UNIT)
        if self.size > lib.WL_MAX_ARENA_BYTES:
            raise InputError(
                f"The network does not fit: its tensors take over {lib.WL_MAX_ARENA_BYTES:,} bytes "
                "of RAM, which is all that the engine has. Train a smaller one."
            )
        return offset

    def place(self, tensor: Tensor) -> int:
        if tensor.index not in self._places:
            self._places[tensor.index] = self.reserve(tensor.size)
        return self._places[tensor.index]


def _scale(factor: float) -> tuple[int, int]:
    """Return a `wl_scale`, rounded as TensorFlow Lite rounds it."""
    fraction, exponent = math.frexp(factor)
    multiplier = math.floor(fraction * 2**31 + 0.5)
    if multiplier == 2**31:
        multiplier, exponent = 2**30, exponent + 1
    return (0, 0) if exponent < -31 else (multiplier, -exponent)


def _addition(layer: Addition) -> bytes:
    unit = 2 * layer.input.scale
    second = (-layer.other.zero, *_scale(layer.other.scale / unit))
    total = _scale(unit / _ADD_HEADROOM / layer.output.scale)
    return struct.pack("<6i", -layer.input.zero, *second, *total)


def _channels(layer: Weighted) -> bytes:
    sums = layer.weights.sum(axis=0 if layer.depthwise else 1, dtype=np.int64)
    biases = layer.bias - layer.input.zero * sums
    if not layer.depthwise:
        biases += lib.WL_ODD_INPUT_OFFSET * layer.weights[:, 1::2].sum(axis=1, dtype=np.int64)
    factors = layer.input.scale * layer.scales / layer.output.scale
    rows = [(bias, *_scale(factor)) for bias, factor in zip(biases, factors, strict=True)]
    return np.array(rows, "<i4").tobytes()


def _weights(layer: Weighted) -> NDArray[np.int8]:
    """Return the weights padded and ordered as `engine/sums.h` describes."""
    tile = lib.WL_TILE_CHANNELS
    rows, columns = layer.weights.shape
    if layer.depthwise:
        return np.pad(layer.weights, ((0, 0), (0, -columns % tile)))
    padded = np.pad(layer.weights, ((0, -rows % tile), (0, -columns % lib.WL_DEPTH_UNIT)))
    padded[:, ::2] ^= -128
    return padded.reshape(len(padded) // tile, tile, -1, 4).swapaxes(1, 2)


def _layer(layer: Weighted | Addition, body: _Body, arena: _Arena) -> bytes:
    if isinstance(layer, Addition):
        if layer.other.scale > layer.input.scale:
            layer = replace(layer, input=layer.other, other=layer.input)
        kind, depth, other = lib.WL_ADD, 0, arena.place(layer.other)
        weights_at, parameters_at = 0, body.add(_addition(layer))
    else:
        weights = _weights(layer)
        if layer.depthwise:
            kind, depth, other = lib.WL_DEPTHWISE, len(weights), arena.reserve(weights.size)
        else:
            kind, depth, other = lib.WL_DENSE, _padded(layer.input.size, lib.WL_DEPTH_UNIT), 0
        weights_at, parameters_at = body.add(weights.tobytes()), body.add(_channels(layer))
    zeros = layer.input.zero, layer.output.zero, layer.output.zero if layer.relu else -128
    places = arena.place(layer.input), arena.place(layer.output), other
    return _LAYER.pack(kind, *zeros, depth, layer.output.size, *places, weights_at, parameters_at)


def _phrase(phrase: Phrase, body: _Body) -> bytes:
    text = phrase.text.encode()
    if len(text) > MAX_TEXT_BYTES:
        raise InputError(f"{phrase.text!r} is longer than {MAX_TEXT_BYTES} bytes. Shorten it.")
    phonemes = b"".join(dict.fromkeys(labels(way) + b"\0" for way in phrase.pronunciations))
    head = lib.WL_NO_HEAD if phrase.head is None else phrase.head
    threshold = round(phrase.threshold * SCORE_ONE)
    return _PHRASE.pack(
        text, threshold, body.add(phonemes), len(phonemes), phrase.position, phrase.action, head
    )


def pack(network: Network, phrases: Sequence[Phrase]) -> bytes:
    """Return a `wl_model`."""
    if len(phrases) > MAX_PHRASES:
        raise InputError(f"{len(phrases)} phrases are too many: the engine takes {MAX_PHRASES}.")
    body, arena = _Body(), _Arena()
    arena.place(network.input)
    layers_at = body.add(b"".join([_layer(layer, body, arena) for layer in network.layers]))
    phrases_at = body.add(b"".join([_phrase(phrase, body) for phrase in phrases]))
    checked = _HEADER.pack(
        len(network.layers),
        layers_at,
        len(phrases),
        phrases_at,
        arena.size,
        arena.place(network.logits),
        arena.place(network.heads),
        network.heads.size,
        round(network.logits.scale * SCORE_ONE * 256),
        round(network.heads.scale * SCORE_ONE * 256),
        network.heads.zero,
    ) + bytes(body.data)
    size = _PREFIX.size + len(checked)
    prefix = _PREFIX.pack(lib.WL_MODEL_MAGIC, lib.WL_MODEL_VERSION, size, zlib.crc32(checked))
    return prefix + checked
