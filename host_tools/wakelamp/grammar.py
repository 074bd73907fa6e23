"""Writes phrases as the list that the engine compiles into graphs: see `engine/phrases.h`.

It is plain Python with no I/O, and needs neither the engine nor the network.
"""

import struct
from collections.abc import Iterable, Sequence

from wakelamp.engine.decoding import Decoding
from wakelamp.errors import InputError
from wakelamp.language.phrases import ACTIONS, Phrase, Pronunciation, Wording

# As in `engine/model.h`.
MAX_PHRASES, MAX_WORDINGS, MAX_TEXT_BYTES = 24, 255, 63
_SCORE_ONE, _NO_HEAD, _SLOT_NAME, _SLOT_COMMAND = 256, 255, 0, 1

_HEADER = struct.Struct("<2i3H2x")
_PHRASE = struct.Struct("<i6H2B2x")
_WORDING = struct.Struct("<2i2H2B2x")
_MAX_OFFSET = 0xFFFF
_INVALID, _TOO_LARGE, _TOO_LONG = 1, 2, 3  # as `engine/phrases.h` numbers them
_TOO_MANY = "These phrases have too many pronunciations. Give fewer."
_PLEASE = (("P", "L", "IY", "Z"),)


def score(nats: float) -> int:
    return round(nats * _SCORE_ONE)


class _Items:
    """What follows the header. An item that is there already is not added again."""

    def __init__(self, decoding: Decoding) -> None:
        self.data = bytearray(_HEADER.size)
        self._labels = {phoneme: label for label, phoneme in enumerate(decoding.phonemes, 1)}
        self._offsets: dict[tuple[bytes, int], int] = {}

    def add(self, item: bytes, alignment: int = 1) -> int:
        if (item, alignment) not in self._offsets:
            self.data += bytes(-len(self.data) % alignment)
            if len(self.data) > _MAX_OFFSET:
                raise InputError(_TOO_MANY)
            self._offsets[item, alignment] = len(self.data)
            self.data += item
        return self._offsets[item, alignment]

    def text(self, text: str) -> int:
        return self.add(text.encode() + b"\0")

    def sounds(self, pronunciations: Iterable[Pronunciation]) -> int:
        rows = (bytes([*map(self._labels.__getitem__, one), 0]) for one in pronunciations if one)
        return self.add(b"".join(rows) + b"\0")


def _wording(phrase: Phrase, own: Wording | None, decoding: Decoding, items: _Items) -> bytes:
    offsets = decoding.offsets
    head = (own and own.head) or phrase.head
    typed_offset = offsets.name if own else offsets.phrase
    index, offset = (head.index, head.offset) if head else (_NO_HEAD, typed_offset)
    places = (items.text(own.text), items.sounds(own.pronunciations)) if own else (0, 0)
    slot = _SLOT_COMMAND if own and own.head else _SLOT_NAME
    return _WORDING.pack(score(offset), score(offsets.command), *places, index, slot)


def _phrase(phrase: Phrase, decoding: Decoding, items: _Items) -> bytes:
    for text in phrase.texts:
        if len(text.encode()) > MAX_TEXT_BYTES:
            raise InputError(f"{text!r} is longer than {MAX_TEXT_BYTES} bytes. Shorten it.")
    decoys = [at for decoy in phrase.decoys for at in (*map(items.sounds, decoy), 0)]
    wordings = [_wording(phrase, own, decoding, items) for own in phrase.wordings or [None]]
    return _PHRASE.pack(
        score(phrase.threshold),
        items.text(phrase.name),
        items.sounds(phrase.pronunciations),
        items.text(phrase.action or ""),
        items.add(struct.pack(f"<{len(decoys) + 1}H", *decoys, 0), 2),
        len(wordings),
        items.add(b"".join(wordings), 4),
        phrase.position,
        ACTIONS.index(phrase.action) + 1 if phrase.action else 0,
    )


def phrase_list(phrases: Sequence[Phrase], decoding: Decoding) -> bytes:
    """Return a `wl_phrase_list`."""
    if len(phrases) > MAX_PHRASES:
        raise InputError(f"{len(phrases)} phrases are too many: the engine takes {MAX_PHRASES}.")
    if (count := sum(len(phrase.texts) for phrase in phrases)) > MAX_WORDINGS:
        raise InputError(
            f"These names have {count} wordings in all, and the engine takes {MAX_WORDINGS}. "
            "Shorten the lists under [commands]."
        )
    items = _Items(decoding)
    table = items.add(b"".join(_phrase(phrase, decoding, items) for phrase in phrases), 4)
    beams = score(decoding.beam), score(decoding.beam_a_phoneme)
    _HEADER.pack_into(items.data, 0, *beams, len(phrases), table, items.sounds(_PLEASE))
    return bytes(items.data) + bytes(4 + -len(items.data) % 4)


def check_compiled(status: int, phrases: Sequence[Phrase]) -> None:
    """Explain a status of `wl_phrases_compile` that is no success."""
    if status == _INVALID:
        raise InputError("The model is damaged: its phrases do not suit its network.")
    if status == _TOO_LARGE:
        raise InputError(_TOO_MANY)
    if status >= _TOO_LONG:
        raise InputError(f'"{phrases[status - _TOO_LONG].text}" takes too long to say. Shorten it.')
