"""The programs that Wakelamp runs, and the commands that install them."""

import shutil
import sys
from dataclasses import dataclass

from wakelamp.errors import InputError


@dataclass(frozen=True)
class Program:
    name: str
    apt: str  # its packages
    brew: str
    winget: str | None

    @property
    def install_command(self) -> str:
        """For this system. On Linux, it is Debian's and Ubuntu's."""
        apt = f"sudo apt install {self.apt}"
        if sys.platform == "win32":
            return f"winget install {self.winget}" if self.winget else f"{apt} (in WSL)"
        return f"brew install {self.brew}" if sys.platform == "darwin" else apt


COMPILER = Program(
    "arm-none-eabi-gcc",
    "gcc-arm-none-eabi libnewlib-arm-none-eabi",
    "--cask gcc-arm-embedded",
    "Arm.GnuArmEmbeddedToolchain",
)
ESPEAK = Program("espeak-ng", "espeak-ng", "espeak-ng", "eSpeak-NG.eSpeak-NG")
FLITE = Program("flite", "flite", "flite", None)


def require(program: Program) -> None:
    if not shutil.which(program.name):
        raise InputError(f"{program.name} is not installed. Run: {program.install_command}")


def extra_command(extra: str) -> str:
    """Return what adds optional dependencies to this install, from a wheel or a checkout."""
    python = f'"{sys.executable}"' if " " in sys.executable else sys.executable
    return f'{python} -m pip install "wakelamp[{extra}]"'
