"""The boards that a lamp can be built on. All have the chip of `support/chip.py`."""

import re
from dataclasses import dataclass, field, replace
from typing import Literal

RESET_PIN = "P0.18"
BOOTLOADERS = "none", "adafruit", "arduino"  # as `wl_bootloader` numbers them


@dataclass(frozen=True)
class Circuit:
    """What is soldered to the chip. Pins are as Nordic names them, or "" for none."""

    microphone_clock_pin: str = ""
    microphone_data_pin: str = ""
    microphone_power_pin: str = ""
    microphone_channel: str = "left"
    led_pins: tuple[str, ...] = ()  # red, green and blue
    led_active: str = "low"
    uart_tx_pin: str = ""
    uart_rx_pin: str = ""
    crystal: str = "fitted"
    debug_port: str = "open"


@dataclass(frozen=True)
class Drive:
    """How the drive of Adafruit's bootloader names itself."""

    label: str
    board_ids: tuple[str, ...]
    softdevice: int  # the version of Nordic's radio stack that ends at the board's flash_start


@dataclass(frozen=True)
class Board:
    title: str
    bootloader: Literal["none", "adafruit", "arduino"]
    flash_start: int
    pins: dict[str, str]  # the free ones, by the names that are printed on it
    defaults: dict[str, object]  # for [hardware]
    circuit: Circuit = field(default_factory=Circuit)
    usb_ids: frozenset[tuple[int, int]] = frozenset()  # in the bootloader, and running a sketch
    drive: Drive | None = None
    pulled_up: tuple[str, ...] = ()  # by its bootloader, which takes them for buttons


def _pins(text: str) -> dict[str, str]:
    return dict(re.findall(r"(\w+)=(\S+)", text))


def _ids(vendor: int, *products: int) -> frozenset[tuple[int, int]]:
    return frozenset((vendor, product) for product in products)


XIAO, CUSTOM = "xiao-nrf52840-sense", "custom"
BOARDS = {
    XIAO: Board(
        "Seeed XIAO nRF52840 Sense", "adafruit", 0x27000,
        _pins("D0=P0.02 D1=P0.03 D2=P0.28 D3=P0.29 D4=P0.04 D5=P0.05 D8=P1.13 D9=P1.14 D10=P1.15"),
        {},
        Circuit("P1.00", "P0.16", "P1.10", "left", ("P0.26", "P0.30", "P0.06"), "low", "P1.11",
                "P1.12"),
        _ids(0x2886, 0x0044, 0x0045, 0x8044, 0x8045),
        # As the factory's bootloader, Seeed's published one and Adafruit's each name the board.
        Drive("XIAO-SENSE", ("Seeed_XIAO_nRF52840_Sense", "nRF52840-XIAOnRF52840Sense-v1",
                             "nRF52840-SeeedXiaoSense-v1"), 7),
        pulled_up=("D1",),
    ),
    "feather-nrf52840-sense": Board(
        "Adafruit Feather nRF52840 Sense", "adafruit", 0x26000,
        # Not D7: its bootloader never starts the lamp if that pin is low at a reset.
        _pins("D5=P1.08 D6=P0.07 D9=P0.26 D10=P0.27 D11=P0.06 D12=P0.08 A0=P0.04 A1=P0.05 "
              "A2=P0.30 A3=P0.28 A4=P0.02 A5=P0.03"),
        {"relay_pin": "D5", "switch_pins": ("D9", "D10", "D11"), "button_pin": "D12"},
        Circuit("P0.01", "P0.00", "", "left", ("P1.09", "", "P1.10"), "high", "P0.25", "P0.24"),
        _ids(0x239A, 0x0087, 0x0088, 0x8087, 0x8088),
        Drive("FTHRSNSBOOT", ("nRF52840-Feather-Sense",), 6),
    ),
    "nano-33-ble-sense": Board(
        "Arduino Nano 33 BLE Sense", "arduino", 0x10000,
        _pins("D2=P1.11 D3=P1.12 D4=P1.15 D5=P1.13 D6=P1.14 D7=P0.23 D8=P0.21 D9=P0.27 D10=P1.02 "
              "D11=P1.01 D12=P1.08 A0=P0.04 A1=P0.05 A2=P0.30 A3=P0.29 A6=P0.28 A7=P0.03"),
        {"relay_pin": "D2", "switch_pins": ("D3", "D4", "D5"), "button_pin": "D8"},
        Circuit("P0.26", "P0.25", "P0.17", "left", ("P0.24", "P0.16", "P0.06"), "low", "P1.03",
                "P1.10"),
        _ids(0x2341, 0x005A, 0x805A, 0x015A, 0x025A),
    ),
    CUSTOM: Board(
        "board of your own", "none", 0,
        {name: name for name in (f"P{pin // 32}.{pin % 32:02}" for pin in range(48))},
        {"relay_pin": "", "switch_pins": (), "button_pin": ""},
    ),
}  # fmt: skip


# Where a program starts behind each version of the SoftDevice S140.
SOFTDEVICE_ENDS = {6: 0x26000, 7: 0x27000}


def own_with_uf2(softdevice: int, board_id: str) -> Board:
    """Return a maker's own board behind Adafruit's bootloader."""
    own = BOARDS[CUSTOM]
    return replace(
        own,
        title=f'{own.title}, "{board_id}"',
        bootloader="adafruit",
        flash_start=SOFTDEVICE_ENDS[softdevice],
        drive=Drive("LABEL", (board_id,), softdevice),
    )


def number(pin: str) -> int:
    """Return the chip's number for a pin such as "P1.02": 32 times its port, plus its place."""
    return 32 * int(pin[1]) + int(pin[3:])
