"""CMUdict, from pocketsphinx's copy of it. A word's usual pronunciation comes first."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterator
from functools import cache
from importlib.metadata import distribution
from itertools import groupby
from pathlib import Path
from zlib import crc32


@cache
def _lines() -> list[str]:
    path = distribution("pocketsphinx").locate_file("pocketsphinx/model/en-us/cmudict-en-us.dict")
    return Path(str(path)).read_text(encoding="utf-8").splitlines()


def _word(line: str) -> str:
    """A further pronunciation's line starts as in "read(2)"."""
    return line.partition(" ")[0].partition("(")[0]


def _phonemes(line: str) -> str:
    return line.partition(" ")[2]


def look_up(word: str) -> list[str]:
    """Search the sorted lines: a lamp needs a few dozen, and parsing them all is slow."""
    lines = _lines()
    first, end = (find(lines, word, key=_word) for find in (bisect_left, bisect_right))
    return [*map(_phonemes, lines[first:end])]


def entries() -> Iterator[tuple[str, list[str]]]:
    for word, lines in groupby(_lines(), _word):
        yield word, [*map(_phonemes, lines)]


def is_held_out(word: str) -> bool:
    """One word in ten, with its plural and possessive, is for testing the model of `g2p`."""
    return crc32(word.rstrip("'s").encode()) % 10 == 0


class _Words:
    def __contains__(self, word: object) -> bool:
        return bool(look_up(str(word)))


WORDS = _Words()
