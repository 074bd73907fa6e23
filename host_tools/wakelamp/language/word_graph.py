"""A set of sentences as a graph of words, which is deterministic, minimal and has no cycles."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cache, cached_property
from typing import NamedTuple
from weakref import WeakValueDictionary

Value = str | int


class Slot(NamedTuple):
    name: str
    value: Value  # the numbers that the words of a sentence give one slot add up


class Word(NamedTuple):
    text: str
    pronunciations: tuple[tuple[str, ...], ...]  # the usual one first
    slot: Slot | None = None


@dataclass(frozen=True, eq=False)
class State:
    """It stands for all the ways to go on from it. Make one with `state`."""

    arcs: tuple[tuple[Word, "State"], ...]
    command: int | None  # the number of the command that may end here, if any

    @cached_property
    def in_order(self) -> list["State"]:
        """This state and all that follow it, each before those that it leads to."""
        left: dict[State, None] = {}

        def visit(at: State) -> None:
            if at not in left:
                for _, target in reversed(at.arcs):
                    visit(target)
                left[at] = None

        visit(self)
        return [*reversed(left)]


_STATES: WeakValueDictionary[object, State] = WeakValueDictionary()


def state(arcs: Iterable[tuple[Word, State]] = (), command: int | None = None) -> State:
    """States with the same future are one object, which is what keeps a graph minimal."""
    kept = tuple((word, to) for word, to in arcs if to.arcs or to.command is not None)
    return _STATES.setdefault((kept, command), State(kept, command))


def sentence(words: Sequence[Word]) -> State:
    """Return the graph of one sentence."""
    return state([(words[0], sentence(words[1:]))]) if words else state(command=0)


def union(graphs: Iterable[tuple[State, int]]) -> State:
    """Join graphs, each as the command of its number. A sentence in two belongs to the first."""

    @cache
    def joined(members: tuple[tuple[State, int], ...]) -> State:
        targets: dict[Word, dict[tuple[State, int], None]] = {}
        for member, number in members:
            for word, target in member.arcs:
                targets.setdefault(word, {})[target, number] = None
        ending = (number for member, number in members if member.command is not None)
        return state(((word, joined((*to,))) for word, to in targets.items()), next(ending, None))

    return joined((*graphs,))


def rebuilt(graph: State, change: Callable[[Word, State], State]) -> State:
    """Replace each arc. `change` takes its word and what now follows it, and gives their graph."""
    made: dict[State, State] = {}
    for at in reversed(graph.in_order):
        ways = [(change(word, made[target]), 0) for word, target in at.arcs]
        made[at] = union([*ways, (state(command=at.command), 0)])
    return made[graph]


def followed(graph: State, rest: State) -> State:
    """Return each sentence of a graph with each of `rest` after it."""
    made: dict[State, State] = {}
    for at in reversed(graph.in_order):
        going_on = state((word, made[target]) for word, target in at.arcs)
        made[at] = going_on if at.command is None else union([(going_on, 0), (rest, 0)])
    return made[graph]


def longest(graph: State) -> int:
    """Return the most phonemes that a sentence has, as it is usually said."""
    found: dict[State, int] = {}
    for at in reversed(graph.in_order):
        lengths = (len(word.pronunciations[0]) + found[target] for word, target in at.arcs)
        found[at] = max(lengths, default=0)
    return found[graph]


def without(graph: State, others: Sequence[State]) -> State:
    """Return the sentences that sound like none of the others', word by word."""

    @cache
    def kept(at: State, beside: frozenset[State]) -> State:
        def after(word: Word) -> frozenset[State]:
            sounds = {*word.pronunciations}
            arcs = (arc for other in beside for arc in other.arcs)
            return frozenset(to for one, to in arcs if not sounds.isdisjoint(one.pronunciations))

        is_shared = any(other.command is not None for other in beside)
        arcs = ((word, kept(target, after(word))) for word, target in at.arcs)
        return state(arcs, None if is_shared else at.command)

    return kept(graph, frozenset(others))


def example(graph: State) -> tuple[Word, ...]:
    """Return the sentence that takes each first choice and stops as soon as it may."""
    if graph.command is not None or not graph.arcs:
        return ()
    word, target = graph.arcs[0]
    return word, *example(target)


def vocabulary(graph: State) -> list[Word]:
    return [*dict.fromkeys(word for at in graph.in_order for word, _ in at.arcs)]


def walks(
    graph: State, said: Sequence[str], spelt: Callable[[str], list[str]]
) -> Iterator[tuple[Word, ...]]:
    """Yield each sentence that `said` begins with. `spelt` divides a word as `said` is divided."""
    if graph.command is not None:
        yield ()
    for word, target in graph.arcs:
        own = spelt(word.text)
        if own == [*said[: len(own)]]:
            yield from ((word, *rest) for rest in walks(target, said[len(own) :], spelt))
