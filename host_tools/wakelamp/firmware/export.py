"""Writes the engine and one model for someone else's firmware: as plain C, or as a library."""

import json
from dataclasses import dataclass
from importlib.metadata import version
from pathlib import Path

from wakelamp._engine import lib
from wakelamp.engine.binding import Engine
from wakelamp.engine.cost import macs_per_s
from wakelamp.errors import InputError
from wakelamp.firmware import credits as notices
from wakelamp.firmware import earlier_sources, generate
from wakelamp.firmware.build import SOURCES
from wakelamp.lamp.definition import Lamp
from wakelamp.support import storage

NAME = "exported_model"
_PUBLIC = f"{NAME}.h", "wakelamp.h"
# These differ from one export to the next. All other files are copies of Wakelamp's sources.
_GENERATED = (
    *(f"{NAME}.h", f"{NAME}.c", f"{NAME}.bin"),
    *("library.json", "library.properties", notices.FILE),
)

_HEADER = """\
/* Made by `wakelamp export`. Edits here are lost. */
#ifndef WL_EXPORTED_MODEL_H
#define WL_EXPORTED_MODEL_H

#include <stdint.h>

#define WL_EXPORTED_MODEL_BYTES {model_bytes}
#define WL_EXPORTED_DETECTOR_BYTES {detector_bytes} /* for wl_detector_init */
#define WL_EXPORTED_MEMORY_BYTES {memory_bytes} /* for wl_engine_init */

#ifdef __cplusplus
extern "C" {{
#endif

/* The same bytes as exported_model.bin. */
extern const uint32_t wl_exported_model[WL_EXPORTED_MODEL_BYTES / 4];

#ifdef __cplusplus
}}
#endif

#endif
"""


@dataclass(frozen=True)
class Footprint:
    model_bytes: int
    memory_bytes: int
    detector_bytes: int  # that memory, with the engine's own state
    macs_per_s: int


def _footprint(lamp: Lamp) -> Footprint:
    memory_bytes = Engine(lamp.image).memory_bytes
    whole_bytes = memory_bytes + lib.WL_DETECTOR_STATE_BYTES
    return Footprint(len(lamp.image), memory_bytes, whole_bytes, macs_per_s(lamp.model.network))


def _sources(lamp: Lamp, sizes: Footprint) -> dict[str, bytes]:
    array = generate.word_array("const uint32_t wl_exported_model", lamp.image)
    return {
        f"{NAME}.h": _HEADER.format_map(vars(sizes)).encode(),
        f"{NAME}.c": f'#include "{NAME}.h"\n\n{array}'.encode(),
        **{path.name: path.read_bytes() for path in SOURCES.glob("engine/*.[ch]")},
    }


def _manifests(lamp: Lamp) -> dict[str, bytes]:
    shared = {"name": "Wakelamp", "version": version("wakelamp")}
    summary = "Offline voice commands, with names and wordings that you type."
    for_platformio = shared | {
        "description": summary,
        "license": "Apache-2.0",
        "headers": _PUBLIC,
        "build": {"flags": "-O2"},  # most platforms would build for size, which is slower
        "actions": sorted({one.action for one in lamp.phrases if one.action}),  # for ESPHome
    }
    for_arduino = shared | {
        "author": "The Wakelamp project",
        "maintainer": "The Wakelamp project",
        "sentence": summary,
        "paragraph": "Made by `wakelamp export --library`.",
        "category": "Signal Input/Output",
        "url": "",
        "architectures": "*",
        "includes": ",".join(_PUBLIC),
    }
    properties = "".join(f"{key}={value}\n" for key, value in for_arduino.items())
    return {
        "library.json": f"{json.dumps(for_platformio, indent=2)}\n".encode(),
        "library.properties": properties.encode(),
    }


def _write(lamp: Lamp, folder: Path, files: dict[str, bytes], marker: str) -> None:
    """`marker` is the file that tells an earlier export from a folder of the user's own."""
    is_export = (folder / marker).exists()
    if folder.is_dir() and any(folder.glob("[!.]*")) and not is_export:
        raise InputError(f"{folder}: holds other files. Give --out a new or empty folder.")
    files = files | {notices.FILE: notices.text(lamp.model.description).encode()}
    outputs = {folder / name: contents for name, contents in files.items()}

    def is_ours(path: Path) -> bool:
        if path not in outputs:
            return earlier_sources.is_unchanged(path)
        is_same = path.read_bytes() == outputs[path]
        return is_same or path.name in _GENERATED or earlier_sources.is_unchanged(path)

    # A source that the engine no longer has would be compiled with the rest.
    sources = [path for at in {path.parent for path in outputs} for path in at.glob("*.[ch]")]
    storage.write_outputs(outputs, is_ours=is_ours, stale=sources)


def write_sources(lamp: Lamp, folder: Path) -> Footprint:
    """The engine's files have common names, such as `model.h`, so they need their own folder."""
    sizes = _footprint(lamp)
    _write(lamp, folder, _sources(lamp, sizes) | {f"{NAME}.bin": lamp.image}, f"{NAME}.h")
    return sizes


def write_library(lamp: Lamp, folder: Path) -> Footprint:
    """Write a library for PlatformIO and Arduino, which put `src` on every file's include path.

    So the engine's own headers lie below that: `network.h` would hide the ESP32's `Network.h`.
    """
    sizes = _footprint(lamp)
    files = {
        f"src/{name}" if name in _PUBLIC else f"src/wakelamp_engine/{name}": contents
        for name, contents in _sources(lamp, sizes).items()
    }
    files["examples/Lamp/Lamp.ino"] = (SOURCES / "arduino/Lamp.ino").read_bytes()
    _write(lamp, folder, files | _manifests(lamp), f"src/{NAME}.h")
    return sizes
