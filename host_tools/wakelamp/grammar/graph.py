"""Lays out all that may be said to one name, as `language.sentences` describes it."""

from collections.abc import Sequence
from functools import lru_cache

from wakelamp.grammar import items as kinds
from wakelamp.grammar.items import START, Items
from wakelamp.grammar.wordings import add_commands, add_extra
from wakelamp.language import sentences, word_graph
from wakelamp.language.phrases import Phrase
from wakelamp.language.word_graph import State

# The log of how many times less often the name comes last than first.
_NAME_LAST_RARITY = 2.0

_Layer = tuple[State, float]  # the wordings of one rarity, and that rarity


class _Layout:
    def __init__(self, commands: Sequence[Phrase], phonemes: Sequence[str]) -> None:
        self.items, self._commands = Items(phonemes), commands
        self._language = commands[0].language
        self.carriers = sentences.carriers(self._language)

    def add_words(self, parent: int, texts: tuple[str, ...]) -> int:
        return add_extra(self.items, parent, sentences.graph(texts, self._language))

    def name(self, parent: int, *, is_second: bool = False) -> int:
        """Add the lamp's own name and its group's. A second name may be another lamp's too."""
        ends = [self.items.add(kinds.SECOND_NAME if is_second else kinds.NAME, parent)]
        if group := self._commands[0].group:
            kind = kinds.EXTRA if is_second else kinds.GROUP_NAME
            ends += self.items.add_words(kind, {group: parent}, None)
        return self.items.join(ends)

    def wording(
        self, parent: int, layers: Sequence[_Layer], fillers: tuple[str, ...], *before: int
    ) -> int:
        """Add a wording of any command. Negations and `before` compete before it, and `fillers` in
        its place."""
        items, commands = self.items, self._commands
        intents = {number for number, one in enumerate(commands) if one.is_intent}
        negated = items.join([self.add_words(parent, self.carriers.negations), *before])
        start = items.add(kinds.FILLER, parent, negated)
        ends: dict[int, dict[int, float]] = {}
        for graph, rarity in layers:
            first = items.behind(start, rarity) if rarity else start
            added = add_commands(items, first, graph, intents, self._language)
            for number, end in added.items():
                ends.setdefault(number, {})[end] = max(commands[number].rarity - rarity, 0)
        each = dict(items.best_of(kinds.JOIN, ends[number]) for number in sorted(ends))
        best, _ = items.best_of(kinds.RIVALS, each)
        every = sentences.graph(fillers, self._language)
        others = word_graph.without(every, [graph for graph, _ in layers])
        if not others.arcs:
            return best
        return items.add(kinds.FILLER, best, add_extra(items, parent, others))

    def name_last(self) -> list[int]:
        first = sentences.before_a_name(self._commands)
        if not first.arcs:
            return []
        # "Alice, turn on. Robert, turn off" has no "turn on, Robert" in it.
        start = self.items.behind(START, _NAME_LAST_RARITY)
        addressed = self.name(start, is_second=True)
        opened = self.add_words(start, self.carriers.short_closers)
        said = self.wording(opened, [(first, 0)], self.carriers.urgings, addressed)
        last = self.name(self.add_words(said, self.carriers.short_closers))
        return [self.add_words(last, self.carriers.short_closers)]


@lru_cache(64)
def _laid_out(commands: tuple[Phrase, ...], phonemes: tuple[str, ...], *, has_name: bool) -> bytes:
    numbered = [(way, at) for at, one in enumerate(commands) for way in one.wordings]
    layers = [
        (word_graph.union((way.graph, at) for way, at in numbered if way.rarity == rarity), rarity)
        for rarity in sorted({way.rarity for way, _ in numbered})
    ]
    layout = _Layout(commands, phonemes)
    items, carriers = layout.items, layout.carriers
    name = layout.name(START) if has_name else START
    opened = layout.add_words(name, carriers.openers)
    said = layout.wording(opened, layers, (*carriers.urgings, *carriers.fillers))
    wholes = [layout.add_words(said, carriers.closers)]
    if has_name:
        items.add(kinds.ENDING, name, value=kinds.NAME_ALONE)
        items.add(kinds.ENDING, layout.name(said, is_second=True), value=kinds.CHAINED)
        wholes += layout.name_last()
    items.add(kinds.ENDING, items.join(wholes), value=kinds.PAUSE)
    return items.packed()


def of_commands(commands: Sequence[Phrase], phonemes: Sequence[str]) -> bytes:
    """Return the `wl_listed_graph` of one name's commands, which is the same for any name."""
    bare = (
        Phrase(
            "",
            (),
            0,
            None,
            0,
            None,
            one.wordings,
            one.rarity,
            one.is_intent,
            one.group,
            one.language,
        )
        for one in commands
    )
    return _laid_out((*bare,), (*phonemes,), has_name=any(commands[0].pronunciations))
