"""`flash` against stand-in boards. tests/firmware/emulation boots what it copies."""

import errno
import os
import zlib
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from types import SimpleNamespace

import pytest
import serial

from tests.conftest import wait_for
from tests.support.stand_ins import SENSE_INFO, logged, pretend_firmware
from wakelamp.device import bootloader, flashing
from wakelamp.firmware import blocks, uf2
from wakelamp.lamp.hardware import Hardware

FLASH = (b"model_hash\0flash_crc\0" + b"0123456789abcdef\0").ljust(1024, b"\x55")
PLAIN_XIAO = SENSE_INFO.replace("_Sense", "")
PICO = "UF2 Bootloader v3.0\nModel: Raspberry Pi RP2\nBoard-ID: RPI-RP2\n"


@pytest.fixture
def flash(wakelamp, folder, computer, monkeypatch):  # noqa: ARG001 - it hides the real ports
    """With a ready file, and no compiler."""
    (folder / "ready.uf2").write_bytes(uf2.pack(FLASH))
    monkeypatch.setenv("PATH", "")
    monkeypatch.setattr(flashing, "_SETTLE_S", 0.1)
    return lambda *arguments: wakelamp("flash", "ready.uf2", *arguments)


def is_untouched(*drives):
    return all([path.name for path in drive.iterdir()] == ["INFO_UF2.TXT"] for drive in drives)


@pytest.mark.parametrize(("mode", "touches"), [("lamp", 1), ("bootloader", 0)])
def test_a_running_lamp_needs_no_button_and_a_waiting_board_no_reset(
    computer, flash, mode, touches
):
    board = computer.plug_in(mode)
    [record] = flash("--json").records
    assert (board.flashes, board.touches) == ([FLASH], touches)
    assert (record["port"], record["model_hash"]) == (board.device, "0123456789abcdef")


def test_a_new_board_is_asked_for_a_double_tap_and_waited_for(computer, flash, caplog):
    board = computer.plug_in("new")

    def person():
        wait_for(lambda: "reset button twice" in caplog.text, "the request")
        board.double_tap()

    with ThreadPoolExecutor() as pool:
        pool.submit(person)
        assert flash().status == 0
    assert (board.flashes, board.touches) == ([FLASH], 0)


def test_a_bootloader_of_adafruits_and_a_makers_own_usb_identity_work_too(computer, flash):
    info = (
        "UF2 Bootloader 0.9.2\r\nBoard-ID: nRF52840-SeeedXiaoSense-v1\r\nSoftDevice: S140 7.3.0\r\n"
    )
    computer.plug_in("bootloader", info=info, lamp=(0x1234, 0x5678))
    assert flash().status == 0


def test_no_board_gets_the_fix(flash):
    assert "cable that carries data, press the board's reset button twice" in flash().refusal


def test_a_drive_that_is_never_mounted_gets_the_command_that_mounts_it(computer, flash):
    computer.plug_in("new")
    assert "udisksctl mount" in flash("--timeout", 0.2).refusal


@pytest.mark.parametrize(
    "modes", [("lamp", "lamp"), ("lamp", "bootloader"), ("lamp", "new"), ("bootloader",) * 2]
)
def test_of_two_boards_neither_is_touched_until_one_is_chosen(computer, flash, modes):
    first, second = map(computer.plug_in, modes)
    assert "2 boards are plugged in" in flash().refusal
    assert not any(board.flashes or board.touches for board in (first, second))
    choice = ("--port", first.device) if modes[0] == "lamp" else ("--drive", first.drive)
    assert flash(*choice, "--json").records[0]["port"] == first.device
    assert (first.flashes, second.flashes, second.touches) == ([FLASH], [], 0)


@pytest.mark.parametrize("mode", ["lamp", "bootloader"])
@pytest.mark.parametrize(
    ("info", "cause"),
    [(PLAIN_XIAO, "has no microphone"), (SENSE_INFO.replace("7.3.0", "6.1.1"), "S140 version 7")],
    ids=["plain XIAO", "old SoftDevice"],
)
def test_the_wrong_board_is_named_and_left_alone(computer, flash, mode, info, cause):
    board = computer.plug_in(mode, info=info)
    assert cause in flash().refusal
    assert is_untouched(board.drive)
    assert not board.flashes


def test_no_other_drive_is_ever_written_to(computer, flash, folder):
    pico = computer.mount("RPI-RP2", PICO)
    stick = computer.mount("STICK", SENSE_INFO, total=8_000_000_000)  # with a backup of the board
    disk = computer.mount("disk", SENSE_INFO, fstype="ext4")
    assert '"RPI-RP2"' in flash().refusal
    assert '"RPI-RP2"' in flash("--drive", pico).refusal
    assert "not a bootloader's drive" in flash("--drive", folder).refusal
    board = computer.plug_in("lamp")
    assert flash().status == 0
    assert board.flashes == [FLASH]
    assert is_untouched(pico, stick, disk)
    assert [path.name for path in folder.iterdir()] == ["ready.uf2"]


def test_a_drive_that_may_not_be_written_gets_the_fix(computer, flash, monkeypatch):
    board, real_open = computer.plug_in("bootloader"), Path.open

    def read_only(path, mode="r", **options):
        if path.parent == board.drive and "w" in mode:
            raise PermissionError(errno.EACCES, "Permission denied")
        return real_open(path, mode, **options)

    monkeypatch.setattr(Path, "open", read_only)
    assert "mount it as yourself" in flash().refusal


@pytest.mark.parametrize(("mode", "is_copied"), [("lamp", False), ("bootloader", True)])
def test_a_port_that_may_not_be_opened_gets_the_fix(computer, flash, monkeypatch, mode, is_copied):
    def deny(*_, **__):
        raise serial.SerialException(errno.EACCES, "could not open port")

    board = computer.plug_in(mode)
    monkeypatch.setattr(serial, "serial_for_url", deny)
    line = flash().refusal
    assert "you may not open this port. Run: sudo" in line
    assert ("The file was copied" in line) == bool(board.flashes) == is_copied


def test_a_drive_that_vanishes_at_the_last_block_is_no_failure(computer, flash, monkeypatch):
    def vanish(_):
        raise OSError(errno.EIO, "Input/output error")

    computer.plug_in("bootloader")
    monkeypatch.setattr(os, "fsync", vanish)
    assert flash().status == 0


@pytest.mark.parametrize(
    ("firmware", "cause"),
    [
        (pretend_firmware(model_hash="f" * 16), "model hash ffffffffffffffff"),
        (pretend_firmware(model_hash=""), "model hash"),
        (pretend_firmware(flash_crc=1), "other settings or code"),
        (pretend_firmware(model="damaged"), "its model is damaged"),
    ],
)
def test_a_board_that_runs_something_else_fails_the_check(computer, flash, firmware, cause):
    computer.plug_in("bootloader", firmware)
    run = flash()
    assert (run.status, run.output) == (1, "")
    assert cause in run.errors


def test_a_board_that_stays_silent_fails_the_check(computer, flash):
    computer.plug_in("bootloader", lambda _: lambda _: b"")
    run = flash("--timeout", 0.1)
    assert run.status == 1
    assert "no lamp answered" in run.errors


@pytest.mark.parametrize(
    ("file", "cause"),
    [
        (b"", "not a UF2 file"),
        (b"\x7fELF" * 512, "not a UF2 file"),
        (uf2.pack(FLASH)[:20], "cut off"),
        (uf2.pack(FLASH)[:-512], "cut off"),
        (uf2.pack(FLASH)[:-1], "cut off"),
        (uf2.pack(FLASH).replace(b"\x40\x28\xa5\xad", b"\x56\xff\x8b\xe4"), "another board"),
        (uf2.pack(FLASH).replace(b"\x00\x71\x02\x00", b"\x00\x40\x0f\x00"), "damaged"),
        (uf2.pack(FLASH * 781), "too large"),
        (uf2.pack(bytes(512)), "not a lamp's firmware"),
    ],
    ids=range(9),
)
def test_a_bad_file_is_refused_before_the_board_is_touched(computer, flash, folder, file, cause):
    board = computer.plug_in("lamp")
    (folder / "ready.uf2").write_bytes(file)
    assert cause in flash().refusal
    assert board.touches == 0


def test_a_bench_flashes_each_board_once_and_goes_on_after_a_bad_one(computer, flash, caplog):
    boards = []

    def person():
        for mode, info in ("lamp", SENSE_INFO), ("bootloader", PLAIN_XIAO), ("lamp", SENSE_INFO):
            wait_for(lambda: caplog.text.count("Plug in a board") > len(boards), "the request")
            boards.append(computer.plug_in(mode, info=info))  # those before stay plugged in

    with ThreadPoolExecutor() as pool:
        pool.submit(person)
        run = flash("--count", 3, "--json")
    assert [record["event"] for record in run.records] == ["flashed", "failed", "flashed", "bench"]
    assert [len(board.flashes) for board in boards] == [1, 0, 1]
    assert (run.status, run.records[-1]["flashed"], run.records[-1]["failed"]) == (1, 2, 1)


@pytest.mark.parametrize("mode", ["lamp", "bootloader"])
def test_a_terminal_that_macos_keeps_from_the_drive_is_told_so(computer, flash, monkeypatch, mode):
    board, real_open = computer.plug_in(mode), Path.open

    def forbidden(path, mode="r", *arguments, **options):
        if path.parent == board.drive and mode == "r":
            raise PermissionError(errno.EPERM, "Operation not permitted")
        return real_open(path, mode, *arguments, **options)

    monkeypatch.setattr(Path, "open", forbidden)
    monkeypatch.setattr(bootloader, "sys", SimpleNamespace(platform="darwin"))
    run = flash("--timeout", "2")
    assert (run.status, board.flashes) == (2, [])
    assert "Allow this terminal to use Removable Volumes" in run.errors


def test_a_lamp_that_comes_back_from_its_bootloader_is_asked_for_a_double_tap(
    computer, flash, caplog, monkeypatch
):
    board = computer.plug_in("lamp")
    monkeypatch.setattr(bootloader, "touch", lambda _: None)
    monkeypatch.setattr(flashing, "_RETURN_S", 0.1)

    def person():
        wait_for(lambda: "came back before its drive" in caplog.text, "the request")
        board.double_tap()

    with ThreadPoolExecutor() as pool:
        pool.submit(person)
        assert flash().status == 0


@pytest.fixture
def owned(computer):
    """A muted lamp that has its owner's settings and a taught name."""
    status = {"flash_crc": zlib.crc32(FLASH), "sample": 0, "live_samples": 16000, "wiring_crc": 1}
    owners = {"settings": "owner", "name": "taught name", "taught": True, "microphone": "muted"}

    def firmware(typed):
        if b"restore" in typed:
            owners.update(settings="maker", name="Robert", taught=False, microphone="ok")
            return logged(1, "settings", state="restored")
        if b"mute off" in typed:
            owners.update(microphone="ok")
            return logged(1, "state", muted=False)
        return logged(2, **status, **owners)

    computer.plug_in("bootloader", lambda _: firmware)
    return owners


def test_flashing_leaves_what_an_owner_has_stored_and_says_so(owned, flash, caplog):
    assert flash("--json").records[0]["name"] == "taught name"
    assert (owned["settings"], owned["microphone"]) == ("owner", "ok")
    assert "kept the settings" in caplog.text


@pytest.mark.usefixtures("flash")
def test_a_job_that_restores_leaves_nothing_of_an_earlier_owner(owned, folder):
    flashing.flash(flashing.Job(uf2.read(folder / "ready.uf2"), Hardware(), restores=True))
    assert (owned["settings"], owned["taught"]) == ("maker", False)


def put_file(folder, **keys):
    """Make the ready file one for another board, and return its flash."""
    hardware = Hardware(**keys)
    start, wiring = hardware.facts.flash_start, blocks.wiring(hardware)
    header = blocks.Header(blocks.MAGIC, blocks.FORMATS, False, start, 1024, 0, 0, wiring=wiring)
    contents = (bytes(256) + header.pack()).ljust(1024) + FLASH
    (folder / "ready.uf2").write_bytes(uf2.pack(contents, start))
    return contents


FEATHER = "UF2 Bootloader 0.8.0\nBoard-ID: nRF52840-Feather-Sense\nSoftDevice: S140 6.1.1\n"


def test_a_feather_takes_its_own_file_and_no_other_board_does(computer, flash, folder):
    feather = computer.plug_in("bootloader", info=FEATHER, bootloader=(0x239A, 0x0087))
    assert "is for the Seeed XIAO" in flash().refusal
    contents, xiao = (
        put_file(folder, board="feather-nrf52840-sense"),
        computer.plug_in("bootloader"),
    )
    assert "is for the Adafruit Feather" in flash("--drive", xiao.drive).refusal
    assert flash("--drive", feather.drive).status == 0
    assert (feather.flashes, xiao.flashes) == ([contents], [])


@pytest.fixture
def programmer(folder, monkeypatch):
    """Puts a program on the PATH that keeps its arguments and its file, and waits for the board."""

    def install(name, board, contents):
        script = folder / name
        script.write_text(
            f'#!/bin/sh\n/bin/cp lamp.* "{folder}"\necho "$@" > "{folder}/arguments"\n'
        )
        script.chmod(0o755)
        monkeypatch.setenv("PATH", str(folder))
        wait_for((folder / "arguments").exists, "the programmer")
        board.take(contents)

    return install


@pytest.mark.parametrize("mode", ["lamp", "new", "bootloader"])
def test_a_nano_is_given_to_bossac_in_its_bootloader(computer, flash, folder, programmer, mode):
    contents = put_file(folder, board="nano-33-ble-sense")
    board = computer.plug_in(mode, info="", bootloader=(0x2341, 0x005A), new=(0x2341, 0x805A))
    assert "bossac is not installed" in flash().refusal
    with ThreadPoolExecutor() as pool:
        pool.submit(programmer, "bossac", board, contents)
        wait_for(lambda: os.environ["PATH"], "the program")
        assert flash().status == 0
    assert (folder / "arguments").read_text().startswith(f"--port={board.device} ")
    assert ((folder / "lamp.bin").read_bytes(), board.touches) == (contents, mode != "bootloader")


def test_a_board_with_no_bootloader_is_given_to_pyocd(computer, flash, folder, programmer):
    pins = {"relay_pin": "P0.02", "microphone_clock_pin": "P0.03", "microphone_data_pin": "P0.04"}
    contents, board = put_file(folder, board="custom", **pins), computer.plug_in(None)
    assert "pyocd is not installed" in flash().refusal
    with ThreadPoolExecutor() as pool:
        pool.submit(programmer, "pyocd", board, contents)
        wait_for(lambda: os.environ["PATH"], "the program")
        assert flash().status == 0
    assert "--erase sector" in (folder / "arguments").read_text()
    assert (folder / "lamp.hex").read_text().endswith(":00000001FF\n")
