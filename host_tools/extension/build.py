"""Describes the `wakelamp._engine` extension to cffi. Paths are from the project's root."""

import sys
from pathlib import Path

from cffi import FFI

ENGINE = Path("firmware/engine")
HERE = Path("host_tools/extension")

builder = FFI()
builder.cdef(
    """
    enum { WL_SAMPLE_RATE_HZ, WL_HOP_SAMPLES, WL_WINDOW_SAMPLES, WL_FFT_SIZE, WL_BANDS, ... };
    enum { WL_MODEL_MAGIC, WL_MODEL_VERSION, WL_STEP_FRAMES, WL_INPUT_FRAMES, WL_MAX_LABELS, ... };
    enum { WL_MAX_PHRASES, WL_TEXT_BYTES, WL_SCORE_ONE, WL_NO_HEAD, WL_MAX_HOLD_STEPS, ... };
    enum { WL_MODEL_OK, WL_EVENT_DETECTION, WL_DENSE, WL_DEPTHWISE, WL_ADD, ... };
    enum { WL_CONVOLUTION, WL_WINDOW, WL_MAX_CHANNELS, WL_MAX_TAPS, WL_SLACK_BYTES, ... };
    enum { WL_MAX_ARENA_BYTES, WL_TILE_CHANNELS, WL_DEPTH_UNIT, WL_ODD_INPUT_OFFSET, ... };
    typedef struct { uint32_t arena_bytes, phrase_count, label_count, head_count; ...; } wl_model;
    typedef struct { ...; } wl_engine;
    typedef struct { ...; } wl_event;
    int wl_model_check(const void *, size_t);
    size_t wl_engine_memory_bytes(const wl_model *);
    bool wl_engine_init(wl_engine *, const wl_model *, void *, size_t);
    void wl_engine_select(wl_engine *, uint32_t);
    """
    + (HERE / "batch.h").read_text(encoding="utf-8")
)
builder.set_source(
    "wakelamp._engine",
    '#include "engine.h"\n#include "batch.h"',
    sources=[path.as_posix() for path in [*sorted(ENGINE.glob("*.c")), HERE / "batch.c"]],
    depends=[path.as_posix() for path in [*sorted(ENGINE.glob("*.h")), HERE / "batch.h"]],
    include_dirs=[ENGINE.as_posix(), HERE.as_posix()],
    extra_compile_args=(
        ["/std:c11", "/O2", "/fp:strict"]
        if sys.platform == "win32"
        else ["-std=c11", "-O3", "-ffp-contract=off"]
    ),
)
