"""The test audio: a data folder, and the long streams that are rendered from it and cached."""

import zlib
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cache, cached_property
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np
from numpy.typing import NDArray

from benchmarks.data import conditions, mixing
from benchmarks.data.conditions import ORDERS_SNR_DB, Condition, Renderer, Spans
from wakelamp.audio import endpoints
from wakelamp.audio.files import is_audio
from wakelamp.audio.folders import files_under
from wakelamp.commands import complain
from wakelamp.engine.frontend import SAMPLE_RATE, Power, Samples, mel_power
from wakelamp.errors import InputError
from wakelamp.support.cache import cached_file, digest
from wakelamp.support.storage import file_hash
from wakelamp_training import waveforms

NEGATIVE_WORDS = ("down", "go", "left", "no", "right", "stop", "up", "yes")
SPLICED_NAME = "jarvis"

AS_NEGATIVES = (Condition.CLEAN, Condition.NOISE, Condition.FAR)
MAIN = (*AS_NEGATIVES, Condition.AFTER_SPEECH)
SPLICED = (Condition.THEN_ON, Condition.THEN_OFF)
_NOT_ROBUSTNESS = (Condition.BACKGROUND, Condition.TALKER, *MAIN, *SPLICED, *ORDERS_SNR_DB)
ROBUSTNESS = tuple(one for one in Condition if one not in _NOT_ROBUSTNESS)

_FILES_A_STREAM = 500  # of background, so that a stream fits in memory

Arrays = Mapping[str, NDArray[Any]]
Times = NDArray[np.float64]  # in order, in seconds from a stream's start


@dataclass(frozen=True)
class Data:
    """A data folder. With a `limit`, only so many files of each part are used: for a trial."""

    root: Path
    limit: int | None = None

    def files(self, folder: str, is_wanted: Callable[[Path], bool] = is_audio) -> tuple[Path, ...]:
        every = files_under(self.root / folder) if (self.root / folder).is_dir() else []
        if not (found := [*filter(is_wanted, every)]):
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

    @property
    def kitchen(self) -> Path:
        return self.root / "kitchen.flac"

    @cached_property
    def phrases(self) -> list[str]:
        return [folder.replace("-", " ") for folder in self.folders("phrases")]

    def stream(self, folder: str, condition: Condition) -> "Stream":
        return Stream(self, condition, self.files(folder))

    def phrase(self, text: str, condition: Condition) -> "Stream":
        return self.stream(f"phrases/{text.replace(' ', '-')}", condition)

    def background(self, folder: str) -> list["Stream"]:
        files = self.files(folder)
        return [
            Stream(self, Condition.BACKGROUND, files[first : first + _FILES_A_STREAM])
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


@cache
def _content_hash(path: Path, _changed_ns: int) -> str:
    return file_hash(path)


@cache
def front_end_key() -> str:
    """Know the front end by its output, so that other changes to the engine cost nothing."""
    probe = np.random.default_rng(0).integers(-8000, 12000, SAMPLE_RATE // 4, np.int16)
    return digest(mel_power(np.pad(probe, SAMPLE_RATE // 4)))


@dataclass(frozen=True)
class Stream:
    """Clips in one condition, one after another. The same files always give the same samples."""

    data: Data
    condition: Condition
    files: tuple[Path, ...]

    def __str__(self) -> str:
        return f"{self.files[0].relative_to(self.data.root).as_posix()} and on, {self.condition}"

    @cached_property
    def _seed(self) -> int:
        return zlib.crc32(str(self).encode())

    @cached_property
    def _additions(self) -> tuple[Path, ...]:
        match self.condition:
            case Condition.NOISE | Condition.KITCHEN_12 | Condition.KITCHEN_6:
                return (self.data.kitchen,)
            case Condition.FAR | Condition.PROCESSED:
                return (
                    self.data.kitchen,
                    *self.data.files("rooms", lambda path: path.suffix == ".mat"),
                )
            case Condition.AFTER_SPEECH | Condition.TALKER | Condition.LOUD_TALKER:
                return self.data.files("librispeech")
            case Condition.THEN_ON | Condition.THEN_OFF:
                return self.data.files(f"words/{self.condition}")
        return ()

    def _recipe(self) -> object:
        return conditions, mixing, waveforms, endpoints, self.condition.value, self._seed

    @cached_property
    def _key(self) -> str:
        """All that the samples depend on, wherever the data folder lies."""
        hashes = [
            [_content_hash(path, path.stat().st_mtime_ns) for path in paths]
            for paths in (self.files, self._additions)
        ]
        return digest(self._recipe(), hashes)

    def cached(
        self, kind: str, key: object, compute: Callable[[], Arrays], name: str
    ) -> NDArray[Any]:
        """Return one array of a result. `key` is all that it depends on but this stream."""

        def write(file: BinaryIO) -> None:
            complain(f"{kind}: {self}")
            np.savez(file, allow_pickle=False, **compute())

        with np.load(cached_file(f"benchmark/{kind}", (self._key, key), write)) as arrays:
            array: NDArray[Any] = arrays[name]
        return array

    def _rendered_by(self, renderer: Renderer) -> tuple[Samples, Spans]:
        return renderer.render(self.files)

    def _render(self) -> tuple[Samples, Spans]:
        random = np.random.default_rng(self._seed)
        return self._rendered_by(Renderer(self.condition, random, self._additions))

    def samples(self) -> Samples:
        """Only the peers need these, which are twice the size of the mel power."""
        return self.cached("audio", (), lambda: {"samples": self._render()[0]}, "samples")

    def _analyse(self) -> Arrays:
        samples, spans = self._render()
        return {"power": mel_power(samples), "spans": spans}

    @cached_property
    def spans(self) -> Spans:
        return self.cached("power", front_end_key(), self._analyse, "spans")

    def power(self) -> Power:
        return self.cached("power", front_end_key(), self._analyse, "power")

    @property
    def hours(self) -> float:
        """The length of its recordings. The padding between them proves nothing."""
        return float(self.spans["end"][-1] - 2 * self.condition.padding_s * len(self.files)) / 3600
