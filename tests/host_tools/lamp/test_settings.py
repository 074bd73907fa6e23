import re
import tomllib
from pathlib import Path

import pytest

from wakelamp.errors import InputError
from wakelamp.lamp import settings
from wakelamp.lamp.commands import AllCommands
from wakelamp.lamp.definition import wanted_phrases
from wakelamp.lamp.hardware import Hardware
from wakelamp.lamp.settings import Settings

CUSTOM = """[hardware]
board = "custom"
relay_pin = "P0.02"
microphone_clock_pin = "P0.03"
microphone_data_pin = "P0.04"
"""


def test_init_writes_the_default_lamp_with_every_key(wakelamp, folder):
    assert wakelamp("init", "--json").records == [{"file": "lamp.toml"}]
    written = tomllib.loads((folder / "lamp.toml").read_text())
    assert Settings.model_validate(written).model_dump() == Settings().model_dump()
    lines = re.findall(r"^(?:# )?(\w+) = ", (folder / "lamp.toml").read_text(), re.MULTILINE)
    assert {*Hardware.model_fields, *AllCommands.model_fields, "names", "model"} <= set(lines)
    assert (written["format"], written["names"]) == (3, ["Robert", "Lena", "Alice"])
    assert settings.load() == Settings()


def test_init_never_overwrites(wakelamp, folder, lamp_toml):
    lamp_toml("mine")
    assert "exists already" in wakelamp("init").refusal
    assert (folder / "lamp.toml").read_text() == "mine"


@pytest.mark.parametrize(
    ("mark", "encoding"),
    [("", "utf-8"), ("", "cp1252"), *(("\ufeff", f"utf-{kind}") for kind in ("8", "16le", "16be"))],
)
def test_a_file_saved_by_notepad_in_any_of_its_encodings_is_read(folder, mark, encoding):
    text = f'{mark}names = ["Zoë"]\r\nsensitivity = 1\r\n'
    (folder / "lamp.toml").write_bytes(text.encode(encoding))
    assert settings.load() == Settings(names=("Zoë",), sensitivity=1.0)


CLEAN = """format = 3
names = ["Mary\u00a0Jane", '101']  # it's a "comment
sensitivity = 0.7
[hardware]
min_switch_ms = 1_500
usb_vendor_id = 0x1234
usb_product = "2000"
"""


@pytest.mark.parametrize(
    "text",
    [
        re.sub(r"= (\d\S*)", r'= "\1"', CLEAN),
        CLEAN.replace(" ", "\u00a0"),
        CLEAN.replace(" = ", "\u202f=\u2009"),
        f"```toml\n{CLEAN}```\n",
        f"\n~~~\n{CLEAN}\n~~~".replace("\n", "\r\n"),
    ],
    ids=["quoted numbers", "no-break spaces", "thin spaces", "fence", "fence of tildes"],
)
def test_a_file_that_was_pasted_from_a_page_reads_as_the_clean_one(lamp_toml, text):
    lamp_toml(text)
    hardware = Hardware(min_switch_ms=1500, usb_vendor_id=0x1234, usb_product="2000")
    expected = Settings(names=("Mary\u00a0Jane", "101"), sensitivity=0.7, hardware=hardware)
    assert settings.load() == expected


def test_a_choice_may_be_in_any_case_and_a_product_may_hold_any_space(lamp_toml):
    lamp_toml('[hardware]\nrelay_active = "LOW"\npower_on = "On."\nusb_product = "Glow\u00a02"')
    expected = Hardware(relay_active="low", power_on="on", usb_product="Glow\u00a02")
    assert settings.load().hardware == expected


def test_phonemes_may_be_copied_from_cmudict_in_any_case(lamp_toml):
    lamp_toml('[pronunciations]\nLena = "l ey1 n ah0"\n"Zoë" = ["Z OW IY", "Z OW"]')
    assert settings.load().lexicon == {
        "lena": [("L", "EY", "N", "AH")],
        "zoe": [("Z", "OW", "IY"), ("Z", "OW")],
    }


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("sensitivty = 0.7", "sensitivty is not a setting. Did you mean sensitivity?"),
        ('NAMES = ["Oscar"]', "Did you mean names?"),
        ('[commands]\nof = "sleep"', "commands.of is not a setting. Did you mean off?"),
        ("[hardware]\nsensitivity = 0.7", "It belongs above the first [heading]"),
        ('on = "wake up"', "It belongs under [commands]"),
        ("zzz = 1", "The keys there are format, language, names"),
        ('names = "Oscar"', "names must be a list"),
        ("names = [7]", "names[0] is 7"),
        ('names = ["Oscar", "Lena", "Alice", "Robert"]', "at most 3"),
        ('commands = ["turn on", "turn off"]', "commands must be a heading"),
        ("sensitivity = 50", "sensitivity is 50. It should be less than or equal to 1"),
        ("sensitivity = nan", "sensitivity is nan"),
        ("sensitivity = true", "sensitivity is True"),
        ("\nsensitivity = 0,7", "line 2"),
        ("names = [\u201cOscar\u201d]", "Mend 'names = [\\u201cOscar"),
        ('names = ["Oscar",\n', "Mend 'names = [\"Oscar\",'"),
        ("", "is empty"),
        ('[hardware]\nboard = "uno"', "Choose among xiao-nrf52840-sense, feather"),
        (
            '[hardware]\nrelay_pin = "D6"',
            "relay_pin is 'D6', and the Seeed XIAO nRF52840 Sense has",
        ),
        ('[hardware]\nboard = "nano-33-ble-sense"\nrelay_pin = "D0"', "Sense has D2, D3"),
        ('[hardware]\nmute_pin = "d8"', "pin D8 has two jobs"),
        ('[hardware]\ndebug_port = "locked"', 'debug_port is only for board = "custom"'),
        ('[hardware]\nboard = "custom"', "relay_pin is needed"),
        (CUSTOM + 'button_pin = "P1.16"', "has P0.00 to P1.15"),
        (CUSTOM + 'led_pins = ["", "p0_2"]', "pin P0.02 has two jobs"),
        ("[hardware]\npwm_hz = 100", "pwm_hz is 100"),
        ('format = "one"', "format is 'one'. It should be 1"),
        ('sensitivity = "0,7"', "sensitivity is '0,7'"),
        ('[hardware]\nmin_switch_ms = "1.500"', "min_switch_ms is 1.5"),
        ("```toml\nsensitivity = 0,7\n```", "line 2"),
        ("format = 4\nnovelty = 1", "has format 4"),
        ('[pronunciations]\nLena = "LAY nah"', "pronunciations.Lena[0]: 'LAY' is not a phoneme"),
        ('[pronunciations]\nLena = ""', "'' is not a phoneme"),
        ('[pronunciations]\n"Mary Jane" = "M EH R IY"', "must be one word"),
        ('[pronunciations]\nLena = "L IY N AH"\nlena = "L EY N AH"', "'lena' twice"),
    ],
)
def test_a_broken_file_gets_a_line_that_names_the_cause(lamp_toml, text, cause):
    lamp_toml(text)
    with pytest.raises(InputError, match=f"^lamp.toml: .*{re.escape(cause)}.*$"):
        settings.load()


@pytest.mark.parametrize(
    "text",
    [
        "a=" + "[" * 1000,
        "a=" + "{a=" * 1000,
        'sensitivity = "' + "[" * 1000 + '"',
        "sensitivity = " + "[" * 200 + "]" * 200,
        "sensitivity" + ".a" * 2000 + " = 1",
        "sensitivity = " + "9" * 5000,
        "sensitivity = 0x" + "f" * 5000,
        "format = 0x" + "f" * 5000,
        'model = "~nobody-has-this-name/model"',
        'model = "a\\u0000b"',
    ],
    ids=lambda text: text[:20],
)
def test_an_absurd_value_gets_one_short_line(wakelamp, lamp_toml, text):
    lamp_toml(text)
    refusal = wakelamp("export").refusal
    assert refusal.startswith("lamp.toml: ")
    assert len(refusal) < 200


def test_the_relay_may_not_be_on_the_pin_that_the_bootloader_pulls_up(lamp_toml):
    wiring = '[hardware]\nrelay_pin = "D1"\nswitch_pins = ["D2", "D3", "D4"]\n'
    lamp_toml(wiring)
    with pytest.raises(InputError, match="bootloader may pull D1 up"):
        settings.load()
    lamp_toml(wiring + 'relay_active = "low"')
    assert settings.load().hardware.relay_pin == "D1"


@pytest.mark.parametrize("line", ['button_pin = "D7"', 'mute_pin = "D7"', 'switch_pins = ["D7"]'])
def test_no_contact_may_ground_the_pin_that_keeps_a_feather_in_its_bootloader(lamp_toml, line):
    """P1.02 is BUTTON_DFU in Adafruit's board.h."""
    feather = '[hardware]\nboard = "feather-nrf52840-sense"\n'
    lamp_toml(feather)
    hardware = settings.load().hardware
    assert 32 + 2 not in map(hardware.gpio, [hardware.button_pin, *hardware.switch_pins])
    lamp_toml(feather + line)
    with pytest.raises(InputError, match="is 'D7'"):
        settings.load()


def test_a_file_that_version_0_1_wrote_gives_the_same_lamp():
    """`wakelamp init` wrote it, with every key, and six lines were then edited."""
    read = settings.read(Path(__file__).parents[1] / "released/lamp-format-1.toml")
    assert [(one.text, one.position, one.action) for one in wanted_phrases(read)[:4]] == [
        ("robert turn on", 0, "on"),
        ("robert go to sleep", 0, "off"),
        ("zoë turn on", 1, "on"),
        ("zoë go to sleep", 1, "off"),
    ]
    assert (read.sensitivity, read.lexicon) == (0.6, {"zoe": [("Z", "OW", "IY")]})
    assert read.hardware == Hardware(relay_active="low", min_switch_ms=800, long_press="off")


@pytest.mark.parametrize(
    ("text", "added"),
    [
        ("", []),
        ('[commands]\nsleep = "good night"', ["sleep"]),
        ('[hardware]\noutput = "pwm"', ["night", "full", "sleep", "level", "timer"]),
    ],
)
def test_only_a_dimmer_listens_for_more_commands_by_default(lamp_toml, text, added):
    lamp_toml(f'names = ["Matilda"]\n{text}')
    actions = [phrase.action for phrase in wanted_phrases(settings.load())]
    assert actions == ["on", "off", "brighter", "dimmer", *added]
