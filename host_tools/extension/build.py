"""Describes the `wakelamp._engine` extension to cffi. Paths are from the project's root."""

import sys
from pathlib import Path

from cffi import FFI

ENGINE = Path("firmware/engine")
HERE = Path("host_tools/extension")
FLAGS = ["-std=c11", "-O3"]

builder = FFI()
builder.cdef(
    """
    enum { WL_SAMPLE_RATE_HZ, WL_HOP_SAMPLES, WL_WINDOW_SAMPLES, WL_FFT_SIZE, WL_BANDS, ... };
    enum { WL_MODEL_MAGIC, WL_MODEL_VERSION, WL_STEP_FRAMES, WL_INPUT_FRAMES, WL_MAX_LABELS, ... };
    enum { WL_MAX_PHRASES, WL_TEXT_BYTES, WL_SCORE_ONE, WL_NO_HEAD, WL_NO_PHRASE, ... };
    enum { WL_MAX_POSITIONS, WL_MAX_PHONEMES, WL_USUAL_HISTORY_STEPS, WL_COMMAND_BYTES, ... };
    enum { WL_MAX_PATHS, WL_MAX_SLOTS, WL_SENTENCE_BYTES, WL_EVENT_NOT_UNDERSTOOD, ... };
    enum { WL_HEARD_COMMAND, WL_HEARD_NAME, WL_HEARD_NOT_UNDERSTOOD, WL_LONG_PAUSE_STEPS, ... };
    enum { WL_PART_NAME, WL_PART_WORDING, WL_PART_EXTRA, WL_PARTS, WL_BEGINS_WORD, ... };
    enum { WL_ENDING_OPEN, WL_ENDING_PAUSE, WL_ENDING_CHAINED, WL_PAUSE_STEPS, WL_SCORE_MIN, ... };
    enum { WL_EVIDENCE_TAPS, WL_SOUND_SIZE, WL_CODE_SIZE, WL_COMPETITOR_CODE_SIZE, ... };
    enum { WL_ROW_SIZE, WL_CONTEXT_SIZE, WL_SENTENCE_SIZE, WL_SUM_DIVISOR, ... };
    enum { WL_PHONEME_CHANNELS, WL_SENTENCE_CHANNELS, WL_PHONEMES_A_STEP, WL_SENTENCE_WORK, ... };
    enum { WL_ROW_EVIDENCE, WL_ROW_SOUND, WL_ROW_CODE, WL_ROW_COMPETITOR, ... };
    enum { WL_LEVEL_INPUT, WL_COST_ONE, WL_FRAME_SIZE, ... };
    enum { WL_CONTEXT_GAPS, WL_CONTEXT_LEVELS, WL_CONTEXT_SOUNDS, WL_CONTEXT_LEADS, ... };
    enum { WL_ALTERNATIVE_BACKGROUND, WL_ALTERNATIVE_NAME, WL_ALTERNATIVE_WORDS, ... };
    enum { WL_ALTERNATIVE_FILLER, WL_ALTERNATIVE_RIVAL, WL_ALTERNATIVES, ... };
    enum { WL_EVENT_NEAR_MISS, WL_EVENT_NAME, WL_NEAR_MISS_RANGE, ... };
    extern const int32_t wl_evidence_steps[...], wl_windows[...][2];
    enum { WL_MODEL_OK, WL_EVENT_DETECTION, WL_DENSE, WL_DEPTHWISE, WL_ADD, ... };
    enum { WL_CONVOLUTION, WL_WINDOW, WL_MAX_CHANNELS, WL_MAX_TAPS, WL_SLACK_BYTES, ... };
    enum { WL_MAX_ARENA_BYTES, WL_TILE_CHANNELS, WL_DEPTH_UNIT, WL_ODD_INPUT_OFFSET, ... };
    typedef struct { uint32_t node_count, arc_count; ...; } wl_grammar;
    typedef struct {
        uint32_t phrase_count, label_count, head_count, evidence_count, texts_at, history_steps;
        wl_grammar grammars[...]; ...;
    } wl_model;
    typedef struct { ...; } wl_alignment;
    typedef struct { ...; } wl_candidate;
    typedef struct { ...; } wl_engine;
    typedef struct { ...; } wl_learning;
    typedef struct { ...; } wl_event;
    typedef struct { ...; } wl_decision;
    int wl_model_check(const void *, size_t);
    int wl_phrases_compile(void *, size_t, const void *, size_t, const void *);
    size_t wl_engine_memory_bytes(const wl_model *);
    bool wl_engine_init(wl_engine *, const wl_model *, void *, size_t);
    void wl_engine_select(wl_engine *, uint32_t);
    void wl_engine_attach(wl_engine *, void *, void *);
    void wl_learning_attach(wl_learning *, wl_engine *, bool);
    enum { WL_G2P_MAX_LETTERS, WL_G2P_LETTERS, WL_G2P_LABELS, WL_G2P_CHANNELS, ... };
    enum { WL_G2P_CODE_SIZE, WL_G2P_WIDTH, WL_G2P_CONVOLUTIONS, WL_G2P_ONE, ... };
    enum { WL_G2P_HISTORY, WL_G2P_SCALE_ONE, ... };
    typedef struct { int32_t scale, bias; int8_t weights[...]; } wl_g2p_unit;
    typedef struct {
        int16_t letter_codes[...][...], label_codes[...][...]; uint8_t phonemes[...][2];
        wl_g2p_unit convolutions[...][...], hidden[...], output[...];
    } wl_g2p_model;
    size_t wl_g2p_guess(const wl_g2p_model *, const char *, uint8_t *);
    #define WL_DETECTOR_STATE_BYTES ...
    #define WL_DETECTOR_LEARNING_BYTES ...
    #define WL_DETECTOR_LEARNED_BYTES ...
    #define WL_DETECTOR_TAIL_MS ...
    #define WL_DETECTOR_LONG_TAIL_MS ...
    typedef struct { const char *name, *text; int32_t number; } wl_slot;
    typedef struct wl_detector wl_detector;
    wl_detector *wl_detector_init(void *, size_t, const void *, size_t);
    void wl_detector_select(wl_detector *, uint32_t);
    void wl_detector_give_feedback(wl_detector *, bool);
    bool wl_detector_learn(wl_detector *, void *, size_t, bool);
    void wl_detector_judge(wl_detector *, bool);
    size_t wl_detector_save(const wl_detector *, void *, size_t);
    bool wl_detector_load(wl_detector *, const void *, size_t);
    float wl_detector_score(const wl_detector *, uint32_t);
    """
    + (HERE / "batch.h").read_text(encoding="utf-8")
)
HEADERS = "verifier_features.h", "learning.h", "g2p.h", "wakelamp.h", "batch.h"


def paths(pattern: str) -> list[str]:
    return [path.as_posix() for folder in (ENGINE, HERE) for path in sorted(folder.glob(pattern))]


builder.set_source(
    "wakelamp._engine",
    "\n".join(f'#include "{header}"' for header in HEADERS),
    sources=paths("*.c"),
    depends=paths("*.h"),
    include_dirs=[ENGINE.as_posix(), HERE.as_posix()],
    extra_compile_args=["/std:c11", "/O2"] if sys.platform == "win32" else FLAGS,
)
