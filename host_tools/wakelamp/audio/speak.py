"""Says a typed sentence, in a synthetic voice that needs no download."""

import subprocess
import unicodedata
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from wakelamp import audio
from wakelamp.engine.frontend import SAMPLE_RATE, Samples
from wakelamp.errors import InputError
from wakelamp.support import programs

MAX_LETTERS = 1000
_VOICE = "rms"  # espeak-ng's voices are too unlike a person's for the model
_PAUSE_SAMPLES = SAMPLE_RATE // 2


def say(sentence: str) -> Samples:
    """Return it with half a second of silence on either side."""
    if len(sentence) > MAX_LETTERS:
        raise InputError(f"A sentence may have at most {MAX_LETTERS} letters. Split it up.")
    plain = unicodedata.normalize("NFKD", sentence.replace("\N{RIGHT SINGLE QUOTATION MARK}", "'"))
    text = plain.encode("ascii", "ignore").replace(b"\0", b" ").decode()
    if not any(map(str.isalnum, text)):
        raise InputError(f'"{sentence}" has nothing that the voice can say. Type it in English.')
    programs.require(programs.FLITE)
    with TemporaryDirectory(prefix="wakelamp-") as scratch:
        path = Path(scratch, "said.wav")
        subprocess.run(["flite", "-voice", _VOICE, "-t", text, "-o", path], check=True)
        return np.pad(audio.read(path), _PAUSE_SAMPLES)
