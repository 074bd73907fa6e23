"""Packs a network and its phrases into the bytes that the engine runs: see `engine/model.h`.

The image is made afresh for every run and every build. A program that is compiled already may be
given one, so a change to its layout needs a new WL_MODEL_VERSION.
"""

import math
import struct
import zlib
from collections.abc import Sequence
from dataclasses import replace
from itertools import chain

import numpy as np
from numpy.typing import NDArray

from wakelamp import grammar
from wakelamp._engine import ffi, lib
from wakelamp.engine import frontend, verifier, whitening
from wakelamp.engine.binding import CACHE_LINE_BYTES
from wakelamp.engine.decoding import Decoding, Offsets
from wakelamp.engine.layers import Addition, Layer, Network, Tensor, Weighted, Window, padded
from wakelamp.errors import InputError
from wakelamp.language.phrases import Phrase

_PREFIX = struct.Struct("<4I")
_LAYER = struct.Struct("<B3b4H3I7H2x")
_VERIFIER = struct.Struct(
    f"<{2 * _LAYER.size}s{lib.WL_MAX_LABELS * verifier.CODE_SIZE}s"
    f"{lib.WL_ALTERNATIVES * lib.WL_SENTENCE_CHANNELS}s{lib.WL_ALTERNATIVES}i6i"
)
# The engine fills in the gaps, which are about the phrases.
_HEADER = struct.Struct(f"<2I20x7I5iIiI{16 * lib.WL_MAX_POSITIONS}x{_VERIFIER.size}s{_LAYER.size}s")
HEADER_BYTES = _PREFIX.size + _HEADER.size  # as far as the front end's tables
_GRAPH_BYTES = 1 << 21  # room for the engine to make the graphs in
_ADD_HEADROOM = 1 << 20
_TILE: int = lib.WL_TILE_CHANNELS
_TILE_SCALES = np.dtype(
    [("biases", "<i4", _TILE), ("fractions", "<i4", _TILE), ("shifts", "u1", _TILE)]
)
_NO_PATCHES = (0,) * 7


class _Body:
    """What follows the header. Each part starts on a word."""

    def __init__(self) -> None:
        self.data = bytearray(frontend.tables())

    def add(self, part: bytes, alignment: int = 4) -> int:
        offset = padded(_PREFIX.size + _HEADER.size + len(self.data), alignment)
        self.data = self.data.ljust(offset - _PREFIX.size - _HEADER.size, b"\0")
        self.data += part + bytes(-len(part) % 4)
        return offset


class _Arena:
    """Gives each tensor a place in the engine's working memory."""

    def __init__(self) -> None:
        self.size = 0
        self._places: dict[int, int] = {}

    def reserve(self, size: int) -> int:
        offset = self.size
        self.size += padded(size, lib.WL_DEPTH_UNIT) + lib.WL_SLACK_BYTES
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


def _unrunnable(cause: str) -> InputError:
    return InputError(f"The engine cannot run this network: {cause}. Train or export it again.")


def _scale(factor: float) -> tuple[int, int]:
    """Return a `wl_scale`, rounded as TensorFlow Lite rounds it."""
    fraction, exponent = math.frexp(factor)
    multiplier = math.floor(fraction * 2**31 + 0.5)
    if multiplier == 2**31:
        multiplier, exponent = 2**30, exponent + 1
    if exponent > 0:
        raise _unrunnable("a layer's output has finer steps than its sums")
    if exponent < -31:  # TensorFlow Lite gives 0, as this does for any value under 2^31
        multiplier, exponent = 2**30, -31
    return 2 * multiplier - 2**32, -exponent


def _addition(layer: Addition) -> bytes:
    unit = 2 * layer.input.scale
    second = _scale(layer.other.scale / unit)
    total = _scale(unit / _ADD_HEADROOM / layer.output.scale)
    return struct.pack("<6i", layer.input.zero, layer.other.zero, *second, *total)


def _tile_scales(layer: Weighted) -> bytes:
    """Return the `wl_tile_scales`, having checked that no input can make a sum overflow."""
    weights = (layer.weights.T if layer.depthwise else layer.weights).astype(np.int64)
    offsets = np.zeros(weights.shape[1], np.int64)
    if not layer.depthwise:
        offsets[1::2] = lib.WL_ODD_INPUT_OFFSET
    biases = layer.bias + weights @ (offsets - layer.input.zero)
    ends = np.array([weights * (-128 - offsets), weights * (127 - offsets)])
    sums = np.array([ends.min(axis=0).sum(axis=1), ends.max(axis=0).sum(axis=1)])
    if np.abs(sums).max() >= 2**23:
        raise _unrunnable(f"a sum over {len(offsets)} inputs could overflow")
    factors = layer.input.scale * layer.scales / layer.output.scale
    fractions, shifts = np.array([*map(_scale, factors)]).T
    if (np.abs(sums + biases) * (1 + fractions / 2**32)).max() >= 2**30 - 1:
        raise _unrunnable("a bias is too large for its weights")
    tiles = np.zeros(padded(len(biases), _TILE) // _TILE, _TILE_SCALES)
    for name, values in {"biases": biases, "fractions": fractions, "shifts": shifts}.items():
        tiles[name] = np.pad(values, (0, -len(values) % _TILE)).reshape(-1, _TILE)
    return tiles.tobytes()


def _weights(layer: Weighted) -> NDArray[np.int8]:
    """Return the weights padded and ordered as `engine/sums.h` describes."""
    rows, columns = layer.weights.shape
    if layer.depthwise:
        return np.pad(layer.weights, ((0, 0), (0, -columns % _TILE)))
    tiled = np.pad(layer.weights, ((0, -rows % _TILE), (0, -columns % lib.WL_DEPTH_UNIT)))
    tiled[:, ::2] ^= -128
    return tiled.reshape(len(tiled) // _TILE, _TILE, -1, 4).swapaxes(1, 2)


def _patches(layer: Weighted) -> tuple[int, ...]:
    """Return a `wl_patches`."""
    if not (patches := layer.patches):
        return _NO_PATCHES
    pitch = layer.input.size // patches.input_shape[0]
    channels = pitch // patches.input_shape[1]
    # A stride that is never taken may be of any size.
    down_step, across_step = map(min, patches.stride, patches.input_shape)
    (down, across), (rows, columns) = patches.output_shape, patches.kernel
    return rows, columns * channels, pitch, across, across_step * channels, down, down_step * pitch


def _store(layer: Weighted, body: _Body) -> tuple[int, int]:
    """Return where its weights lie, and its scales."""
    parameters_at = body.add(_tile_scales(layer))
    return body.add(_weights(layer).tobytes(), CACHE_LINE_BYTES), parameters_at


def _layer(layer: Layer, constants: tuple[int, int], body: _Body, arena: _Arena) -> bytes:
    patches: tuple[int, ...] = _NO_PATCHES
    if isinstance(layer, Window):
        kind, depth, channels, other = lib.WL_WINDOW, layer.steps, layer.input.size, 0
    elif isinstance(layer, Addition):
        if layer.other.scale > layer.input.scale:
            layer = replace(layer, input=layer.other, other=layer.input)
        kind, depth, channels, other = lib.WL_ADD, 0, layer.output.size, arena.place(layer.other)
        constants = 0, body.add(_addition(layer))
    elif layer.depthwise:
        kind, (depth, channels) = lib.WL_DEPTHWISE, layer.weights.shape
        other = arena.reserve(depth * padded(channels, _TILE))
    else:
        channels, depth = len(layer.weights), padded(layer.weights.shape[1], lib.WL_DEPTH_UNIT)
        kind, patches = lib.WL_CONVOLUTION if layer.patches else lib.WL_DENSE, _patches(layer)
        other = arena.reserve(depth) if layer.patches else 0
    floor = layer.output.zero if not isinstance(layer, Window) and layer.relu else -128
    places = arena.place(layer.input), arena.place(layer.output), other
    zeros = layer.input.zero, layer.output.zero, floor
    return _LAYER.pack(kind, *zeros, depth, channels, *places, *constants, *patches)


def _verifier(made: verifier.Quantised, offsets: Offsets, body: _Body, arena: _Arena) -> bytes:
    """Return a `wl_verifier_weights`."""
    layers = (_layer(one, _store(one, body), body, arena) for one in (made.phoneme, made.sentence))
    parts = b"".join(layers), made.codes.tobytes(), made.outputs.tobytes()
    unit = made.output_scale * 65536
    scores = *made.output_biases, unit, *made.slopes, offsets.phrase, offsets.command
    scores += (offsets.nameless,)
    return _VERIFIER.pack(*parts, *map(grammar.score, scores))


def with_phrases(image: bytes, phrases: Sequence[Phrase], decoding: Decoding) -> bytes:
    """Have the engine add phrases to an image that has none, and then mend the checksum."""
    listed = grammar.phrase_list(phrases, decoding)
    room = np.empty(len(image) + _GRAPH_BYTES, np.uint8)
    room[: len(image)] = np.frombuffer(image, np.uint8)
    model, source = ffi.from_buffer(room), ffi.from_buffer(np.frombuffer(listed, "<u4").copy())
    status = lib.wl_phrases_compile(model, len(room), source, len(listed), ffi.NULL)
    grammar.check_compiled(status, phrases)
    *marks, size, _ = _PREFIX.unpack_from(room.data)
    checked = room[_PREFIX.size : size].tobytes()
    return _PREFIX.pack(*marks, size, zlib.crc32(checked)) + checked


def pack(network: Network, phrases: Sequence[Phrase]) -> bytes:
    """Return a `wl_model`."""
    body, arena = _Body(), _Arena()
    arena.place(network.input)
    # A chip copies what comes first into RAM.
    made = verifier.quantised(network)
    verifying = _verifier(made, network.decoding.offsets, body, arena)
    by_use = sorted(network.weighted, key=lambda layer: -layer.positions)
    stored = {layer.output.index: _store(layer, body) for layer in by_use}
    layers = [
        _layer(layer, stored.get(layer.output.index, (0, 0)), body, arena)
        for layer in network.layers
    ]
    evidence = network.evidence or replace(network.logits, size=0)
    whitener = whitening.layer(network.decoding.phonemes)
    whitens = _layer(whitener, _store(whitener, body), body, arena)
    accents_at = body.add(made.accents.tobytes())
    outputs = [(arena.place(one), one.size) for one in (network.logits, network.heads, evidence)]
    rest = _HEADER.pack(
        len(layers),
        body.add(b"".join(layers)),
        arena.size,
        *chain(*outputs),
        grammar.score(network.logits.scale * 256),
        grammar.score(network.heads.scale * 256),
        network.heads.zero,
        evidence.zero,
        grammar.score(network.decoding.beam),
        network.decoding.most_paths,
        grammar.score(network.decoding.phoneme_bonus),
        accents_at,
        verifying,
        whitens,
    ) + bytes(body.data)
    prefix = _PREFIX.pack(lib.WL_MODEL_MAGIC, lib.WL_MODEL_VERSION, _PREFIX.size + len(rest), 0)
    return with_phrases(prefix + rest, phrases, network.decoding)
