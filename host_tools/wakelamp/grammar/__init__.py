"""Writes phrases as the list that the engine compiles into graphs: see `engine/phrases.h`.

It is plain Python with no I/O, and needs neither the engine nor the network.
"""

import struct
from collections.abc import Iterator, Sequence
from itertools import product

from wakelamp.engine.decoding import Decoding
from wakelamp.errors import InputError
from wakelamp.grammar import items as kinds
from wakelamp.grammar.graph import of_commands
from wakelamp.grammar.items import TOO_MANY, Items, Pool
from wakelamp.language.phrases import ACTIONS, Phrase, labels

# As in `engine/model.h`.
MAX_PHRASES, MAX_TEXT_BYTES = 24, 63
_SCORE_ONE, _NO_HEAD = 256, 255

_HEADER = struct.Struct("<2H")
_PHRASE = struct.Struct("<2i5H5Bx")
_INVALID, _TOO_LARGE, _TOO_LONG = 1, 2, 3  # as `engine/phrases.h` numbers them


def score(nats: float) -> int:
    return round(nats * _SCORE_ONE)


def _free_graph(own: Sequence[bytes], others: Sequence[bytes]) -> bytes:
    """A free phrase that begins another counts only if a pause follows it."""
    pairs = [*product(own, others)]
    begins_another = any(other.startswith(one) for one, other in pairs)
    is_nested = any(other.endswith(one) or one.endswith(other) for one, other in pairs)
    items = Items(())
    name = items.add(kinds.NAME, kinds.START)
    items.add(kinds.ENDING, name, int(is_nested), kinds.PAUSE if begins_another else kinds.OPEN)
    return items.packed()


def _graphs(phrases: Sequence[Phrase], decoding: Decoding) -> Iterator[tuple[bytes, int]]:
    """Yield each phrase's graph, and its number among the commands of its name."""
    sounds = [[*map(labels, phrase.pronunciations)] for phrase in phrases]
    for at, phrase in enumerate(phrases):
        beside = [index for index, one in enumerate(phrases) if one.position == phrase.position]
        if phrase.wordings:
            own = [one for one in beside if phrases[one].wordings and sounds[one] == sounds[at]]
            yield of_commands([phrases[one] for one in own], decoding.phonemes), own.index(at)
        else:
            others = [said for one in beside if one != at for said in sounds[one]]
            yield _free_graph(sounds[at], others), 0


def _phrase(phrase: Phrase, graph: bytes, number: int, decoding: Decoding, pool: Pool) -> bytes:
    if len(phrase.text.encode()) > MAX_TEXT_BYTES:
        raise InputError(f"{phrase.text!r} is longer than {MAX_TEXT_BYTES} bytes. Shorten it.")
    return _PHRASE.pack(
        score(phrase.threshold),
        score(phrase.head.offset if phrase.head else 0),
        pool.text(phrase.name),
        pool.sounds(phrase.pronunciations, decoding.phonemes),
        pool.text(phrase.wordings[0].text if phrase.wordings else ""),
        pool.text(phrase.action or ""),
        pool.add(graph, 4),
        phrase.position,
        ACTIONS.index(phrase.action) + 1 if phrase.action else 0,
        phrase.head.index if phrase.head else _NO_HEAD,
        number,
        bool(phrase.head and phrase.head.may_lower),
    )


def phrase_list(phrases: Sequence[Phrase], decoding: Decoding) -> bytes:
    """Return a `wl_phrase_list`."""
    if len(phrases) > MAX_PHRASES:
        raise InputError(f"{len(phrases)} phrases are too many: the engine takes {MAX_PHRASES}.")
    pool = Pool(bytes(_HEADER.size))
    graphs = zip(phrases, _graphs(phrases, decoding), strict=True)
    table = pool.add(b"".join(_phrase(one, *graph, decoding, pool) for one, graph in graphs), 4)
    _HEADER.pack_into(pool.data, 0, len(phrases), table)
    return bytes(pool.data) + bytes(4 + -len(pool.data) % 4)


def check_compiled(status: int, phrases: Sequence[Phrase]) -> None:
    """Explain a status of `wl_phrases_compile` that is no success."""
    if status == _INVALID:
        raise InputError("The model is damaged: its phrases do not suit its network.")
    if status == _TOO_LARGE:
        raise InputError(TOO_MANY)
    if status >= _TOO_LONG:
        phrase = phrases[status - _TOO_LONG]
        said = f'"{phrase.name}"' + " with one of its wordings" * bool(phrase.wordings)
        raise InputError(f"{said} takes too long to say. Shorten it.")
