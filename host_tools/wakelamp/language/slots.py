"""What a slot of a template may hold: an entry of a list, or a number in the ways people say it."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cache, lru_cache

from wakelamp.language import word_graph
from wakelamp.language.numbers import cardinal
from wakelamp.language.word_graph import Slot, State, Value, Word

MAX_SLOTS = 8  # of one sentence, as in `engine/sentence.h`
MAX_NUMBERS, MAX_NUMBER = 10_001, 999_999  # of one range

Lists = Mapping[str, Sequence[tuple[str, Value]]]  # each entry's wording, and its value

_RANGE = re.compile(r"-?\d{1,9}\.\.-?\d{1,9}(,\d{1,9})?")
_SMALL = {word for number in range(100) for word in cardinal(number).split()}
NUMBER_WORDS = _SMALL | {"hundred", "thousand", "minus"}

_Way = tuple[tuple[str, int], ...]  # each word, and what it adds to the number


def numbers_in(text: str) -> range | None:
    """Read a range such as `0..100,5`. Returns None for a list's name, or raises ValueError."""
    if ".." not in text:
        return None
    figures = [*text.replace("..", ",").split(","), "1"][:3]
    if not _RANGE.fullmatch(text) or int(figures[2]) == 0:
        raise ValueError(f"{{{text}}} is no range. Write whole numbers, as in {{0..100,5:percent}}")
    first, last, step = map(int, figures)
    numbers = range(first, last + 1, step)
    if not numbers:
        raise ValueError(f"{{{text}}} has no numbers. Put the lower one first")
    if len(numbers) > MAX_NUMBERS or max(-first, last) > MAX_NUMBER:
        raise ValueError(
            f"{{{text}}} is too large. A range may have {MAX_NUMBERS:,} numbers, "
            f"up to {MAX_NUMBER:,}"
        )
    return numbers


def _scaled(way: _Way, factor: int) -> _Way:
    return tuple((word, part * factor) for word, part in way)


def _with_unit(number: int, unit: int, name: str) -> Iterator[_Way]:
    count, rest = divmod(number, unit)
    starts = [(*_scaled(way, unit), (name, 0)) for way in _ways(count)]
    if count == 1:
        starts += [(("a", 0), (name, unit)), ((name, unit),)]
    ends: list[_Way] = [*_ways(rest)] if rest else [()]
    if 0 < rest < 100:
        ends += [(("and", 0), *end) for end in ends]
    return (start + end for start in starts for end in ends if start == starts[0] or rest < 100)


@cache
def _ways(number: int) -> tuple[_Way, ...]:
    """Such as "three hundred and fifty", "three hundred fifty" and "three fifty"."""
    if number < 0:
        return tuple((("minus", 0), *_scaled(way, -1)) for way in _ways(-number))
    if number < 100:
        said = cardinal(number).split()
        return ((*zip(said, [number] if len(said) == 1 else [number - number % 10, number % 10]),),)  # noqa: B905
    hundreds, rest = divmod(number, 100)
    found = [*_with_unit(number, 1000, "thousand")] if number >= 1000 else []
    if hundreds < 100 and hundreds % 10:
        found += _with_unit(number, 100, "hundred")
    if hundreds < 10 and rest:
        [first], [last] = _ways(hundreds), _ways(rest)
        found.append((*_scaled(first, 100), *[("oh", 0)] * (rest < 10), *last))
    return (*found,)


@lru_cache(32)
def of_numbers(numbers: range, name: str | None) -> State:
    """Return the words of a range, with no sounds yet. With no name, they fill no slot."""
    sentences = (
        [Word(word, (), Slot(name, part) if name else None) for word, part in way]
        for number in numbers
        for way in _ways(number)
    )
    return word_graph.union((word_graph.sentence(one), 0) for one in sentences)


def is_small_number(spelt: Sequence[str]) -> bool:
    """Whether these words are all figures, or those of the numbers below a hundred."""
    return bool(spelt) and all(word in _SMALL or word.isdecimal() for word in spelt)


def giving(graph: State, slot: Slot) -> State:
    """Let the last word of each sentence fill the slot. Entries that begin alike share the rest."""
    end = word_graph.state(command=0)
    made: dict[State, State] = {}
    for at in reversed(graph.in_order):
        last = [(word._replace(slot=slot), end) for word, to in at.arcs if to.command is not None]
        made[at] = word_graph.state([*last, *((word, made[to]) for word, to in at.arcs)])
    return made[graph]


def values(filled: Iterable[Slot | None]) -> dict[str, Value]:
    """Return what the words of one sentence give its slots, as the engine reads them."""
    found: dict[str, Value] = {}
    for name, value in filter(None, filled):
        before = found.get(name, 0)
        found[name] = (
            before + value if isinstance(before, int) and isinstance(value, int) else value
        )
    return found
