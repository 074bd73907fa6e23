"""Guesses how a word is said from its spelling, with a small model that has learnt CMUdict."""

from functools import cache
from pathlib import Path
from typing import Any

from wakelamp._engine import ffi, lib
from wakelamp.errors import InputError
from wakelamp.language.phrases import PHONEMES, Pronunciation

MODEL = Path(__file__).with_name("g2p.bin")


@cache
def _weights(path: Path) -> Any:
    model, stored = ffi.new("wl_g2p_model *"), path.read_bytes()
    if len(stored) != ffi.sizeof("wl_g2p_model"):
        raise InputError(f"{path}: is damaged, or from another version. Install Wakelamp again.")
    ffi.memmove(model, stored, len(stored))
    return model


def guess(word: str, model: Path = MODEL) -> Pronunciation:
    """Only the letters a to z and the apostrophe count."""
    labels = ffi.new("uint8_t[]", 2 * lib.WL_G2P_MAX_LETTERS)
    count = lib.wl_g2p_guess(_weights(model), word.encode("ascii", "ignore"), labels)
    return tuple(PHONEMES[label - 1] for label in labels[0:count])
