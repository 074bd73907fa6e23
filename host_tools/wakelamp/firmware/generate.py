"""Writes a lamp as C: the model's array, and the `wl_config` of `firmware/lamp/config.h`.

Users' text goes in as numbers or octal escapes, so that no name can become code.
"""

from collections.abc import Iterable
from importlib.metadata import version
from pathlib import Path

import numpy as np

from wakelamp.engine.binding import Engine
from wakelamp.engine.cost import ENGINE_RAM_BYTES, MAX_STEP_MS
from wakelamp.errors import InputError
from wakelamp.firmware.uf2 import FLASH_END, FLASH_START
from wakelamp.lamp.definition import Lamp
from wakelamp.lamp.hardware import GPIO

SOURCE_FILE = "lamp_data.c"

_CODE_BYTES = 32 * 1024  # of flash, kept for all that is not the model


def _check_fit(lamp: Lamp, image: bytes, memory_bytes: int) -> None:
    room = FLASH_END - FLASH_START - _CODE_BYTES
    if len(image) > room:
        raise InputError(
            f"The model does not fit: it takes {len(image):,} bytes of flash, and the board has "
            f"{room:,} for it. Train a smaller one."
        )
    advice = "Give fewer wordings or phrases, or train a smaller model."
    if memory_bytes > ENGINE_RAM_BYTES:
        raise InputError(
            f"The model does not fit: with its phrases it needs {memory_bytes:,} bytes of RAM, and "
            f"the board has {ENGINE_RAM_BYTES:,} for it. {advice}"
        )
    if (step_ms := lamp.step_ms) > MAX_STEP_MS:
        raise InputError(
            f"The model does not fit: a step would take the board about {step_ms:.1f} ms, "
            f"and it has {MAX_STEP_MS} for one. {advice}"
        )
    pins = len(lamp.hardware.switch_pins)
    if len(lamp.names) > max(pins, 1):
        raise InputError(
            f"lamp.toml: {len(lamp.names)} names need as many hardware.switch_pins, and it has "
            f"{pins}. Add a pin for each name."
        )


def _text(text: str) -> str:
    return '"' + "".join(f"\\{byte:03o}" for byte in text.encode()) + '"'


def _array(kind: str, items: Iterable[object]) -> str:
    return f"(const {kind}[]){{{', '.join(map(str, items))}}}"


def _utf16(text: str) -> str:
    return _array("uint16_t", [*np.frombuffer(text.encode("utf-16-le"), "<u2"), 0])


def word_array(declaration: str, image: bytes) -> str:
    """Return a C array of 32-bit words, which gives a model the alignment that it needs."""
    words = [f"0x{word:08X}," for word in np.frombuffer(image, "<u4").tolist()]
    rows = (f"    {' '.join(words[first : first + 8])}" for first in range(0, len(words), 8))
    return "\n".join([f"{declaration}[] = {{", *rows, "};\n"])


def source(lamp: Lamp) -> str:
    """Return the C source. Raises InputError if the board cannot run this lamp."""
    image, hardware = lamp.image, lamp.hardware
    needed_bytes = Engine(image).memory_bytes
    _check_fit(lamp, image, needed_bytes)
    memory_bytes = min(needed_bytes + len(image), ENGINE_RAM_BYTES)
    fields = {
        "version": f'"{version("wakelamp")}"',
        "model": "MODEL",
        "model_bytes": "sizeof MODEL",
        "model_hash": _text(lamp.model.description.model_hash),
        "memory": "memory",
        "memory_bytes": "sizeof memory",
        "names": _array("char *const", map(_text, lamp.names)),
        "name_count": len(lamp.names),
        "min_switch_ms": hardware.min_switch_ms,
        "on_at_power_up": int(hardware.power_on == "on"),
        "relay_pin": GPIO[hardware.relay_pin],
        "button_pin": GPIO[hardware.button_pin],
        "relay_active_high": int(hardware.relay_active == "high"),
        "switch_pins": _array("uint8_t", [GPIO[pin] for pin in hardware.switch_pins] or [0]),
        "switch_pin_count": len(hardware.switch_pins),
        "microphone_gain_db": hardware.microphone_gain_db,
        "usb_vendor_id": f"0x{hardware.usb_vendor_id:04X}",
        "usb_product_id": f"0x{hardware.usb_product_id:04X}",
        "usb_manufacturer": _utf16(hardware.usb_manufacturer),
        "usb_product": _utf16(hardware.usb_product),
    }
    return "\n".join(
        [
            "/* Made by the build from lamp.toml and the model. Edits here are lost. */",
            '#include "config.h"\n',
            word_array("static const uint32_t MODEL", image),
            f"static _Alignas(4) uint8_t memory[{memory_bytes}];\n",
            "const wl_config wl_built_config = {",
            *(f"    .{name} = {value}," for name, value in fields.items()),
            "};\n",
        ]
    )


def write(lamp: Lamp, folder: Path) -> None:
    text = source(lamp)
    folder.mkdir(parents=True, exist_ok=True)
    (folder / SOURCE_FILE).write_text(text, encoding="ascii")
