"""Text normalisation: from numbers, initials and abbreviations to the words that are said."""

import re
import unicodedata
from collections.abc import Container
from dataclasses import dataclass
from itertools import islice, product

from wakelamp.language.numbers import cardinal, ordinal

Reading = tuple[str, ...]  # lower-case words. A letter's name has a dot, as in CMUdict: "a."

_MAX_READINGS = 12
_MAX_INITIALS = 3  # capitals are usually spelt out up to here (BBC), and a word beyond (NASA)
_MAX_DOUBTFUL_INITIALS = 5  # an unknown word in capitals may still be spelt out (HDMI)
_MAX_DIGITS = 9  # of a number that is said as a whole

_TOKEN = re.compile(
    r"""( [a-z](?:\.[a-z])+(?![^\W_])                           # J.A.R.V.I.S
        | (?: \d,(?=\d{3}(?!\d)) | \d\.(?=\d) | [^\W_] )+       # lamp, R2D2, 1,000, 2.0
        ) ((?:'[^\W_]+)*) (\.?)""",
    re.VERBOSE | re.IGNORECASE,
)
_ROMAN = re.compile(r"(x{0,3})(ix|iv|v?i{0,3})$")  # to 39: with L, C, D or M, initials are likelier
_ROMAN_UNITS = ("", "i", "ii", "iii", "iv", "v", "vi", "vii", "viii", "ix")
_INITIALISMS = {"led", "ai", "ac", "io"}  # in capitals, these are not the words that they spell
_ABBREVIATIONS = {
    "ave": "avenue", "capt": "captain", "cmdr": "commander", "cpl": "corporal",
    "ft": "fort", "lt": "lieutenant", "mk": "mark", "mt": "mount", "prof": "professor",
    "pvt": "private", "rd": "road", "rm": "room", "vs": "versus",
}  # fmt: skip
_WITH_DOT = {"col": "colonel", "gen": "general", "maj": "major", "rev": "reverend"}
_BEFORE_AND_AFTER_NAME = {"dr": ("doctor", "drive"), "st": ("saint", "street")}


@dataclass(frozen=True)
class Token:
    text: str  # as typed
    readings: tuple[Reading, ...]  # the likeliest first
    is_guess: bool = False


def _letters(word: str) -> Reading:
    return tuple(f"{letter}." for letter in word.lower())


def _by_digit(digits: str, zero: str = "oh") -> str:
    return " ".join(cardinal(int(digit)) if int(digit) else zero for digit in digits)


def _whole_number(digits: str) -> list[str]:
    by_digit = [_by_digit(digits), _by_digit(digits, "zero")]
    if digits.startswith("0") or len(digits) > _MAX_DIGITS:
        return [re.sub("^oh oh", "double oh", by_digit[0]), *by_digit]
    whole = cardinal(int(digits))
    ways = [whole, whole.replace(" and ", " "), re.sub("^one (?=.)", "a ", whole)]
    if len(digits) in (3, 4) and not digits.endswith("000"):
        head, tail = int(digits[:-2]), int(digits[-2:])
        ending = f"{'oh ' * (tail < 10)}{cardinal(tail)}" if tail else "hundred"
        ways.insert(0, f"{cardinal(head)} {ending}")  # "one oh one", "nineteen eighty four"
    return ways + by_digit if len(digits) > 2 and not digits.endswith("00") else ways


def _number(text: str) -> list[Reading]:
    whole, *fractions = text.replace(",", "").split(".")
    ways = [
        " point ".join([way, *(_by_digit(digits, zero) for digits in fractions)])
        for way in _whole_number(whole)
        for zero in ("oh", "zero")
    ]
    return [tuple(way.split()) for way in dict.fromkeys(ways)]


def _has_vowel(word: str) -> bool:
    return not re.fullmatch(r"[b-df-hj-np-tv-xz]+", word.lower())


def _with_digits(text: str) -> Token:
    if found := re.fullmatch(rf"(\d{{1,{_MAX_DIGITS}}})(?:st|nd|rd|th)", text.lower()):
        said = tuple(ordinal(int(found[1])).split())
        return Token(text, (said, ("the", *said)))
    if re.fullmatch(r"\d+0s", text):  # "80s", which the dictionary has as "eighty's"
        return Token(text, tuple((*way[:-1], f"{way[-1]}'s") for way in _number(text[:-1])))
    parts: list[list[Reading]] = []
    is_guess = False
    for number, run in re.findall(r"(\d[\d,.]*)|(\D+)", text):
        if number:
            parts.append(_number(number))
            continue
        is_short = len(run) <= _MAX_INITIALS
        is_spelt = run.isascii() and (not _has_vowel(run) or (is_short and not run.istitle()))
        parts.append([_letters(run) if is_spelt or len(run) == 1 else (run.lower(),)])
        is_guess |= is_short and len(run) > 1 and _has_vowel(run)  # C3PO, but also GO2
    ways = islice(product(*parts), _MAX_READINGS)
    return Token(text, tuple(sum(way, ()) for way in ways), is_guess)


def _numeral(text: str, before: str, tens: str, units: str) -> Token:
    value = 10 * len(tens) + _ROMAN_UNITS.index(units)
    rank, count = (tuple(spell(value).split()) for spell in (ordinal, cardinal))
    ways = (rank,) if before.lower() == "the" else (("the", *rank), count)
    if len(text) == 1:  # Malcolm X, or Henry V
        return Token(text, (_letters(text), *ways), is_guess=True)
    return Token(text, ways)


def _dotted(text: str, known: Container[str]) -> Token:
    word = text.replace(".", "").lower()
    if len(word) <= _MAX_INITIALS or not _has_vowel(word):
        could_be_word = len(word) == _MAX_INITIALS and _has_vowel(word[1]) and word in known
        return Token(text, (_letters(word),), could_be_word and word not in _INITIALISMS)
    return Token(text, ((word,), _letters(word)))


def _capitals(text: str, known: Container[str], *, is_caps_lock: bool) -> Token:
    word = text.lower()
    is_short = len(word) <= _MAX_INITIALS
    if word in _INITIALISMS or not (word in known or _has_vowel(word)):
        return Token(text, (_letters(word),))
    if word in known and (is_caps_lock or not is_short or not _has_vowel(word)):
        return Token(text, ((word,),))
    if is_short:
        return Token(text, (_letters(word), (word,)), is_guess=True)
    return Token(text, ((word,), _letters(word))[: 1 + (len(word) <= _MAX_DOUBTFUL_INITIALS)])


def _abbreviation(word: str, dot: str, following: str) -> str | None:
    if word in _BEFORE_AND_AFTER_NAME:
        return _BEFORE_AND_AFTER_NAME[word][not following]
    if word == "no" and dot and following[:1].isdecimal():
        return "number"
    if word == "a" and (dot or not following):
        return "a."
    return _ABBREVIATIONS.get(word) or (_WITH_DOT.get(word) if dot and following else None)


def _token(found: list[tuple[str, str, str]], at: int, known: Container[str]) -> Token:
    text, ending, dot = found[at]
    word = text.lower()
    following = found[at + 1][0] if at + 1 < len(found) else ""
    is_caps_lock = all(other == other.upper() for other, _, _ in found)
    if any(map(str.isdecimal, text)):
        return _with_digits(text)
    if "." in text:
        return _dotted(text, known)
    as_typed = Token(text, ((word,),))
    if not text.isascii() or (ending and (word + ending.lower() in known or len(text) == 1)):
        return as_typed
    if len(found) > 1 and (full := _abbreviation(word, dot, following)):
        may_be_initials = text.isupper() and len(text) > 1 and not is_caps_lock  # "ST lamp"
        return Token(text, ((full,), _letters(word))[: 1 + may_be_initials], may_be_initials)
    is_placed = at > 0 and text.isupper() and (len(text) > 1 or not following)
    if (roman := _ROMAN.match(word)) and (is_placed or word not in known):
        return _numeral(text, found[at - 1][0] if at else "", *roman.groups())
    is_capitals = text.isupper() and len(text) > 1
    return _capitals(text, known, is_caps_lock=is_caps_lock) if is_capitals else as_typed


def _parts(text: str) -> list[tuple[str, str, str]]:
    composed = unicodedata.normalize("NFKC", text.replace("\N{RIGHT SINGLE QUOTATION MARK}", "'"))
    return _TOKEN.findall("".join(one for one in composed if not unicodedata.combining(one)))


def plain_tokens(text: str) -> list[Token]:
    """Split text that is not English. Each part is read as a word, even if it may be initials."""
    typed = [stem + ending for stem, ending, _ in _parts(text)]
    return [
        Token(word, ((word.lower(),),), len(word) > 1 and word.isupper() and not text.isupper())
        for word in typed
    ]


def tokens(text: str, known: Container[str]) -> list[Token]:
    """Split text, and read each part. `known` holds the dictionary's words."""
    found = _parts(text)
    read = []
    for at, (stem, ending, _) in enumerate(found):
        token = _token(found, at, known)
        readings = tuple((*way[:-1], way[-1] + ending.lower()) for way in token.readings)
        read.append(Token(stem + ending, readings, token.is_guess))
    return read
