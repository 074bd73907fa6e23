"""Joins a compiled program, a model and settings into a lamp's flash: see `lamp/config.h`."""

import struct
from importlib.metadata import version
from typing import NamedTuple

from wakelamp._engine import lib
from wakelamp.engine.binding import Engine
from wakelamp.engine.cost import MAX_STEP_MS
from wakelamp.errors import InputError
from wakelamp.firmware import settings_block
from wakelamp.image import pack
from wakelamp.lamp import boards
from wakelamp.lamp.definition import Lamp
from wakelamp.lamp.hardware import Hardware
from wakelamp.support.chip import CHIP

HEADER_OFFSET = 256
MAGIC = b"WLPG"
FORMATS = bytes([1, lib.WL_MODEL_VERSION, settings_block.FORMAT])  # the first is the header's own

_WIRING = struct.Struct("<24sH20B2x2H256s256s")
_HEADER = struct.Struct(f"<4s3s?6I32s20s{_WIRING.size}s")
_NO_PIN = 255
_SCRATCH_BYTES = 9000  # of the engine's RAM: the model's header, and a margin
_GRAPH_NODE_BYTES, _BUILDING_NODE_BYTES = 13, 58  # of a finished graph, and of one being made


class Header(NamedTuple):
    magic: bytes
    formats: bytes
    is_recording: bool
    address: int
    program_bytes: int
    ram_bytes: int  # with the stack
    engine_bytes: int
    model_bytes: int = 0
    settings_bytes: int = 0
    version: bytes = b""
    model_hash: bytes = b""
    wiring: bytes = b""

    def pack(self) -> bytes:
        return _HEADER.pack(*self)

    @property
    def flash_bytes(self) -> int:
        return self.program_bytes + self.model_bytes + self.settings_bytes

    @property
    def board(self) -> str:
        return self.wiring.partition(b"\0")[0].decode(errors="replace")

    @property
    def pins(self) -> bytes:
        """The numbers of those in use, among flags that are all under 3."""
        return bytes(_WIRING.unpack(self.wiring)[2:22])

    @property
    def bootloader(self) -> str:
        """One of `boards.BOOTLOADERS`, or "" for one that this version does not know."""
        return dict(enumerate(boards.BOOTLOADERS)).get(self.pins[-3], "")

    @property
    def is_locked(self) -> bool:
        return bool(self.pins[-1])


def linked_header(flash: bytes) -> Header:
    """Return the header of what `link` gave."""
    return Header(*_HEADER.unpack(flash[HEADER_OFFSET:][: _HEADER.size].ljust(_HEADER.size)))


def header(flash: bytes) -> Header | None:
    """Return None for the firmware of version 0.1, which is all one block, for the XIAO."""
    found = linked_header(flash)
    return found if found.magic == MAGIC else None


def wiring(hardware: Hardware) -> bytes:
    """Return a `wl_wiring`."""
    circuit = hardware.circuit

    def numbers(*pins: str, count: int = 0) -> list[int]:
        padded = (*pins, *[""] * count)[: count or None]
        return [hardware.gpio(pin) if pin else _NO_PIN for pin in padded]

    return _WIRING.pack(
        hardware.board.encode(),
        hardware.pwm_hz if hardware.output == "pwm" else 0,
        hardware.gpio(hardware.relay_pin),
        hardware.relay_active == "high",
        *numbers(hardware.button_pin, hardware.mute_pin),
        *numbers(*hardware.switch_pins, count=lib.WL_MAX_POSITIONS),
        *numbers(*circuit.led_pins, count=3),
        circuit.led_active == "high",
        *numbers(circuit.microphone_clock_pin, circuit.microphone_data_pin),
        *numbers(circuit.microphone_power_pin),
        circuit.microphone_channel == "right",
        *numbers(circuit.uart_tx_pin, circuit.uart_rx_pin),
        boards.BOOTLOADERS.index(hardware.facts.bootloader),
        circuit.crystal == "fitted",
        circuit.debug_port == "locked",
        hardware.usb_vendor_id,
        hardware.usb_product_id,
        hardware.usb_manufacturer.encode("utf-16-le"),
        hardware.usb_product.encode("utf-16-le"),
    )


def check_fit(lamp: Lamp, model_bytes: int, engine_bytes: int) -> None:
    """Refuse a lamp that needs more RAM than `engine_bytes`, or too long for a step."""
    advice = "Give fewer wordings or phrases, or train a smaller model."
    engine, others = Engine(lamp.image), len(lamp.positions) - 1
    # The image has a graph for each position of the name switch, and the chip only one.
    table_bytes = len(lamp.image) - model_bytes - others * _GRAPH_NODE_BYTES * engine.node_count
    working_bytes = max(engine.memory_bytes, _BUILDING_NODE_BYTES * engine.node_count)
    if (needed := working_bytes + table_bytes + _SCRATCH_BYTES) > engine_bytes:
        raise InputError(
            f"The model does not fit: with its phrases it needs {needed:,} bytes of RAM, and "
            f"the board has {engine_bytes:,} for it. {advice}"
        )
    if (step_ms := lamp.step_ms) > MAX_STEP_MS:
        raise InputError(
            f"The model does not fit: a step could take the board up to {step_ms:.1f} ms, "
            f"and it has {MAX_STEP_MS} for one. {advice}"
        )


def model_and_settings(lamp: Lamp, engine_bytes: int, room_bytes: float) -> tuple[bytes, bytes]:
    """Return those two blocks, unless they need more of the RAM or of the flash than is given."""
    if len(lamp.names) > max(pins := len(lamp.hardware.switch_pins), 1):
        raise InputError(
            f"lamp.toml: {len(lamp.names)} names need as many hardware.switch_pins, and it has "
            f"{pins}. Add a pin for each name."
        )
    model, description = pack(lamp.model.network, ()), lamp.model.description
    settings = settings_block.pack(
        lamp.names,
        lamp.phrases,
        lamp.hardware,
        description.decoding,
        description.model_hash,
        learns=lamp.learns,
    )
    if len(model) + len(settings) > room_bytes:
        raise InputError(
            f"The model does not fit: it takes {len(model):,} bytes of flash, and the board has "
            f"{room_bytes - len(settings):,} for it. Train a smaller one."
        )
    check_fit(lamp, len(model), engine_bytes)
    return model, settings


def link(flash: bytes, lamp: Lamp) -> bytes:
    """Return the program in `flash`, which may be another lamp's, with this lamp's blocks."""
    found, hardware = header(flash), lamp.hardware
    if not found or found.formats != FORMATS or found.program_bytes > len(flash):
        raise InputError(
            "The firmware file is from another version of Wakelamp. Give one from this version's "
            "release, or leave --firmware out to compile one."
        )
    if found.address != hardware.facts.flash_start and found.board == hardware.board:
        raise InputError(
            "The firmware file is for another bootloader than lamp.toml's uf2_board_id and "
            "softdevice describe. Give a file that was built for those."
        )
    if found.address != hardware.facts.flash_start:
        raise InputError(
            f'The firmware file is for the board "{found.board}", and lamp.toml for '
            f'"{hardware.board}". Give a file that was built for that.'
        )
    room = CHIP.firmware_end - found.address - found.program_bytes
    model, settings = model_and_settings(lamp, found.engine_bytes, room)
    filled = found._replace(
        model_bytes=len(model),
        settings_bytes=len(settings),
        version=found.version.rstrip(b"\0") or version("wakelamp").encode()[:31],
        model_hash=lamp.model.description.model_hash.encode(),
        wiring=wiring(hardware),
    )
    code = flash[HEADER_OFFSET + _HEADER.size : found.program_bytes]
    return flash[:HEADER_OFFSET] + filled.pack() + code + model + settings
