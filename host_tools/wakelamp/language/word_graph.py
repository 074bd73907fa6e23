"""A set of sentences as a graph of words, which is deterministic, minimal and has no cycles."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cache, cached_property
from typing import NamedTuple
from weakref import WeakValueDictionary


class Word(NamedTuple):
    text: str
    pronunciations: tuple[tuple[str, ...], ...]  # the usual one first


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


def _filtered(graph: State, others: Sequence[State], *, keeps_shared: bool) -> State:
    @cache
    def kept(at: State, beside: frozenset[State]) -> State:
        def after(word: Word) -> frozenset[State]:
            sounds = {*word.pronunciations}
            arcs = (arc for other in beside for arc in other.arcs)
            return frozenset(to for one, to in arcs if not sounds.isdisjoint(one.pronunciations))

        is_shared = any(other.command is not None for other in beside)
        arcs = ((word, kept(target, after(word))) for word, target in at.arcs)
        return state(arcs, at.command if is_shared == keeps_shared else None)

    return kept(graph, frozenset(others))


def without(graph: State, others: Sequence[State]) -> State:
    """Return the sentences that sound like none of the others', word by word."""
    return _filtered(graph, others, keeps_shared=False)


def shared(graph: State, other: State) -> State:
    """Return the sentences that sound like one of the other's."""
    return _filtered(graph, [other], keeps_shared=True)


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
