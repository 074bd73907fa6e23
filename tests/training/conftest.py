import numpy as np
import pytest
import soundfile

from wakelamp import audio
from wakelamp.audio.speak import flite
from wakelamp_training.runtime import start_keras

start_keras()

SENTENCES = [
    "THE LAMP IN THE HALL WAS LEFT BURNING",
    "SHE WOULD TURN THE PAGE AND READ ON",
    "A ROBIN SAT ON THE GARDEN WALL",
    "HE TOOK OFF HIS COAT AT THE DOOR",
    "THEY WALKED HOME THROUGH THE SNOW",
    "NOBODY ANSWERED THE LETTER",
    "LAMB AND BREAD WERE PUT UPON THE TABLE",
    "ALL THE CHILDREN RAN TO THE WINDOW",
]
# The split by speaker holds the last one back.
SPEAKERS = {"1": "slt", "2": "rms", "3": "awb", "28": "kal16"}


@pytest.fixture(scope="session")
def corpus(tmp_path_factory):
    """A minute and a half of synthetic speech in LibriSpeech's layout."""
    root = tmp_path_factory.mktemp("corpus")
    for speaker, voice in SPEAKERS.items():
        chapter = root / "dev" / speaker / "7"
        chapter.mkdir(parents=True)
        names = [f"{speaker}-7-{index:04}" for index in range(len(SENTENCES))]
        for name, sentence in zip(names, SENTENCES, strict=True):
            soundfile.write(chapter / f"{name}.flac", flite(sentence.lower(), voice), 16000)
        rows = (f"{name} {sentence}\n" for name, sentence in zip(names, SENTENCES, strict=True))
        (chapter / f"{speaker}-7.trans.txt").write_text("".join(rows))
    return root


@pytest.fixture(scope="session")
def said():
    """Has flite say something, with no silence around it."""

    def say(text, voice="slt"):
        samples = flite(text, voice)
        loud = np.flatnonzero(np.abs(samples) > 500)
        return samples[loud[0] : loud[-1]]

    return say


@pytest.fixture(scope="session")
def recorded(tmp_path_factory, said):
    """Eight files with Audacity labels. Each has "garden window" three times, and a near miss."""
    folder = tmp_path_factory.mktemp("recorded")
    texts = ["garden window", "garden wall", "garden window", "garden window"]
    for number, voice in enumerate(SPEAKERS.values()):
        words = {text: said(text, voice) for text in set(texts)}
        for take in range(2):
            sound = np.random.default_rng([number, take]).normal(0, 30, 13 * 16000).astype(np.int16)
            rows = ""
            for start_s, text in zip((1, 4, 7, 10), texts, strict=True):
                sound[start_s * 16000 :][: len(words[text])] += words[text]
                rows += f"{start_s}\t{start_s + len(words[text]) / 16000}\t{text}\n"
            audio.write(folder / f"{voice}{take}.wav", sound)
            (folder / f"{voice}{take}.txt").write_text(rows)
    return folder


@pytest.fixture
def cache(tmp_path, monkeypatch):
    """Keeps a test's features and checkpoints out of the user's cache."""
    monkeypatch.setenv("WAKELAMP_CACHE", str(tmp_path / "cache"))
    return tmp_path / "cache"
