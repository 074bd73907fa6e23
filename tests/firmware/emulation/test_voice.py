import json
from contextlib import nullcontext

import numpy as np
import pytest

from benchmarks.chip import cycles, speed
from tests.support import examples
from tests.support.random_models import random_model
from tests.support.watching import colours, hiss, only, states
from wakelamp import audio
from wakelamp.cli import main
from wakelamp.engine.binding import Engine
from wakelamp.firmware.build import build
from wakelamp.lamp import model
from wakelamp.lamp.definition import assemble
from wakelamp.lamp.settings import Settings
from wakelamp.lamp.streaming import with_tail
from wakelamp.renode import emulator
from wakelamp.renode.board import CYCLES_PER_INSTRUCTION, Board
from wakelamp.support.chip import CHIP


def logged(events):
    return [event["line"] for event in only(events, "log")]


# A random network's paths through a wording linger, and the search drops them.
FREE_PHRASES = "lena turn on", "good morning", "robert"


@pytest.mark.parametrize(("position", "name"), list(enumerate(examples.NAMES)))
def test_only_the_chosen_name_switches_and_within_half_a_second(built, power_up, position, name):
    others = np.concatenate([examples.samples(other) for other in examples.NAMES if other != name])
    stream = [others, examples.samples(name)]
    events = list(emulator.play(power_up(built(), position), built().lamp, stream))

    relays = only(events, "relay")
    assert [relay["on"] for relay in relays] == [True, False]
    for relay, end_s in zip(relays, examples.phrase_ends_s(name), strict=True):
        # A label ends with the last faint sound, and the phrase may be plain a little before.
        assert -0.25 < relay["time_s"] - len(others) / 16000 - end_s <= 0.5
    heard = [event["phrase"] for event in only(events, "detection")]
    assert heard == [f"{name} turn on", f"{name} turn off"]
    assert [line["cause"] for line in only(logged(events), "relay")] == ["voice", "voice"]


def traced(board, lamp, samples):
    """Return the chip's events, having checked every step's scores against the host's."""
    board.type("trace on")
    events = list(emulator.play(board, lamp, [samples]))
    host = Engine(lamp.image).feed(np.concatenate([*with_tail([samples])]))
    assert [line["scores"] for line in only(logged(events), "trace")] == host.scores.tolist()
    assert len(np.unique(host.scores)) > 2
    return events, host


def test_scores_and_events_equal_the_hosts_bit_for_bit(built, power_up):
    lamp = built().lamp
    loud = np.random.default_rng(1).integers(-32768, 32768, 8000, np.int16)
    events, host = traced(power_up(built()), lamp, np.r_[examples.samples("robert"), loud])
    chip = [(one["time_s"], one["phrase"], one["score"]) for one in only(events, "detection")]
    assert chip == [(one.time_s, one.text, one.score) for one in host.detections]
    assert len(chip) == 2


def test_a_network_of_awkward_sizes_gives_the_hosts_scores(renode, tmp_path):
    awkward = random_model(37, 13, blocks=2, front=7, hidden=45, evidence=True)
    lamp = assemble(Settings(learn=False), awkward, FREE_PHRASES)  # as the host does not
    board = Board(renode, build(lamp, tmp_path).uf2.read_bytes(), lamp.hardware)
    traced(board, lamp, examples.samples("lena"))


def test_wide_layers_give_the_hosts_scores_from_ram_and_from_flash(renode, tmp_path):
    wide = random_model(width=64, head_width=16, blocks=2, hidden=768)
    lamp = assemble(Settings(), wide, FREE_PHRASES)
    board = Board(renode, build(lamp, tmp_path).uf2.read_bytes(), lamp.hardware)
    assert len(lamp.image) > CHIP.engine_ram_bytes
    traced(board, lamp, examples.samples("lena")[16000:40000])


def test_the_shipped_lamp_keeps_to_its_budgets(built, power_up):
    board = power_up(built())
    *_, stats = emulator.play(board, built().lamp, [examples.samples("robert")])
    _, profile = emulator.measure(board)
    assert stats["dropped_samples"] == 0
    assert built().firmware.macs_per_s < stats["instructions_per_s"] <= 29e6
    assert 0.75 < stats["network_instructions_per_mac"] <= 1.3
    traced = cycles.trace(built().firmware, examples.samples("robert")[:960])
    worst = profile["worst_step_cycles"] / CYCLES_PER_INSTRUCTION
    assert 0.8 * worst < traced.instructions < worst  # the traced step has nothing to verify
    worst_ms = worst * traced.cycles / traced.instructions / 64e3
    assert worst_ms <= 0.8 * 30
    most_ms = worst_ms * traced.pessimistic_cycles / traced.cycles
    assert 0.98 * most_ms < built().lamp.step_ms < 1.1 * most_ms  # for the longest candidate
    assert built().firmware.flash_bytes <= 0xE4000 - 0x27000 - 40 * 1024
    assert built().firmware.ram_bytes <= 192 * 1024
    assert profile["stack_bytes"] <= 3 * 1024  # of 4 KB


@pytest.mark.parametrize("index", [0, 1, 2], ids=["typed", "taught", "learnt"])
def test_a_dimmer_with_a_long_name_and_long_commands_keeps_to_them_too(renode, tmp_path, index):
    case = speed.demanding_cases(model.load())[index]
    measured = speed.measure_one(renode, case, build(case.lamp, tmp_path))
    assert (measured.detections, measured.dropped_samples) == (3, 0)
    assert measured.is_as_on_host or case.lesson is not None
    assert measured.instructions_per_s <= 29e6
    assert measured.worst_step_percent <= 80
    assert measured.worst_step_percent < measured.pessimistic_step_percent <= 95
    assert measured.reckoned_step_ms == pytest.approx(measured.pessimistic_step_ms, rel=0.02)
    assert measured.stack_bytes <= 3 * 1024


def test_the_name_switch_works_while_the_lamp_runs(board):
    board.set_switch(2)  # passed on the way
    board.run(0.05)
    board.set_switch(1)
    board.play(hiss(0.3))
    board.play(np.r_[examples.samples("robert"), examples.samples("lena"), hiss(0.5)])
    lines = board.take_lines()
    assert [(line["position"], line["name"]) for line in only(lines, "name")] == [(1, "Lena")]
    assert [line["phrase"] for line in only(lines, "detection")] == [
        "lena turn on",
        "lena turn off",
    ]
    assert states(board) == [True, False]


def test_the_led_is_green_while_listening_and_blue_once_it_has_heard(board):
    board.play(np.r_[examples.samples("robert"), hiss(1)])
    on_s, _ = board.switchings()[0]
    seen = [colours(board, time_s) for time_s in (0.1, on_s + 0.1, on_s + 0.7)]
    assert seen == [{"green"}, {"blue"}, {"green"}]


def test_emulate_prints_what_detect_does_when_a_file_ends_with_its_phrase(
    tmp_path, monkeypatch, capsys
):
    monkeypatch.chdir(tmp_path)
    file = 'it\'s @ $cut; "short".wav'
    end = round(examples.phrase_ends_s("alice")[0] * 16000) + 7
    audio.write(tmp_path / file, examples.samples("alice")[:end])

    def run(command):
        assert main([command, file, "--switch", "2", "--json"]) == 0
        return [json.loads(line) for line in capsys.readouterr().out.splitlines()]

    detection, relay, stats = run("emulate")
    assert [detection] == run("detect")
    assert relay == {"event": "relay", "on": True, "time_s": relay["time_s"]}
    assert 0 < relay["time_s"] - detection["time_s"] < 0.03
    assert stats.keys() == {
        "event", "instructions_per_s", "network_instructions_per_mac", "dropped_samples",
    }  # fmt: skip
    assert [path.name for path in tmp_path.iterdir()] == [file]


def test_emulate_speaks_typed_sentences_to_the_chip(renode, built, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(emulator, "running", lambda: nullcontext(renode))
    monkeypatch.setattr(emulator, "uf2_bytes", lambda *_: built().firmware.uf2.read_bytes())
    sentences = "--say", "Robért, turn on!", "--say", "-o hello", "--say", "Robert turn off"
    assert main(["emulate", *sentences, "--json"]) == 0
    events = list(map(json.loads, capsys.readouterr().out.splitlines()))
    assert [relay["on"] for relay in only(events, "relay")] == [True, False]
