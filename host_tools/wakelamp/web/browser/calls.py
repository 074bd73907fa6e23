"""What the page asks of the command line's own code. Arguments and results are JSON.

What only a download or a serial port needs is imported then, so that the page starts sooner.
"""

import json
from collections.abc import Generator, Iterator
from typing import Any

from wakelamp.errors import InputError
from wakelamp.lamp import review
from wakelamp.lamp.definition import Lamp, assemble
from wakelamp.lamp.model import Model
from wakelamp.log import Line
from wakelamp.web.browser.replacements import FACTS, FILE, host

Choices = dict[str, Any]  # name, sensitivity, board and output


class _Record:
    """The fields of a pydantic model that the host has validated. `extras` are not iterated."""

    def __init__(self, fields: dict[str, Any], **extras: Any) -> None:
        self._fields = fields
        for key, value in (fields | extras).items():
            setattr(self, key, value)

    def __iter__(self) -> Iterator[tuple[str, Any]]:
        return iter(self._fields.items())


def _nested(value: Any) -> Any:
    if isinstance(value, dict):
        return _Record({key: _nested(one) for key, one in value.items()})
    return [*map(_nested, value)] if isinstance(value, list) else value


_DESCRIPTION = _nested(FACTS["description"])
_LEXICON = {word: [*map(tuple, variants)] for word, variants in FACTS["lexicon"].items()}


def _lamp(choices: Choices) -> Lamp:
    fields = {
        "names": (choices["name"],),
        "sensitivity": choices["sensitivity"],
        "commands": _Record(FACTS["commands"], model_fields_set=set(FACTS["commands_given"])),
        "pronunciations": _LEXICON,
        "lexicon": _LEXICON,
        "hardware": _nested(FACTS["boards"][choices["board"]]["hardware"][choices["output"]]),
    }
    settings: Any = _Record(fields)
    network: Any = _Record({"decoding": _DESCRIPTION.decoding})
    return assemble(settings, Model(_DESCRIPTION, network))


def check_name(name: str) -> dict[str, object]:
    [found] = review.review([name], _LEXICON, share_a_lamp=False)
    return review.record(found) | {"because": review.reason(found)}


def compile_phrases(choices: Choices) -> dict[str, object]:
    lamp = _lamp(choices)
    image: Any = lamp.image
    wordings = {
        phrase.action: [*{one.text: 0 for one in phrase.wordings}] for phrase in lamp.phrases
    }
    return {"phrase_list": image.phrase_list, "wordings": wordings}


def make_firmware(choices: Choices, program: str) -> str:
    """Return the UF2 file. It and the program are in hexadecimal."""
    from wakelamp.firmware import blocks, uf2

    lamp = _lamp(choices)
    flash = blocks.link(bytes.fromhex(program), lamp)
    # Brython joins strings in linear time, but not bytes.
    return "".join(one.hex() for one in uf2.blocks(flash, lamp.hardware.facts.flash_start))


def _renaming(choices: Choices) -> Generator[str, Line, None]:
    from wakelamp.device import configuring
    from wakelamp.engine.cost import ENGINE_RAM_BYTES
    from wakelamp.firmware import blocks

    status = yield "status"
    if "wiring_crc" not in status or status.get("model_hash") != _DESCRIPTION.model_hash:
        raise InputError(
            "This lamp has other firmware than this page, so it cannot be renamed from here. "
            "Download the firmware, and copy that to it."
        )
    lamp = _lamp(choices | {"output": "pwm" if status.get("output") == "pwm" else "relay"})
    _, block = blocks.model_and_settings(lamp, ENGINE_RAM_BYTES, float("inf"))
    yield from configuring.uploading(block)


class _Console:
    """The page sends `command` until it changes. It is None once the lamp is renamed."""

    command: str | None = None

    def start_renaming(self, choices: Choices) -> str:
        self._steps = _renaming(choices)
        self.command = next(self._steps)
        return self.command

    def stop_renaming(self) -> None:
        self.command = None

    def _take(self, line: Line) -> None:
        from wakelamp.device.configuring import is_answer

        if self.command and is_answer(self.command, line):
            try:
                self.command = self._steps.send(line)
            except StopIteration:
                self.command = None

    def read_line(self, text: str) -> dict[str, object] | None:
        """Return a whole line of the log, with its words and the command to send."""
        from wakelamp import log
        from wakelamp.device.monitoring.events import describe

        try:
            if not (line := log.parse(text.encode())):
                return None
            words = describe(line)
        except InputError:
            raise
        except Exception:  # noqa: BLE001 - it is damaged. Brython's errors of JSON are of no other kind.
            return None
        self._take(line)
        return {"line": line, "words": words, "command": self.command}


_CONSOLE = _Console()
_FUNCTIONS = (
    *(check_name, compile_phrases, make_firmware),
    *(_CONSOLE.start_renaming, _CONSOLE.stop_renaming, _CONSOLE.read_line),
)


def _call(name: str, arguments: str) -> str:
    function: Any = next(one for one in _FUNCTIONS if one.__name__ == name)
    try:
        answer = {"result": function(*json.loads(arguments))}
    except InputError as error:
        answer = {"error": str(error).removeprefix(f"{FILE}: names[0] ")}
    except Exception as error:  # noqa: BLE001 - Brython's own errors mean nothing in JavaScript
        answer = {"error": f"The page has a fault: {error!r}"}
    return json.dumps(answer, ensure_ascii=False)


def start() -> None:
    host.call = _call
