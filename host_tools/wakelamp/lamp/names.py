"""Takes a typed name or phrase through three steps: check its text, pronounce it, check its sounds.

What cannot work is refused with the reason, and a pronunciation that is a guess gets a warning.
Each `label` says where a text came from, and starts the message.
"""

import logging
import re
import unicodedata
from collections.abc import Sequence
from itertools import combinations, product
from typing import NamedTuple

from wakelamp.errors import InputError
from wakelamp.grammar import MAX_SENTENCE_BYTES, MAX_TEXT_BYTES
from wakelamp.lamp.settings import FILE, Settings
from wakelamp.language.languages import ENGLISH, LANGUAGES
from wakelamp.language.phrases import Phrase, Pronunciation
from wakelamp.language.pronounce import Pronounced, Pronouncer, joined, syllables, words
from wakelamp.language.pronounce import key as lexicon_key
from wakelamp.language.respelling import respell
from wakelamp.language.word_graph import Word
from wakelamp.support.text import one_line, plain

MIN_NAME_SYLLABLES = 2
MIN_NAME_PHONEMES = 3  # "Anna"

_SPOKEN_PUNCTUATION = "&%#@"
_BLANK = "__"  # one underscore only parts two words
# No guess at such a word is worth listening for.
_NO_SYLLABLES = re.compile(r"^[b-df-hj-np-tv-xz']+$|[b-df-hj-np-tv-xz]{6}")
_OWN_PHONEMES = f"or give its phonemes under [pronunciations] in {FILE}"

_log = logging.getLogger(__name__)


class Names(NamedTuple):
    own: list[Word]  # one for each position of the name switch
    group: Word | None


def _is_symbol(character: str) -> bool:
    category = unicodedata.category(character)
    return character in _SPOKEN_PUNCTUATION or (category[0] in "SC" and not character.isspace())


def _is_latin(word: str) -> bool:
    return all(letter.isascii() or "LATIN" in unicodedata.name(letter, "") for letter in word)


def check_length(label: str, text: str, most: int = MAX_TEXT_BYTES) -> None:
    if len(text.encode(errors="replace")) > most:
        raise InputError(f"{label} is too long: a whole phrase may have {most} bytes. Shorten it.")


def _check_text(label: str, text: str, most: int) -> None:
    check_length(label, text, most)
    if not words(text):
        raise InputError(f"{label} cannot be pronounced: it has no words. Type what is to be said.")
    if symbol := next(filter(_is_symbol, text), _BLANK if _BLANK in text else None):
        shown = one_line(symbol)
        raise InputError(f"{label} cannot be pronounced: it holds '{shown}'. Write it in words.")


def pronounced(
    label: str, text: str, pronouncer: Pronouncer, most: int = MAX_TEXT_BYTES
) -> Pronounced:
    """Pronounce a text of at most so many bytes, or refuse it if it cannot be read."""
    _check_text(label, text, most)
    found = pronouncer.pronounce(text)
    for word in found.unknown_words:
        if pronouncer.language != ENGLISH:
            has_digits = any(map(str.isdecimal, word))
            raise InputError(
                f"{label} cannot be pronounced in {LANGUAGES[pronouncer.language].name}. "
                f"{f'Write {word!r} in words' if has_digits else f'Spell {word!r} as it sounds'}, "
                f"{_OWN_PHONEMES}."
            )
        if not _is_latin(word) or _NO_SYLLABLES.search(word):
            raise InputError(
                f"{label} cannot be pronounced in English. Spell {word!r} as it sounds, "
                f"{_OWN_PHONEMES}."
            )
    return found


def correction(word: str) -> str:
    """Say how to overrule a guess, with a key that TOML takes."""
    name = lexicon_key(word)
    name = name if name.isascii() and name.isalnum() else f'"{name}"'
    return f'put {name} = "PHONEMES" under [pronunciations] in {FILE}.'


def pronounced_with_warnings(
    label: str, text: str, pronouncer: Pronouncer, most: int = MAX_TEXT_BYTES
) -> Pronounced:
    """As `pronounced`, and warn of each word whose reading is a guess."""
    found = pronounced(label, text, pronouncer, most)
    for word, said in found.guesses.items():
        _log.warning(
            '%s: %s is read as "%s" (%s), which is a guess. If it is wrong, %s',
            label,
            quoted(word),
            respell(said),
            " ".join(joined(said)),
            correction(word),
        )
    return found


def quoted(text: str) -> str:
    """Quote a user's text for a message, of which it must not take up the most."""
    return f'"{text[:MAX_TEXT_BYTES]}{"..." * (len(text) > MAX_TEXT_BYTES)}"'


def _is_short(name: Pronounced) -> bool:
    usual = name.pronunciations[0]
    return syllables(usual) < MIN_NAME_SYLLABLES or len(usual) < MIN_NAME_PHONEMES


def greeted(greeting: str, name: str) -> str:
    """Keep caps lock on, since "Hey MAX" reads as initials."""
    return f"{greeting.upper() if name.isupper() else greeting} {name.strip()}"


def check_long_enough(label: str, name: Pronounced, pronouncer: Pronouncer) -> None:
    if _is_short(name):
        longer = greeted("Hey", name.text)
        offer = "" if _is_short(pronouncer.pronounce(longer)) else f", such as {quoted(longer)}"
        raise InputError(
            f"{label} is too short to tell from other speech. "
            f"Use a name of two or more syllables and three or more sounds{offer}."
        )


def _are_alike(first: Pronunciation, second: Pronunciation) -> bool:
    """They differ in one phoneme at most, or one ends in the other, as "Selena" does in "Lena"."""
    short, long = sorted((first, second), key=len)
    for i in range(len(long)):
        if short[:i] == long[:i] and long[i + 1 :] in (short[i:], short[i + 1 :]):
            return True
    return long[-len(short) :] == short


def check_apart(label: str, name: Pronounced, other_label: str, other: Pronounced) -> None:
    if any(_are_alike(*pair) for pair in product(name.pronunciations, other.pronunciations)):
        raise InputError(
            f"{label} sounds too like {other_label}, so one would switch the other's lamp. "
            "Change one of them."
        )


def resolve(settings: Settings) -> Names:
    """Return a lamp's names with their sounds. Raises InputError for one that cannot work."""
    if not settings.names and (settings.has_lamp_commands or settings.group):
        raise InputError(
            f"{FILE}: names is empty. Give it an entry. Only [intents] can do without a name, "
            "and then there must be no [commands] and no group."
        )
    typed = {f"names[{index}] {quoted(name)}": name for index, name in enumerate(settings.names)}
    if settings.group:
        typed[f"group {quoted(settings.group)}"] = settings.group
    pronouncer = settings.pronouncer()
    names = {
        label: pronounced_with_warnings(f"{FILE}: {label}", text, pronouncer)
        for label, text in typed.items()
    }
    for label, name in names.items():
        check_long_enough(f"{FILE}: {label}", name, pronouncer)
    for first, second in combinations(names, 2):
        check_apart(f"{FILE}: {second}", names[second], first, names[first])
    said = [Word(plain(name.text), name.pronunciations) for name in names.values()]
    return Names(said[: len(settings.names)], said[-1] if settings.group else None)


def check_with_names(settings: Settings, commands: Sequence[Phrase]) -> None:
    """The maker's own wordings must fit in an event's text."""
    for (index, name), command in product(enumerate(settings.names), commands):
        is_given = command.is_intent or command.action in settings.commands.model_fields_set
        for wording in command.wordings if is_given else ():
            label = f"{FILE}: names[{index}] {quoted(name)} with {quoted(wording.text)}"
            check_length(label, f"{name} {wording.text}".lower(), MAX_SENTENCE_BYTES)
