"""The Python API: load a model, feed samples, get events."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from os import PathLike
from pathlib import Path
from threading import Lock

import numpy as np
import soxr
from numpy.typing import NDArray

from wakelamp import audio
from wakelamp.audio.mixing import Downmixer
from wakelamp.engine.binding import Detection
from wakelamp.engine.frontend import SAMPLE_RATE, Samples
from wakelamp.engine.listener import Listener, rounded
from wakelamp.errors import InputError
from wakelamp.lamp import settings as lamp_toml
from wakelamp.lamp import streaming
from wakelamp.lamp.definition import Lamp, configure
from wakelamp.language.word_graph import Value

Signal = NDArray[np.int16] | NDArray[np.floating]

_RATES_HZ = range(4_000, 768_001)
_LOUDEST = 100  # times full scale. Floats may pass 1, but not by 40 dB.
_MAX_CHANNELS = 32
_INT16 = np.dtype(np.int16)


@dataclass(frozen=True)
class Event:
    """A phrase that was heard."""

    time_s: float  # from the start of the stream
    phrase: str  # the name and the wording that was heard, in lower case
    score: float  # higher is surer
    action: str | None  # its key under [commands] or [intents], or None for any other phrase
    slots: dict[str, Value] = field(default_factory=dict, hash=False)  # those that were said
    is_correction: bool = False  # the event before was only the start of this sentence: undo it
    kind: str = "detection"  # with `feedback`, it may also be "heard_name" or "not_understood"


def _check_form(samples: Signal) -> None:
    """Say why these samples would be misheard, if they would."""
    if not isinstance(samples, np.ndarray):
        raise InputError("Samples must be an array. For bytes, use numpy.frombuffer(data, '<i2').")
    if samples.dtype != _INT16 and samples.dtype.kind != "f":
        raise InputError(f"Samples of type {samples.dtype} have no set scale. Use int16 or float.")
    if samples.ndim != 1 and not (samples.ndim == 2 and 0 < samples.shape[1] <= _MAX_CHANNELS):
        raise InputError(f"Samples have the shape {samples.shape}. Use (time,) or (time, channel).")


def _scaled(samples: Signal) -> tuple[NDArray[np.float32], bool]:
    """Return a signal whose full scale is 1, and whether it stays within that."""
    if samples.dtype == np.int16:
        return np.multiply(samples, 1 / 32768, dtype=np.float32), True
    signal = np.asarray(samples, np.float32)
    peak = np.abs(signal).max(initial=0)
    if not peak < _LOUDEST:  # true for NaN too
        raise InputError("Float samples lie far outside -1 to 1. Scale them, or use int16.")
    return signal, bool(peak <= 1)


class Detector:
    """The chip's engine on one stream of audio. Make one with `load`. Threads take turns at it."""

    def __init__(
        self,
        lamp: Lamp,
        switch: int = 0,
        sample_rate: int = SAMPLE_RATE,
        *,
        feedback: bool = False,
        learn: bool = False,
        learned: bytes | None = None,
    ) -> None:
        lamp.check_switch(switch, "switch")
        if sample_rate not in _RATES_HZ:
            raise InputError(f"sample_rate is {sample_rate!r}. Give it in hertz, such as 44100.")
        if not isinstance(learned, bytes | bytearray | memoryview | None):
            raise InputError("learned must be the bytes of Detector.learned. Read a file first.")
        self._lamp, self._switch, self._feedback, self._learns = lamp, switch, feedback, bool(learn)
        phrases = lamp.phrases_at(switch).items()
        self._numbers = {text: number for number, phrase in phrases for text in phrase.texts}
        self._lock = Lock()  # over the listener, the downmixer and the resampler
        self._listener = self._new_listener(bytes(learned or b""))
        self._downmix = Downmixer()
        self._resampler = None
        if sample_rate != SAMPLE_RATE:
            self._resampler = soxr.ResampleStream(sample_rate, SAMPLE_RATE, 1)

    def _new_listener(self, learned: bytes) -> Listener:
        listener = Listener(self._lamp.image, self._switch, feedback=self._feedback)
        if self._learns or learned:
            listener.use_templates(learns=self._learns)
        if learned:
            listener.load(learned)
        return listener

    @property
    def learned(self) -> bytes:
        """What it has learnt, for `load(learned=...)`. A command is in it 10 s later, or after
        `finish`. A detector that neither learns nor was given any has no bytes."""
        with self._lock:
            return self._listener.save()

    def judge(self, *, was_meant: bool) -> None:
        """Say whether the latest command or near miss of the last 10 s was meant, as a lamp's
        button does. That decides whether it is learnt."""
        with self._lock:
            self._listener.judge(was_meant=was_meant)

    @property
    def thresholds(self) -> dict[str, float]:
        """The phrases that it listens for, and the score that each must pass."""
        return {text: self._lamp.phrases[at].threshold for text, at in self._numbers.items()}

    @property
    def scores(self) -> dict[str, float]:
        """Each phrase's highest score in the latest samples. A command's wordings share one."""
        with self._lock:
            return {text: self._listener.score(at) for text, at in self._numbers.items()}

    def _event(self, found: Detection) -> Event:
        action = self._lamp.phrases[found.phrase].action if found.kind == "detection" else None
        said = found.time_s, found.text, found.score, action
        return Event(*said, found.slots, found.is_correction, found.kind)

    def _run(self, samples: Samples) -> list[Event]:
        return [Event(*found) for found in self._listener.feed(samples)]

    def _converted(self, samples: Signal) -> Samples:
        """A step of NumPy's costs a tenth of the engine's time for a block, so skip what it can."""
        if samples.ndim == 2 and samples.shape[1] == 1:
            samples = samples[:, 0]
        is_plain = samples.ndim == 1 and self._downmix.peak == 1
        if is_plain and not self._resampler:
            if samples.dtype == _INT16:
                return np.ascontiguousarray(samples, _INT16)
            if (whole := rounded(samples)) is not None:
                return whole
        signal, fits = _scaled(samples)
        if not (is_plain and fits):
            signal = self._downmix(signal[:, np.newaxis] if signal.ndim == 1 else signal)
        if self._resampler:
            signal = self._resampler.resample_chunk(signal)
        return audio.to_samples(signal)

    def feed(self, samples: Signal) -> list[Event]:
        """Take any number of samples: int16, or floats from -1 to 1. Channels are averaged."""
        # The usual block is ready as it is, and each step spared counts if it is short.
        is_usual = (
            type(samples) is np.ndarray and samples.dtype is _INT16 and samples.strides == (2,)
        )
        if not is_usual:
            _check_form(samples)
        with self._lock:
            is_ready = is_usual and not self._resampler and self._downmix.peak == 1
            found = self._listener.feed(samples if is_ready else self._converted(samples))
        return [Event(*one) for one in found] if found else []

    def finish(self) -> list[Event]:
        """End the stream, which decides a phrase at its very end. The next starts at 0 s.

        It forgets the near misses, and keeps what was learnt.
        """
        with self._lock:
            events = []
            if self._resampler:
                last = self._resampler.resample_chunk(np.empty(0, np.float32), last=True)
                events = self._run(audio.to_samples(last))
                self._resampler.clear()
            self._downmix = Downmixer()
            return events + [Event(*found) for found in self._listener.finish()]

    def _detect_with_templates(self, path: Path) -> Iterator[Event]:
        learned = self.learned
        listener = self._new_listener(learned)
        for block in audio.blocks(path):
            yield from (Event(*found) for found in listener.feed(np.ascontiguousarray(block)))
        last = listener.finish()
        if (now := listener.save()) != learned:
            with self._lock:
                self._listener.load(now)
        yield from (Event(*found) for found in last)

    def detect(self, path: str | PathLike[str]) -> Iterator[Event]:
        """Yield the events of an audio file, which is a stream of its own.

        It starts from what has been learnt when its first event is asked for. If it learns
        anything, its result replaces that at the file's end, so read one stream at a time.
        """
        if self.learned:
            return self._detect_with_templates(Path(path))
        heard = streaming.hear(self._lamp, Path(path), self._switch)
        return map(self._event, streaming.detections(heard, feedback=self._feedback))


def load(
    model: str | PathLike[str] | None = None,
    *,
    phrases: str | Sequence[str] = (),
    settings: str | PathLike[str] | None = None,
    switch: int = 0,
    sample_rate: int = SAMPLE_RATE,
    names: str | Sequence[str] | None = None,
    group: str | None = None,
    commands: Mapping[str, str | Sequence[str]] | None = None,
    intents: Mapping[str, str | Sequence[str]] | None = None,
    lists: Mapping[str, Sequence[Value] | Mapping[str, Value]] | None = None,
    language: str | None = None,
    sensitivity: float | None = None,
    feedback: bool = False,
    learn: bool = False,
    learned: bytes | None = None,
) -> Detector:
    """Return a detector. `model`, `phrases`, `switch` and `feedback` are `detect`'s options.

    `settings` names a `lamp.toml`. With none, it is the default lamp, whatever the current folder.
    The arguments from `names` to `sensitivity` take the place of that file's keys.
    With `learn` it learns the voices that it obeys, as a lamp does. It starts from `learned`.
    """
    chosen = lamp_toml.Settings() if settings is None else lamp_toml.read(Path(settings))
    keys: dict[str, object] = {
        "names": [names] if isinstance(names, str) else names,
        "group": group,
        "language": language,
    }
    keys |= {"commands": commands, "intents": intents, "lists": lists, "sensitivity": sensitivity}
    chosen = lamp_toml.changed(chosen, {key: one for key, one in keys.items() if one is not None})
    texts = [phrases] if isinstance(phrases, str) else phrases
    try:
        lamp = configure(chosen, None if model is None else Path(model), texts, "phrases")
    except InputError as error:
        source, _, fault = str(error).partition(": ")
        if source == str(lamp_toml.FILE):  # it may have another name, or there may be none
            raise InputError(fault if settings is None else f"{settings}: {fault}") from error
        raise
    return Detector(lamp, switch, sample_rate, feedback=feedback, learn=learn, learned=learned)
