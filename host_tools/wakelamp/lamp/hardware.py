"""How a lamp is wired: the `[hardware]` table of `lamp.toml`."""

import unicodedata
from collections import Counter
from typing import Annotated, Literal, Self

from pydantic import AfterValidator, BaseModel, BeforeValidator, Field, StrictInt, model_validator

# The header's free pins. D6 and D7 carry the UART.
Pin = Literal["D0", "D1", "D2", "D3", "D4", "D5", "D8", "D9", "D10"]

# A pin's number on the chip: 32 times its port, plus its place there.
GPIO: dict[Pin, int] = {
    "D0": 2, "D1": 3, "D2": 28, "D3": 29, "D4": 4, "D5": 5, "D8": 45, "D9": 46, "D10": 47,
}  # fmt: skip

# A USB string descriptor counts its bytes in eight bits, two of them for its header.
_MAX_USB_TEXT_UNITS = 126


def _usb_text(text: str) -> str:
    has_controls = any(unicodedata.category(letter) in ("Cc", "Cs") for letter in text)
    if has_controls or not 0 < len(text.encode("utf-16-le")) <= 2 * _MAX_USB_TEXT_UNITS:
        raise ValueError(f"must be 1 to {_MAX_USB_TEXT_UNITS} printable characters")
    return text


def _keyword(value: object) -> object:
    """Take "HIGH" and "high." for "high"."""
    is_text = isinstance(value, str)
    return unicodedata.normalize("NFKC", str(value)).strip(" .").lower() if is_text else value


_AnyCase = BeforeValidator(_keyword)
_UsbText = Annotated[str, AfterValidator(_usb_text)]


class Hardware(BaseModel, frozen=True, extra="forbid"):
    board: Literal["xiao-nrf52840-sense"] = Field(
        default="xiao-nrf52840-sense", description="The Seeed XIAO nRF52840 Sense is the only one."
    )
    relay_pin: Pin = Field(default="D0", description="Pins are D0 to D5 and D8 to D10.")
    relay_active: Annotated[Literal["high", "low"], _AnyCase] = Field(
        default="high",
        description='The level that turns the light on: "high" or "low". '
        "A resistor must pull the pin the other way.",
    )
    power_on: Annotated[Literal["off", "on"], _AnyCase] = Field(
        default="off", description='The light when power arrives: "off" or "on".'
    )
    min_switch_ms: StrictInt = Field(
        default=500,
        ge=100,
        le=60_000,
        description="The least time between two switchings. An earlier command waits for it.",
    )
    switch_pins: tuple[Pin, ...] = Field(
        default=("D1", "D2", "D3"),
        description="One for each name: the name switch joins it to ground. "
        "With no switch fitted, the lamp takes the first name.",
    )
    button_pin: Pin = Field(
        default="D8", description="A push button from this pin to ground toggles the light."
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

    @model_validator(mode="after")
    def _each_pin_has_one_job(self) -> Self:
        [(pin, uses)] = Counter([self.relay_pin, self.button_pin, *self.switch_pins]).most_common(1)
        if uses > 1:
            raise ValueError(f"pin {pin} has two jobs. Give each its own pin")
        return self

    @model_validator(mode="after")
    def _bootloader_leaves_the_relay_off(self) -> Self:
        """Adafruit's build of the bootloader takes D1 for a button, and turns its pull-up on."""
        if (self.relay_pin, self.relay_active) == ("D1", "high"):
            raise ValueError(
                "the bootloader may pull D1 up, which would switch the relay on at each reset. "
                "Choose another relay_pin"
            )
        return self
