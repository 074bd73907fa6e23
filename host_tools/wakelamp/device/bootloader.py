"""The board's UF2 bootloader: how to enter it, know its drive, and give it a file."""

import os
import re
import sys
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import psutil

from wakelamp.device import ports
from wakelamp.errors import InputError
from wakelamp.lamp.boards import BOARDS, XIAO, Board
from wakelamp.support.chip import CHIP

USB_IDS = frozenset[tuple[int, int]]().union(*(board.usb_ids for board in BOARDS.values()))

_INFO_FILE, _INFO_BYTES = "INFO_UF2.TXT", 4096
_FAT = {"vfat", "msdos", "fat", "lifs"}  # as Linux, macOS and Windows name the file system
# This bootloader's drive has 34 MB, and others' up to 134. A larger one holds a copy of its files.
_MAX_DRIVE_BYTES = 200_000_000


@dataclass(frozen=True)
class Drive:
    """The drive of a UF2 bootloader, which may be any board's."""

    path: Path
    board_id: str
    softdevice: str  # Nordic's radio stack, whose size decides where a program starts

    def may_be(self, board: Board) -> bool:
        """Whether it is that board, or one that a buyer could take for one of ours."""
        if board.drive and self.board_id in board.drive.board_ids:
            return True
        is_alike = re.search("xiao|feather", self.board_id, re.IGNORECASE)
        return bool(is_alike) and CHIP.name in self.board_id

    def check(self, board: Board) -> None:
        """Refuse a board on which the firmware would not work."""
        if not board.drive or self.board_id not in board.drive.board_ids:
            hint = ": one without Sense has no microphone" if "Sense" in board.title else ""
            raise InputError(
                f'{self.path}: is the wrong board, "{self.board_id}", so nothing was written. '
                f"This firmware is for the {board.title}{hint}."
            )
        version = board.drive.softdevice
        if self.softdevice and not re.match(rf"S140 (version )?{version}\.", self.softdevice):
            raise InputError(
                f'{self.path}: its SoftDevice is "{self.softdevice}", and the firmware starts '
                f"after S140 version {version}, so nothing was written. Restore the bootloader "
                "that the board came with."
            )


def mount_command(board: Board = BOARDS[XIAO]) -> str:
    """For Linux with no desktop."""
    return f"udisksctl mount -b /dev/disk/by-label/{board.drive.label if board.drive else ''}"


def drive_at(folder: Path) -> Drive | None:
    try:
        return _drive_at(folder)
    except PermissionError as error:
        raise _no_access(folder, error) from error


def _drive_at(folder: Path) -> Drive | None:
    try:
        with (folder / _INFO_FILE).open(encoding="ascii", errors="replace") as file:
            text = file.read(_INFO_BYTES)
    except PermissionError:
        raise
    except OSError:  # no such file, or the drive has just gone
        return None
    facts = dict(re.findall(r"^(Board-ID|SoftDevice): *(.*\S)", text, re.MULTILINE))
    if not text.startswith("UF2 Bootloader") or "Board-ID" not in facts:
        return None
    return Drive(folder, facts["Board-ID"], facts.get("SoftDevice", ""))


def drives(*, explain: bool = False) -> list[Drive]:
    """Return every UF2 bootloader that is mounted where this user can read it.

    With `explain`, raise for a drive that could be one, and may not be read.
    """
    found = []
    for partition in psutil.disk_partitions():
        path, is_fat = partition.mountpoint, partition.fstype.lower() in _FAT
        try:
            if is_fat and psutil.disk_usage(path).total <= _MAX_DRIVE_BYTES:
                found.append(_drive_at(Path(path)))
        except PermissionError as error:
            if explain and not path.lower().endswith(("efi", "boot")):  # the computer's own
                raise _no_access(Path(path), error) from error
        except OSError:
            continue
    return [drive for drive in found if drive]


def _no_access(folder: Path, error: OSError) -> InputError:
    fix = {
        "linux": f"Unmount it, and mount it as yourself: {mount_command()}",
        "darwin": "Allow this terminal to use Removable Volumes, in System Settings > "
        "Privacy & Security > Files and Folders.",
    }.get(sys.platform, "Ask your administrator to allow writing to USB drives.")
    return InputError(f"{folder}: you may not use this drive ({error.strerror}). {fix}")


def touch(address: str) -> None:
    """Ask a running lamp to restart in its bootloader."""
    # Not every system lowers DTR on closing, and the port may be gone before it is closed.
    with suppress(OSError), ports.open_any(address, ports.TOUCH_BAUD) as port:
        port.dtr = False


def write(drive: Drive, board: Board, file: bytes) -> None:
    """Copy a UF2 file. Only the firmware's own answer can tell whether it all arrived."""
    drive.check(board)
    if drive_at(drive.path) != drive:
        raise InputError(f"{drive.path}: has gone, so nothing was written. Check the cable.")
    try:
        copy = (drive.path / "WAKELAMP.UF2").open("wb")
    except OSError as error:
        raise _no_access(drive.path, error) from error
    # The board leaves at the last block, so the system reports an error even when all went well.
    with suppress(OSError), copy:
        copy.write(file)
        copy.flush()
        os.fsync(copy.fileno())
