"""The test audio: a data folder, and the long streams that are mixed from it."""

import zlib
from collections.abc import Iterator
from dataclasses import dataclass
from enum import StrEnum
from functools import cached_property
from pathlib import Path

import numpy as np
import soxr
from numpy.typing import NDArray
from scipy.io import loadmat

from benchmarks.data import mixing
from benchmarks.data.mixing import Signal
from wakelamp import audio
from wakelamp.engine.frontend import SAMPLE_RATE, Samples
from wakelamp.errors import InputError

RECIPE_VERSION = 1  # part of every cache key: raise it when the mixing changes
NEGATIVE_WORDS = ("down", "go", "left", "no", "right", "stop", "up", "yes")
SPLICED_NAME = "jarvis"

_AUDIO_SUFFIXES = (".flac", ".wav", ".mp3", ".ogg")
_FILES_A_STREAM = 500  # of background, so that a stream fits in memory
_ROOM_RATE_HZ, _ROOM_S = 48000, 0.5
_SPEECH_BEFORE_S = 2
_DC_OFFSET = 0.1

# One row for each clip, in seconds from the stream's start. `said` is the end of its speech.
SPAN = np.dtype([("start", float), ("said", float), ("end", float)])
Spans = NDArray[np.void]


class Condition(StrEnum):
    BACKGROUND = "background"  # scaled and joined, with no padding
    CLEAN = "clean"
    NOISE = "noise"
    FAR = "far"
    AFTER_SPEECH = "after speech"
    LOUD = "-6 dBFS"
    QUIET = "-36 dBFS"
    OFFSET = "DC offset"
    DIGITAL_SILENCE = "digital silence"
    THEN_ON = "on"
    THEN_OFF = "off"


AS_NEGATIVES = (Condition.CLEAN, Condition.NOISE, Condition.FAR)
MAIN = (*AS_NEGATIVES, Condition.AFTER_SPEECH)
ROBUSTNESS = (Condition.LOUD, Condition.QUIET, Condition.OFFSET, Condition.DIGITAL_SILENCE)
SPLICED = (Condition.THEN_ON, Condition.THEN_OFF)
_PEAKS = {Condition.LOUD: mixing.amplitude(-6), Condition.QUIET: mixing.amplitude(-36)}


def _clip(path: Path) -> Signal:
    return mixing.scaled(audio.read(path).astype(np.float32))


def _pick(files: tuple[Path, ...], random: np.random.Generator) -> Path:
    return files[random.integers(len(files))]


@dataclass(frozen=True)
class Data:
    """A data folder. With a `limit`, only so many files of each part are used: for a trial."""

    root: Path
    limit: int | None = None

    def files(self, folder: str, suffixes: tuple[str, ...] = _AUDIO_SUFFIXES) -> tuple[Path, ...]:
        found = sorted(path for path in (self.root / folder).rglob("*") if path.suffix in suffixes)
        if not found:
            raise self._lacks(folder)
        return tuple(found[: self.limit])

    def folders(self, parent: str) -> list[str]:
        found = sorted(path.name for path in (self.root / parent).glob("*") if path.is_dir())
        if not found:
            raise self._lacks(parent)
        return found

    def _lacks(self, folder: str) -> InputError:
        return InputError(
            f"{self.root / folder}: is missing or empty. benchmarks/README.md gives the layout."
        )

    @cached_property
    def phrases(self) -> list[str]:
        return [folder.replace("-", " ") for folder in self.folders("phrases")]

    @cached_property
    def kitchen(self) -> Signal:
        return _clip(self.root / "kitchen.flac")

    @cached_property
    def rooms(self) -> list[Signal]:
        responses = (loadmat(path)["h_air"].ravel() for path in self.files("rooms", (".mat",)))
        return [
            soxr.resample(response[: int(_ROOM_S * _ROOM_RATE_HZ)], _ROOM_RATE_HZ, SAMPLE_RATE)
            for response in responses
        ]

    def stream(self, folder: str, condition: Condition) -> "Stream":
        return Stream(self, folder, condition, self.files(folder))

    def phrase(self, text: str, condition: Condition) -> "Stream":
        return self.stream(f"phrases/{text.replace(' ', '-')}", condition)

    def background(self, folder: str) -> list["Stream"]:
        files = self.files(folder)
        return [
            Stream(self, folder, Condition.BACKGROUND, files[first : first + _FILES_A_STREAM])
            for first in range(0, len(files), _FILES_A_STREAM)
        ]

    def negatives(self, *phrases: str) -> list["Stream"]:
        """Return the streams in which a detection of one of `phrases` is a false alarm."""
        others = [other for other in self.phrases if other not in phrases]
        return [
            *self.background("librispeech"),
            *(self.stream(f"words/{word}", Condition.CLEAN) for word in NEGATIVE_WORDS),
            *(self.phrase(other, condition) for other in others for condition in AS_NEGATIVES),
        ]

    def everything(self) -> list["Stream"]:
        """Return all the test audio. None of it holds a lamp's command."""
        words = [word for word in self.folders("words") if word not in NEGATIVE_WORDS]
        kinds = self.folders("background")
        return [
            *self.negatives(),
            *(self.stream(f"words/{word}", Condition.CLEAN) for word in words),
            *(stream for kind in kinds for stream in self.background(f"background/{kind}")),
        ]


@dataclass(frozen=True)
class Stream:
    """Clips in one condition, one after another. The same files always give the same samples."""

    data: Data
    folder: str
    condition: Condition
    files: tuple[Path, ...]

    def __str__(self) -> str:
        return f"{self.files[0].relative_to(self.data.root)} and on, {self.condition}"

    @cached_property
    def identity(self) -> str:
        """All that the samples depend on, wherever the data folder lies."""
        sizes = [(path.name, path.stat().st_size) for path in (*self.files, *self._additions)]
        return repr((RECIPE_VERSION, self.folder, self.condition.value, sizes))

    @cached_property
    def _additions(self) -> tuple[Path, ...]:
        """The files that are mixed in."""
        kitchen = self.data.root / "kitchen.flac"
        match self.condition:
            case Condition.NOISE:
                return (kitchen,)
            case Condition.FAR:
                return (kitchen, *self.data.files("rooms", (".mat",)))
            case Condition.AFTER_SPEECH:
                return self.data.files("librispeech")
            case Condition.THEN_ON | Condition.THEN_OFF:
                return self.data.files(f"words/{self.condition}")
        return ()

    def _spoken(self, clip: Signal, random: np.random.Generator) -> tuple[Signal, int]:
        """Return what is said, and how many samples of it follow the end of the speech."""
        last = clip
        if self.condition is Condition.AFTER_SPEECH:
            speech = _clip(_pick(self._additions, random))
            before = mixing.random_piece(speech, _SPEECH_BEFORE_S * SAMPLE_RATE, random)
            clip = np.concatenate([mixing.scaled(before), mixing.from_onset(clip)])
        elif self.condition in SPLICED:
            last = _clip(_pick(self._additions, random))
            clip = mixing.spliced(clip, last)
        return clip, len(last) - mixing.speech_span(last)[1]

    def _picked_up(self, signal: Signal, random: np.random.Generator) -> Signal:
        """Return what the microphone makes of it."""
        if self.condition is Condition.FAR:
            signal = mixing.in_room(signal, self.data.rooms[random.integers(len(self.data.rooms))])
        if self.condition in (Condition.NOISE, Condition.FAR):
            noise = mixing.random_piece(self.data.kitchen, len(signal), random)
            signal = mixing.with_noise(signal, noise)
        if self.condition in _PEAKS:
            signal = mixing.scaled(signal, _PEAKS[self.condition])
        if self.condition is Condition.OFFSET:
            signal = np.add(signal, _DC_OFFSET, dtype=np.float32)
        if self.condition is Condition.DIGITAL_SILENCE:
            return signal
        return mixing.with_microphone_noise(signal, random)

    @property
    def padding_s(self) -> int:
        """On each side of each clip."""
        return 0 if self.condition is Condition.BACKGROUND else mixing.PAD_S

    def _pieces(self) -> Iterator[tuple[Samples, int]]:
        random = np.random.default_rng(zlib.crc32(str(self).encode()))
        padding = self.padding_s * SAMPLE_RATE
        for path in self.files:
            signal, unspoken = self._spoken(_clip(path), random)
            heard = self._picked_up(np.pad(signal, padding), random)
            yield audio.to_samples(heard), unspoken + padding

    def mix(self) -> tuple[Samples, Spans]:
        pieces, unspoken = zip(*self._pieces(), strict=True)
        ends = np.cumsum([len(piece) for piece in pieces])
        spans = np.zeros(len(pieces), SPAN)
        spans["end"], spans["said"] = ends / SAMPLE_RATE, (ends - unspoken) / SAMPLE_RATE
        spans["start"][1:] = spans["end"][:-1]
        return np.concatenate(pieces), spans
