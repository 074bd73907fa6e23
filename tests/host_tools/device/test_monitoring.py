"""`monitor` against scripted lines. tests/firmware/emulation runs it against the real image."""

import json
import os
import random
import select
import shutil
import subprocess
import sys
from collections import deque
from contextlib import closing, contextmanager
from datetime import datetime, timedelta
from pathlib import Path

import pytest

from tests.conftest import wait_for
from tests.support.stand_ins import logged
from wakelamp.device.monitoring import link, saved, summary, timeline
from wakelamp.device.monitoring.events import Reader, describe
from wakelamp.device.monitoring.state import State
from wakelamp.firmware.build import SOURCES
from wakelamp.lamp.hardware import Hardware

HEARD = {"phrase": "robert turn on", "score": 3.5, "threshold": -10}
HEALTH = {"level_dbfs": -50, "load_percent": 60, "clipped_samples": 0, "worst_step_us": 9}
LINES = [
    logged(0, "boot"),
    logged(1, "phrase", index=0, phrase="robert turn on", position=0, threshold=-10),
    logged(2, "trace", level_dbfs=-31, scores=[-4.5]),
    logged(3, "detection", **HEARD),
    logged(4, "relay", on=True, cause="voice"),
    logged(5, "heartbeat", **HEALTH, dropped_samples=160),
]


def events(texts):
    reader = Reader()
    return [event for text in texts for event in reader.events(text)]


def kinds(lines):
    return [line["event"] for line in lines]


@pytest.mark.parametrize(
    "damaged",
    [
        b"\xff\xfe\x00\x1b[2J",
        LINES[3][:30],
        LINES[3][30:],
        LINES[3].replace(b'"v":1', b'"v":3'),
        LINES[3].replace(b',"score":3.5', b""),
        LINES[3].replace(b"3.5", b"NaN"),
        LINES[3].replace(b"3.5", b"9" * 400),
    ],
    ids=range(7),
)
def test_a_damaged_line_is_reported_as_garbage_and_a_gap(damaged):
    found = events([LINES[2], damaged, LINES[4]])
    assert kinds(found) == ["trace", "garbage", "gap", "relay"]
    assert (found[1]["bytes"], found[2]["lines"]) == (len(damaged), 1)


def test_no_damage_to_the_lines_stops_the_wording_the_summary_or_the_plot():
    rng, texts = random.Random(0), []
    for text in LINES * 400:
        start = rng.randrange(len(text))
        patch = rng.choice([b"", b"7", b"-", b".5", b"e9", b'"', b"\x80", b"$^"])
        texts.append(text[:start] + patch + text[start + rng.choice([0, 1, 15]) :])
    found = [event | {"time": "2026-01-01T00:00:00+00:00"} for event in events(texts)]
    assert all(map(describe, found))
    total = summary.summarise(found)
    assert total.detections.total() > 20
    timeline.figure(found, total.start, total.end, "noise")


def test_a_reset_shows_even_if_its_boot_line_is_lost():
    found = events([logged(2, ms=90_000), logged(3, ms=400)])
    assert found[1:3] == [{"event": "restart"}, {"event": "gap", "lines": 3}]


def test_another_log_format_is_named_once():
    warnings = [one for one in events([b'{"v":2}'] * 3) if one["event"] == "warning"]
    assert ["format 2" in one["message"] for one in warnings] == [True]


def test_the_recording_images_sound_is_neither_shown_nor_saved():
    assert kinds(events([LINES[0], logged(1, "audio", pcm="AAAA"), logged(2)])) == [
        "boot",
        "status",
    ]


def test_it_waits_for_the_same_lamp_and_sends_nothing_that_was_typed_meanwhile(computer):
    board, commands = computer.plug_in("lamp"), deque()
    with closing(link.follow(link.Link(Hardware()), commands, lambda: False)) as lines:
        assert next(lines)["port"] == board.device
        board.unplug()
        assert next(lines)["event"] == "disconnected"
        computer.plug_in("lamp")  # another
        commands.append("relay test")
        assert "was not sent" in next(lines)["message"]
        again = computer.plug_in("lamp")
        again.drive = board.drive  # which gives it the first one's serial number
        assert next(lines)["port"] == again.device


def test_a_port_that_stays_quiet_is_reported(computer, wakelamp, monkeypatch):
    computer.plug_in("lamp")
    monkeypatch.setattr(link, "QUIET_S", 0)
    assert wakelamp("monitor", "--seconds", 0.3).output.count("Check the wiring") == 1


@pytest.mark.usefixtures("computer")
def test_with_no_lamp_it_says_so_and_makes_no_file(wakelamp, folder):
    assert "No lamp is on USB" in wakelamp("monitor", "--save", "log.jsonl").refusal
    assert not list(folder.iterdir())


def test_saving_adds_to_a_log_and_never_to_another_file(computer, wakelamp, folder):
    computer.plug_in("lamp")
    path = folder / "log.jsonl"
    first = wakelamp("monitor", "--seconds", 0, "--save", path, "--json").records
    with path.open("a") as file:
        file.write('{"format": 1, "ti')  # a power cut
    second = wakelamp("monitor", "--seconds", 0, "--save", path, "--json").records
    assert list(saved.read(path)) == [*first, None, *second]
    assert abs(saved.time_of(first[0]) - datetime.now().astimezone()) < timedelta(minutes=5)
    path.write_text("my notes\n")
    assert "not a saved log" in wakelamp("monitor", "--save", path).refusal
    assert path.read_text() == "my notes\n"


@pytest.fixture
def saved_text():
    after = [logged(2, reset="watchdog"), logged(3, "heartbeat", **HEALTH, dropped_samples=320)]
    away = [{"event": event, "port": "COM3"} for event in ("disconnected", "connected")]
    found = events([*LINES, b"noise", *after])
    start = datetime.fromisoformat("2026-03-01T23:59:30+01:00")
    stamped = (
        {"format": 1, "time": (start + timedelta(seconds=10 * index)).isoformat(), **event}
        for index, event in enumerate([*found[:7], *away, *found[7:]])
    )
    return "".join(f"{json.dumps(line)}\n" for line in stamped)


@pytest.mark.parametrize(("mark", "ending"), [("", "\n"), ("\ufeff", "\r\n\r\n")])
def test_a_saved_log_is_summed_up(wakelamp, folder, saved_text, mark, ending):
    (folder / "log").write_bytes((mark + saved_text.replace("\n", ending) + '{"form').encode())
    assert wakelamp("monitor", "--summary", "log", "--json").records == [
        {
            "event": "summary",
            "start": "2026-03-01T23:59:30.000+01:00",
            "end": "2026-03-02T00:01:30.000+01:00",
            "watched_s": 110,
            "models": ["0123456789abcdef"],
            "detections": {"robert turn on": 1},
            "near_misses": {},
            "switchings": {"voice": 1},
            "resets": {"pin": 1, "watchdog": 1},
            "microphone_faults": {},
            "level_dbfs": [-50, -50],
            "worst_step_us": 9,
            "clipped_samples": 0,
            "dropped_samples": 480,
            "disconnections": 1,
            "gaps": 1,
            "lost_lines": 2,
            "garbage_bytes": 5,
            "damaged_lines": 1,
        }
    ]


def test_a_log_that_version_0_1_saved_opens_whole_and_sums_up_as_it_did(wakelamp):
    """That version's monitor saved it from the emulator, and wrote the summary."""
    path = Path(__file__).parents[1] / "released/log-format-1.jsonl"
    assert list(saved.read(path)) == [*map(json.loads, path.read_bytes().splitlines())]
    [summed] = wakelamp("monitor", "--summary", path, "--plot", "a.png", "--json").records
    assert summed.items() >= json.loads(path.with_suffix(".summary.json").read_bytes()).items()


def test_a_saved_log_is_drawn_with_its_detections_at_their_times(wakelamp, folder, saved_text):
    (path := folder / "log").write_text(saved_text)
    assert "robert turn on: 1" in wakelamp("monitor", "--summary", path, "--plot", "a.png").output
    assert (folder / "a.png").read_bytes().startswith(b"\x89PNG")
    total = summary.summarise(saved.read(path))
    scores = timeline.figure(saved.read(path), total.start, total.end, "").axes[0]
    [(day, score)] = next(one for one in scores.lines if one.get_marker() == "v").get_xydata()
    assert (day % 1 * 24, score) == (pytest.approx(23, abs=1e-4), 3.5)  # in UTC


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"", "not a saved log"),
        (b"".join(LINES), "not a saved log"),
        (b"\x00\xff" * 100_000, "not a saved log"),
        (b'{"format": 2, "time": "2026-01-01"}', "has format 2"),
    ],
    ids=range(4),
)
def test_what_is_no_saved_log_is_refused(wakelamp, folder, content, cause):
    (folder / "log").write_bytes(content)
    assert cause in wakelamp("monitor", "--summary", "log").refusal


class Screen:
    def __init__(self, descriptor, process):
        self._descriptor, self.process, self.shown = descriptor, process, b""

    def read(self):
        """Return all that the program has written. It would stop if nobody read."""
        while select.select([self._descriptor], [], [], 0)[0]:
            self.shown += os.read(self._descriptor, 4096)
        return self.shown

    def wait_for(self, *texts):
        wait_for(lambda: all(text.encode() in self.read() for text in texts), texts)

    def type(self, text):
        os.write(self._descriptor, text.encode())


@contextmanager
def in_a_terminal(*module):
    screen, terminal = os.openpty()
    variables = os.environ | {
        "TERM": "xterm",
        "PROMPT_TOOLKIT_NO_CPR": "1",  # nothing here reports the cursor
        "PLATFORMIO_SETTING_ENABLE_TELEMETRY": "no",
        "PLATFORMIO_DISABLE_UPGRADE_CHECK": "true",
    }
    streams = dict.fromkeys(["stdin", "stdout", "stderr"], terminal)
    with subprocess.Popen([sys.executable, "-m", *module], env=variables, **streams) as process:
        try:
            yield Screen(screen, process)
        finally:
            process.kill()
            os.close(screen)
            os.close(terminal)


def test_a_terminal_shows_the_meters_and_takes_commands(computer, folder):
    typed = []

    def firmware(text):
        typed.append(text)
        odd = logged(6, "name", position=0, name="\x1b]0;owned\x07")
        return b"".join([*LINES[1:], odd]) if b"trace on" in text else b""

    board = computer.plug_in("lamp")
    board.firmware = firmware
    command = "wakelamp", "monitor", "--port", board.device, "--save", "log"
    with in_a_terminal(*command) as screen:
        screen.wait_for("heard robert turn on", "Lamp ON", "-31", "-4.5", "owned")
        screen.type("relay test\r")
        wait_for(lambda: screen.read() and b"relay test\n" in b"".join(typed), "the command")
        screen.type("\x03")
        wait_for(lambda: screen.read() and screen.process.poll() is not None, "the end")
    assert screen.process.returncode == 0
    assert b"\x1b]0;" not in screen.shown
    wait_for(lambda: b"".join(typed).endswith(b"trace off\n"), "the trace to be turned off")
    assert "trace" not in kinds(saved.read(folder / "log"))


def test_platformios_monitor_shows_the_log_in_words_before_any_build(computer, folder):
    shutil.copytree(SOURCES / "platform", folder / "firmware/platform")
    shutil.copy(SOURCES / "platform/project.ini", folder / "platformio.ini")
    board = computer.plug_in("lamp")
    board.firmware = lambda typed: (LINES[2] + LINES[4]) * (b"?" in typed)
    with in_a_terminal("platformio", "device", "monitor", "--port", board.device) as screen:
        screen.wait_for("Quit")
        screen.type("?")
        screen.wait_for("level  -31 dB, scores   -4.5", "GAP: 1 of", "0.00 s  relay ON  (voice)")


def test_any_wording_is_drawn_as_its_command_once_the_lamp_has_listed_those():
    state, heard = State(), {"phrase": "lena lights on", "action": "on"}
    assert state.command(heard) == "lena lights on"
    state.update({"event": "name", "position": 1})
    for index, text in enumerate(["robert turn on", "robert turn off", "lena turn on"]):
        fields = {"phrase": text, "action": text.split()[-1], "position": index // 2}
        state.update({"event": "phrase", "index": index, **fields})
    assert state.command(heard) == "lena turn on"
