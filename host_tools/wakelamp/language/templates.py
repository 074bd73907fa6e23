"""Reads a wording, which may be a template in Home Assistant's syntax, into a graph of words.

(a|b)    one of them
[a]      may be left out, also within a word: light[s]
(a;b)    both, in either order
{size}   an entry of that list, which fills the slot of that name; {size:cup} names it otherwise
{0..100,5:percent}   a number from 0 to 100 in steps of 5, which fills the slot "percent"
"""

import re
from collections.abc import Iterator, Sequence
from functools import cache, lru_cache
from itertools import count
from typing import NamedTuple

import hassil
from hassil.parser import ParseError

from wakelamp.language import slots, word_graph
from wakelamp.language.languages import ENGLISH
from wakelamp.language.phrases import Pronunciation
from wakelamp.language.pronounce import MAX_PRONUNCIATIONS, Pronouncer, key
from wakelamp.language.slots import Lists
from wakelamp.language.word_graph import Slot, State, Word
from wakelamp.support.text import plain

MAX_LETTERS = 1000
_MOST_STEPS = 50_000  # of reading one template, which is a hundred times what a default one takes
_UNNAMED_RANGE = "number"  # the slot of {0..9}
_SYNTAX = re.compile(r"[][(){}<>]")


class _Choice(NamedTuple):
    options: tuple["_Parts", ...]
    takes_all: bool  # in any order, and not just one of them


# A string is a space, or letters with no space. A slot's value is its list's name, or its range.
_Parts = tuple[str | _Choice | Slot, ...]


def is_template(text: str) -> bool:
    return bool(_SYNTAX.search(text))


def _parts(expression: hassil.Expression) -> _Parts:
    match expression:
        case hassil.TextChunk():
            return (*re.findall(r" |[^ ]+", expression.original_text),)
        case hassil.Sequence():
            return tuple(part for item in expression.items for part in _parts(item))
        case hassil.Alternative() | hassil.Permutation():
            options = sorted(map(_parts, expression.items), key=bool)  # the empty one first
            return (_Choice((*options,), isinstance(expression, hassil.Permutation)),)
        case hassil.ListReference():
            source, name = "".join(expression.list_name.split()), expression.slot_name.strip()
            is_unnamed = slots.numbers_in(source) and ".." in name
            if not source or not name:
                raise ValueError("a slot has no name. Write it as {size} or {0..9:speed}")
            return " ", Slot(_UNNAMED_RANGE if is_unnamed else name, source), " "
    raise ValueError("it has a <rule>, and a lamp has none. Write (one|other), or use a {list}")


def _parsed(text: str) -> _Parts:
    if len(text) > MAX_LETTERS:
        raise ValueError(f"a template may have {MAX_LETTERS} letters. Split it up")
    try:
        return _parts(hassil.parse_sentence(" ".join(text.split())).expression)
    except (ParseError, AssertionError, RecursionError) as error:  # it asserts that [] has words
        raise ValueError("its brackets are empty, or do not pair up") from error


def _with_slots_checked(graph: State) -> State:
    later: dict[State, set[str]] = {}
    for at in reversed(graph.in_order):
        later[at] = set()
        for word, target in at.arcs:
            if word.slot and word.slot.name in later[target]:
                name = word.slot.name
                raise ValueError(f"it fills the slot {name!r} twice. Write {{LIST:other}} for one")
            later[at] |= later[target] | ({word.slot.name} if word.slot else set())
    if len(later[graph]) > slots.MAX_SLOTS:
        raise ValueError(f"a template may have {slots.MAX_SLOTS} slots. Split it up")
    return graph


@lru_cache(4096)
def spellings(text: str) -> State:
    """Return a template's words as typed, with no sounds. Raises ValueError with the cause.

    A slot is one word with no text, whose value is its list's name or its range.
    """
    steps = count()

    def next_words(parts: _Parts, word: str = "") -> Iterator[tuple[str | Slot, _Parts]]:
        """Yield each first word, and what follows it. No word at all ends the sentence."""
        if next(steps) > _MOST_STEPS:
            raise ValueError("it can be said in too many ways. Give it fewer choices")
        if not parts or (word and parts[0] == " "):
            yield word, parts[1:]
        elif isinstance(first := parts[0], Slot):
            yield first, parts[1:]
        elif isinstance(first, str):
            yield from next_words(parts[1:], word + first.strip())
        else:
            for at, option in enumerate(first.options):
                others = first.options[:at] + first.options[at + 1 :] if first.takes_all else ()
                later = (first._replace(options=others),) if others else ()
                yield from next_words((*option, *later, *parts[1:]), word)

    @cache
    def graph(ways: tuple[_Parts, ...]) -> State:
        rests: dict[str | Slot, dict[_Parts, None]] = {}
        for word, rest in (step for parts in ways for step in next_words(parts)):
            rests.setdefault(word, {})[rest] = None
        arcs = (
            (Word("", (), word) if isinstance(word, Slot) else Word(word, ()), graph((*rest,)))
            for word, rest in rests.items()
            if word
        )
        return word_graph.state(arcs, 0 if "" in rests else None)

    try:
        return _with_slots_checked(graph((_parsed(text),)))
    except RecursionError as error:
        raise ValueError("it has too many brackets. Split it up") from error


def _is_made_of(words: Sequence[Sequence[Pronunciation]], said: Pronunciation) -> bool:
    if not words:
        return not said
    fitting = (one for one in words[0] if one and said[: len(one)] == one)
    return any(_is_made_of(words[1:], said[len(one) :]) for one in fitting)


def _sound(typed: Word, pronouncer: Pronouncer, most: int) -> Word:
    is_own = key(typed.text) in pronouncer.lexicon
    said = pronouncer.pronounce(typed.text).pronunciations[: None if is_own else most]
    return Word(plain(typed.text), said, typed.slot)


def _filling(slot: Slot, pronouncer: Pronouncer, most: int, lists: Lists) -> State:
    source = str(slot.value)
    if numbers := slots.numbers_in(source):
        if pronouncer.language != ENGLISH:
            raise ValueError(
                "a range of numbers can be said only in English. Use a list under [lists] that "
                "gives each number's word its value, such as speeds = { uno = 1, dos = 2 }"
            )
        return sounded(slots.of_numbers(numbers, slot.name), pronouncer, most)
    if source not in lists:
        raise ValueError(f"there is no list called {source!r}. Add it under [lists]")
    entries = ((read(text, pronouncer, most), value) for text, value in lists[source])
    return word_graph.union(
        (slots.giving(one, Slot(slot.name, value)), 0) for one, value in entries
    )


def sounded(
    spelt: State,
    pronouncer: Pronouncer | None = None,
    most: int = MAX_PRONUNCIATIONS,
    lists: Lists | None = None,
) -> State:
    """Give words their sounds, and put in place of each slot all that may fill it."""
    pronouncer = pronouncer or Pronouncer()
    vocabulary = word_graph.vocabulary(spelt)
    sounds = {word: _sound(word, pronouncer, most) for word in vocabulary if word.text}
    fillings = {
        word: _filling(word.slot, pronouncer, most, lists or {})
        for word in vocabulary
        if word.slot and not word.text
    }

    def change(word: Word, rest: State) -> State:
        if word in fillings:
            return word_graph.followed(fillings[word], rest)
        return word_graph.state([(sounds[word], rest)])

    return word_graph.rebuilt(spelt, change)


def read(
    text: str,
    pronouncer: Pronouncer | None = None,
    most: int = MAX_PRONUNCIATIONS,
    lists: Lists | None = None,
) -> State:
    """Return the sentences of a wording, with the sounds of their words.

    A word that is not in the lexicon keeps only its `most` likeliest pronunciations.
    """
    pronouncer = pronouncer or Pronouncer()
    if is_template(text):
        return sounded(spellings(text), pronouncer, most, lists)
    # Some words are read by their neighbours, as "St" is in "St Mary".
    each = [pronouncer.pronounce(one).pronunciations for one in text.split()]
    is_divisible = all(_is_made_of(each, one) for one in pronouncer.pronounce(text).pronunciations)
    typed = text.split() if is_divisible else [text]
    return word_graph.sentence([_sound(Word(one, ()), pronouncer, most) for one in typed])
