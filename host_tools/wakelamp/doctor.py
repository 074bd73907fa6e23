"""Checks what Wakelamp needs of this computer. It downloads, installs and changes nothing."""

import os
import re
import shlex
import shutil
import subprocess
import sys
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from importlib.util import find_spec
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Literal

import numpy as np

from wakelamp import audio
from wakelamp.audio import microphone, speak
from wakelamp.device import ports
from wakelamp.errors import InputError, explained
from wakelamp.firmware.build import STOCK
from wakelamp.lamp import settings
from wakelamp.lamp.definition import resolve
from wakelamp.lamp.hardware import Hardware
from wakelamp.renode import install, process
from wakelamp.support import programs
from wakelamp.support.chip import CHIP

_LISTEN_S = 1
_LIST_MICROPHONES = "wakelamp listen --list-devices"
_SERIAL_GROUPS = "dialout", "uucp"  # Debian's and Fedora's, and Arch's
_PROGRAM = "#include <string.h>\nvoid _start(char *to, size_t count) { memset(to, 0, count); }\n"


@dataclass(frozen=True)
class Finding:
    status: Literal["ok", "note", "problem"]  # a note needs nothing done yet
    detail: str
    fix: str | None = None  # a command


def _fails(command: list[str | Path]) -> bool:
    try:
        return subprocess.run(command, capture_output=True, check=False).returncode != 0
    except OSError:
        return True


def _settings() -> Finding:
    names = ", ".join(resolve().names)
    source = settings.FILE if settings.FILE.exists() else "No lamp.toml here, so the default lamp"
    return Finding("ok", f"{source}: {names}")


def _compiler() -> Finding:
    compiler = programs.COMPILER
    if STOCK.exists() and not shutil.which(compiler.name):
        return Finding("ok", "None is installed, so the wheel's own programs are used.")
    programs.require(compiler)
    with TemporaryDirectory(prefix="wakelamp-") as scratch:
        source = Path(scratch, "check.c")
        source.write_text(_PROGRAM)
        flags = [*CHIP.compiler_flags, "-nostartfiles"]
        if _fails([compiler.name, *flags, source, "-o", source.with_suffix(".elf")]):
            detail = f"{compiler.name} cannot build a program with newlib for the {CHIP.core}."
            return Finding("problem", detail, compiler.install_command)
    version = subprocess.check_output([compiler.name, "-dumpversion"], text=True).strip()
    return Finding("ok", f"{compiler.name} {version}, with newlib")


def _emulator() -> Finding:
    if sys.platform == "win32":
        return Finding("note", "The emulator needs Linux. Run Wakelamp in WSL.", "wsl --install")
    folder = install.folder()
    if not folder.exists():
        fetch = 'wakelamp emulate --say "Robert turn on"'
        return Finding("note", "Renode (1 GB) is fetched when it is first needed.", fetch)
    dotnet, renode = process.program(folder)
    if not renode.exists() or _fails([dotnet, "--list-runtimes"]):
        detail = "Renode is damaged. Once it is deleted, it is fetched afresh."
        return Finding("problem", detail, f"rm -r {shlex.quote(str(folder))}")
    return Finding("ok", f"Renode {install.VERSION}, in {folder}")


def _pronunciations() -> Finding:
    if not shutil.which(programs.ESPEAK.name):
        return Finding("note", "espeak-ng is not installed.", programs.ESPEAK.install_command)
    return Finding("ok", "espeak-ng")


def _voice() -> Finding:
    try:
        speak.say("Hello")
    except subprocess.CalledProcessError:
        return Finding("problem", "flite does not speak.", programs.FLITE.install_command)
    return Finding("ok", "flite")


def _training() -> Finding:
    if not all(map(find_spec, ["tensorflow", "onnxruntime"])):
        fix = programs.extra_command("train")
        return Finding("note", "TensorFlow and the training voices are not installed.", fix)
    return Finding("ok", "TensorFlow. Voices are fetched when they are first needed.")


def _microphone() -> Finding:
    if not microphone.devices():
        return Finding("problem", "No microphone was found. Plug one in.", _LIST_MICROPHONES)
    device = microphone.choose()
    with microphone.stream(device) as blocks:
        samples = np.concatenate(list(audio.until(blocks, _LISTEN_S)))
    if samples.min() == samples.max():
        detail = (
            f'"{device.name}" gives only silence. Unmute it, and allow this terminal to use it.'
        )
        return Finding("problem", detail, _LIST_MICROPHONES)
    return Finding("ok", f"{device.name}, at {device.rate_hz} Hz")


def _group_to_join() -> str | None:
    """Return the group that Linux gives serial ports to, unless this user needs no more rights."""
    if sys.platform != "linux" or os.geteuid() == 0:
        return None
    import grp

    for name in _SERIAL_GROUPS:
        with suppress(KeyError):
            return None if grp.getgrnam(name).gr_gid in {os.getegid(), *os.getgroups()} else name
    return None


def _serial() -> Finding:
    hardware = Hardware()
    with suppress(InputError):  # the first check tells of it
        hardware = settings.load().hardware
    devices = [port.device for port in ports.lamps(hardware)]
    for device in devices:
        ports.connect(device).close()
    if devices:
        return Finding("ok", f"A lamp is on {', '.join(devices)}")
    if group := _group_to_join():
        detail = f"You are not in the group {group}, so a lamp's port will not open."
        return Finding("problem", detail, ports.join_group_command(group))
    return Finding("note", "No lamp is plugged in.")


@dataclass(frozen=True)
class Check:
    name: str
    needed_for: str
    run: Callable[[], Finding]


CHECKS = (
    Check("settings", "build, detect, listen", _settings),
    Check("compiler", "build, flash, emulate", _compiler),
    Check("emulator", "emulate", _emulator),
    Check("pronunciations", "train", _pronunciations),
    Check("voices", "emulate --say, train", _voice),
    Check("training", "train", _training),
    Check("microphone", "listen, record", _microphone),
    Check("serial", "flash, monitor", _serial),
)


def run_checks() -> Iterator[tuple[Check, Finding]]:
    for check in CHECKS:
        try:
            yield check, check.run()
        except InputError as error:  # its message has the next step, and may end with a command
            detail, *fix = re.split(r" (?:Run|On Debian or Ubuntu, run): ", str(error), maxsplit=1)
            yield check, Finding("problem", detail, *fix)
        except OSError as error:
            yield check, Finding("problem", explained(error))
