"""Picovoice's coffee orders, and the grammar that they are heard with."""

import json
from dataclasses import dataclass
from typing import Any

import yaml

from benchmarks.data import mixing
from benchmarks.data.conditions import Renderer, Spans
from benchmarks.data.streams import Data, Stream
from wakelamp.engine.frontend import Samples
from wakelamp.lamp.settings import Settings

TEMPLATE = (
    "(brew|can I get|can I have|I want|get me|give me|I'd like|make me|may I have) (a|an) "
    "([{size}];[{roast}];[{shots}]) {drink} [with ({milk} [and {sugar}]|{sugar} [and {milk}])]"
)
_PADDING_S = 1, 2
_SLOTS = {"numberOfShots": "shots", "coffeeDrink": "drink", "milkAmount": "milk"}
_SLOTS |= {"sugarAmount": "sugar"}


def _renamed(table: dict[str, Any]) -> dict[str, Any]:
    return {_SLOTS.get(name, name): value for name, value in table.items()}


def _text(data: Data, name: str) -> str:
    [path] = data.files("orders", lambda path: path.name == name)
    return path.read_text(encoding="utf-8")


def settings(data: Data) -> Settings:
    lists = _renamed(yaml.safe_load(_text(data, "coffee_maker.yaml"))["context"]["slots"])
    return Settings.model_validate({"names": [], "intents": {"order": TEMPLATE}, "lists": lists})


@dataclass(frozen=True)
class Orders(Stream):
    def labels(self) -> list[dict[str, str]]:
        """Return each clip's slots."""
        labelled = json.loads(_text(self.data, "label.json"))
        slots = (_renamed(labelled[path.name]["slots"]) for path in self.files)
        return [{name: value.strip() for name, value in one.items()} for one in slots]

    def _recipe(self) -> object:
        return super()._recipe(), _PADDING_S

    def _rendered_by(self, renderer: Renderer) -> tuple[Samples, Spans]:
        clips = map(mixing.read, self.files)
        said = ((clip, len(clip) - mixing.speech_span(clip)[1]) for clip in clips)
        return renderer.lay_out(said, *_PADDING_S)
