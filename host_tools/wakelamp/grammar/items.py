"""Writes a `wl_listed_graph`, item by item: see `engine/phrases.h`."""

import struct
from collections.abc import Iterable, Mapping, Sequence
from functools import reduce

from wakelamp.errors import InputError
from wakelamp.language.phrases import Pronunciation
from wakelamp.language.word_graph import State, Word

# Each `wl_item_kind`.
NAME, WORD, EXTRA, SECOND_NAME, JOIN, WEIGHTED, RIVALS, FILLER, ENDING = range(9)
OPEN, PAUSE, CHAINED, NAME_ALONE = range(4)  # each `wl_ending_kind`
START = 0
TOO_MANY = "These phrases have too many words or pronunciations. Give fewer."

_HEADER = struct.Struct("<2H")
_ITEM = struct.Struct("<2B3H")
_MAX_OFFSET = 0xFFFF
_NO_COMMAND = 255
_HANDICAP_ONE = 8  # a nat, as in a `wl_node`


class Pool:
    """Bytes that are found by their offsets. A piece that is there already is not added again."""

    def __init__(self, start: bytes) -> None:
        self.data = bytearray(start)
        self._offsets: dict[tuple[bytes, int], int] = {}

    def add(self, piece: bytes, alignment: int = 1) -> int:
        if (piece, alignment) not in self._offsets:
            self.data += bytes(-len(self.data) % alignment)
            if len(self.data) > _MAX_OFFSET:
                raise InputError(TOO_MANY)
            self._offsets[piece, alignment] = len(self.data)
            self.data += piece
        return self._offsets[piece, alignment]

    def text(self, text: str) -> int:
        return self.add(text.encode() + b"\0")

    def sounds(self, pronunciations: Iterable[Pronunciation], phonemes: Sequence[str]) -> int:
        """`phonemes` are the model's labels, after the blank."""
        rows = ([phonemes.index(phoneme) + 1 for phoneme in one] for one in pronunciations if one)
        return self.add(b"".join(bytes([*row, 0]) for row in rows) + b"\0")


class Items:
    """Each method returns the number of an item. One that is there already is not added again."""

    def __init__(self, phonemes: Sequence[str]) -> None:
        self._phonemes = phonemes
        self._numbers: dict[tuple[int, int, int, int | Word], int] = {}

    def add(self, kind: int, parent: int, other: int | Word = 0, value: int = 0) -> int:
        if len(self._numbers) == _MAX_OFFSET:
            raise InputError(TOO_MANY)
        return self._numbers.setdefault((kind, value, parent, other), len(self._numbers) + 1)

    def join(self, parents: Iterable[int]) -> int:
        return reduce(lambda first, second: self.add(JOIN, first, second), sorted({*parents}))

    def best_of(self, kind: int, rarities: Mapping[int, float]) -> tuple[int, float]:
        """Let some items compete, each behind by its rarity. Returns the result, and its rarity."""
        best, *others = sorted(rarities, key=rarities.__getitem__)
        least = rarities[best]
        for other in others:
            best = self.add(kind, best, other, round(_HANDICAP_ONE * (rarities[other] - least)))
        return best, least

    def add_commands(self, parent: int, graph: State, kind: int = WORD) -> dict[int, int]:
        """Add a graph after `parent`, and return the item at which each of its commands ends.

        A word that leads to one state from several is added once, after a join of those.
        """
        reached = {graph: parent}
        arcs_into: dict[State, dict[Word, list[int]]] = {}
        ends: dict[int, list[int]] = {}
        for at in graph.in_order:
            if at is not graph:
                command = _NO_COMMAND if at.command is None else at.command
                words = arcs_into[at].items()
                reached[at] = self.join(
                    [self.add(kind, self.join(sources), word, command) for word, sources in words]
                )
            for word, target in at.arcs:
                arcs_into.setdefault(target, {}).setdefault(word, []).append(reached[at])
            if at.command is not None:
                ends.setdefault(at.command, []).append(reached[at])
        return {command: self.join(own) for command, own in ends.items()}

    def add_extra(self, parent: int, graph: State) -> int:
        """Add words that are no part of a wording."""
        return self.add_commands(parent, graph, EXTRA)[0]

    def packed(self) -> bytes:
        pool = Pool(b"\0")
        texts = {
            word: pool.text(word.text)
            for kind, _, _, word in self._numbers
            if kind == WORD and isinstance(word, Word)
        }
        text_bytes = pool.add(b"", 4)

        def item(kind: int, value: int, parent: int, other: int | Word) -> bytes:
            if not isinstance(other, Word):
                return _ITEM.pack(kind, value, parent, other, 0)
            sounds = pool.sounds(other.pronunciations, self._phonemes)
            return _ITEM.pack(kind, value, parent, sounds, texts.get(other, 0))

        items = b"".join(item(*key) for key in self._numbers)
        return _HEADER.pack(len(self._numbers), text_bytes) + items + bytes(pool.data)
