"""`[commands]` in `lamp.toml`: what may be said to a lamp after its name."""

import json
import re
from typing import Annotated

from pydantic import AfterValidator, BaseModel, BeforeValidator, Field

from wakelamp.language import templates
from wakelamp.language.languages import ENGLISH, LANGUAGES
from wakelamp.language.slots import Lists

MAX_WORDINGS = 1000  # of one command. A template counts as one.
DIMMER_ONLY = "night", "full", "sleep", "level", "timer"  # a relay has these only if they are given

NUMBER_SLOTS = {"level": "percent", "timer": "minutes"}  # that each sentence of these must fill

# The lists that the default wordings use. A maker's wordings may use them too.
LISTS: Lists = {
    "half": [("half [way|brightness]", 50)],
    "hours": [
        ("a quarter of an hour", 15),
        ("half an hour", 30),
        ("(an|one) hour", 60),
        ("an hour and a half", 90),
        ("two hours", 120),
    ],
}

# A comma or "or" may belong to one wording, as in "lights, on".
_SEPARATOR = re.compile(r"\s*[/|;\n]\s*|\s*(?:,? or |,)\s*(?=\w+\s+\w)", re.IGNORECASE)


def one_wording(text: str) -> str:
    if templates.is_template(text):
        if templates.spellings(text).command is not None:
            raise ValueError("all its words may be left out. Take one out of the square brackets")
        return text
    parts = [part for part in _SEPARATOR.split(text.strip()) if part]
    if len(parts) > 1:
        shown = json.dumps([part[:40] for part in parts[:3]], ensure_ascii=False)
        raise ValueError(f"it looks like several wordings. Write them as a list: {shown}")
    return text


Wordings = Annotated[
    tuple[Annotated[str, AfterValidator(one_wording)], ...],
    BeforeValidator(lambda value: [value] if isinstance(value, str) else value),
    Field(max_length=MAX_WORDINGS),
]


# The commands' templates have these parts in common, so that their graphs share them. That lets in
# odd sentences such as "make the lamp off", which do no harm, and it halves the work on the chip.
_VERB = "(turn|switch|put|flip|pop|shut|make|(would|do) you mind turning)"
_ASKING = "((can|could) (I|we) (have|get)|I (want|need))"
_THE = "[the|that|this|my|your]"
_LIGHT = f"{_THE} [night] (light|lights|lamp)"
_NIGHT_LIGHT = f"{_THE} night (light|lights|lamp)"
_IT = "(it|that|yourself|the brightness)"
_THING = f"([{_VERB}|{_ASKING}] {_LIGHT}|{_VERB} {_IT})"
_A_BIT = "[a (bit|little [bit])]"

_LIT = "(it|[the] (light|lights|lamp|brightness))"
_SETTING = f"((set|turn|put|dim|make) [{_LIT}] [up|down]|brightness|light[s])"
_DURATION = "({1..99:minutes} minute[s]|{hours:minutes})"


def _usual_switching(word: str) -> tuple[str, ...]:
    forms = (
        "turn _", "turn _ the light", "turn _ the lights", "turn _ the lamp", "turn it _",
        "turn the light _", "turn the lights _", "switch _", "lights _", "light _",
    )  # fmt: skip
    return tuple(form.replace("_", word) for form in forms)


# The commonest wordings, which the page shows and `record` asks for.
USUAL = {
    "on": _usual_switching("on"),
    "off": _usual_switching("off"),
    "brighter": ("brighter", "make it brighter", "brighten the light", "brighten the lights"),
    "dimmer": ("dimmer", "make it dimmer", "dim the light", "dim the lights"),
}


def _switching(word: str, *others: str) -> tuple[str, ...]:
    return (
        *USUAL[word],
        f"[{_VERB}] [back] {word} [{_LIGHT}]",
        f"{_THING} [back] {word}",
        *others,
    )


def _stepping(
    key: str, quality: str, verbs: tuple[str, str], way: str, amount: str
) -> tuple[str, ...]:
    """The second verb needs "brightness", or it would take "increase the volume" in noise."""
    return (
        *USUAL[key],
        # These are as common as "turn it off", so they must not carry a template's handicap.
        *(f"turn {thing} {way}" for thing in ("it", "the light", "the lights")),
        f"[{_THING}|go|get] {_A_BIT} ({quality}|{amount} (light|bright))",
        f"({verbs[0]}|{_VERB} {way}) {_LIT} {_A_BIT}",
        f"{verbs[1]} [the] brightness {_A_BIT}",
        f"({_THING}|brightness|{verbs[0]} [it]) {way} {_A_BIT}",
    )


class Commands(BaseModel, frozen=True, extra="forbid"):
    """Each key takes one wording or a list. An empty list leaves the command out."""

    on: Wordings = Field(
        default=_switching("on", "light[s] please"),
        examples=[["turn on [the light]", "(wake|light) up"]],
        description="Turns the light on. A key that is left out has many everyday wordings.",
    )
    off: Wordings = Field(
        default=_switching("off", f"{_THING} out", f"{_VERB} out {_LIGHT}"),
        examples=[["turn off [the light]", "good night"]],
        description="Turns it off.",
    )
    brighter: Wordings = Field(
        default=_stepping("brighter", "brighter", ("brighten", "increase"), "up", "more"),
        examples=[["[a bit] brighter"]],
        description="This and the next step a dimmer. A relay stays as it is.",
    )
    dimmer: Wordings = Field(
        default=_stepping(
            "dimmer", "dimmer|darker", ("(dim|lower)", "(reduce|decrease)"), "down", "less"
        ),
        examples=[["[a bit] dimmer"]],
    )


class AllCommands(Commands, frozen=True):
    """With those whose defaults only a dimmer has: each wording is one more way to mishear."""

    night: Wordings = Field(
        default=(
            "night light",
            f"[{_VERB}] [back] on {_NIGHT_LIGHT}",
            f"[{_VERB}|{_ASKING}] {_NIGHT_LIGHT} [[back] on]",
        ),
        examples=[["night light"]],
        description='Only output = "pwm" has these five by default.',
    )
    full: Wordings = Field(default=("full brightness",), examples=[["full brightness"]])
    sleep: Wordings = Field(default=("sleep timer",), examples=[["sleep timer"]])
    level: Wordings = Field(
        default=(
            f"[{_SETTING} [to]] ({{0..100:percent}} percent [brightness]|{{half:percent}})",
            f"{_SETTING} to {{0..100:percent}}",
        ),
        examples=[["{0..100:percent} percent"]],
    )
    timer: Wordings = Field(
        default=(
            f"([{_VERB}] off [{_LIGHT}]|{_THING} off) (in|after) {_DURATION}",
            f"[set [a|the]] [sleep] timer [for] {_DURATION}",
        ),
        examples=[["off in {1..99:minutes} minutes"]],
    )


def in_language(commands: AllCommands, language: str) -> dict[str, tuple[str, ...]]:
    """Return each key's wordings: the maker's own, or else the language's defaults, if any."""
    if language == ENGLISH:
        return dict(commands)
    defaults, given = LANGUAGES[language].commands, commands.model_fields_set
    return {key: texts if key in given else defaults.get(key, ()) for key, texts in commands}
