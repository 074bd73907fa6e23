"""What a lamp counts for its maker, and the sensitivity that its console sets."""

from dataclasses import replace

import numpy as np
import pytest

from benchmarks.chip import simulator
from benchmarks.chip.simulator import order, play, power_up, typed
from tests.firmware.lamp.test_storage import RESTORE, START, cut_everywhere, renamed, small
from tests.support.voices import spoken
from tests.support.watching import block_of, hiss, turned, upload
from wakelamp.engine.binding import Engine
from wakelamp.lamp.definition import assemble
from wakelamp.lamp.settings import Settings

COUNTS, KEENER = typed(b"counts\n"), typed(b"sensitivity 0.7\n")
HEARTBEAT = order("J", 10_000) + play(hiss(0.01))


def counted(result, key):
    return [line[key] for line in result.lines("counts")]


def flashed(lamp):
    return simulator.flash(simulator.linked(lamp)) + START


def test_commands_and_starts_are_counted_through_a_power_cut_until_cleared(run, lamp_with):
    used = [power_up(), play(spoken("Matilda, turn on", "Matilda, turn off the light")), HEARTBEAT]
    result = run([*used, START, COUNTS, typed(b"counts clear\n"), START, COUNTS], lamp_with())
    assert (counted(result, "commands"), counted(result, "starts")) == ([2, 0, 0], [2, 0, 1])
    assert counted(result, "missed_name") == counted(result, "missed_words") == [0] * 3


def test_a_sentence_is_one_near_miss_and_in_loud_noise_that_is_its_cause(run, lamp_with):
    lamp, said = lamp_with(), spoken("Matilda, turn on the light", pause_s=2)
    best = float(Engine(lamp.image).feed(said).scores.max())
    deaf = replace(lamp, phrases=tuple(replace(one, threshold=best + 2) for one in lamp.phrases))
    noise = play(hiss(20, 1000)) + play(hiss(2))
    orders = [power_up(), play(said), COUNTS, typed(b"counts clear\n"), noise, play(said), COUNTS]
    quiet, _, noisy = run(orders, deaf).lines("counts")
    assert sum(quiet[f"missed_{cause}"] for cause in ("name", "words", "rival")) == 1
    assert (quiet["commands"], quiet["missed_in_noise"], noisy["missed_in_noise"]) == (0, 0, 1)


def test_levels_are_those_of_the_quietest_and_the_loudest_second(run):
    """A standard deviation of 33 is -60 dBFS, and each factor of ten is 20 dB."""
    clipped = np.full(160, 32767, np.int16)
    sound = np.r_[hiss(4, 35), hiss(2, 3500), hiss(4, 35), hiss(9.99, 350), clipped]
    [counts] = run([power_up(), play(sound), COUNTS], small("Lena")).lines("counts")
    assert [counts[key] for key in ("listened_s", "noisy_s", "clipped_s")] == [20, 10, 10]
    assert (counts["noise_dbfs"], counts["loudest_dbfs"]) == (-50, -20)


@pytest.mark.parametrize(
    ("text", "value"), [("0.7", 0.7), (".65", 0.65), ("0,05", 0.05), ("1", 1), ("0", 0)]
)
def test_the_console_gives_the_thresholds_that_lamp_toml_would(run, text, value):
    lamp, listed = small("Lena"), typed(b"phrases\n") + play(hiss(0.1))
    result = run([power_up(), typed(f"sensitivity {text}\n".encode()), listed], lamp)
    built = assemble(Settings(names=("Lena",), sensitivity=value), lamp.model)
    expected = run([power_up(), listed, COUNTS], built)
    assert result.lines("sensitivity")[0]["sensitivity"] == value
    assert counted(expected, "sensitivity") == [value]
    thresholds = [{line["threshold"] for line in one.lines("phrase")} for one in (result, expected)]
    assert thresholds[0] == thresholds[1] != set()


@pytest.mark.parametrize("text", ["", "1.01", "70", "-0.5", ".", "0.", "0.555", "0.7x", "99999.9"])
def test_what_is_no_sensitivity_gets_the_help_and_changes_nothing(run, text):
    result = run([START, typed(f"sensitivity {text}\n".encode()), COUNTS], small("Lena"))
    assert (len(result.lines("help")), counted(result, "sensitivity")) == (1, [0.5])


def test_a_sensitivity_holds_until_the_lamp_is_given_other_settings(run):
    lamp = small("Lena", "Oscar")
    calmer = replace(lamp, phrases=tuple(replace(one, threshold=0.8) for one in lamp.phrases))
    damaged = upload(block_of(lamp)[:-4] + b"none")
    changes = [
        (START, 0.7), (turned(1), 0.7), (damaged, 0.7), (flashed(lamp), 0.7),
        (upload(block_of(lamp)), 0.5), (RESTORE, 0.5), (renamed("Benjamin"), 0.5),
        (flashed(calmer) + flashed(lamp), 0.5), (flashed(small("Benjamin")), 0.5),
    ]  # fmt: skip
    result = run([START, *(KEENER + one + COUNTS + START + COUNTS for one, _ in changes)], lamp)
    assert counted(result, "sensitivity") == [kept for _, kept in changes for _ in range(2)]


def test_a_sensitivity_outlives_a_power_cut_while_the_state_moves_to_its_other_page(run):
    lamp = small("Lena", power_on="last")
    switched = (order("J", 150_000) + typed(b"light on\n") + order("J", 150_000)) + typed(
        b"light off\n"
    )
    result, erasings = cut_everywhere(run, lamp, KEENER + switched * 112, switched * 16, COUNTS)
    assert len({page for _, page in result.shown["erased"]}) == 2 <= erasings
    assert set(counted(result, "sensitivity")) == {0.7}
