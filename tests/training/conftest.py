import subprocess

import pytest
import soundfile

from wakelamp_training.runtime import start_tensorflow

start_tensorflow()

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
            said = root / "said.wav"
            subprocess.run(
                ["flite", "-voice", voice, "-t", sentence.lower(), "-o", said], check=True
            )
            soundfile.write(chapter / f"{name}.flac", *soundfile.read(said))
        rows = (f"{name} {sentence}\n" for name, sentence in zip(names, SENTENCES, strict=True))
        (chapter / f"{speaker}-7.trans.txt").write_text("".join(rows))
    return root


@pytest.fixture
def cache(tmp_path, monkeypatch):
    """Keeps a test's features and checkpoints out of the user's cache."""
    monkeypatch.setenv("WAKELAMP_CACHE", str(tmp_path / "cache"))
    return tmp_path / "cache"
