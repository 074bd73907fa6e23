"""Packs a network and its phrases into the bytes that the engine runs: see `engine/model.h`.

The image is made afresh for every run and every build, so its layout is free to change.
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
from wakelamp._engine import lib
from wakelamp.engine import frontend, verifier
from wakelamp.engine.binding import CACHE_LINE_BYTES, SCORE_ONE
from wakelamp.engine.decoding import Decoding
from wakelamp.engine.layers import Addition, Layer, Network, Tensor, Weighted, Window, padded
from wakelamp.errors import InputError
from wakelamp.language.phrases import ACTIONS, PHONEMES, Phrase

MAX_PHRASES: int = lib.WL_MAX_PHRASES
MAX_TEXT_BYTES: int = lib.WL_TEXT_BYTES - 1

_PREFIX = struct.Struct("<4I")
_LAYER = struct.Struct("<B3b4H3I7H2x")
_VERIFIER = struct.Struct(
    f"<{2 * _LAYER.size}s{lib.WL_MAX_LABELS * verifier.CODE_SIZE}s"
    f"{lib.WL_EXITS * verifier.CHANNELS}s{lib.WL_EXITS}ii"
)
_HEADER = struct.Struct(f"<14I4i{4 * lib.WL_MAX_POSITIONS}I{_VERIFIER.size}s")
_PHRASE = struct.Struct(f"<{lib.WL_TEXT_BYTES}s{lib.WL_COMMAND_BYTES}si2B2x")
_WORDING = struct.Struct(f"<{lib.WL_TEXT_BYTES}s2i3Bx")
_NODE = struct.Struct("<2H3Bx")
_ENDING = struct.Struct("<i2H2B2x")
# Half the history is 3.8 s, which holds this many phonemes of slow speech.
_SHORT_SENTENCE = 26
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


def _score(nats: float) -> int:
    return round(nats * SCORE_ONE)


def _verifier(network: Network, body: _Body, arena: _Arena) -> bytes:
    """Return a `wl_verifier_weights`."""
    made = verifier.quantised(network)
    layers = (_layer(one, _store(one, body), body, arena) for one in (made.phoneme, made.whole))
    exit_unit = _score(made.exit_scale * 65536)
    parts = b"".join(layers), made.codes.tobytes(), made.exits.tobytes()
    return _VERIFIER.pack(*parts, *map(_score, made.exit_biases), exit_unit)


def _text(text: str) -> bytes:
    if len(text.encode()) > MAX_TEXT_BYTES:
        raise InputError(f"{text!r} is longer than {MAX_TEXT_BYTES} bytes. Shorten it.")
    return text.encode()


def _phrase(phrase: Phrase) -> bytes:
    number = ACTIONS.index(phrase.action) + 1 if phrase.action else 0
    texts = _text(phrase.text), (phrase.action or "").encode()
    return _PHRASE.pack(*texts, _score(phrase.threshold), phrase.position, number)


def _wordings(number: int, phrase: Phrase, decoding: Decoding) -> bytes:
    offsets = decoding.offsets
    typed_offset = offsets.name if phrase.wordings else offsets.phrase
    packed = b""
    for text, own in zip(phrase.texts, phrase.wordings or [None], strict=True):
        slot = lib.WL_SLOT_COMMAND if own and own.head else lib.WL_SLOT_NAME
        head = (own and own.head) or phrase.head
        index, offset = (head.index, head.offset) if head else (lib.WL_NO_HEAD, typed_offset)
        scores = _score(offset), _score(offsets.command)
        packed += _WORDING.pack(_text(text), *scores, number, index, slot)
    return packed


def _grammar(graph: grammar.Grammar, decoding: Decoding, body: _Body) -> list[int]:
    """Return a `wl_grammar`."""
    own = [0, *(decoding.phonemes.index(phoneme) + 1 for phoneme in PHONEMES)]
    nodes = [
        _NODE.pack(*node[:2], own[node.label], node.slot, graph.wordings.get(at, lib.WL_NO_WORDING))
        for at, node in enumerate(graph.nodes)
    ]
    beams = (decoding.beam + decoding.beam_a_phoneme * count for count in graph.shortest)
    least_fits = [-_score(beam) for beam in beams]
    endings = [_ENDING.pack(least_fits[ending.node], *ending) for ending in graph.endings]
    return [len(nodes), body.add(b"".join(nodes)), len(endings), body.add(b"".join(endings))]


def pack(network: Network, phrases: Sequence[Phrase]) -> bytes:
    """Return a `wl_model`."""
    if len(phrases) > MAX_PHRASES:
        raise InputError(f"{len(phrases)} phrases are too many: the engine takes {MAX_PHRASES}.")
    if (count := sum(len(phrase.texts) for phrase in phrases)) > lib.WL_NO_WORDING:
        raise InputError(
            f"These names have {count} wordings in all, and the engine takes {lib.WL_NO_WORDING}. "
            "Shorten the lists under [commands]."
        )
    graphs = grammar.by_position(phrases)
    longest = max(max(graph.longest) for graph in graphs)
    body, arena, decoding = _Body(), _Arena(), network.decoding
    arena.place(network.input)
    # A chip copies what comes first into RAM.
    verifying = _verifier(network, body, arena)
    by_use = sorted(network.weighted, key=lambda layer: -layer.positions)
    stored = {layer.output.index: _store(layer, body) for layer in by_use}
    layers = [
        _layer(layer, stored.get(layer.output.index, (0, 0)), body, arena)
        for layer in network.layers
    ]
    wordings = b"".join(_wordings(*numbered, decoding) for numbered in enumerate(phrases))
    evidence = network.evidence or replace(network.logits, size=0)
    outputs = [(arena.place(one), one.size) for one in (network.logits, network.heads, evidence)]
    checked = _HEADER.pack(
        len(layers),
        body.add(b"".join(layers)),
        len(phrases),
        body.add(b"".join(map(_phrase, phrases))),
        len(wordings) // _WORDING.size,
        body.add(wordings),
        lib.WL_MAX_HISTORY_STEPS // (2 if longest <= _SHORT_SENTENCE else 1),
        arena.size,
        *chain(*outputs),
        _score(network.logits.scale * 256),
        _score(network.heads.scale * 256),
        network.heads.zero,
        evidence.zero,
        *chain(*(_grammar(graph, decoding, body) for graph in graphs)),
        verifying,
    ) + bytes(body.data)
    size = _PREFIX.size + len(checked)
    prefix = _PREFIX.pack(lib.WL_MODEL_MAGIC, lib.WL_MODEL_VERSION, size, zlib.crc32(checked))
    return prefix + checked
