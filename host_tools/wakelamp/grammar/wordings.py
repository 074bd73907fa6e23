"""Lays out a graph of words as items. Wherever it has an English number, any other competes."""

from collections.abc import Container, Set
from functools import cache, lru_cache

from wakelamp.grammar import items as kinds
from wakelamp.grammar.items import Items
from wakelamp.language import slots, templates, word_graph
from wakelamp.language.languages import ENGLISH
from wakelamp.language.pronounce import words
from wakelamp.language.word_graph import State, Word

# The log of how many times less often a number that is not listed is said than one that is.
_UNLISTED_RARITY = 2.0

_Arcs = dict[Word, list[State]]  # the states from which each word leads to some state


@cache
def _any_number() -> State:
    small = templates.sounded(slots.of_numbers(range(100), None), most=2)
    numbers = word_graph.followed(small, templates.read("[hundred|thousand]", most=1))
    return word_graph.union([(numbers, kinds.NO_COMMAND)])


@lru_cache(4096)
def _is_number(word: Word) -> bool:
    return slots.is_small_number(words(word.text))


@lru_cache(64)
def _arcs_into(graph: State) -> dict[State, _Arcs]:
    found: dict[State, _Arcs] = {at: {} for at in graph.in_order}
    for at in graph.in_order:
        for word, target in at.arcs:
            found[target].setdefault(word, []).append(at)
    return found


def _by_numbers_passed(arcs_into: dict[State, _Arcs], numbers: Set[Word]) -> list[list[State]]:
    """Group the states by the most numbers that a sentence may have left behind before them."""
    if not numbers:
        return [[*arcs_into]]
    passed: dict[State, int] = {}
    for at, arcs in arcs_into.items():
        counts = (
            passed[source] + (word not in numbers and not numbers.isdisjoint(arcs_into[source]))
            for word, sources in arcs.items()
            for source in sources
        )
        passed[at] = max(counts, default=0)
    groups: list[list[State]] = [[] for _ in range(max(passed.values()) + 1)]
    for at, count in passed.items():
        groups[count].append(at)
    return groups


def _undecided(graph: State) -> set[State]:
    """Return the states after which more words could give another command, or fill a slot."""
    later: dict[State, set[int | None]] = {}
    for at in reversed(graph.in_order):
        later[at] = set()
        for word, target in at.arcs:
            later[at] |= (
                later[target] | ({target.command} - {None}) | ({None} if word.slot else set())
            )
    return {at for at, meanings in later.items() if meanings - {at.command}}


def _add(
    items: Items,
    parent: int,
    graph: State,
    kind: int = kinds.WORD,
    *,
    numbers: Set[Word] = frozenset(),
    patient: Container[State] = (),
) -> dict[int, int]:
    """One copy of all numbers serves the first number of every sentence, another the second, and
    so on. It leads into any of those sentences, since its paths only ever refuse a command."""
    arcs_into = _arcs_into(graph)
    listed, either = {graph: parent}, {graph: parent}  # the item for each state
    for group in _by_numbers_passed(arcs_into, numbers):
        before_numbers = []
        for at in group:
            parents = {
                word: items.join((listed if word in numbers else either)[one] for one in sources)
                for word, sources in sorted(
                    arcs_into[at].items(), key=lambda arc: arc[0] in numbers
                )
            }
            added = items.add_words(kind, parents, at.command, may_go_on=at in patient)
            if added:
                listed[at] = either[at] = added[-1]
            if any(word in numbers for word, _ in at.arcs):
                others = added[: len(parents.keys() - numbers)]
                before_numbers += [parent] if at is graph else others[-1:]
        if before_numbers:
            [unlisted] = _add(items, items.join(before_numbers), _any_number()).values()
            for at in (at for at in group if not numbers.isdisjoint(arcs_into[at])):
                either[at] = items.add(
                    kinds.UNLISTED, listed[at], unlisted, kinds.handicap(_UNLISTED_RARITY)
                )
    ends: dict[int, list[int]] = {}
    for at in graph.in_order:
        if at.command is not None:
            ends.setdefault(at.command, []).append(either[at])
    return {command: items.join(own) for command, own in ends.items()}


def add_commands(
    items: Items, parent: int, graph: State, intents: Container[int], language: str
) -> dict[int, int]:
    """Add a graph after `parent`, and return the item at which each of its commands ends.

    `intents` have the search wait longer wherever more words could change them.
    """
    numbers = {*filter(_is_number, word_graph.vocabulary(graph))} if language == ENGLISH else set()
    patient = {at for at in _undecided(graph) if at.command in intents}
    return _add(items, parent, graph, numbers=numbers, patient=patient)


def add_extra(items: Items, parent: int, graph: State) -> int:
    """Add words that are no part of a wording."""
    return _add(items, parent, graph, kinds.EXTRA)[0]
