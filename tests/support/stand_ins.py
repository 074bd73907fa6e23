"""What the operating system shows of boards that are plugged in: ports and drives."""

import json
import os
import select
import struct
import termios
import tty
import zlib
from contextlib import suppress
from threading import Event, Thread
from types import SimpleNamespace

import psutil
from serial.tools import list_ports
from serial.tools.list_ports_common import ListPortInfo

# As a XIAO nRF52840 Sense from the factory has it.
SENSE_INFO = (
    "UF2 Bootloader 0.6.1 lib/nrfx (v2.0.0)\r\nModel: Seeed XIAO nRF52840\r\n"
    "Board-ID: Seeed_XIAO_nRF52840_Sense\r\nSoftDevice: S140 version 7.3.0\r\nDate: Nov 12 2021\r\n"
)
USB_IDS = {"lamp": (0x1209, 0x0001), "bootloader": (0x2886, 0x0045), "new": (0x2886, 0x8045)}
STATUS = {
    "event": "status", "firmware": "0.1.0", "image": "lamp", "model_hash": "0123456789abcdef",
    "model": "ok", "microphone": "ok", "position": 0, "name": "Robert", "reset": "pin",
    "reset_address": 0, "on": False,
}  # fmt: skip


def usb_port(device, vid=0x1209, pid=0x0001, product="Wakelamp voice switch", serial_number=None):
    port = ListPortInfo(device, skip_link_detection=True)
    port.vid, port.pid, port.product, port.serial_number = vid, pid, product, serial_number
    return port


def logged(number, event="status", ms=0, **fields):
    """A line as the firmware writes it."""
    fields = (STATUS if event in ("boot", "status") else {}) | fields | {"event": event}
    line = json.dumps({"v": 1, "n": number, "ms": ms, **fields}, separators=(",", ":"))
    return f"{line}\r\n".encode()


def decode_uf2(file):
    """Return the flash as the bootloader writes it, or None if blocks are due."""
    blocks, total = {}, None
    for start in range(0, len(file) - 511, 512):
        *magic, _, address, size, _, total, family = struct.unpack_from("<8I", file, start)
        assert (magic, family) == ([0x0A324655, 0x9E5D5157], 0xADA52840)
        blocks[address] = file[start + 32 : start + 32 + size]
    if len(blocks) != total:
        return None
    return b"".join(blocks[min(blocks) + 256 * number] for number in range(total))


def pretend_firmware(**changes):
    """Give a board one of these to run in place of the flash. It answers `status`."""
    return lambda flash: (
        lambda typed: logged(1, **{"flash_crc": zlib.crc32(flash), **changes}) * (b"stat" in typed)
    )


class Xiao:
    """A board whose `mode` is a key of USB_IDS, or None while it is off the bus.

    `boot` takes the flash, and returns a function from the bytes typed to the bytes logged.
    """

    def __init__(self, drive, mode, boot, info, ids):
        self.drive, self.flashes, self.touches = drive, [], 0
        self._boot, self._info, self._ids = boot, info, USB_IDS | ids
        self.firmware = lambda _: b""
        self._wire, self._terminal = os.openpty()
        tty.setraw(self._terminal)
        os.set_blocking(self._wire, False)
        self.device, self.mode = os.ttyname(self._terminal), mode
        drive.mkdir()
        if mode == "bootloader":
            self.double_tap()
        self._stop = Event()
        self._thread = Thread(target=self._run)
        self._thread.start()

    @property
    def port(self):
        mode = self.mode
        return mode and usb_port(self.device, *self._ids[mode], serial_number=self.drive.name)

    def double_tap(self):
        self.mode = "bootloader"
        (self.drive / "INFO_UF2.TXT").write_text(self._info)

    def _take_file(self):
        for path in self.drive.glob("*.[uU][fF]2"):
            if flash := decode_uf2(path.read_bytes()):
                self.mode = None
                for gone in list(self.drive.iterdir()):
                    gone.unlink()
                self.take(flash)

    def take(self, flash):
        self.flashes.append(flash)
        self.firmware, self.mode = self._boot(flash), "lamp"

    def _run(self):
        while not self._stop.wait(0.01):
            if self.mode == "bootloader":
                self._take_file()
            elif (settings := termios.tcgetattr(self._wire))[4] == termios.B1200:
                settings[4:6] = [termios.B115200] * 2
                termios.tcsetattr(self._wire, termios.TCSANOW, settings)
                self.touches += 1
                self.double_tap()
            elif select.select([self._wire], [], [], 0)[0]:
                with suppress(BlockingIOError):
                    os.write(self._wire, self.firmware(os.read(self._wire, 128)))

    def unplug(self):
        if not self._stop.is_set():
            self._stop.set()
            self._thread.join()
            self.mode = None
            os.close(self._wire)
            os.close(self._terminal)


class Computer:
    """Its USB ports and its drives take the place of this machine's."""

    def __init__(self, folder, monkeypatch):
        self._folder, self._boards, self._disks = folder, [], {}
        monkeypatch.setattr(list_ports, "comports", self._ports)
        monkeypatch.setattr(psutil, "disk_partitions", self._partitions)
        monkeypatch.setattr(psutil, "disk_usage", lambda path: self._disks[path])

    def _ports(self):
        return [port for board in self._boards if (port := board.port)]

    def _partitions(self):
        return list(self._disks.values())

    def mount(self, name, info=None, fstype="vfat", total=33_690_112):
        path = self._folder / name
        if info:
            path.mkdir()
            (path / "INFO_UF2.TXT").write_text(info)
        self._disks[str(path)] = SimpleNamespace(mountpoint=str(path), fstype=fstype, total=total)
        return path

    def plug_in(self, mode, boot=None, info=SENSE_INFO, **ids):
        drive = self.mount(f"XIAO{len(self._boards)}")
        self._boards.append(Xiao(drive, mode, boot or pretend_firmware(), info, ids))
        return self._boards[-1]

    def close(self):
        for board in self._boards:
            board.unplug()
