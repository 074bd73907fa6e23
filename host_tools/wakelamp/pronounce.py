"""From English text to phonemes: CMUdict, then espeak-ng for the words that it lacks."""

import re
import subprocess
import unicodedata
from functools import cache
from importlib.metadata import distribution
from itertools import chain, islice, product

from wakelamp.errors import InputError
from wakelamp.phrases import Pronunciation

MAX_PRONUNCIATIONS = 12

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


@cache
def dictionary() -> dict[str, list[str]]:
    """Return CMUdict: each word's pronunciations, the usual one first."""
    path = distribution("pocketsphinx").locate_file("pocketsphinx/model/en-us/cmudict-en-us.dict")
    entries: dict[str, list[str]] = {}
    for line in path.read_text(encoding="utf-8").splitlines():
        word, _, phonemes = line.partition(" ")
        entries.setdefault(word.partition("(")[0], []).append(phonemes)
    return entries


def ipa(texts: list[str], accent: str = "en-us") -> list[str]:
    """Ask espeak-ng how it says each text. The texts hold words only, with no punctuation."""
    try:
        spoken = subprocess.run(
            ["espeak-ng", "-q", "--ipa", "-v", accent],
            input="".join(f"{text}\n" for text in texts),
            capture_output=True,
            encoding="utf-8",
            check=True,
        )
    except FileNotFoundError as error:
        raise InputError(f"Pronouncing {texts[0]!r} needs espeak-ng. Install it.") from error
    return [line.strip() for line in spoken.stdout.splitlines()]


def from_ipa(symbols: str) -> Pronunciation:
    found = re.findall("|".join(_FROM_IPA), symbols)
    return tuple(" ".join(_FROM_IPA[symbol] for symbol in found).split())


def word_pronunciations(word: str) -> list[Pronunciation]:
    if word in dictionary():
        return [tuple(entry.split()) for entry in dictionary()[word]]
    return [from_ipa(" ".join(ipa([word])))]


def pronunciations(text: str) -> tuple[Pronunciation, ...]:
    """Return the ways to say a phrase, the usual one first."""
    ways = product(*map(word_pronunciations, words(text)))
    return tuple(tuple(chain(*way)) for way in islice(ways, MAX_PRONUNCIATIONS))
