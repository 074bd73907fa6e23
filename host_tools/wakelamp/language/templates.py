"""Reads a wording, which may be a template in Home Assistant's syntax, into a graph of words.

(a|b)    one of them
[a]      may be left out, also within a word: light[s]
(a;b)    both, in either order
"""

import re
from collections.abc import Iterator, Sequence
from functools import cache, lru_cache
from itertools import count
from typing import NamedTuple

import hassil
from hassil.parser import ParseError

from wakelamp.language import word_graph
from wakelamp.language.phrases import Pronunciation
from wakelamp.language.pronounce import MAX_PRONUNCIATIONS, Lexicon, key, pronunciations
from wakelamp.language.word_graph import State, Word
from wakelamp.support.text import plain

MAX_LETTERS = 400
_MOST_STEPS = 50_000  # of reading one template, which is a hundred times what a default one takes
_SYNTAX = re.compile(r"[][(){}<>]")


class _Choice(NamedTuple):
    options: tuple["_Parts", ...]
    takes_all: bool  # in any order, and not just one of them


_Parts = tuple[str | _Choice, ...]  # a string is a space, or letters with no space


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
    raise ValueError("it has a {list} or a <rule>, and a lamp has none. Write (one|other)")


def _parsed(text: str) -> _Parts:
    if len(text) > MAX_LETTERS:
        raise ValueError(f"a template may have {MAX_LETTERS} letters. Split it up")
    try:
        return _parts(hassil.parse_sentence(" ".join(text.split())).expression)
    except (ParseError, AssertionError, RecursionError) as error:  # it asserts that [] has words
        raise ValueError("its brackets are empty, or do not pair up") from error


@lru_cache(256)
def spellings(text: str) -> State:
    """Return a template's words as typed, with no sounds. Raises ValueError with the cause."""
    steps = count()

    def next_words(parts: _Parts, word: str = "") -> Iterator[tuple[str, _Parts]]:
        """Yield each first word, and what follows it. No word at all ends the sentence."""
        if next(steps) > _MOST_STEPS:
            raise ValueError("it can be said in too many ways. Give it fewer choices")
        if not parts or (word and parts[0] == " "):
            yield word, parts[1:]
        elif isinstance(first := parts[0], str):
            yield from next_words(parts[1:], word + first.strip())
        else:
            for at, option in enumerate(first.options):
                others = first.options[:at] + first.options[at + 1 :] if first.takes_all else ()
                later = (first._replace(options=others),) if others else ()
                yield from next_words((*option, *later, *parts[1:]), word)

    @cache
    def graph(ways: tuple[_Parts, ...]) -> State:
        rests: dict[str, dict[_Parts, None]] = {}
        for word, rest in (step for parts in ways for step in next_words(parts)):
            rests.setdefault(word, {})[rest] = None
        arcs = ((Word(word, ()), graph((*rest,))) for word, rest in rests.items() if word)
        return word_graph.state(arcs, 0 if "" in rests else None)

    try:
        return graph((_parsed(text),))
    except RecursionError as error:
        raise ValueError("it has too many brackets. Split it up") from error


def _is_made_of(words: Sequence[Sequence[Pronunciation]], said: Pronunciation) -> bool:
    if not words:
        return not said
    fitting = (one for one in words[0] if one and said[: len(one)] == one)
    return any(_is_made_of(words[1:], said[len(one) :]) for one in fitting)


def read(text: str, lexicon: Lexicon | None = None, most: int = MAX_PRONUNCIATIONS) -> State:
    """Return the sentences of a wording, with the sounds of their words.

    A word that is not in `lexicon` keeps only its `most` likeliest pronunciations.
    """

    def sound(typed: str) -> Word:
        is_own = key(typed) in (lexicon or {})
        return Word(plain(typed), pronunciations(typed, lexicon)[: None if is_own else most])

    if not is_template(text):
        # Some words are read by their neighbours, as "St" is in "St Mary".
        each = [pronunciations(one, lexicon) for one in text.split()]
        is_divisible = all(_is_made_of(each, one) for one in pronunciations(text, lexicon))
        return word_graph.sentence([*map(sound, text.split() if is_divisible else [text])])
    spelt = spellings(text)
    sounded = {word: sound(word.text) for word in word_graph.vocabulary(spelt)}
    made: dict[State, State] = {}
    for at in reversed(spelt.in_order):
        made[at] = word_graph.state(((sounded[word], made[to]) for word, to in at.arcs), at.command)
    return made[spelt]
