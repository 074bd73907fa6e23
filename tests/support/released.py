"""The storage pages of a lamp that ran the firmware of commit d6bdec7, in the emulator.

It was the default lamp. `configure` gave it `OWNERS`, it was taught `TAUGHT` at its first position
in the voice of `voices.spoken`, and its light was turned on.
"""

import gzip
from pathlib import Path

from wakelamp.lamp.hardware import Hardware
from wakelamp.lamp.settings import Settings

TAUGHT = "Katarina"
OWNERS = Settings(
    names=("Matilda", "Benjamin"),
    sensitivity=0.6,
    commands={"off": ["turn off", "good night"]},
    hardware=Hardware(power_on="last"),
)

_FOLDER = Path(__file__).parents[1] / "host_tools/released"


def storage_format_2() -> bytes:
    """Return the pages of the default lamp of commit de11eba, in the simulator. `configure` gave it
    the settings of a dimmer called Matilda, with the default commands and a sensitivity of 0.8."""
    return gzip.decompress((_FOLDER / "storage-format-2.bin.gz").read_bytes())


def storage(*, restored: bool = False) -> bytes:
    """With `restored`, return the same pages after `restore`, which erased nothing."""
    name = f"storage-format-1{'-restored' * restored}.bin.gz"
    return gzip.decompress((_FOLDER / name).read_bytes())
