from pathlib import Path

import numpy as np
import pytest
from scipy.io import savemat

from benchmarks.data.streams import NEGATIVE_WORDS, Data
from wakelamp import audio

LENA = Path(__file__).parents[2] / "examples" / "lena.flac"  # turns on, and then off


def write(path, signal):
    path.parent.mkdir(parents=True, exist_ok=True)
    audio.write(path, audio.to_samples(signal))


@pytest.fixture
def data(tmp_path, monkeypatch):
    """A data folder whose every clip is 0.3 s of silence, 0.4 s of tone and 0.3 s of silence."""
    monkeypatch.setenv("WAKELAMP_CACHE", str(tmp_path / "cache"))
    monkeypatch.chdir(tmp_path)
    root, random = tmp_path / "data", np.random.default_rng(0)
    clip = np.pad(0.6 * np.sin(np.arange(6400) * 2 * np.pi / 32), 4800)
    for phrase in ("alexa", "jarvis"):
        for number in range(2):
            write(root / "phrases" / phrase / f"{number}.wav", clip)
    for word in (*NEGATIVE_WORDS, "on", "off"):
        write(root / "words" / word / "0.wav", clip)
    odessa = {
        "a": ("Odessa1", "TurnOnTheLights1", "TurnOffTheLights1", "PlayMusic1", "odessaTest"),
        "b": ("Odessa_1", "LightsOn_1", "LightsOff_1"),
    }
    for speaker, takes in odessa.items():
        for take in takes:
            write(root / "odessa" / speaker / f"{take}.wav", clip)
    for phrase in 1, 2, 3:
        write(root / "accents" / "c" / f"phrase_0{phrase}_take_01.wav", clip)
    for name in ("librispeech/1/2/0.wav", "background/music/0.wav", "kitchen.wav"):
        write(root / name, random.normal(0, 0.05, 4 * 16000))
    (root / "kitchen.wav").rename(root / "kitchen.flac")
    (root / "rooms").mkdir()
    echo = np.zeros((1, 32767))
    echo[0, [300, 300 + 12000, 300 + 30000]] = 1, 0.5, 0.5
    savemat(root / "rooms" / "room.mat", {"h_air": echo})
    return Data(root)
