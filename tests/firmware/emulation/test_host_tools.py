"""`flash`, `monitor` and `emulate --serve` with the real image."""

import json
import subprocess
import sys
import time
from collections import deque
from contextlib import closing
from itertools import islice, takewhile

import pytest

from tests.conftest import PATIENCE_S
from tests.firmware.emulation.conftest import WIRINGS
from tests.support.stand_ins import decode_uf2
from tests.support.watching import only
from wakelamp.cli import main
from wakelamp.device.monitoring import saved, summary
from wakelamp.errors import InputError
from wakelamp.firmware import build
from wakelamp.lamp import model
from wakelamp.lamp.definition import resolve
from wakelamp.renode import serving


def test_flash_builds_only_if_needed_and_checks_the_model_that_boots(
    computer, emulated, tmp_path, monkeypatch, capsys
):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "lamp.toml").write_text('names = ["Matilda"]')
    board = computer.plug_in("lamp", emulated)
    for builds in True, False:
        assert main(["flash", "--json", "--timeout", "120"]) == 0
        output, errors = capsys.readouterr()
        record = json.loads(output)
        assert record["model_hash"] == model.load().description.network_sha256[:16]
        assert (record["name"], "Building" in errors) == ("Matilda", builds)
    assert board.touches == len(board.flashes) == 2

    (tmp_path / "lamp.toml").write_text('names = ["Matilda"]\n[hardware]\npower_on = "on"')
    assert build.up_to_date(resolve(None, []), build.FOLDER) is None


def test_flash_notices_a_board_that_has_kept_its_old_settings(
    computer, emulated, built, tmp_path, monkeypatch, capsys
):
    monkeypatch.chdir(tmp_path)
    old = decode_uf2(built(WIRINGS["low"]).firmware.uf2.read_bytes())
    computer.plug_in("bootloader", lambda _: emulated(old))
    assert main(["flash", str(built().firmware.uf2), "--timeout", "120"]) == 1
    assert "the right model, and other settings" in capsys.readouterr().err


def test_flash_fails_a_board_whose_microphone_is_absent(computer, emulated, built, capsys):
    computer.plug_in("bootloader", lambda flash: emulated(flash, level=0))
    assert main(["flash", str(built().firmware.uf2), "--timeout", "120"]) == 1
    assert "its microphone gives no sound" in capsys.readouterr().err


class NoisyPort(serving.TcpPort):
    noise = b""

    def exchange(self, logged):
        noise, self.noise = self.noise, b""
        return super().exchange(noise + logged)


def test_monitor_follows_the_lamp_through_noise_a_reset_and_a_dropped_port(renode, built, tmp_path):
    path = tmp_path / "log.jsonl"
    with closing(NoisyPort()) as cable:
        lamp = serving.EmulatedLamp(
            renode, built().firmware.uf2.read_bytes(), built().lamp, 0, cable
        )

        def run_until(event, count=1):
            deadline = time.monotonic() + 2 * PATIENCE_S
            while not path.exists() or path.read_text().count(f'"event": "{event}"') < count:
                assert time.monotonic() < deadline, f"Still waiting for {event}"
                list(lamp.step())
                time.sleep(0.05)

        command = [sys.executable, "-m", "wakelamp", "monitor", "--port", cable.url, "--trace"]
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.DEVNULL, "bufsize": 0}
        with subprocess.Popen([*command, "--save", path], cwd=tmp_path, **pipes) as monitor:
            try:
                run_until("trace")
                lamp.execute("Robert, turn on")
                run_until("relay")
                cable.noise = b'\xff\x00 noise\r\n{"v":1,"n":9,"ms":3,"ev'
                lamp.execute(":reset")
                run_until("phrase", 2 * len(built().lamp.phrases))  # it has asked again
                lamp.execute(":unplug")
                lamp.execute(":button")
                run_until("status", 3)
                monitor.stdin.write(b"profile\n")
                run_until("profile")
            finally:
                monitor.terminate()
    assert monitor.returncode == 0

    lines, total = list(saved.read(path)), summary.summarise(saved.read(path))
    assert (total.detections, total.resets) == ({"robert turn on": 1}, {"power_on": 1})
    assert (total.disconnections, total.garbage_bytes, total.damaged_lines) == (1, 9, 0)
    assert [line["on"] for line in only(lines, "status")[1:]] == [False, True]  # by the button
    since_reset = lines[lines.index(only(lines, "boot")[0]) :]
    numbers = [line["n"] for line in since_reset if "n" in line]
    lost = sum(gap["lines"] for gap in only(since_reset, "gap"))
    assert lost == numbers[-1] + 1 - len(numbers) > 0


def test_a_served_lamp_takes_orders_and_survives_wrong_ones(renode, built):
    commands = deque([":switch 7", ":play absent.wav", "...", ":switch 1", "Lena, turn on"])
    with closing(serving.TcpPort()) as cable:
        lamp = serving.EmulatedLamp(
            renode, built().firmware.uf2.read_bytes(), built().lamp, 0, cable
        )
        events = serving.run(lamp, commands, [])  # a heartbeat comes every 10 s
        until = takewhile(lambda one: one.get("line", {}).get("event") != "heartbeat", events)
        *refused, heard, relay = islice((one for one in until if one["event"] != "log"), 5)
    assert [one["event"] for one in refused] == ["refused"] * 3
    assert (heard["phrase"], relay["on"]) == ("lena turn on", True)


def test_a_port_number_that_is_taken_is_refused():
    with closing(serving.TcpPort()) as cable, pytest.raises(InputError, match="already in use"):
        serving.TcpPort(int(cable.url.rpartition(":")[2]))
