"""Lays out all that may be said to one name, as `language.sentences` describes it."""

from collections.abc import Sequence
from functools import lru_cache

from wakelamp.grammar import items as kinds
from wakelamp.grammar.items import START, Items
from wakelamp.language import sentences, word_graph
from wakelamp.language.phrases import Phrase
from wakelamp.language.word_graph import State

# The log of how many times less often the name comes last than first.
_NAME_LAST_RARITY = 2.0

_Layer = tuple[State, float]  # the wordings of one rarity, and that rarity


def _wording(
    items: Items,
    parent: int,
    layers: Sequence[_Layer],
    rarities: Sequence[float],
    fillers: tuple[str, ...],
) -> int:
    """Add a wording of any command, with the fillers that compete before it and in its place."""
    before = [items.add_extra(parent, sentences.graph(sentences.NEGATIONS))]
    if parent == START:  # "Alice, turn on. Robert, turn off" has no "turn on, Robert" in it
        before.append(items.add(kinds.SECOND_NAME, parent))
    start = items.add(kinds.FILLER, parent, items.join(before))
    ends: dict[int, dict[int, float]] = {}
    for graph, rarity in layers:
        for number, end in items.add_commands(start, graph).items():
            ends.setdefault(number, {})[end] = max(rarities[number], rarity)
    commands = dict(items.best_of(kinds.WEIGHTED, ends[number]) for number in sorted(ends))
    best, _ = items.best_of(kinds.RIVALS, commands)
    others = word_graph.without(sentences.graph(fillers), [graph for graph, _ in layers])
    return items.add(kinds.FILLER, best, items.add_extra(parent, others)) if others.arcs else best


@lru_cache(16)
def _laid_out(commands: tuple[Phrase, ...], phonemes: tuple[str, ...]) -> bytes:
    numbered = [(way, at) for at, one in enumerate(commands) for way in one.wordings]
    rarities = [one.rarity for one in commands]
    layers = [
        (word_graph.union((way.graph, at) for way, at in numbered if way.rarity == rarity), rarity)
        for rarity in sorted({way.rarity for way, _ in numbered})
    ]
    items = Items(phonemes)
    name = items.add(kinds.NAME, START)
    items.add(kinds.ENDING, name, value=kinds.NAME_ALONE)
    opened = items.add_extra(name, sentences.graph(sentences.OPENERS))
    said = _wording(items, opened, layers, rarities, sentences.FILLERS)
    items.add(kinds.ENDING, items.add(kinds.SECOND_NAME, said), value=kinds.CHAINED)
    wholes = {items.add_extra(said, sentences.graph(sentences.CLOSERS)): 0.0}
    first = sentences.before_a_name(commands)
    if first.arcs:
        closers = sentences.graph(sentences.SHORT_CLOSERS)
        said = _wording(items, START, [(first, 0)], rarities, sentences.URGINGS)
        last = items.add(kinds.NAME, items.add_extra(said, closers))
        wholes[items.add_extra(last, closers)] = _NAME_LAST_RARITY
    items.add(kinds.ENDING, items.best_of(kinds.WEIGHTED, wholes)[0], value=kinds.PAUSE)
    return items.packed()


def of_commands(commands: Sequence[Phrase], phonemes: Sequence[str]) -> bytes:
    """Return the `wl_listed_graph` of one name's commands. It does not depend on the name."""
    nameless = (Phrase("", (), wordings=one.wordings, rarity=one.rarity) for one in commands)
    return _laid_out((*nameless,), (*phonemes,))
