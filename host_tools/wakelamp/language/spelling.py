"""Reads a word by rules of spelling.

A rule is PATTERN:SOUNDS, with + between the sounds, and spaces part one rule from the next. At each
place in a word, the first rule that matches is taken. A pattern is a regular expression, in which
V is any vowel letter, C is any other letter, and L holds in any syllable later than the first.
"""

import re
import unicodedata
from functools import cache

_VOWELS = "aeiouyáàâäåæăąéèêëęěíìîïıóòöøőœôơãõúùüûűůư"
_PLAIN_CONSONANTS = "bdfgklmnprstvz"  # one that no rule takes is its own sound
_LATER = "|".join(f"(?<=V{'.' * gap})" for gap in range(6))


def _without_unused_accents(letter: str, rules: str) -> str:
    parts = unicodedata.normalize("NFD", letter)
    forms = (unicodedata.normalize("NFC", parts[:kept]) for kept in range(len(parts), 0, -1))
    return next((form for form in forms if form in rules), parts[0])


@cache
def _parsed(rules: str) -> tuple[str, list[str]]:
    """Return one regular expression with a named group for each rule, and each rule's sounds."""
    plain = (f"{letter}:{letter}" for letter in _PLAIN_CONSONANTS)
    pairs = [rule.split(":") for rule in (*rules.split(), *plain)]
    groups = []
    for at, (pattern, _) in enumerate(pairs):
        whole = pattern.replace("L", f"({_LATER})")
        whole = whole.replace("V", f"[{_VOWELS}]").replace("C", f"[^{_VOWELS}]")
        groups.append(f"(?P<rule{at}>{whole})")
    return "|".join(groups), [sounds for _, sounds in pairs]


def matching_groups(pattern: str, text: str) -> list[str]:
    """Return the name of the group that took each match."""
    return [str(found.lastgroup) for found in re.finditer(pattern, text)]


def transcribe(word: str, rules: str) -> tuple[str, ...]:
    """Return a lower-case word's sounds. A doubled sound is said once."""
    pattern, by_rule = _parsed(rules)
    letters = "".join(_without_unused_accents(letter, rules) for letter in word)
    said: list[str] = []
    for group in matching_groups(pattern, letters):
        sounds = by_rule[int(group.removeprefix("rule"))].split("+")
        said += [one for one in sounds if one and [one] != said[-1:]]
    return tuple(said)
