"""`[commands]` in `lamp.toml`: what may be said after the name."""

import json
import re
from collections.abc import Iterable
from itertools import chain, product
from operator import contains
from typing import Annotated

from pydantic import AfterValidator, BaseModel, BeforeValidator, Field

from wakelamp.language.phrases import Decoy
from wakelamp.language.pronounce import word_pronunciations, words

MAX_WORDINGS = 40  # in all
FIRST_WORDINGS = "turn on", "turn off"  # a name must leave room for these
DIMMER_ONLY = "night", "full", "sleep"  # a relay has these only if they are given

# Everyday words after a name that are a sound or two from a default wording. An accent can cost a
# wording as much as these do, so it must fit better than they: a threshold cannot keep them out.
_DECOYS = (
    ("come go hold hang carry get put take move went turned turns turning switched", "on off"),
    ("turn switch", "up down out in over around away back left"),
    ("dinner later better",),
)

# A comma or "or" may belong to one wording, as in "lights, on".
_SEPARATOR = re.compile(r"\s*[/|;\n]\s*|\s*(?:,? or |,)\s*(?=\w+\s+\w)", re.IGNORECASE)


def _one_wording(text: str) -> str:
    parts = [part for part in _SEPARATOR.split(text.strip()) if part]
    if len(parts) > 1:
        shown = json.dumps([part[:40] for part in parts[:3]], ensure_ascii=False)
        raise ValueError(f"it looks like several wordings. Write them as a list: {shown}")
    return text


_Wordings = Annotated[
    tuple[Annotated[str, AfterValidator(_one_wording)], ...],
    BeforeValidator(lambda value: [value] if isinstance(value, str) else value),
    Field(max_length=MAX_WORDINGS),
]


def _switching(word: str) -> tuple[str, ...]:
    forms = (
        "turn _", "turn _ the light", "turn _ the lights", "turn _ the lamp", "turn it _",
        "turn the light _", "turn the lights _", "switch _", "lights _", "light _",
    )  # fmt: skip
    return tuple(form.replace("_", word) for form in forms)


class Commands(BaseModel, frozen=True, extra="forbid"):
    """Each key takes one wording or a list. An empty list leaves the command out."""

    on: _Wordings = Field(default=_switching("on"), description="Turns the light on.")
    off: _Wordings = Field(default=_switching("off"), description="Turns it off.")
    brighter: _Wordings = Field(
        default=("brighter", "make it brighter", "brighten the light", "brighten the lights"),
        description="This and the next step a dimmer. A relay stays as it is.",
    )
    dimmer: _Wordings = ("dimmer", "make it dimmer", "dim the light", "dim the lights")


class AllCommands(Commands, frozen=True):
    """With those whose defaults only a dimmer has: each wording is one more way to mishear."""

    night: _Wordings = Field(
        default=("night light",),
        examples=[["night light"]],
        description='Only output = "pwm" has these three by default. The last is a timer.',
    )
    full: _Wordings = Field(default=("full brightness",), examples=[["full brightness"]])
    sleep: _Wordings = Field(default=("sleep timer",), examples=[["sleep timer"]])


def decoys(wordings: Iterable[str]) -> tuple[Decoy, ...]:
    """Return those that are none of the lamp's own wordings."""
    patterns = [[choices.split() for choices in pattern] for pattern in _DECOYS]
    for said, pattern in product(map(words, wordings), patterns):
        if len(said) == len(pattern) and all(map(contains, pattern, said)):
            choices, word = max(zip(pattern, said, strict=True), key=lambda pair: len(pair[0]))
            choices.remove(word)
    return tuple(
        tuple(tuple(chain(*map(word_pronunciations, choices))) for choices in pattern)
        for pattern in patterns
        if all(pattern)
    )
