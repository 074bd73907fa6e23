"""Writes a `wl_listed_graph`, item by item: see `engine/phrases.h`."""

import struct
from collections.abc import Iterable, Mapping, Sequence
from functools import lru_cache, reduce
from typing import NamedTuple

from wakelamp.errors import InputError
from wakelamp.language.phrases import Pronunciation
from wakelamp.language.word_graph import Slot, Word

# Each `wl_item_kind`.
NAME, GROUP_NAME, WORD, EXTRA, SECOND_NAME = range(5)
JOIN, RIVALS, FILLER, UNLISTED, RARE, ENDING = range(5, 11)
OPEN, PAUSE, CHAINED, NAME_ALONE = range(4)  # each `wl_ending_kind`
START = 0
NO_COMMAND = 0xFFFF
TOO_MANY = "These phrases have too many words or pronunciations. Give fewer."

_HEADER = struct.Struct("<2H")
_ITEM = struct.Struct("<2B2H")
_WORD = struct.Struct("<3H")
_SLOT = struct.Struct("<i2H")
_MOST_ITEMS = _MOST_BYTES = 0xFFFF
_JOINS_PREVIOUS, _MAY_GO_ON = 0x01, 0x40


def handicap(nats: float) -> int:
    """As in a `wl_arc`."""
    return round(8 * nats)


@lru_cache(4096)
def _sounds(pronunciations: tuple[Pronunciation, ...], phonemes: tuple[str, ...]) -> bytes:
    rows = ([phonemes.index(phoneme) + 1 for phoneme in one] for one in pronunciations if one)
    return b"".join(bytes([*row, 0]) for row in rows) + b"\0"


class Pool:
    """Bytes that are found by their offsets. A piece that is there already is not added again."""

    def __init__(self, start: bytes) -> None:
        self.data = bytearray(start)
        self._offsets: dict[tuple[bytes, int], int] = {}

    def add(self, piece: bytes, alignment: int = 1) -> int:
        if (piece, alignment) not in self._offsets:
            self.data += bytes(-len(self.data) % alignment)
            self._offsets[piece, alignment] = len(self.data)
            self.data += piece
        return self._offsets[piece, alignment]

    def text(self, text: str) -> int:
        return self.add(text.encode() + b"\0")

    def sounds(self, pronunciations: Iterable[Pronunciation], phonemes: Sequence[str]) -> int:
        """`phonemes` are the model's labels, after the blank."""
        return self.add(_sounds((*pronunciations,), (*phonemes,)))


class _Texts(Pool):
    """A graph's texts, with the `wl_word`s and the `wl_word_slot`s that lie among them."""

    def __init__(self) -> None:
        super().__init__(b"\0")
        self._records: dict[object, int] = {}

    def _back(self, offset: int | None) -> int:
        if len(self.data) > _MOST_BYTES:
            raise InputError(TOO_MANY)
        return len(self.data) - offset if offset else 0

    def _slot(self, slot: Slot) -> int:
        if slot not in self._records:
            name, value = self.text(slot.name), slot.value
            number, text = (value, None) if isinstance(value, int) else (0, self.text(value))
            self._records[slot] = len(self.data)
            self.data += _SLOT.pack(number, self._back(name), self._back(text))
        return self._records[slot]

    def word(self, word: Word, command: int) -> int:
        """The `wl_word` has no sounds yet, since those follow all the texts."""
        if (key := (word, command)) not in self._records:
            slot = self._slot(word.slot) if word.slot else None
            self._records[key] = len(self.data)
            self.data += _WORD.pack(command, self._back(slot), 0) + word.text.encode() + b"\0"
        return self._records[key]


class _Item(NamedTuple):
    kind: int
    value: int
    parent: int
    other: int | Word
    command: int | None = None  # that its `wl_word` names, if it has one
    joined: int = 0  # the item before it, if its paths go on together with that one's


class Items:
    """Each method returns the number of an item. One that is there already is not added again."""

    def __init__(self, phonemes: Sequence[str]) -> None:
        self._phonemes = phonemes
        self._numbers: dict[_Item, int] = {}

    def _number(self, item: _Item) -> int:
        if len(self._numbers) == _MOST_ITEMS:
            raise InputError(TOO_MANY)
        return self._numbers.setdefault(item, len(self._numbers) + 1)

    def add(self, kind: int, parent: int, other: int = 0, value: int = 0) -> int:
        return self._number(_Item(kind, value, parent, other))

    def add_words(
        self,
        kind: int,
        parents: Mapping[Word, int],
        command: int | None,
        *,
        may_go_on: bool = False,
    ) -> list[int]:
        """Add words that lead to one place, each after its parent. Returns, for each, the item at
        which it or an earlier one has ended. `command` is the one that may end there."""
        noted = None if kind == EXTRA else NO_COMMAND if command is None else command
        ends: list[int] = []
        for word, parent in parents.items():
            item = _Item(kind, _MAY_GO_ON * may_go_on, parent, word, noted)
            joining = (
                item._replace(value=item.value | _JOINS_PREVIOUS, joined=ends[-1]) if ends else item
            )
            if not ends or joining in self._numbers or ends[-1] == len(self._numbers):
                ends.append(self._number(joining))
            else:
                ends.append(self.join([ends[-1], self._number(item)]))
        return ends

    def join(self, parents: Iterable[int]) -> int:
        return reduce(lambda first, second: self.add(JOIN, first, second), sorted({*parents}))

    def behind(self, parent: int, rarity: float) -> int:
        """Charge a rarity before the words that have it, so that their paths are pruned sooner."""
        return self.add(RARE, parent, parent, handicap(rarity))

    def best_of(self, kind: int, rarities: Mapping[int, float]) -> tuple[int, float]:
        """Let some items compete, each behind by its rarity. Returns the result, and its rarity.

        They meet in pairs, so that no path has to pass many junctions.
        """
        left = sorted(rarities.items(), key=lambda one: one[1])
        while len(left) > 1:
            (first, least), (second, rarity) = sorted(left[:2], key=lambda one: one[1])
            left = [*left[2:], (self.add(kind, first, second, handicap(rarity - least)), least)]
        return left[0]

    def packed(self) -> bytes:
        pool = _Texts()
        records = {
            one: pool.word(one.other, one.command)
            for one in self._numbers
            if isinstance(one.other, Word) and one.command is not None
        }
        pool.data += bytes(4 - len(pool.data) % 4)
        text_bytes = len(pool.data)

        def packed_item(one: _Item) -> bytes:
            other = one.other
            if isinstance(other, Word):
                other = pool.sounds(other.pronunciations, self._phonemes)
                if len(pool.data) > _MOST_BYTES:
                    raise InputError(TOO_MANY)
            if one in records:
                command, slot_back, _ = _WORD.unpack_from(pool.data, records[one])
                _WORD.pack_into(pool.data, records[one], command, slot_back, other)
            return _ITEM.pack(one.kind, one.value, one.parent, records.get(one, other))

        items = b"".join(map(packed_item, self._numbers))
        return _HEADER.pack(len(self._numbers), text_bytes) + items + bytes(pool.data)
