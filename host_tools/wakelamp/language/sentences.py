"""What may be said around any command's wording, and which phrase a typed sentence is.

NAME [opener] WORDING [closer]
NAME [opener] WORDING NAME        another command begins, for this lamp or another
[closer] WORDING [closer] NAME [closer]
[opener] WORDING [closer]         if it needs no name
"""

import re
from collections.abc import Iterator, Sequence
from functools import cache, lru_cache

from wakelamp.language import slots, templates, word_graph
from wakelamp.language.languages import ENGLISH, LANGUAGES
from wakelamp.language.languages.description import Carriers
from wakelamp.language.numbers import cardinal
from wakelamp.language.phrases import Phrase, Wording
from wakelamp.language.pronounce import Pronouncer, joined, syllables, words
from wakelamp.language.word_graph import State, Value, Word

_UH = "[uh|um|er|erm]"
OPENERS = (
    f"{_UH} [now|okay] [please] [(can|could|would|will) you] [uh|um] [please] [just|kindly]",
    f"{_UH} [please] ((I (want|need)|I'd like) you to|go ahead and|you can|why don't you)",
)
CLOSERS = ("[now|again|right now] [for me] [please|(will|would) you] [now] [thanks|thank you]",)
SHORT_CLOSERS = ("[now|for me] [please|thanks]",)  # in a sentence with the name last

# Fillers are no commands. The verifier is told how much better or worse they fit than a wording.
NEGATIONS = ("(don't|do not|not|never|didn't)",)  # before a wording
URGINGS = ("(come|go|hold|hang|carry|get|take|move) (on|off)",)  # in place of one
_OTHER_FILLERS = (
    "turn (up|down|out|in|over|around)",
    "(dinner|later|better)",
)  # if the name is first
FILLERS = (*URGINGS, *_OTHER_FILLERS)


def carriers(language: str) -> Carriers:
    if language == ENGLISH:
        return Carriers(OPENERS, CLOSERS, SHORT_CLOSERS, NEGATIONS, URGINGS, _OTHER_FILLERS)
    return LANGUAGES[language].carriers


@cache
def graph(texts: tuple[str, ...], language: str = ENGLISH) -> State:
    """These words decide little, so an English one has one pronunciation, to save the chip work."""
    pronouncer, most = Pronouncer(language=language), 1 if language == ENGLISH else 2
    return word_graph.union((templates.read(text, pronouncer, most), 0) for text in texts)


def before_a_name(commands: Sequence[Phrase]) -> State:
    """Return the wordings that the name may follow, as one graph.

    A rare wording of a rare command is left out, which saves the chip much work. So is a wording of
    one syllable, since ordinary talk has "it depends on Robert".
    """
    wordings = word_graph.union(
        (wording.graph, number)
        for number, command in enumerate(commands)
        for wording in command.wordings
        if not (command.rarity and wording.rarity)
    )
    return word_graph.state(
        (word, word_graph.state(to.arcs) if syllables(word.pronunciations[0]) < 2 else to)
        for word, to in wordings.arcs
    )


def as_wording(said: Sequence[Word]) -> Wording:
    """Return one sentence of a graph, with its usual pronunciation."""
    usual = joined(tuple(word.pronunciations[0] for word in said))
    return Wording(" ".join(word.text for word in said), (usual,), words=word_graph.sentence(said))


def slots_of(wording: Wording) -> dict[str, Value]:
    """Return what one sentence, as `wordings_in` gives it, puts in its slots."""
    return slots.values(word.slot for word in word_graph.example(wording.graph))


@lru_cache(4096)
def _words(text: str) -> list[str]:
    """Figures are spelt out, so that "40%" matches "forty percent"."""
    signed = re.sub(r"(?<!\w)-(?=\d)", "minus ", re.sub(r"(?<=\d),(?=\d{3})", "", text))
    spelt = re.sub(r"\b\d{1,9}\b", lambda found: cardinal(int(found[0])), signed)
    return words(re.sub(r"%|\bper cent\b", " percent ", spelt))


def _rests(over: State, said: Sequence[str]) -> Iterator[tuple[tuple[Word, ...], Sequence[str]]]:
    for walk in word_graph.walks(over, said, _words):
        yield walk, said[sum(len(_words(word.text)) for word in walk) :]


@lru_cache(4096)
def _joined(wordings: tuple[Wording, ...]) -> State:
    return word_graph.union((wording.graph, 0) for wording in wordings)


def _is_whole(over: State, said: Sequence[str]) -> bool:
    return any(not rest for _, rest in _rests(over, said))


def wordings_in(text: str, phrase: Phrase, names: Sequence[str] = ()) -> Iterator[Wording]:
    """Yield each wording of a command that the text gives. `names` may begin a second command."""
    said = _words(text)
    openers, closers, short_closers, negations = (
        graph(texts, phrase.language) for texts in carriers(phrase.language)[:4]
    )
    own_names = [_words(phrase.name), *([_words(phrase.group.text)] if phrase.group else [])]
    seconds = [name for name in (*own_names, *map(_words, names)) if name]
    places = [
        (at, name)
        for name in own_names
        for at in range(len(said) if name else 1)
        if said[at : at + len(name)] == name
    ]
    for at, name in places:
        own = _joined(phrase.wordings)
        before, after = said[:at], said[at + len(name) :]
        for _, opened in _rests(openers, after):
            for walk, rest in _rests(own, opened):
                if _is_whole(closers, rest) or any(rest[: len(one)] == one for one in seconds):
                    yield as_wording(walk)
        for start in range(at) if _is_whole(short_closers, after) else ():
            if not any(_is_whole(negations, before[first:start]) for first in range(start)):
                for walk, rest in _rests(before_a_name([phrase]), before[start:]):
                    if _is_whole(short_closers, rest):
                        yield as_wording(walk)
