"""From text to phonemes. English has CMUdict, and a model for the words that it lacks.

The other languages have rules of spelling. Training also asks espeak-ng, through `ipa`, for its
voices and its corpora.
"""

import re
import subprocess
import unicodedata
from collections.abc import Iterator, Mapping, Sequence
from functools import cache, lru_cache
from itertools import chain, zip_longest
from typing import NamedTuple, TypeVar

from wakelamp.language import cmudict, foreign, g2p
from wakelamp.language.languages import ENGLISH, LANGUAGES
from wakelamp.language.languages.description import nearest_and_heard
from wakelamp.language.normalise import Token, plain_tokens, tokens
from wakelamp.language.phrases import PHONEMES, Pronunciation
from wakelamp.support import programs

MAX_PRONUNCIATIONS = 12
MAX_WORD_PHONEMES = 32
VOWELS = frozenset(phoneme for phoneme in PHONEMES if phoneme[0] in "AEIOU")

# A user's own pronunciations, by word as `words` spells it.
Lexicon = Mapping[str, Sequence[Pronunciation]]
Spoken = tuple[Pronunciation, ...]  # one way to say a text, word by word
_T = TypeVar("_T")

OFTEN_UNSTRESSED = {"AH", "IH", "IY"}
_REMEMBERED = 1024  # texts: a lamp asks for each of its own many times
_FAMILIAR_ACCENTS = set("éèëï")  # English keeps the sounds of "Renée" and "Zoë" without them
_GLIDE_FOR_R = {"IH", "IY", "UH", "AY", "AW"}  # as in "near", "tour" and "fire"

# espeak-ng's American English. Longer symbols come first, so that they are matched first.
_FROM_IPA = {
    "aɪ": "AY", "aʊ": "AW", "eɪ": "EY", "oʊ": "OW", "ɔɪ": "OY", "tʃ": "CH", "dʒ": "JH",
    "ɜːɹ": "ER", "ɚɹ": "ER", "n̩": "AH N", "ɑ": "AA", "a": "AA", "æ": "AE", "ʌ": "AH", "ə": "AH",
    "ɐ": "AH", "ɔ": "AO", "o": "AO", "ɛ": "EH", "e": "EH", "ɜ": "ER", "ɚ": "ER", "ɪ": "IH",
    "ᵻ": "IH", "i": "IY", "ʊ": "UH", "u": "UW", "b": "B", "d": "D", "ð": "DH", "f": "F",
    "ɡ": "G", "h": "HH", "k": "K", "x": "K", "l": "L", "ɬ": "L", "m": "M", "n": "N", "ŋ": "NG",
    "p": "P", "ɹ": "R", "r": "R", "s": "S", "ʃ": "SH", "t": "T", "ɾ": "T", "ʔ": "T", "θ": "TH",
    "v": "V", "w": "W", "j": "Y", "z": "Z", "ʒ": "ZH",
}  # fmt: skip


@lru_cache(_REMEMBERED)
def _tokens(text: str) -> tuple[Token, ...]:
    return tuple(tokens(text, cmudict.WORDS))


@lru_cache(_REMEMBERED)
def _words(text: str) -> tuple[str, ...]:
    folded = text.lower().replace("ß", "ss").casefold()  # the page's Python drops an ß instead
    decomposed = unicodedata.normalize("NFKD", folded.replace("’", "'"))
    plain = "".join(letter for letter in decomposed if not unicodedata.combining(letter))
    return tuple(re.findall(r"[^\W_]+(?:'[^\W_]+)*", plain))


def words(text: str) -> list[str]:
    """Split text into lower-case words, without accents or punctuation."""
    return [*_words(text)]


def parse_phonemes(text: str) -> Pronunciation:
    """Read ARPAbet as people copy it: in either case, and with or without stress digits."""
    phonemes = tuple(symbol.rstrip("012") for symbol in text.upper().split())
    if unknown := [phoneme for phoneme in phonemes or [text] if phoneme not in PHONEMES]:
        raise ValueError(f"{unknown[0]!r} is not a phoneme. Use {' '.join(PHONEMES)}")
    if len(phonemes) > MAX_WORD_PHONEMES:
        raise ValueError(f"a word may have at most {MAX_WORD_PHONEMES} phonemes")
    return phonemes


@cache
def dictionary() -> dict[str, list[str]]:
    """Return all of CMUdict: each word's pronunciations, the usual one first."""
    return dict(cmudict.entries())


def ipa(texts: list[str], accent: str = "en-us") -> list[str]:
    """Ask espeak-ng how it says each text. The texts hold words only, with no punctuation."""
    if not texts:
        return []
    programs.require(programs.ESPEAK)
    spoken = subprocess.run(
        ["espeak-ng", "-q", "--ipa", "-v", accent],
        input="".join(f"{text}\n" for text in texts),
        capture_output=True,
        encoding="utf-8",
        check=True,
    )
    return [line.strip() for line in spoken.stdout.splitlines()]


def from_ipa(symbols: str) -> Pronunciation:
    found = re.findall("|".join(_FROM_IPA), symbols)
    return tuple(" ".join(_FROM_IPA[symbol] for symbol in found).split())


def _listed(word: str) -> list[Pronunciation]:
    return [tuple(entry.split()) for entry in cmudict.look_up(word)]


def word_pronunciations(word: str) -> list[Pronunciation]:
    return _listed(word) or [*pronunciations(word)[:1]]


def _non_rhotic(word: Pronunciation) -> Pronunciation:
    """Say a word as most of England, Australia and India does: with R only before a vowel.

    The dictionary marks no stress, so ER counts as unstressed, and becomes AH, where it follows a
    full vowel ("Robert") or ends a longer word ("mirror"). "Turn" and "alert" keep theirs.
    """
    said: list[str] = []
    for phoneme, following in zip_longest(word, word[1:]):
        earlier = VOWELS.intersection(said)
        if following in VOWELS or not earlier:
            said.append(phoneme)
        elif phoneme == "R":
            said += ["AH"] * (said[-1] in _GLIDE_FOR_R)
        elif phoneme == "ER" and (following is None or earlier - OFTEN_UNSTRESSED):
            said.append("AH")
        else:
            said.append(phoneme)
    return tuple(said)


def _likeliest(choices: Sequence[Sequence[_T]]) -> list[tuple[_T, ...]]:
    """Choose a variant of each word, keeping the choices that stray least from the usual ones."""
    kept: list[tuple[int, tuple[_T, ...]]] = [(0, ())]
    for variants in choices:
        longer = [
            (cost + rank, (*said, variant))
            for cost, said in kept
            for rank, variant in enumerate(variants)
        ]
        kept = sorted(longer, key=lambda choice: choice[0])[:MAX_PRONUNCIATIONS]
    return [said for _, said in kept]


def syllables(pronunciation: Pronunciation) -> int:
    return sum(phoneme in VOWELS for phoneme in pronunciation)


def joined(said: Spoken) -> Pronunciation:
    return tuple(chain(*said))


def key(word: str) -> str:
    """Return a word as a lexicon spells it: "jarvis" for "J.A.R.V.I.S."."""
    return "".join(words(word))


def keys(text: str) -> set[str]:
    """Return the words whose entry in a lexicon changes how a text is said."""
    read = _tokens(text)
    said = (word for token in read for reading in token.readings for word in reading)
    return {*map(key, said), *(key(token.text) for token in read)}


def _entries(word: str) -> list[Pronunciation]:
    """Look a word up, if the dictionary can be trusted to have it without its accents."""
    bare = word if word.isascii() else key(word)
    found = _listed(bare)
    if word.endswith("."):  # a letter: the dictionary's other ways are noise, such as "ax" for X
        found = found[:1]
    if word.endswith("é"):  # "José", but not "Rosé"
        found = [entry for entry in found if entry[-1] in ("EY", "IY")]
    return found if word.isascii() or set(word) - set(bare) <= _FAMILIAR_ACCENTS else []


def _sounded_out(word: str) -> list[Pronunciation]:
    """Guess as its own language says it, and as English does unless that loses a syllable."""
    bare = foreign.in_english_letters(key(word))
    if bare in foreign.GAELIC_NAMES:
        return [parse_phonemes(foreign.GAELIC_NAMES[bare])]
    english = _listed(bare) or [g2p.guess(bare)]
    if not (code := foreign.language(word)):
        return english
    native = foreign.sound_out(word, code)
    return [native, *(one for one in english if syllables(one) >= syllables(native))]


class Pronounced(NamedTuple):
    """All that there is to know about how one text is said."""

    text: str  # as typed
    variants: tuple[Spoken, ...]  # the usual one first
    unknown_words: tuple[str, ...]  # those that had to be guessed at, as `key` spells them
    guesses: dict[str, Spoken]  # the typed words that may be misread, with their likeliest reading

    @property
    def pronunciations(self) -> tuple[Pronunciation, ...]:
        return tuple(map(joined, self.variants))


class _Entry(NamedTuple):
    """How one word is said."""

    # Each is in two accents. English is rhotic or not, and for the rest see `nearest_and_heard`.
    variants: list[tuple[Pronunciation, Pronunciation]]
    is_unknown: bool = False  # the dictionary lacks it, or the rules of spelling cannot read it


def _english_entry(word: str) -> _Entry:
    listed = _entries(word)
    return _Entry([(one, _non_rhotic(one)) for one in listed or _sounded_out(word)], not listed)


def _entry_by_rules(word: str, language: str) -> _Entry:
    said = nearest_and_heard(word, LANGUAGES[language])
    is_spelt = re.fullmatch("[a-z']+", foreign.in_english_letters(key(word)))
    return _Entry([said], not (is_spelt and syllables(said[0])))


def _variants(text: Sequence[Sequence[Sequence[_Entry]]]) -> tuple[Spoken, ...]:
    """`text` has a list of readings for each token. A speaker keeps one accent through a text."""
    choices = []
    for readings in text:
        ways = [_likeliest([word.variants for word in reading]) for reading in readings]
        # Every reading comes before any reading's second variant.
        choices.append([way for rank in zip_longest(*ways) for way in rank if way])
    variants: dict[Pronunciation, Spoken] = {}
    for choice in _likeliest(choices):
        for accent in (0, 1):
            said = tuple(word[accent] for word in chain(*choice))
            variants.setdefault(joined(said), said)
    return tuple(variants.values())[:MAX_PRONUNCIATIONS]


class Pronouncer:
    """Pronounces the texts of one lamp. It works out each text and each word only once.

    Words in the maker's `lexicon` are said only as they are given there.
    """

    def __init__(self, lexicon: Lexicon | None = None, language: str = ENGLISH) -> None:
        self.lexicon, self.language = lexicon or {}, language
        self._texts: dict[str, Pronounced] = {}
        self._words: dict[str, _Entry] = {}

    def pronounce(self, text: str) -> Pronounced:
        """Case matters: "LED" is not "led"."""
        if text not in self._texts:
            self._texts[text] = self._pronounced(text)
        return self._texts[text]

    def read_aloud(self, text: str) -> Iterator[tuple[str, list[str | Pronunciation]]]:
        """Yield each word as typed, with its likeliest reading: plain words, or else phonemes."""

        def plainest(word: str) -> str | Pronunciation:
            said = self._entry(word).variants[0][0]
            return key(word) if _listed(key(word))[:1] == [said] else said

        for token in self._tokens(text):
            yield token.text, [*map(plainest, token.readings[0])]

    def _tokens(self, text: str) -> list[Token]:
        return [
            Token(token.text, ((token.text,),)) if key(token.text) in self.lexicon else token
            for token in (_tokens if self.language == ENGLISH else plain_tokens)(text)
        ]

    def _entry(self, word: str) -> _Entry:
        if word not in self._words:
            if given := self.lexicon.get(key(word)):
                self._words[word] = _Entry([(one, one) for one in given])
            elif self.language == ENGLISH:
                self._words[word] = _english_entry(word)
            else:
                self._words[word] = _entry_by_rules(word, self.language)
        return self._words[word]

    def _pronounced(self, text: str) -> Pronounced:
        entries, unknown_words, guesses = [], [], {}
        for token in self._tokens(text):
            readings = [[*map(self._entry, reading)] for reading in token.readings]
            unknown = [key(word) for word in chain(*token.readings) if self._entry(word).is_unknown]
            usual = [tuple(word.variants[0][0] for word in reading) for reading in readings]
            all_agree = len(usual) > 1 and len({*map(joined, usual)}) == 1  # "USA", spelt or not
            if unknown or (token.is_guess and not all_agree):
                guesses[token.text] = usual[0]
            entries.append(readings)
            unknown_words += unknown
        return Pronounced(text, _variants(entries), (*unknown_words,), guesses)


def pronunciations(text: str, own: Lexicon | None = None) -> tuple[Pronunciation, ...]:
    """Return the pronunciations of an English text that is no part of a lamp."""
    return Pronouncer(own).pronounce(text).pronunciations
