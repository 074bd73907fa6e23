"""Turns phrases into the graphs that the engine searches.

    NAME                          a free phrase
    NAME WORDING [please | NAME]  a command: a pause must follow, or the start of another
    NAME DECOY [please]           no command, which competes with those

Sentences that begin alike share their nodes, so the costs of names and wordings add.
"""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial, reduce
from itertools import accumulate
from typing import NamedTuple

from wakelamp._engine import lib
from wakelamp.errors import InputError
from wakelamp.language.phrases import Decoy, Phrase, Pronunciation, labels

_PLEASE = (("P", "L", "IY", "Z"),)
_START = frozenset([0])

Ends = frozenset[int]  # the nodes at which some words may have ended


class Node(NamedTuple):
    """A `wl_node`. With no label, it is a junction."""

    parent: int
    other_parent: int = 0
    label: int = 0
    slot: int = 0


class Ending(NamedTuple):
    node: int
    decoy_node: int
    phrase: int
    follower: int


@dataclass
class Grammar:
    nodes: list[Node] = field(default_factory=lambda: [Node(0)])
    shortest: list[int] = field(default_factory=lambda: [0])  # phonemes on a path to each node
    longest: list[int] = field(default_factory=lambda: [0])
    wordings: dict[int, int] = field(default_factory=dict)  # by the node that ends one
    endings: list[Ending] = field(default_factory=list)
    _numbers: dict[Node, int] = field(default_factory=dict)

    def _add(self, node: Node) -> int:
        if node not in self._numbers:
            self._numbers[node] = len(self.nodes)
            self.nodes.append(node)
            parents = [node.parent] if node.label else [node.parent, node.other_parent]
            self.shortest.append(min(self.shortest[at] for at in parents) + bool(node.label))
            self.longest.append(max(self.longest[at] for at in parents) + bool(node.label))
        return self._numbers[node]

    def _join(self, ends: Ends) -> int:
        return reduce(lambda joined, other: self._add(Node(joined, other)), sorted(ends))

    def follow(self, ends: Ends, pronunciations: Iterable[Pronunciation], slot: int) -> Ends:
        """Add words after `ends`. A doubled phoneme, as in "Robert turn", is spoken once."""

        def step(before: Ends, label: int) -> Ends:
            doubled = frozenset(at for at in before if self.nodes[at].label == label)
            if doubled == before:
                return before
            return doubled | {self._add(Node(self._join(before - doubled), 0, label, slot))}

        return frozenset().union(*(reduce(step, labels(one), ends) for one in pronunciations))

    def decoy_node(self, name: Ends, decoys: Sequence[Decoy]) -> int:
        say = partial(self.follow, slot=lib.WL_SLOT_COMMAND)
        said = frozenset[int]().union(*(reduce(say, decoy, name) for decoy in decoys))
        joined = frozenset([self._join(said)])
        return self._join(joined | say(joined, _PLEASE))

    def end(self, ends: Ends, phrase: int, follower: int, decoy_node: int = 0) -> None:
        self.endings += [Ending(node, decoy_node, phrase, follower) for node in sorted(ends)]


def _wait_for_longer_phrases(grammar: Grammar) -> None:
    """A free phrase that begins another counts only if a pause follows it."""
    ahead: list[set[int]] = [set() for _ in grammar.nodes]  # the phrases that end there or later
    for ending in grammar.endings:
        ahead[ending.node].add(ending.phrase)
    for at, node in reversed([*enumerate(grammar.nodes)]):
        ahead[node.parent] |= ahead[at]
        ahead[node.other_parent] |= ahead[at]
    for at, ending in enumerate(grammar.endings):
        if ending.follower == lib.WL_FOLLOWER_ANY and len(ahead[ending.node]) > 1:
            grammar.endings[at] = ending._replace(follower=lib.WL_FOLLOWER_PAUSE)


def _build(phrases: Mapping[int, Phrase], first_wordings: Sequence[int]) -> Grammar:
    """`phrases` go by their numbers, and `first_wordings` has the number of each one's first."""
    grammar = Grammar()
    decoy_nodes: dict[tuple[Ends, tuple[Decoy, ...]], int] = {}
    for number, phrase in phrases.items():
        name = grammar.follow(_START, phrase.pronunciations, lib.WL_SLOT_NAME)
        if not phrase.wordings:
            grammar.wordings |= dict.fromkeys(name, first_wordings[number])
            grammar.end(name, number, lib.WL_FOLLOWER_ANY)
            continue
        said: Ends = frozenset()
        for index, wording in enumerate(phrase.wordings, first_wordings[number]):
            ends = grammar.follow(name, wording.pronunciations, lib.WL_SLOT_COMMAND) - said
            grammar.wordings |= dict.fromkeys(ends, index)
            said |= ends
        polite = grammar.follow(said, _PLEASE, lib.WL_SLOT_TAIL)
        if phrase.decoys and (name, phrase.decoys) not in decoy_nodes:
            decoy_nodes[name, phrase.decoys] = grammar.decoy_node(name, phrase.decoys)
        decoy_node = decoy_nodes.get((name, phrase.decoys), 0)
        grammar.end(said | polite, number, lib.WL_FOLLOWER_PAUSE, decoy_node)
        chained = grammar.follow(said, phrase.pronunciations, lib.WL_SLOT_TAIL)
        grammar.end(chained, number, lib.WL_FOLLOWER_COMMAND, decoy_node)
    for node, _, number, _ in grammar.endings:
        if grammar.longest[node] > lib.WL_MAX_PHONEMES:
            raise InputError(f'"{phrases[number].text}" takes too long to say. Shorten it.')
    _wait_for_longer_phrases(grammar)
    return grammar


def by_position(phrases: Sequence[Phrase]) -> list[Grammar]:
    """Return a grammar for each position of the name switch. Wordings are numbered in order."""
    firsts = [*accumulate((len(phrase.texts) for phrase in phrases), initial=0)]
    return [
        _build({at: one for at, one in enumerate(phrases) if one.position == position}, firsts)
        for position in range(lib.WL_MAX_POSITIONS)
    ]
