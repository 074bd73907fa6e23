"""What the page asks of the command line's own code. Arguments and results are JSON.

What only a download or a serial port needs is imported then, so that the page starts sooner.
"""

import json
from typing import Any

from wakelamp.errors import InputError
from wakelamp.lamp import review
from wakelamp.web.browser import definition, messages
from wakelamp.web.browser.definition import Choices
from wakelamp.web.browser.replacements import FACTS, host


def check_name(name: str) -> dict[str, object]:
    [found] = review.review([name], definition.PRONOUNCER, share_a_lamp=False)
    return review.record(found) | {"because": messages.reason(found)}


def compile_phrases(choices: Choices) -> dict[str, object]:
    """Return the engine's list of phrases in hexadecimal, and a wording of each command."""
    lamp = definition.lamp(choices)
    image: Any = lamp.image
    examples = {phrase.action: phrase.wordings[0].text for phrase in lamp.phrases}
    if (
        "level" in examples
        and "level" not in FACTS["given"].get("commands", {}) | choices["commands"]
    ):
        examples["level"] = "forty percent"  # the template's own example has its first number
    return {"phrase_list": image.phrase_list, "examples": examples}


def make_firmware(choices: Choices, program: str) -> str:
    """Return the file that the board's bootloader takes. It and the program are in hexadecimal."""
    from wakelamp.firmware import blocks, uf2

    lamp = definition.lamp(choices)
    flash = blocks.link(bytes.fromhex(program), lamp)
    if FACTS["boards"][choices["board"]]["suffix"] == ".bin":
        return flash.hex() + "ff" * (-len(flash) % uf2.PAYLOAD_BYTES)
    # Brython joins strings in linear time, but not bytes.
    return "".join(one.hex() for one in uf2.blocks(flash, lamp.hardware.facts.flash_start))


def make_lamp_toml(choices: Choices) -> str:
    from wakelamp.web.browser import lamp_toml

    return lamp_toml.text(FACTS["given"], choices, definition.hardware(choices))


def console(method: str, *arguments: object) -> object:
    from wakelamp.web.browser.console import CONSOLE

    return getattr(CONSOLE, method)(*arguments)


_FUNCTIONS = check_name, compile_phrases, make_firmware, make_lamp_toml, console


def _place(error: Exception) -> str:
    """Name the function that raised it, for a report of the fault."""
    trace = error.__traceback__
    while trace and trace.tb_next:
        trace = trace.tb_next
    return (
        f"{trace.tb_frame.f_globals['__name__']}.{trace.tb_frame.f_code.co_name}" if trace else ""
    )


def _call(name: str, arguments: str) -> str:
    function: Any = next(one for one in _FUNCTIONS if one.__name__ == name)
    try:
        answer = {"result": function(*json.loads(arguments))}
    except InputError as error:
        answer = {"error": messages.plain(str(error))}
    except Exception as error:  # noqa: BLE001 - Brython's own errors mean nothing in JavaScript
        answer = {"error": f"The page has a fault: {error!r}, in {_place(error)}"}
    return json.dumps(answer, ensure_ascii=False)


def start() -> None:
    definition.remember_compiled()
    host.call = _call
