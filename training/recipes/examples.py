"""Writes examples/: each name switched on and off, by a voice that training never hears.

python training/recipes/examples.py examples
"""

import sys
from pathlib import Path

import numpy as np
import soundfile

from wakelamp import audio
from wakelamp.audio.endpoints import speech_frames
from wakelamp.engine import frontend
from wakelamp.engine.frontend import HOP, SAMPLE_RATE
from wakelamp.language import pronounce
from wakelamp_training.synthesis.prompts import Prompt
from wakelamp_training.synthesis.voices import Kokoro

VOICES = {"robert": "af_sarah", "lena": "am_michael", "alice": "bf_emma"}
PAUSE = np.zeros(SAMPLE_RATE, np.int16)


def write(folder: Path, name: str, kokoro: Kokoro) -> None:
    samples, rows = PAUSE, []
    for text in (f"{name} turn on", f"{name} turn off"):
        accent = "en-gb-x-rp" if VOICES[name].startswith("b") else "en-us"
        (ipa,) = pronounce.ipa([text], accent)
        said = kokoro.say_as(Prompt(text, f"{ipa}."), {VOICES[name]: 1}, speed=0.95)
        start, end = (frame * HOP for frame in speech_frames(frontend.mel_power(said)))
        start_s, end_s = ((len(samples) + at) / SAMPLE_RATE for at in (start, end))
        rows.append(f"{start_s:.2f}\t{end_s:.2f}\t{text}\n")
        samples = np.concatenate([samples, said, PAUSE])
    hiss = np.random.default_rng(0).normal(0, 10 ** (-70 / 20), len(samples))
    soundfile.write(folder / f"{name}.flac", audio.to_samples(samples / 65536 + hiss), SAMPLE_RATE)
    (folder / f"{name}.txt").write_text("".join(rows), encoding="utf-8")


if __name__ == "__main__":
    reserved = Kokoro(reserved=True)
    for each in VOICES:
        write(Path(sys.argv[1]), each, reserved)
