"""Finds real speech under a folder. Each recipe knows one corpus by its files."""

import csv
import hashlib
import re
import zlib
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path

from wakelamp.audio.folders import files_under
from wakelamp.errors import InputError
from wakelamp.lamp.model import Credit
from wakelamp_training import sources

# Whisper's text for clips that came without any: see training/recipes/transcribe.py.
_TRANSCRIPTS = Path(__file__).with_name("common_voice_transcripts.tsv")
_LEAST_CONFIDENCE = 0.75
_LIBRISPEECH_SUFFIXES = {".flac", ".ogg", ".opus", ".wav"}  # it is often converted
# Many people say these in Common Voice 1. Never trained on, they are real phrases to develop with.
DEVELOPMENT_WORDS = ("alchemist", "englishman")


@dataclass(frozen=True)
class Utterance:
    path: Path
    speaker: str
    text: str | None
    credit: Credit

    @property
    def held_back(self) -> bool:
        """A tenth of the speakers are never trained on, whichever others are present."""
        said = (self.text or "").lower()
        if self.credit == sources.COMMON_VOICE and any(word in said for word in DEVELOPMENT_WORDS):
            return True
        return zlib.crc32(self.speaker.encode()) % 10 == 0


def _lines(path: Path) -> list[str]:
    return [line for line in path.read_text(encoding="utf-8-sig").splitlines() if line.strip()]


def _keyed(path: Path) -> dict[str, str]:
    """Read rows of a name, white space and the rest."""
    return {name: " ".join(rest) for name, *rest in map(str.split, _lines(path))}


def _librispeech(files: list[Path]) -> Iterator[Utterance]:
    texts: dict[str, str] = {}
    for path in files:
        if path.name.endswith(".trans.txt"):
            texts |= _keyed(path)
    for path in files:
        named = path.stem in texts or re.fullmatch(r"\d+-\d+-\d+", path.stem)
        if named and path.suffix.lower() in _LIBRISPEECH_SUFFIXES:
            speaker = f"libri-{path.stem.partition('-')[0]}"
            yield Utterance(path, speaker, texts.get(path.stem), sources.LIBRISPEECH)


def _common_voice(files: list[Path]) -> Iterator[Utterance]:
    transcribed = csv.reader(_lines(_TRANSCRIPTS), delimiter="\t", quoting=csv.QUOTE_NONE)
    texts = {name: text for name, sure, text in transcribed if float(sure) >= _LEAST_CONFIDENCE}
    speakers: dict[str, str] = {}
    for path in files:
        if path.name == "validated.tsv":
            for row in csv.DictReader(_lines(path), delimiter="\t", quoting=csv.QUOTE_NONE):
                texts[row["path"]], speakers[row["path"]] = row["sentence"], row["client_id"]
    for path in files:
        if name := re.fullmatch(r"common_voice_en_(\d+)\.mp3", path.name):
            # Clips are numbered as they arrive, so a run of numbers stands in for a speaker.
            speaker = speakers.get(path.name, f"common-voice-{int(name[1]) // 2000}")
            yield Utterance(path, speaker, texts.get(path.name), sources.COMMON_VOICE)


def _common_voice_1(files: list[Path]) -> Iterator[Utterance]:
    """This release names no speakers, so all of it counts as one, who is trained on."""
    for path in files:
        if re.fullmatch(r"cv-valid-(train|dev)\.csv", path.name):
            for row in csv.DictReader(_lines(path)):
                clip = path.parent / row["filename"]
                yield Utterance(clip, "common-voice-one", row["text"], sources.COMMON_VOICE)


def _speechocean(files: list[Path]) -> Iterator[Utterance]:
    for path in files:
        if path.parts[-2:] == ("train", "wav.scp") and (path.parents[1] / "WAVE").is_dir():
            texts = _keyed(path.with_name("text"))
            for name, place in _keyed(path).items():
                clip = path.parents[1] / place
                yield Utterance(clip, clip.parent.name, texts[name], sources.SPEECHOCEAN)


def _speech_commands(files: list[Path]) -> Iterator[Utterance]:
    for path in files:
        if name := re.fullmatch(r"([0-9a-f]+)_nohash_\d+\.wav", path.name):
            # The corpus puts a speaker in its test set by this hash. Those are left out.
            digest = int(hashlib.sha1(name[1].encode(), usedforsecurity=False).hexdigest(), 16)
            if not 10 <= digest % 2**27 * 100 / (2**27 - 1) < 20:
                yield Utterance(path, name[1], path.parent.name, sources.SPEECH_COMMANDS)


_RECIPES: tuple[Callable[[list[Path]], Iterator[Utterance]], ...] = (
    _librispeech,
    _common_voice,
    _common_voice_1,
    _speechocean,
    _speech_commands,
)


def find(folder: Path) -> list[Utterance]:
    """Return the manifest of every known corpus under a folder."""
    files = files_under(folder)
    found = [utterance for recipe in _RECIPES for utterance in recipe(files)]
    if not found:
        raise InputError(
            f"{folder} holds no speech. Give a folder with LibriSpeech's layout somewhere under "
            "it: SPEAKER/CHAPTER/SPEAKER-CHAPTER-0000.flac, beside a .trans.txt file."
        )
    return found
