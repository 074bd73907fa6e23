"""Finds a board, gives it a UF2 file, and checks what it then runs."""

import logging
import os
import sys
import time
import zlib
from collections.abc import Iterator, Set
from dataclasses import dataclass
from pathlib import Path

from serial.tools import list_ports

from wakelamp import log
from wakelamp.device import bootloader, configuring, console, ports, programmers
from wakelamp.device.bootloader import Drive
from wakelamp.engine.frontend import SAMPLE_RATE
from wakelamp.errors import InputError
from wakelamp.firmware import blocks, formats, uf2
from wakelamp.lamp.boards import BOARDS, CUSTOM, XIAO, Board
from wakelamp.lamp.hardware import Hardware

_POLL_S = 0.1
_RETURN_S = 4.0  # Adafruit's bootloader goes back to the lamp unless USB has mounted it in 3 s
_LIVE_S, _DEAD_S = 0.5, 3  # of a lamp's audio: that must vary without a break, within so much
_ARDUINO_BOOTLOADER = 0x2341, 0x005A
_SETTLE_S = 3.0  # for the system to set a new port's permissions, and to finish probing it
_DOUBLE_TAP = "press the board's reset button twice, quickly"

_log = logging.getLogger(__name__)


class CheckError(InputError):
    """The file was copied, and the board does not run it as it should."""

    def __init__(self, message: str, status: log.Line | None = None) -> None:
        super().__init__(message)
        self.status = status or {}


class UncheckedError(InputError):
    """The file was copied, and this computer could not ask the board what it runs."""


@dataclass(frozen=True)
class Job:
    file: bytes  # as `uf2.read` gives it
    hardware: Hardware  # for the USB identity
    port: str | None = None  # None finds it, as for the drive
    drive: Path | None = None
    timeout_s: float = 30  # for the drive to appear, and again for the lamp to answer
    restores: bool = False  # erases the settings and the taught names that an owner has stored

    @property
    def board(self) -> Board:
        header = blocks.header(uf2.unpack(self.file[:4096]))
        if header and header.board not in BOARDS:
            raise InputError(
                f'The file is for an unknown board, "{header.board}". Update Wakelamp.'
            )
        if header and header.board == CUSTOM and header.bootloader == "adafruit":
            own = self.hardware.facts
            if not self.hardware.uf2_board_id or own.flash_start != header.address:
                raise InputError(
                    "The file is for a maker's own board with a UF2 bootloader, and no lamp.toml "
                    "here has its uf2_board_id and softdevice. Go to that lamp's folder, or "
                    "double-tap reset and copy the file to the drive."
                )
            return own
        return BOARDS[header.board if header else XIAO]


@dataclass(frozen=True)
class Port:
    """A board's serial port."""

    device: str
    serial_number: str | None  # the chip's, and so the same in the bootloader and in the lamp
    is_lamp: bool  # or else the bootloader, or the program that a new board comes with


@dataclass(frozen=True)
class Flashed:
    drive: Path | None
    port: Port
    status: log.Line


Devices = Set[Port | Drive]


def _scan(job: Job) -> Devices:
    """Return the ports and drives of all boards."""
    lamps = {port.device for port in ports.lamps(job.hardware)}
    found = {
        Port(port.device, port.serial_number, port.device in lamps)
        for port in list_ports.comports()
        if port.device in lamps or (port.vid, port.pid) in bootloader.USB_IDS
    }
    drives = [bootloader.drive_at(job.drive)] if job.drive else bootloader.drives()
    return {*found, *filter(None, drives)}


def _drives(seen: Devices) -> list[Drive]:
    return [one for one in seen if isinstance(one, Drive)]


def _ports(seen: Devices, *, is_lamp: bool) -> list[Port]:
    return [one for one in seen if isinstance(one, Port) and one.is_lamp == is_lamp]


def _port_named(address: str, seen: Devices) -> Port | None:
    names = address.casefold(), os.path.realpath(address).casefold()
    found = (one for one in seen if isinstance(one, Port) and one.device.casefold() in names)
    return next(found, None)


def _polling(seconds: float) -> Iterator[float]:
    """Yield the time that has passed, again and again until `seconds` have."""
    start = time.monotonic()
    while (passed := time.monotonic() - start) <= seconds:
        yield passed
        time.sleep(_POLL_S)


def _check_only_one(places: list[str]) -> None:
    if len(places) > 1:
        raise InputError(
            f"{len(places)} boards are plugged in: {', '.join(sorted(places))}. Nothing was "
            "written. Unplug all but one, or choose with --port or --drive."
        )


def _chosen_port(job: Job, seen: Devices) -> Port | None:
    """Return the port of the one board that is meant, or None if its drive is there already."""
    lamps, others = _ports(seen, is_lamp=True), _ports(seen, is_lamp=False)
    drives = [drive for drive in _drives(seen) if drive.may_be(job.board)]
    if job.port:
        port = _port_named(job.port, seen) or Port(job.port, None, is_lamp=not drives)
        if not port.is_lamp and not job.drive:  # nothing tells whose drive is whose
            _check_only_one([one.device for one in others])
        return port if port.is_lamp or not drives else None
    if job.drive and _drives(seen):
        return None
    # A bootloader has a port as well as a drive.
    idle = [str(drive.path) for drive in drives], [port.device for port in others]
    _check_only_one([port.device for port in lamps] + max(idle, key=len))
    if drives:
        return None
    if lamps or others:
        return (lamps or others)[0]
    for drive in _drives(seen):
        drive.check(job.board)
    if job.drive:
        raise InputError(
            f"{job.drive}: is not a bootloader's drive, so nothing was written. To bring the drive "
            f"up, {_DOUBLE_TAP}."
        )
    bootloader.drives(explain=True)
    raise InputError(
        f"No board was found. Plug it in with a cable that carries data, {_DOUBLE_TAP}, and try "
        "again."
    )


def _enter_bootloader(job: Job, port: Port | None, ignored: Devices) -> Drive:
    if port and port.is_lamp:
        bootloader.touch(port.device)
    elif port:
        _log.warning("Waiting for the board's drive. To bring it up, %s.", _DOUBLE_TAP)
    may_return = bool(port and port.is_lamp)
    for elapsed_s in _polling(job.timeout_s):
        if drives := _drives((seen := _scan(job)) - ignored):
            _check_only_one([str(drive.path) for drive in drives])
            return drives[0]
        if may_return and elapsed_s > _RETURN_S and port in seen:
            may_return = False
            _log.warning("The lamp came back before its drive was mounted. Now %s.", _DOUBLE_TAP)
    bootloader.drives(explain=True)
    command = bootloader.mount_command(job.board)
    mount = f" With no desktop, run: {command}" if sys.platform == "linux" else ""
    raise InputError(
        f"The bootloader's drive did not appear in {job.timeout_s:g} s, so nothing was written. "
        f"Try again, and {_DOUBLE_TAP}.{mount}"
    )


def _new_port(job: Job, before: Devices) -> Port | None:
    """Return the port of the lamp that was in its bootloader at `before`."""
    seen = _scan(job)
    # The bootloader's own port may come back under another name.
    if job.port and _port_named(job.port, before) not in _ports(before, is_lamp=False):
        return _port_named(job.port, seen) or Port(job.port, None, is_lamp=True)
    # By the chip's number first: a ready file may have a USB identity that no lamp.toml here knows.
    numbers = {port.serial_number for port in _ports(before, is_lamp=False)} - {None}
    for port in list_ports.comports():
        if port.serial_number in numbers and (port.vid, port.pid) not in bootloader.USB_IDS:
            return Port(port.device, port.serial_number, is_lamp=True)
    return next(iter(_ports(seen - before, is_lamp=True)), None)


def _check_status(status: log.Line, flash: bytes) -> None:
    model_hash = str(status.get("model_hash"))
    if len(model_hash) != 16 or model_hash.encode(errors="replace") + b"\0" not in flash:
        fault = f"its log has the model hash {model_hash}, which is not this file's"
    elif b"flash_crc\0" in flash and status.get("flash_crc") != zlib.crc32(flash):
        fault = "it has the right model, and other settings or code than this file"
    elif status.get("model") != "ok":
        fault = f"its model is {status.get('model')}"
    else:
        return
    raise CheckError(f"The board was not flashed properly: {fault}. Flash it again.", status)


def _check_microphone(lamp: console.Console, status: log.Line, timeout_s: float) -> log.Line:
    """Many boards with no microphone carry the bootloader of one that has it."""
    first = status["sample"]
    for _ in _polling(timeout_s):
        if status["live_samples"] >= _LIVE_S * SAMPLE_RATE:
            return status
        if status["microphone"] == "muted":
            raise CheckError(
                "The lamp is flashed, and muted. Open its mute switch, and flash it again.", status
            )
        if status["microphone"] != "ok" or status["sample"] - first > _DEAD_S * SAMPLE_RATE:
            break
        status = lamp.status() or status
    raise CheckError(
        "The lamp is flashed, and its microphone gives no sound: it is dead or absent. Use a board "
        "with Sense in its name, or check the microphone's pins.",
        status,
    )


def _checked(job: Job, lamp: console.Console, status: log.Line) -> log.Line:
    """A lamp that its button has muted is unmuted, so that its microphone can be checked."""
    _check_status(status, uf2.unpack(job.file))
    if "live_samples" not in status:  # the firmware of version 0.1
        return status
    if job.restores:
        status = configuring.restore(lamp, job.timeout_s)
    elif status["microphone"] == "muted" and lamp.ask("mute off", "state", timeout_s=job.timeout_s):
        status = lamp.status() or status
    if status["settings"] == "owner":
        _log.warning(
            "The lamp has kept the settings that `wakelamp configure` gave it. To use this file's "
            "instead, run `wakelamp configure --restore`."
        )
    elif status["settings"] != "maker":
        raise CheckError(f"The lamp's settings are {status['settings']}. Flash it again.", status)
    return _check_microphone(lamp, status, job.timeout_s)


def _verify(job: Job, before: Devices) -> tuple[Port, log.Line]:
    first_error_s = None
    error: InputError = CheckError(
        f"The file was copied, and no lamp answered in {job.timeout_s:g} s. Press the reset button "
        "once: a green LED means that it runs. Otherwise, try another cable and flash it again."
    )
    for elapsed_s in _polling(job.timeout_s):
        try:
            if port := _new_port(job, before):
                with console.opened(port.device) as lamp:
                    if status := lamp.status():
                        return port, _checked(job, lamp, status)
        except ports.UnavailableError:
            continue
        except InputError as failure:
            unchecked = UncheckedError(f"The file was copied, and could not be checked. {failure}")
            error = failure if isinstance(failure, CheckError) else unchecked
            first_error_s = elapsed_s if first_error_s is None else first_error_s
            if elapsed_s - first_error_s > _SETTLE_S:
                break
    raise error


def _use_probe(job: Job, seen: Devices) -> None:
    programmers.require("pyocd")
    if not job.port:  # or the wrong one might be checked
        _check_only_one([port.device for port in _ports(seen, is_lamp=True)])
    programmers.pyocd(formats.for_tools(uf2.unpack(job.file))[".hex"])


def _waiting_arduinos() -> list[str]:
    return [
        one.device for one in list_ports.comports() if (one.vid, one.pid) == _ARDUINO_BOOTLOADER
    ]


def _use_bossac(job: Job, seen: Devices) -> None:
    """A sketch obeys the touch as a lamp does. The bootloader's port may have another name."""
    programmers.require("bossac")
    port, others = (
        _chosen_port(job, {one for one in seen if isinstance(one, Port)}),
        _waiting_arduinos(),
    )
    if port and port.device in others:
        others.remove(port.device)
    elif port:
        bootloader.touch(port.device)
    for _ in _polling(job.timeout_s):
        for device in set(_waiting_arduinos()) - set(others):
            programmers.bossac(device, formats.for_tools(uf2.unpack(job.file))[".bin"])
            return
    raise InputError(
        f"No {job.board.title} came up in its bootloader in {job.timeout_s:g} s, so nothing was "
        f"written. Try again, and {_DOUBLE_TAP}."
    )


def flash(job: Job, ignored: Devices = frozenset()) -> Flashed:
    """Flash the one board that is plugged in. Raises CheckError if it then runs something else."""
    seen = _scan(job) - ignored
    if not job.board.drive:
        (_use_probe if job.board.bootloader == "none" else _use_bossac)(job, seen)
        return Flashed(None, *_verify(job, ignored))
    port = _chosen_port(job, seen)
    if not job.drive:  # if the board has no drive yet, those that are there are other boards'
        ignored = ignored | {
            drive for drive in _drives(seen) if port or not drive.may_be(job.board)
        }
    drive = _enter_bootloader(job, port, ignored)
    # A system may be slow to forget the port of the lamp that has just left.
    before = _scan(job) - ({port} if port and port.is_lamp else set())
    bootloader.write(drive, job.board, job.file)
    return Flashed(drive.path, *_verify(job, before))


def serial_number(job: Job) -> str | None:
    """Return the chip's number for the board that `flash` would take, if USB tells it."""
    seen = _scan(job)
    found = [one for one in seen if isinstance(one, Port)]
    port = _port_named(job.port, seen) if job.port else found[0] if len(found) == 1 else None
    return port.serial_number if port else None


def flash_each(job: Job) -> Iterator[Flashed | InputError]:
    """Flash each board that is plugged in, for ever. One that stays plugged in is left alone."""
    if job.board.bootloader == "none":
        raise InputError("--bench cannot tell when a probe has a new board. Flash each by itself.")
    done: Devices = set()
    while True:
        _log.warning("Plug in a board. Ctrl+C stops.")
        while (seen := _scan(job)) <= done:
            done = seen
            time.sleep(_POLL_S)
        result: Flashed | InputError
        try:
            result = flash(job, done & seen)
        except InputError as error:
            result = error
        done = _scan(job)
        if isinstance(result, Flashed):  # a board that came meanwhile still gets its turn
            done &= {*seen, result.port}
        yield result
