"""What a plain `pio run` asks of Wakelamp, which may be installed for another Python than its own.

`address` prints where the program of lamp.toml's board starts. `link FOLDER` makes firmware.uf2 and
the rest from program.bin and program.elf there.
"""

import sys
from pathlib import Path

from wakelamp.errors import InputError
from wakelamp.firmware import blocks, formats
from wakelamp.lamp import settings
from wakelamp.lamp.definition import resolve


def _link(folder: Path) -> None:
    flash = blocks.link((folder / "program.bin").read_bytes(), resolve())
    elf = formats.whole_elf((folder / "program.elf").read_bytes(), flash)
    for suffix, contents in {**formats.for_tools(flash), ".elf": elf}.items():
        (folder / f"firmware{suffix}").write_bytes(contents)


if __name__ == "__main__":
    try:
        if sys.argv[1] == "address":
            sys.stdout.write(str(settings.load().hardware.facts.flash_start))
        else:
            _link(Path(sys.argv[2]))
    except InputError as error:
        sys.exit(str(error))
