"""Writes the engine and one model as a folder of plain C, for someone else's firmware."""

from dataclasses import dataclass
from pathlib import Path

from wakelamp.engine.binding import Engine
from wakelamp.engine.cost import macs_per_s
from wakelamp.errors import InputError
from wakelamp.firmware import credits as notices
from wakelamp.firmware import generate
from wakelamp.firmware.build import SOURCES
from wakelamp.lamp.definition import Lamp
from wakelamp.support import storage

NAME = "exported_model"
# From version 0.1. Left there, they would be compiled with the rest.
_RETIRED = ["sums_avx2.c", "matcher.c", "matcher.h"]

_HEADER = """\
/* Made by `wakelamp export`. Edits here are lost. */
#ifndef WL_EXPORTED_MODEL_H
#define WL_EXPORTED_MODEL_H

#include <stdint.h>

#define WL_EXPORTED_MODEL_BYTES {model_bytes}
#define WL_EXPORTED_MEMORY_BYTES {memory_bytes} /* for wl_engine_init */

/* A wl_model: the same bytes as exported_model.bin. */
extern const uint32_t wl_exported_model[WL_EXPORTED_MODEL_BYTES / 4];

#endif
"""


@dataclass(frozen=True)
class Footprint:
    model_bytes: int
    memory_bytes: int
    macs_per_s: int


def write_sources(lamp: Lamp, folder: Path) -> Footprint:
    """The engine's files have common names, such as `model.h`, so they need their own folder."""
    header = folder / f"{NAME}.h"
    if folder.is_dir() and any(folder.glob("[!.]*")) and not header.exists():
        raise InputError(f"{folder}: holds other files. Give --out a new or empty folder.")
    image = lamp.image
    sizes = Footprint(len(image), Engine(image).memory_bytes, macs_per_s(lamp.model.network))
    source = [
        f'#include "{NAME}.h"\n',
        generate.word_array("const uint32_t wl_exported_model", image),
    ]
    outputs = {
        header: _HEADER.format_map(vars(sizes)).encode(),
        folder / f"{NAME}.c": "\n".join(source).encode(),
        folder / f"{NAME}.bin": image,
        folder / notices.FILE: notices.text(lamp.model.description).encode(),
        **{folder / path.name: path.read_bytes() for path in SOURCES.glob("engine/*.[ch]")},
    }
    storage.write_outputs(outputs, is_ours=lambda _: header.exists())
    for path in {folder / name for name in _RETIRED} - outputs.keys():
        path.unlink(missing_ok=True)
    return sizes
