"""A row of a manifest, and the plain text files that several corpora share."""

import zlib
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from wakelamp.lamp.model import Credit
from wakelamp_training import sources

# Model-labelled text for clips that came without any: see training/recipes/transcribe.py.
TRANSCRIPTS = Path(__file__).with_name("transcripts.tsv")
_LEAST_CONFIDENCE = 0.6


@dataclass(frozen=True)
class Utterance:
    path: Path
    speaker: str
    text: str | None
    credit: Credit
    model_labelled: bool = False

    @property
    def corpus(self) -> str:
        return "-".join(self.credit.title.partition(",")[0].lower().split())

    @property
    def name(self) -> str:
        """It is the same in any copy of the corpus. Some reuse a file's name in each folder."""
        if self.credit in (sources.ARCTIC, sources.VCC):
            return f"{self.speaker}/{self.path.stem}"
        is_word = self.credit == sources.SPEECH_COMMANDS
        return f"{self.path.parent.name}/{self.path.stem}" if is_word else self.path.stem

    @property
    def held_out(self) -> bool:
        """A tenth of the speakers are never trained on, whichever others are present."""
        return zlib.crc32(self.speaker.encode()) % 10 == 0


def lines(path: Path) -> list[str]:
    return [line for line in path.read_text(encoding="utf-8-sig").splitlines() if line.strip()]


def keyed_rows(path: Path) -> dict[str, str]:
    """Read rows of a name, white space and the rest."""
    return {name: " ".join(rest) for name, *rest in map(str.split, lines(path))}


@cache
def _transcripts() -> dict[str, str]:
    rows = (line.split("\t") for line in lines(TRANSCRIPTS))
    return {name: text for name, confidence, text in rows if float(confidence) >= _LEAST_CONFIDENCE}


def transcribed(path: Path, speaker: str, text: str | None, credit: Credit) -> Utterance:
    """Return an utterance that has the corpus's text if there is one, and else ours if any."""
    return Utterance(path, speaker, text or _transcripts().get(path.name), credit, not text)
