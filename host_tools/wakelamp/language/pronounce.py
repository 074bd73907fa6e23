"""From English text to phonemes: CMUdict, then espeak-ng for the words that it lacks."""

import re
import subprocess
import unicodedata
from collections.abc import Mapping, Sequence
from functools import cache
from importlib.metadata import distribution
from itertools import chain, zip_longest
from pathlib import Path

from wakelamp.errors import InputError
from wakelamp.language.phrases import PHONEMES, Pronunciation

MAX_PRONUNCIATIONS = 12
MAX_WORD_PHONEMES = 32
VOWELS = frozenset(phoneme for phoneme in PHONEMES if phoneme[0] in "AEIOU")

# A user's own pronunciations, by word as `words` spells it.
Lexicon = Mapping[str, Sequence[Pronunciation]]

_OFTEN_UNSTRESSED = {"AH", "IH", "IY"}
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


def words(text: str) -> list[str]:
    """Split text into lower-case words, without accents or punctuation."""
    decomposed = unicodedata.normalize("NFKD", text.casefold().replace("’", "'"))
    plain = "".join(letter for letter in decomposed if not unicodedata.combining(letter))
    return re.findall(r"[^\W_]+(?:'[^\W_]+)*", plain)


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
    """Return CMUdict: each word's pronunciations, the usual one first."""
    path = distribution("pocketsphinx").locate_file("pocketsphinx/model/en-us/cmudict-en-us.dict")
    entries: dict[str, list[str]] = {}
    for line in Path(str(path)).read_text(encoding="utf-8").splitlines():
        word, _, phonemes = line.partition(" ")
        entries.setdefault(word.partition("(")[0], []).append(phonemes)
    return entries


def ipa(texts: list[str], accent: str = "en-us") -> list[str]:
    """Ask espeak-ng how it says each text. The texts hold words only, with no punctuation."""
    if not texts:
        return []
    try:
        spoken = subprocess.run(
            ["espeak-ng", "-q", "--ipa", "-v", accent],
            input="".join(f"{text}\n" for text in texts),
            capture_output=True,
            encoding="utf-8",
            check=True,
        )
    except FileNotFoundError as error:
        raise InputError(
            f"Pronouncing {texts[0]!r} needs espeak-ng. Install it, or give the word's phonemes "
            "under [pronunciations] in lamp.toml."
        ) from error
    return [line.strip() for line in spoken.stdout.splitlines()]


def from_ipa(symbols: str) -> Pronunciation:
    found = re.findall("|".join(_FROM_IPA), symbols)
    return tuple(" ".join(_FROM_IPA[symbol] for symbol in found).split())


def word_pronunciations(word: str) -> list[Pronunciation]:
    if word in dictionary():
        return [tuple(entry.split()) for entry in dictionary()[word]]
    return [from_ipa(" ".join(ipa([word])))]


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
        elif phoneme == "ER" and (following is None or earlier - _OFTEN_UNSTRESSED):
            said.append("AH")
        else:
            said.append(phoneme)
    return tuple(said)


def _likeliest(choices: list[Sequence[Pronunciation]]) -> list[tuple[Pronunciation, ...]]:
    """Choose a variant of each word, keeping the choices that stray least from the usual ones."""
    kept: list[tuple[int, tuple[Pronunciation, ...]]] = [(0, ())]
    for variants in choices:
        longer = [
            (cost + rank, (*said, variant))
            for cost, said in kept
            for rank, variant in enumerate(variants)
        ]
        kept = sorted(longer, key=lambda choice: choice[0])[:MAX_PRONUNCIATIONS]
    return [said for _, said in kept]


def pronunciations(text: str, own: Lexicon | None = None) -> tuple[Pronunciation, ...]:
    """Return a phrase's pronunciations, the usual one first.

    A speaker keeps one accent through a phrase. Words in `own` are said only as given there.
    """
    own = own or {}
    spelt = words(text)
    variants: list[Pronunciation] = []
    for said in _likeliest([own.get(word) or word_pronunciations(word) for word in spelt]):
        pairs = zip(spelt, said, strict=True)
        non_rhotic = (variant if word in own else _non_rhotic(variant) for word, variant in pairs)
        variants += [tuple(chain(*said)), tuple(chain(*non_rhotic))]
    return tuple(dict.fromkeys(variants))[:MAX_PRONUNCIATIONS]
