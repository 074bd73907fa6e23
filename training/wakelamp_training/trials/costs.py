"""The table of costs, which both the verifier's training and its threshold follow."""

from enum import IntEnum
from typing import NamedTuple

from wakelamp._engine import lib

MISS, FALSE_ACTION = 1, 4  # a wrong action costs as much as one that no one asked for


class Kind(IntEnum):
    """What a lamp hears."""

    COMMAND = 0
    OTHER_COMMAND = 1  # a candidate of one command, where another was said
    OTHER_NAME = 2  # its command after another's name, after none, or long after its own
    LIKE_NAME = 3
    OTHER_WORDS = 4  # after its name
    NEAR_COMMAND = 5  # "don't turn on", "come on" or "turn on the radio"
    BACKGROUND = 6  # speech and noise that have nothing to do with it
    PHRASE = 7  # a free phrase, and then a pause
    PHRASE_IN_SPEECH = 8  # and then other words
    LIKE_PHRASE = 9
    PHRASE_BACKGROUND = 10
    NAMELESS = 11  # an intent that needs no name
    NAMELESS_OTHER_WORDS = 12  # a sentence that begins as one of those does
    NAMELESS_BACKGROUND = 13


class Row(NamedTuple):
    a_day: float  # how often a home hears it: for a background, in hours
    cost: float  # of the wrong response to it
    alternative: int | None  # the `wl_alternative` that it is


# A background costs less than a false action, since no home is loud for 24 hours.
TABLE = {
    Kind.COMMAND: Row(20, MISS, None),
    Kind.OTHER_COMMAND: Row(20, FALSE_ACTION - MISS, lib.WL_ALTERNATIVE_RIVAL),
    Kind.OTHER_NAME: Row(4, FALSE_ACTION, lib.WL_ALTERNATIVE_NAME),
    Kind.LIKE_NAME: Row(0.1, FALSE_ACTION, lib.WL_ALTERNATIVE_NAME),
    Kind.OTHER_WORDS: Row(2, FALSE_ACTION, lib.WL_ALTERNATIVE_WORDS),
    Kind.NEAR_COMMAND: Row(0.7, FALSE_ACTION, lib.WL_ALTERNATIVE_WORDS),
    Kind.BACKGROUND: Row(24, 0.5, lib.WL_ALTERNATIVE_BACKGROUND),
    Kind.PHRASE: Row(11, MISS, None),
    Kind.PHRASE_IN_SPEECH: Row(5, MISS, lib.WL_ALTERNATIVE_WORDS),
    Kind.LIKE_PHRASE: Row(0.03, FALSE_ACTION, lib.WL_ALTERNATIVE_NAME),
    Kind.PHRASE_BACKGROUND: Row(24, 0.3, lib.WL_ALTERNATIVE_BACKGROUND),
    Kind.NAMELESS: Row(20, MISS, None),
    Kind.NAMELESS_OTHER_WORDS: Row(0.5, FALSE_ACTION, lib.WL_ALTERNATIVE_WORDS),
    Kind.NAMELESS_BACKGROUND: Row(24, 0.1, lib.WL_ALTERNATIVE_BACKGROUND),
}
SAID = Kind.COMMAND, Kind.PHRASE, Kind.PHRASE_IN_SPEECH, Kind.NAMELESS
FREE = Kind.PHRASE, Kind.PHRASE_IN_SPEECH, Kind.LIKE_PHRASE, Kind.PHRASE_BACKGROUND
NAMELESS = Kind.NAMELESS, Kind.NAMELESS_OTHER_WORDS, Kind.NAMELESS_BACKGROUND

# Each background has a threshold of its own. These false switches, in a day of unbroken sound, are
# the only hard limits. A free phrase moves no relay, and wake-word engines are compared at one
# false alarm in 13 hours.
MOST_A_DAY = {Kind.BACKGROUND: 1, Kind.PHRASE_BACKGROUND: 24 / 13, Kind.NAMELESS_BACKGROUND: 24}


def background_of(kind: Kind) -> Kind:
    """Return the background that shares a threshold with this kind."""
    if kind in FREE:
        return Kind.PHRASE_BACKGROUND
    return Kind.NAMELESS_BACKGROUND if kind in NAMELESS else Kind.BACKGROUND
