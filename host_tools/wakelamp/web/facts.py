"""All that the page must know of `lamp.toml`, its model and the boards, as JSON."""

import json
import sys
import unicodedata
from importlib.metadata import version
from pathlib import Path

from wakelamp._engine import lib
from wakelamp.engine.binding import Engine
from wakelamp.engine.cost import chip_step_ms
from wakelamp.firmware import blocks
from wakelamp.grammar import wordings_hash
from wakelamp.grammar.graph import of_commands
from wakelamp.lamp.boards import BOARDS, CUSTOM
from wakelamp.lamp.commands import NUMBER_SLOTS
from wakelamp.lamp.definition import Lamp, assemble
from wakelamp.lamp.hardware import Hardware
from wakelamp.lamp.settings import FORMAT, Settings
from wakelamp.language import usage
from wakelamp.language.word_graph import longest
from wakelamp.web import words

_STEP_NODES, _STEP_ROWS = 128, 32  # of the table of a step's time against the grammar's size


def hardware_choices(own: Hardware) -> dict[str, Hardware]:
    """`lamp.toml`'s board comes first, with its own wiring. The others have their defaults."""
    others = (name for name in BOARDS if name not in (own.board, CUSTOM))
    return {own.board: own} | {name: Hardware(board=name) for name in others}


def program_file(hardware: Hardware) -> str:
    return f"program-{hardware.facts.flash_start:x}.bin"


def firmware_suffix(hardware: Hardware) -> str:
    return ".bin" if hardware.facts.bootloader == "arduino" else ".uf2"


def _hardware(hardware: Hardware) -> dict[str, object]:
    facts = {"flash_start": hardware.facts.flash_start}
    return hardware.model_dump() | {
        "wiring": blocks.wiring(hardware).hex(),
        "facts": facts,
        "given": sorted(hardware.model_fields_set | {"board", "output"}),
    }


def _board(hardware: Hardware) -> dict[str, object]:
    outputs = (hardware.model_copy(update={"output": output}) for output in ("relay", "pwm"))
    return {
        "title": hardware.facts.title,
        "suffix": firmware_suffix(hardware),
        "program": program_file(hardware),
        "hardware": {one.output: _hardware(one) for one in outputs},
    }


def _letters() -> dict[str, str]:
    """JavaScript knows neither the names of characters nor their combining classes."""
    every = [*map(chr, range(sys.maxunicode // 8))]  # the first two planes have them all
    return {
        "combining": "".join(filter(unicodedata.combining, every)),
        "latin": "".join(one for one in every if "LATIN" in unicodedata.name(one, "")),
    }


def _step_ms(lamp: Lamp) -> list[float]:
    """Only intents change the length of the history, and the page does not edit those."""
    network, steps = lamp.model.network, Engine(lamp.image).history_steps
    return [chip_step_ms(network, row * _STEP_NODES, steps) for row in range(_STEP_ROWS)]


def _commands(settings: Settings, lamp: Lamp, output: str) -> dict[str, object]:
    """The page's Python takes seconds to compile commands, so it gets lamp.toml's ready made."""
    hardware = settings.hardware.model_copy(update={"output": output})
    wired = assemble(settings.model_copy(update={"hardware": hardware}), lamp.model)
    commands = [*wired.phrases_at(0).values()]
    return {
        "phrases": [
            {
                "action": one.action,
                "is_intent": one.is_intent,
                "wordings": [[w.text, w.pronunciations, longest(w.graph)] for w in one.wordings],
            }
            for one in commands
        ],
        "hashes": [wordings_hash(one.wordings) for one in commands],
        "has_name": bool(settings.names),
        "graph": of_commands(commands, lamp.model.network.decoding.phonemes).hex(),
    }


def _given(settings: Settings) -> dict[str, object]:
    """What lamp.toml sets. The folders above the model's are no visitor's business."""
    given = settings.model_dump(exclude_unset=True) | {"format": FORMAT}
    return given | ({"model": Path(settings.model).name} if settings.model else {})


def encoded(settings: Settings, lamp: Lamp) -> bytes:
    description = lamp.model.description
    facts = {
        "version": version("wakelamp"),
        "settings": settings.model_dump(exclude={"model", "hardware"}),
        "has_lamp_commands": settings.has_lamp_commands,
        "number_slots": NUMBER_SLOTS,
        "given": _given(settings),
        "compiled": {output: _commands(settings, lamp, output) for output in ("relay", "pwm")},
        "lexicon": settings.lexicon,
        "boards": {name: _board(one) for name, one in hardware_choices(settings.hardware).items()},
        "description": description.model_dump(include={"phrases", "decoding"})
        | {"model_hash": description.model_hash},
        "model_version": lib.WL_MODEL_VERSION,
        "step_nodes": _STEP_NODES,
        "step_ms": _step_ms(lamp),
        "tail_s": lamp.tail_s,
        "symbols": {symbol: phoneme for phoneme, symbol in usage.SYMBOLS.items()},
        "log_steps": {"word": words.WORD_STEP, "pair": words.PAIR_STEP},
    }
    return json.dumps(facts | _letters(), ensure_ascii=False).encode()
