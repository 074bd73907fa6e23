"""`[commands]` in `lamp.toml`: what may be said after the name."""

import json
import re
from typing import Annotated

from pydantic import AfterValidator, BaseModel, BeforeValidator, Field

MAX_WORDINGS = 40  # in all
FIRST_WORDINGS = "turn on", "turn off"  # a name must leave room for these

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

    on: _Wordings = Field(default=_switching("on"), description="Closes the relay.")
    off: _Wordings = Field(default=_switching("off"), description="Opens the relay.")
    brighter: _Wordings = Field(
        default=("brighter", "make it brighter", "brighten the light", "brighten the lights"),
        description="This and the next are reported, and leave the relay as it is.",
    )
    dimmer: _Wordings = ("dimmer", "make it dimmer", "dim the light", "dim the lights")
