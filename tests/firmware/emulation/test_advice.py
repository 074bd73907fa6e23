"""`doctor --lamp` on the real image, after it has been spoken to in one kind of trouble or none."""

import json

import numpy as np
import pytest

from tests.support.voices import spoken
from tests.support.watching import hiss
from wakelamp.cli import main
from wakelamp.firmware import uf2

SECONDS = 10  # the least that the lamp measures its levels over


def room(name, gain_db, noise):
    """The name is said twice with a command. `noise` is the hiss's standard deviation."""
    speech = spoken(f"{name}, turn on", f"{name}, turn off", pause_s=2.2)[: 16000 * SECONDS]
    speech = np.pad(speech, (0, 16000 * SECONDS - len(speech))) * 10 ** (gain_db / 20)
    return (speech + hiss(SECONDS, noise)).astype(np.int16)


@pytest.mark.parametrize(
    ("name", "gain_db", "noise", "causes"),
    [
        ("Matilda", -15, 6, []),
        ("Matilda", -45, 3, ["blocked_microphone"]),
        ("Matilda", -15, 1000, ["noise"]),
        ("Ella", -15, 6, ["weak_name"]),
    ],
    ids=["well", "blocked", "loud noise", "weak name"],
)
def test_a_lamp_gets_the_advice_for_its_trouble(
    computer, emulated, built, tmp_path, monkeypatch, capsys, name, gain_db, noise, causes
):
    monkeypatch.chdir(tmp_path)
    flash = uf2.unpack(built(names=(name,)).firmware.uf2.read_bytes())
    computer.plug_in("lamp").firmware = emulated(flash, level=noise)
    emulated.board.play(room(name, gain_db, noise))
    assert main(["doctor", "--lamp", "--json", "--timeout", "120"]) == bool(causes)
    lamp, *advice = map(json.loads, capsys.readouterr().out.splitlines())
    assert [one["cause"] for one in advice] == causes
    assert causes or lamp["counts"]["commands"] == 2
