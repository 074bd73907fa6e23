"""Writes phrases as the list that the engine compiles into graphs: see `engine/phrases.h`.

It is plain Python with no I/O, and needs neither the engine nor the network.
"""

import struct
from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import product

from wakelamp.engine.decoding import Decoding
from wakelamp.errors import InputError
from wakelamp.grammar import items as kinds
from wakelamp.grammar.graph import of_commands
from wakelamp.grammar.items import TOO_MANY, Items, Pool
from wakelamp.language import word_graph
from wakelamp.language.phrases import ACTIONS, Phrase, Wording, labels

# As in `engine/model.h`.
MAX_PHRASES, MAX_TEXT_BYTES, MAX_SENTENCE_BYTES, MAX_KEY_BYTES = 4096, 63, 159, 47
_SCORE_ONE, _NO_HEAD = 256, 255

# The history holds a name, a pause and a short command. A long intent may take 4 s more.
_HISTORY_STEPS, _LONG_HISTORY_STEPS, _LONG_PHONEMES = 192, 320, 30

_HASH_PRIME, _HASH_POWER = 65521, 11  # that power takes no two numbers to one

_HEADER = struct.Struct("<I2H")
_PHRASE = struct.Struct("<2i5IH4BH")
_INVALID, _TOO_LARGE, _TOO_LONG = 1, 2, 3  # as `engine/phrases.h` numbers them


def score(nats: float) -> int:
    return round(nats * _SCORE_ONE)


@lru_cache(1024)
def _graph_hash(graph: word_graph.State) -> int:
    hashes: dict[word_graph.State, int] = {}
    for at in reversed(graph.in_order):
        total = int(at.command is not None)
        for word, target in at.arcs:
            mixed = hashes[target]
            for letter in word.text:
                mixed = (257 * mixed + ord(letter)) % _HASH_PRIME
            total += pow(mixed + 1, _HASH_POWER, _HASH_PRIME)
        hashes[at] = total % _HASH_PRIME
    return hashes[graph]


def wordings_hash(wordings: Sequence[Wording]) -> int:
    """Return 16 bits that stand for the words of a command's sentences, in any order.

    It is in the key of each learnt wording, so another formula makes every lamp learn those afresh.
    """
    return sum(_graph_hash(one.graph) for one in wordings) % _HASH_PRIME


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
    names = [(one.position, (*map(labels, one.pronunciations),)) for one in phrases]
    commands: dict[object, list[Phrase]] = {}
    numbers = []
    for name, phrase in zip(names, phrases, strict=True):
        own = commands.setdefault(name, []) if phrase.wordings else []
        numbers.append(len(own))
        own.append(phrase)
    graphs = {name: of_commands(own, decoding.phonemes) for name, own in commands.items()}
    for at, (position, sounds) in enumerate(names):
        if phrases[at].wordings:
            yield graphs[names[at]], numbers[at]
        else:
            beside = (name[1] for name in names[:at] + names[at + 1 :] if name[0] == position)
            yield _free_graph(sounds, [said for name in beside for said in name]), 0


def _phrase(phrase: Phrase, graph: bytes, number: int, decoding: Decoding, pool: Pool) -> bytes:
    if len(phrase.name.encode()) > MAX_TEXT_BYTES:
        raise InputError(f"{phrase.name!r} is longer than {MAX_TEXT_BYTES} bytes. Shorten it.")
    return _PHRASE.pack(
        score(phrase.threshold),
        score(phrase.head.offset if phrase.head else 0),
        pool.text(phrase.name),
        pool.sounds(phrase.pronunciations, decoding.phonemes),
        pool.text(phrase.wordings[0].text if phrase.wordings else ""),
        pool.text(phrase.action or ""),
        pool.add(graph, 4),
        number,
        phrase.position,
        ACTIONS.index(phrase.action) + 1 if phrase.action and not phrase.is_intent else 0,
        phrase.head.index if phrase.head else _NO_HEAD,
        bool(phrase.head and phrase.head.may_lower),
        wordings_hash(phrase.wordings),
    )


def _history_steps(phrases: Sequence[Phrase]) -> int:
    graphs = {way.graph for one in phrases if one.is_intent for way in one.wordings}
    is_long = any(word_graph.longest(graph) > _LONG_PHONEMES for graph in graphs)
    return _LONG_HISTORY_STEPS if is_long else _HISTORY_STEPS


def phrase_list(phrases: Sequence[Phrase], decoding: Decoding) -> bytes:
    """Return a `wl_phrase_list`."""
    if len(phrases) > MAX_PHRASES:
        raise InputError(f"{len(phrases)} phrases are too many: the engine takes {MAX_PHRASES}.")
    pool = Pool(bytes(_HEADER.size))
    graphs = zip(phrases, _graphs(phrases, decoding), strict=True)
    table = pool.add(b"".join(_phrase(one, *graph, decoding, pool) for one, graph in graphs), 4)
    _HEADER.pack_into(pool.data, 0, table, len(phrases), _history_steps(phrases))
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
        said = said if phrase.name else "One of the wordings"
        raise InputError(f"{said} takes too long to say. Shorten it.")
