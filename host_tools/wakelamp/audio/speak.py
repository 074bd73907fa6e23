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

VOICES = "rms", "slt", "awb"  # flite's. Those of espeak-ng are too unlike a person's for the model.
_PAUSE_SAMPLES = SAMPLE_RATE // 2


def flite(text: str, voice: str = VOICES[0], entries: str = "", **features: object) -> Samples:
    """Have flite read ASCII text. `features` are its own, such as `duration_stretch`.

    `entries` are added to its dictionary: a line such as "lena : l iy1 n ax0" for each word.
    Every vowel needs its stress, or flite drops it.
    """
    programs.require(programs.FLITE)
    options = [word for name, value in features.items() for word in ("--setf", f"{name}={value}")]
    with TemporaryDirectory(prefix="wakelamp-") as scratch:
        path = Path(scratch, "said.wav")
        if entries:
            Path(scratch, "entries").write_text(entries, encoding="ascii")
            options += ["-add_lex", str(Path(scratch, "entries"))]
        command = ["flite", "-voice", voice, "-t", text, "-o", str(path), *options]
        subprocess.run(command, check=True, capture_output=True)
        return audio.read(path)


def phones(word: str) -> list[str]:
    """Return how flite reads an ASCII word by itself, which is not always as CMUdict has it."""
    programs.require(programs.FLITE)
    command = ["flite", "-voice", VOICES[0], "-t", word, "-ps", "-o", "none"]
    said = subprocess.run(command, check=True, capture_output=True, text=True).stdout
    return [phone for phone in said.split() if phone != "pau"]


def say(sentence: str, entries: str = "", voice: str = VOICES[0]) -> Samples:
    """Return it with half a second of silence on either side."""
    plain = unicodedata.normalize("NFKD", sentence.replace("\N{RIGHT SINGLE QUOTATION MARK}", "'"))
    text = plain.encode("ascii", "ignore").replace(b"\0", b" ").decode()
    if not any(map(str.isalnum, text)):
        raise InputError(f'"{sentence}" has nothing that the voice can say. Type it in English.')
    return np.pad(flite(text, voice, entries), _PAUSE_SAMPLES)
