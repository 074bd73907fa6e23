"""How a lamp is wired: the `[hardware]` table of `lamp.toml`."""

import re
import unicodedata
from collections import Counter
from dataclasses import fields
from typing import Annotated, Any, Literal, Self

from pydantic import AfterValidator, BaseModel, BeforeValidator, Field, StrictInt, model_validator

from wakelamp.lamp import boards
from wakelamp.lamp.boards import BOARDS, CUSTOM, XIAO, Circuit

# A USB string descriptor counts its bytes in eight bits, two of them for its header.
_MAX_USB_TEXT_UNITS = 126


def _usb_text(text: str) -> str:
    has_controls = any(unicodedata.category(letter) in ("Cc", "Cs") for letter in text)
    if has_controls or not 0 < len(text.encode("utf-16-le")) <= 2 * _MAX_USB_TEXT_UNITS:
        raise ValueError(f"must be 1 to {_MAX_USB_TEXT_UNITS} printable characters")
    return text


def _keyword(value: object) -> object:
    """Take "HIGH" and "high." for "high", and true for "on"."""
    if isinstance(value, bool):
        return "on" if value else "off"
    is_text = isinstance(value, str)
    return unicodedata.normalize("NFKC", str(value)).strip(" .").lower() if is_text else value


def _pin(text: str) -> str:
    """Take "d0" for "D0", and "P0_2" for "P0.02"."""
    name = str(_keyword(text)).upper()
    return re.sub(r"^P(\d)[._](\d\d?)$", lambda found: f"P{found[1]}.{found[2]:0>2}", name)


def _known_board(name: str) -> str:
    if name not in BOARDS:
        raise ValueError(f"{name!r} is no board. Choose among {', '.join(BOARDS)}")
    return name


_AnyCase = BeforeValidator(_keyword)
_Switch = Annotated[Literal["on", "off"], _AnyCase]
_Level = Annotated[Literal["high", "low"], _AnyCase]
_Pin = Annotated[str, AfterValidator(_pin)]
_UsbText = Annotated[str, AfterValidator(_usb_text)]


class Hardware(BaseModel, frozen=True, extra="forbid"):
    """A key with an example is in the file that `init` writes only as a comment."""

    board: Annotated[str, _AnyCase, AfterValidator(_known_board)] = Field(
        default=XIAO,
        description=f"One of {', '.join(BOARDS)}.\n"
        "For another than the XIAO, delete the pins below to get its own defaults.",
    )
    output: Annotated[Literal["relay", "pwm"], _AnyCase] = Field(
        default="relay", description='"relay", or "pwm" for the dimming input of an LED driver.'
    )
    relay_pin: _Pin = Field(
        default="D0", description="The output's, also for PWM. Pins are D0 to D5 and D8 to D10."
    )
    relay_active: _Level = Field(
        default="high",
        description='The level that turns the light on: "high" or "low". '
        "A resistor must pull the pin the other way.",
    )
    power_on: Annotated[Literal["off", "on", "last"], _AnyCase] = Field(
        default="off", description='The light when power arrives: "off", "on" or "last".'
    )
    min_switch_ms: StrictInt = Field(
        default=500,
        ge=100,
        le=60_000,
        description="The least time between two switchings. An earlier command waits for it.",
    )
    switch_pins: tuple[_Pin, ...] = Field(
        default=("D1", "D2", "D3"),
        description="One for each name: the name switch joins it to ground. "
        "With no switch fitted, the lamp takes the first name.",
    )
    button_pin: _Pin = Field(
        default="D8", description="A push button from this pin to ground toggles the light."
    )
    long_press: _Switch = Field(
        default="on",
        description="Holding the button mutes the lamp. Two taps and a hold teach it a name.",
    )
    mute_pin: _Pin = Field(
        default="",
        examples=["D9"],
        description="A switch from this pin to ground stops the microphone.",
    )
    status_led: _Switch = Field(
        default="on", description='"off" keeps it dark, but for a mute, a fault or a long press.'
    )
    pwm_hz: StrictInt = Field(
        default=20_000,
        ge=500,
        le=32_000,
        description="From 500 to 32,000. Lower it only if the driver asks for that.",
    )
    lowest_duty_percent: float = Field(
        default=1.0,
        ge=0.01,
        le=90,
        strict=True,
        description="The least PWM duty at which the driver gives a steady light.",
    )
    fade_ms: StrictInt = Field(
        default=400, ge=0, le=10_000, description="How long a change of level takes."
    )
    night_percent: StrictInt = Field(
        default=5, ge=1, le=100, description="The level of the night light."
    )
    sleep_minutes: StrictInt = Field(
        default=30, ge=1, le=1440, description="From the sleep command until the light goes off."
    )
    microphone_gain_db: StrictInt = Field(
        default=10,
        ge=-20,
        le=20,
        description="From -20 to 20. Lower it if the log counts clipped samples.",
    )
    usb_vendor_id: StrictInt = Field(
        default=0x1209,
        ge=1,
        le=0xFFFF,
        description="The default pair (0x1209, 0x0001) is pid.codes' for private tests. "
        "A lamp for sale needs its own.",
    )
    usb_product_id: StrictInt = Field(
        default=0x0001, ge=0, le=0xFFFF, description="Given by the vendor ID's owner."
    )
    usb_manufacturer: _UsbText = Field(
        default="Wakelamp", description="The maker that a computer shows."
    )
    usb_product: _UsbText = Field(
        default="Wakelamp voice switch", description="The product that a computer shows."
    )
    microphone_clock_pin: _Pin = Field(
        default="",
        examples=["P1.00"],
        description=f'The rest are for board = "{CUSTOM}", whose pins are P0.00 to P1.15.',
    )
    microphone_data_pin: _Pin = Field(default="", examples=["P0.16"])
    microphone_power_pin: _Pin = Field(default="", examples=["P1.10"])
    microphone_channel: Annotated[Literal["left", "right"], _AnyCase] = Field(
        default="left", examples=["left"]
    )
    led_pins: tuple[_Pin, ...] = Field(
        default=(), max_length=3, examples=[["P0.26", "P0.30", "P0.06"]]
    )
    led_active: _Level = Field(default="low", examples=["low"])
    uart_tx_pin: _Pin = Field(default="", examples=["P1.11"])
    uart_rx_pin: _Pin = Field(default="", examples=["P1.12"])
    crystal: Annotated[Literal["fitted", "none"], _AnyCase] = Field(
        default="fitted", examples=["fitted"]
    )
    debug_port: Annotated[Literal["open", "locked"], _AnyCase] = Field(
        default="open", examples=["open"]
    )
    uf2_board_id: Annotated[str, AfterValidator(str.strip)] = Field(
        default="",
        pattern=r"^[ -~]{0,100}$",
        examples=["nRF52840-MyLamp-v1"],
        description="If the board has Adafruit's UF2 bootloader: the Board-ID in its INFO_UF2.TXT.",
    )
    softdevice: Literal[6, 7] = Field(
        default=6, examples=[6], description="The version of S140 in that file: 6 or 7."
    )

    @property
    def facts(self) -> boards.Board:
        if self.board == CUSTOM and self.uf2_board_id:
            return boards.own_with_uf2(self.softdevice, self.uf2_board_id)
        return BOARDS[self.board]

    def _own_circuit(self) -> Circuit:
        return Circuit(*(getattr(self, field.name) for field in fields(Circuit)))

    @property
    def circuit(self) -> Circuit:
        return self._own_circuit() if self.board == CUSTOM else self.facts.circuit

    def gpio(self, pin: str) -> int:
        """Return the chip's number for a pin of the header or of the circuit."""
        return boards.number(self.facts.pins.get(pin, pin))

    def _pins(self) -> list[tuple[str, str]]:
        """Each that the maker has chosen, with its key."""
        lists = (
            (key, [pins] if key.endswith("_pin") else pins) for key, pins in self if "_pin" in key
        )
        return [(key, pin) for key, pins in lists for pin in pins if pin]

    @model_validator(mode="before")
    @classmethod
    def _with_the_boards_defaults(cls, table: Any) -> Any:
        board = isinstance(table, dict) and BOARDS.get(str(_keyword(table.get("board"))))
        return board.defaults | table if board else table

    @model_validator(mode="after")
    def _has_what_its_board_needs(self) -> Self:
        if self.board != CUSTOM and self._own_circuit() != Circuit():
            own, usual = vars(self._own_circuit()), vars(Circuit())
            key = next(key for key in own if own[key] != usual[key])
            raise ValueError(f'{key} is only for board = "{CUSTOM}". Delete it')
        needed = [
            "relay_pin",
            *["microphone_clock_pin", "microphone_data_pin"] * (self.board == CUSTOM),
        ]
        if missing := [key for key in needed if not getattr(self, key)]:
            raise ValueError(f"{missing[0]} is needed. Give it a pin")
        if "" in self.switch_pins:
            raise ValueError("switch_pins has an empty entry. Give it a pin")
        return self

    @model_validator(mode="after")
    def _suits_its_own_bootloader(self) -> Self:
        if not self.uf2_board_id:
            if self.softdevice != Hardware.model_fields["softdevice"].default:
                raise ValueError("softdevice is only for a board with a uf2_board_id. Delete it")
        elif self.board != CUSTOM:
            raise ValueError(f'uf2_board_id is only for board = "{CUSTOM}". Delete it')
        elif self.crystal == "none":
            raise ValueError("a UF2 bootloader needs USB, and so a crystal. Delete uf2_board_id")
        elif self.debug_port == "locked":
            raise ValueError(
                "a UF2 bootloader lets anyone read and write the flash, so a locked debug_port "
                "would protect nothing. Delete one of debug_port and uf2_board_id"
            )
        elif resetting := [key for key, pin in self._pins() if pin == boards.RESET_PIN]:
            raise ValueError(
                f"{resetting[0]} has {boards.RESET_PIN}, which a UF2 bootloader makes the reset "
                "pin. Choose another"
            )
        return self

    @model_validator(mode="after")
    def _each_pin_is_free_and_has_one_job(self) -> Self:
        free = "P0.00 to P1.15" if self.board == CUSTOM else ", ".join(self.facts.pins)
        for key, pin in self._pins():
            if pin not in self.facts.pins:
                raise ValueError(f"{key} is {pin!r}, and the {self.facts.title} has {free}")
        [(pin, uses)] = Counter(pin for _, pin in self._pins()).most_common(1)
        if uses > 1:
            raise ValueError(f"pin {pin} has two jobs. Give each its own pin")
        return self

    @model_validator(mode="after")
    def _bootloader_leaves_the_light_alone(self) -> Self:
        if self.relay_pin in self.facts.pulled_up and self.relay_active == "high":
            raise ValueError(
                f"the bootloader may pull {self.relay_pin} up, which would switch the relay on at "
                "each reset. Choose another relay_pin"
            )
        return self
