"""Each board, built by a PlatformIO that knows nothing of Wakelamp's environment."""

import io
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from intelhex import IntelHex

from tests.support import examples
from tests.support.stand_ins import SENSE_INFO, logged
from tests.support.watching import colours, hiss, only, plug_in, set_dtr, states, word
from wakelamp.cli import main
from wakelamp.firmware import uf2
from wakelamp.lamp import settings
from wakelamp.lamp.hardware import Hardware
from wakelamp.renode.board import Board

ROOT = Path(__file__).parents[3]
OWN = {
    "board": "custom", "relay_pin": "P1.15", "button_pin": "P0.09",
    "microphone_clock_pin": "P0.03", "microphone_data_pin": "P0.04",
}  # fmt: skip
LOCK, OPEN_PORT, NFC_PINS, RESET_PIN = 0x10001208, 0x40000558, 0x1000120C, 0x10001200


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    folder, outside = map(tmp_path_factory.mktemp, ["project", "outside"])
    shutil.copytree(ROOT / "firmware", folder / "firmware")
    shutil.copy(ROOT / "platformio.ini", folder)
    uv = [sys.executable, "-m", "uv", "--quiet"]
    subprocess.run([*uv, "venv", "--python", sys.executable, outside], check=True)
    install = ["pip", "install", "--python", outside, "--constraint", ROOT / "constraints.txt"]
    subprocess.run([*uv, *install, "platformio"], check=True)
    (folder / ".venv").symlink_to(sys.prefix)
    return folder, outside / "bin/pio"


@pytest.mark.parametrize(
    ("keys", "start", "light_pin", "lit"),
    [
        ({"board": "feather-nrf52840-sense"}, 0x26000, 32 + 8, {"blue"}),
        ({"board": "nano-33-ble-sense"}, 0x10000, 32 + 11, {"blue"}),
        (OWN | {"crystal": "none"}, 0, 32 + 15, set()),
    ],
    ids=["Feather", "Nano", "own"],
)
def test_each_boards_image_boots_and_switches_on_a_spoken_command(
    project, renode, keys, start, light_pin, lit
):
    folder, pio = project
    lines = [f'{key} = "{value}"' for key, value in keys.items()]
    (folder / "lamp.toml").write_text("\n".join(['names = ["Robert"]', "[hardware]", *lines]))
    variables = {"PATH": os.defpath, "HOME": folder, "PLATFORMIO_SETTING_ENABLE_TELEMETRY": "no"}
    subprocess.run([pio, "run", "--silent"], cwd=folder, env=variables, check=True)
    file = (folder / ".pio/build/lamp/firmware.uf2").read_bytes()
    board = Board(renode, file, settings.read(folder / "lamp.toml").hardware)
    board.play(
        examples.samples("robert")[: round(16000 * (examples.phrase_ends_s("robert")[0] + 0.5))]
    )
    assert (uf2.start_of(file), board.light_pin) == (start, light_pin)
    assert (states(board), colours(board)) == ([True], lit)
    assert only(board.take_lines(), "boot")[0]["board"] == keys["board"]


def test_a_makers_own_board_is_updated_through_its_uf2_bootloader(
    built, renode, computer, tmp_path, monkeypatch, capsys
):
    keys = OWN | {"uf2_board_id": "nRF52840-Glow-v2", "softdevice": 7}
    made = built(Hardware(**keys), names=("Robert",))
    assert (uf2.start_of(made.firmware.uf2.read_bytes()), made.firmware.hex) == (0x27000, None)

    def boot(flash):
        board = Board(renode, uf2.pack(flash, 0x27000), made.lamp.hardware)
        plug_in(board)
        set_dtr(board, True)

        def answer(typed):
            board.ask("usb.send", *typed)
            board.play(hiss(0.2))
            return b"".join(logged(one.pop("n"), **one) for one in board.take_usb_lines())

        return answer

    def flashing(board_id):
        info = SENSE_INFO.replace("Seeed_XIAO_nRF52840_Sense", board_id)
        board = computer.plug_in("lamp", boot, info)
        status = main(["flash", str(made.firmware.uf2), "--timeout", "120"])
        board.unplug()
        return status, len(board.flashes), capsys.readouterr().err

    monkeypatch.chdir(tmp_path)
    status, copies, error = flashing("nRF52840-Glow-v2")
    assert (status, copies, "no lamp.toml here has its uf2_board_id" in error) == (2, 0, True)
    lines = [f"{key} = {value!r}" for key, value in keys.items()]
    Path("lamp.toml").write_text("\n".join(['names = ["Robert"]', "[hardware]", *lines]))
    assert flashing("nRF52840-Glow-v2")[:2] == (0, 1)
    status, copies, error = flashing("nRF52840-Keyboard")
    assert (status, copies, "is the wrong board" in error) == (2, 0, True)


@pytest.mark.parametrize(
    ("keys", "cause"),
    [
        ({"uf2_board_id": "Glow"}, 'only for board = "custom"'),
        (OWN | {"softdevice": 7}, "only for a board with a uf2_board_id"),
        (OWN | {"uf2_board_id": "Glow", "crystal": "none"}, "needs USB"),
        (OWN | {"uf2_board_id": "Glow", "debug_port": "locked"}, "would protect nothing"),
        (OWN | {"uf2_board_id": "Glow", "mute_pin": "P0.18"}, "makes the reset pin"),
    ],
)
def test_what_cannot_work_with_a_uf2_bootloader_is_refused(keys, cause):
    with pytest.raises(ValueError, match=cause):
        Hardware(**keys)


def test_a_nano_erases_its_flash_and_dims_though_its_bootloader_leaves_the_mpu_and_pwm_on(
    built, power_up
):
    made = built(Hardware(board="nano-33-ble-sense", output="pwm", power_on="last"))
    board = power_up(made)
    board.type("level 60")
    board.run(1.5)  # in which a new lamp erases a page, with code that runs from RAM
    assert [boot["reset"] for boot in only(board.take_lines(), "boot")] == ["power_on"]
    board = power_up(made, is_new=False)
    fade = board.fades()[-1]
    assert (1 / fade.period_s, *fade.levels) == pytest.approx((20_000, 0.288), abs=0.002)


@pytest.mark.parametrize(("port", "in_file", "opened"), [("open", 0xFF, 0x5A), ("locked", 0, 1)])
def test_a_hex_file_holds_the_flash_and_the_makers_choice_of_a_lock(
    built, power_up, port, in_file, opened
):
    made = built(Hardware(**OWN, debug_port=port), names=("Robert",))
    contents, flash = (
        IntelHex(io.StringIO(made.firmware.hex.read_text())),
        uf2.unpack(made.firmware.uf2.read_bytes()),
    )
    assert contents.gets(0, len(flash)) == flash
    assert (contents[LOCK], contents[NFC_PINS], contents[RESET_PIN]) == (in_file, 0xFE, 18)
    power_up(made).ask("poke", OPEN_PORT, 1)
    assert word(power_up(made), OPEN_PORT) == opened
