"""The leaflet for a lamp's owner: one printed page, with only what this lamp has."""

from collections.abc import Iterable, Iterator
from html import escape
from textwrap import shorten

from wakelamp.lamp.definition import Lamp
from wakelamp.lamp.hardware import Hardware
from wakelamp.language.phrases import Phrase

FILE = "leaflet.html"

Row = tuple[str, str]

# These limits keep any lamp's leaflet to one sheet of A4 or Letter.
_MOST_COMMANDS = 12
_MOST_WORDINGS = 3
_ROW_LETTERS = 100

_DIMMING = {
    "brighter": "Makes the light a step brighter",
    "dimmer": "Makes it a step dimmer",
    "night": "Gives a faint light for the night",
    "full": "Gives the brightest light",
    "level": "Sets the brightness",
}

_STYLE = """\
@page { margin: 12mm }
body { font: 9.5pt/1.3 sans-serif; max-width: 180mm; margin: auto; overflow-wrap: anywhere }
h1 { font-size: 16pt; margin: 0 } h2 { font-size: 11pt; margin: 0.8em 0 0.2em }
p { margin: 0.3em 0 }
table { width: 100%; border-collapse: collapse }
td { border-top: 1px solid #bbb; padding: 1px 6px 1px 0; vertical-align: top }
td:first-child { width: 55% }"""


def _effect(phrase: Phrase, hardware: Hardware) -> str | None:
    """Return None for a command that this output cannot carry out."""
    effects = {
        "on": "Turns the light on",
        "off": "Turns it off",
        "sleep": f"Turns it off in {hardware.sleep_minutes} minutes",
        "timer": "Turns it off after that time",
    }
    action = phrase.action or ""
    if phrase.is_intent:
        return action.replace("_", " ").capitalize()
    if action in _DIMMING:
        return _DIMMING[action] if hardware.output == "pwm" else None
    return effects.get(action, "")


def _sayings(phrase: Phrase, name: str) -> str:
    """The first has the name. Others follow as far as there is room."""
    first, *others = dict.fromkeys(one.text for one in phrase.wordings) or [phrase.text]
    said = shorten(f"{name}, {first}" if name else first, _ROW_LETTERS, placeholder="…")
    shown = [f"“{said}”"]
    for text in others[: _MOST_WORDINGS - 1]:
        if len(" or ".join([*shown, text])) < _ROW_LETTERS:
            shown.append(f"“… {text}”" if name else f"“{text}”")
    return " or ".join(shown)


def _commands(lamp: Lamp) -> list[Row]:
    position = lamp.positions[0]
    return [
        (_sayings(phrase, lamp.names[position]), effect)
        for phrase in lamp.phrases_at(position).values()
        if (effect := _effect(phrase, lamp.hardware)) is not None
    ]


def _button(lamp: Lamp) -> Iterator[Row]:
    hardware = lamp.hardware
    if hardware.button_pin:
        yield "Press the button", "Turns the light on or off"
        if hardware.long_press == "on":
            yield "Hold it for two seconds, and let go", "Turns the microphone off, or on again"
        if hardware.long_press == "on" and any(lamp.names):
            lesson = "say a new name three times, with a pause after each"
            yield f"Press it twice quickly, then hold it and {lesson}", "Teaches the lamp that name"
        if hardware.long_press == "on" and {"on", "off"} <= {one.action for one in lamp.phrases}:
            yield (
                "Do the same with three presses for on, or four for off, in your own words",
                "Teaches the lamp those words, to say after its name",
            )
        yield (
            "Hold it for five seconds as you plug the lamp in",
            "Makes the lamp as it was when new",
        )
    if hardware.mute_pin:
        yield "Close the mute switch", "Turns the microphone off, whatever else is done"


def _led(hardware: Hardware) -> Iterator[Row]:
    red, green, blue = (*hardware.circuit.led_pins, "", "", "")[:3]
    if green and hardware.status_led == "on":
        yield "Green", "It is listening."
        yield "Green, blinking", "It has heard its name, and waits for the command."
    if blue and hardware.status_led == "on":
        yield "Blue for a moment", "It has heard a command."
    if red:
        yield "Red", "The microphone is off."
        yield "Red, blinking slowly", "It has a fault. Unplug it for a moment."
    elif hardware.button_pin and hardware.long_press == "on":
        yield "The lamp itself winks when you turn it on", "The microphone is off."


def _remedies(lamp: Lamp) -> Iterator[Row]:
    hardware = lamp.hardware
    can_hold = hardware.button_pin and hardware.long_press == "on"
    if can_hold or hardware.mute_pin:
        yield "It never obeys", "Check that the microphone is not turned off."
    yield "It hears you only from close by", "Clear the microphone's hole, and turn it to the room."
    yield "It misses you over music or a television", "Move it away from the loudspeaker."
    teaching = " Or teach it a longer name." if can_hold and any(lamp.names) else ""
    yield "It often misses you in a quiet room", f"Speak as you usually do, in one go.{teaching}"


def _table(heading: str, rows: Iterable[Row]) -> str:
    cells = "".join(f"<tr><td>{escape(one)}<td>{escape(other)}\n" for one, other in rows)
    return f"<h2>{heading}</h2>\n<table>\n{cells}</table>" if cells else ""


def _notes(lamp: Lamp, command_count: int) -> Iterator[str]:
    if command_count > _MOST_COMMANDS:
        yield f"It knows {command_count - _MOST_COMMANDS} more commands than are listed here."
    if len(lamp.names) > 1:
        yield f"The name switch chooses its name: {', '.join(lamp.names)}."
    if group := lamp.phrases[0].group:
        yield f"It also answers to “{group.text}”."
    yield "The lamp listens by itself. It has no network connection, and it stores no sound."
    if lamp.learns:
        yield "It keeps patterns of how you say its commands, so it hears you better with use."
    yield "It can switch by mistake, so never let it switch a heater or a motor."


def page(lamp: Lamp) -> str:
    hardware, commands = lamp.hardware, _commands(lamp)
    title = escape(shorten(hardware.usb_product, 60, placeholder="…"))
    parts = [
        f'<!doctype html>\n<html lang="en">\n<meta charset="utf-8">\n<title>{title}</title>',
        f"<style>\n{_STYLE}\n</style>\n<h1>{title}</h1>",
        _table("What to say", commands[:_MOST_COMMANDS]),
        *(f"<p>{escape(note)}</p>" for note in _notes(lamp, len(commands))),
        _table("By hand", _button(lamp)),
        _table("The small light", _led(hardware)),
        _table("If it does not hear you", _remedies(lamp)),
    ]
    return "\n".join(filter(None, parts)) + "\n</html>\n"
