"""Finds a lamp's serial port, opens it, and reads its lines."""

import errno
import os
import sys
import time
from collections.abc import Iterator
from pathlib import Path

import serial
from serial.tools import list_ports
from serial.tools.list_ports_common import ListPortInfo

from wakelamp.errors import InputError
from wakelamp.lamp.hardware import Hardware

BAUD = 115_200  # of the lamp's UART. USB ignores it.
RECORDING_BAUD = 1_000_000  # of the recording image's
TOUCH_BAUD = 1200  # closing a port at this rate sends the board to its bootloader

_POLL_S = 0.02
_READ_BYTES = 1 << 16
_MAX_LINE_BYTES = 4096  # several times the lamp's longest


class UnavailableError(InputError):
    """The port is absent or has gone, as after an unplug or a reset. It may come back."""


def _is_lamp(port: ListPortInfo, hardware: Hardware) -> bool:
    """Many projects share the default IDs, so the name counts too. Windows does not give it."""
    has_ids = (port.vid, port.pid) == (hardware.usb_vendor_id, hardware.usb_product_id)
    return has_ids and port.product in (None, hardware.usb_product)


def lamps(hardware: Hardware) -> list[ListPortInfo]:
    """Return the ports that have this lamp's USB identity, or the default one."""
    kinds = hardware, Hardware()
    return sorted(
        port for port in list_ports.comports() if any(_is_lamp(port, kind) for kind in kinds)
    )


def find(hardware: Hardware) -> ListPortInfo:
    """Return the port of the one lamp that is plugged in. Its `device` is what `connect` takes."""
    found = lamps(hardware)
    if not found:
        raise UnavailableError(
            f"No lamp is on USB (ID {hardware.usb_vendor_id:04x}:{hardware.usb_product_id:04x}). "
            "Plug it in with a cable that carries data, run `wakelamp flash` if the board is new, "
            "or name a port with --port."
        )
    if len(found) > 1:
        devices = ", ".join(port.device for port in found)
        raise InputError(f"{len(found)} lamps are on USB: {devices}. Choose one with --port.")
    return found[0]


def join_group_command(group: str) -> str:
    return f"sudo usermod -aG {group} $USER (then log out and in again)"


def _access_fix(device: str) -> str:
    """Return the command that lets this user open a device on Linux or macOS."""
    try:
        group = Path(device).group()
    except (KeyError, OSError):
        group = "root"
    return f"sudo chown $USER {device}" if group == "root" else join_group_command(group)


def _refusal(address: str, error: OSError) -> InputError:
    # Windows denies access to a port that is in use, and pyserial gives that no error number.
    if error.errno in (errno.EBUSY, errno.EAGAIN) or "PermissionError" in str(error):
        return InputError(
            f"{address}: another program has this port open. Close it (a serial monitor, perhaps)."
        )
    if error.errno == errno.EACCES and sys.platform != "win32":
        return InputError(f"{address}: you may not open this port. Run: {_access_fix(address)}")
    cause = os.strerror(error.errno) if error.errno else error.__context__ or error
    return UnavailableError(
        f"{address}: cannot be opened as a serial port ({cause}). "
        "Check the name, and that the lamp is plugged in."
    )


def open_any(address: str, baud: int) -> serial.SerialBase:
    """Open a device or a pyserial URL at any rate, for this program alone. Reads do not wait."""
    try:
        return serial.serial_for_url(address, baud, timeout=0, exclusive=True)
    except ValueError as error:
        raise InputError(
            f"{address}: {error}. Give a device such as /dev/ttyACM0 or COM3, or a pyserial URL."
        ) from error
    except OSError as error:
        raise _refusal(address, error) from error


def connect(address: str, baud: int = BAUD) -> serial.SerialBase:
    """Open a lamp's port, which resets nothing. Use it in `with`, and read with `raw_lines`."""
    if baud == TOUCH_BAUD:
        raise InputError(f"{baud} baud would send the lamp to its bootloader. Use {BAUD}.")
    return open_any(address, baud)


def gone(address: object) -> UnavailableError:
    return UnavailableError(f"{address}: the lamp has gone. Check its cable.")


def send(port: serial.SerialBase, command: str) -> None:
    """Type a line on the lamp's console."""
    try:
        port.write(f"{command}\n".encode(errors="replace"))
    except OSError as error:
        raise gone(port.port) from error


def raw_lines(port: serial.SerialBase) -> Iterator[bytes]:
    """Yield each line that arrives, for `log.read`, until the port goes (UnavailableError).

    A quiet port gives an empty line every 20 ms, so that the caller can give up or do other work.
    """
    held = b""
    while True:
        try:
            piece = port.read(_READ_BYTES)
        except OSError as error:
            raise gone(port.port) from error
        *whole, held = (held + piece).split(b"\n")
        held = held[-_MAX_LINE_BYTES:]
        if not piece:
            time.sleep(_POLL_S)
        yield from whole or [b""]
