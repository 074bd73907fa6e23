"""One stream of a client's raw audio, through a detector."""

from dataclasses import dataclass

import numpy as np

from wakelamp.detector import Detector, Event, Signal
from wakelamp.engine.frontend import STEP_S
from wakelamp.errors import InputError
from wakelamp.lamp.definition import Lamp

_MAX_CHANNELS = 32


@dataclass(frozen=True)
class Format:
    """Little-endian integer samples, as in a WAV file."""

    rate: int  # hertz
    width: int  # bytes in a sample
    channels: int

    def __post_init__(self) -> None:
        are_whole = all(type(value) is int for value in (self.rate, self.width, self.channels))
        if not (are_whole and 1 <= self.width <= 4 and 1 <= self.channels <= _MAX_CHANNELS):
            raise InputError(
                f"The audio's format is not valid. Give a rate in hertz, a width of 1 to 4 bytes "
                f"and 1 to {_MAX_CHANNELS} channels."
            )

    def decode(self, frames: bytes | bytearray) -> Signal:
        """Return [time, channel]. Wide samples become floats, so that quiet ones are rounded."""
        if self.width == 2:
            return np.frombuffer(frames, "<i2").reshape(-1, self.channels)
        words = np.zeros((len(frames) // self.width, 4), np.uint8)
        words[:, 4 - self.width :] = np.frombuffer(frames, np.uint8).reshape(-1, self.width)
        if self.width == 1:  # which alone is unsigned
            words[:, 3] ^= 0x80
        return words.view("<i4").reshape(-1, self.channels).astype(np.float32) / 2**31


class Stream:
    """Takes chunks that may be cut anywhere, even within a sample."""

    def __init__(self, lamp: Lamp, form: Format, start_ms: float) -> None:
        self._format = form
        self._detector = Detector(lamp, sample_rate=form.rate)
        self._frame_bytes = form.width * form.channels
        self._step_bytes = (
            round(STEP_S * form.rate) * self._frame_bytes
        )  # no less can give an event
        self._bytes_per_ms = form.rate * self._frame_bytes / 1000
        self._waiting = bytearray()
        self._received_bytes = 0
        self._start_ms = start_ms

    def timestamp(self, event: Event) -> int:
        """When it was heard, in milliseconds on the client's clock."""
        return round(self._start_ms + 1000 * event.time_s)

    @property
    def end_ms(self) -> float:
        return self._start_ms + self._received_bytes / self._bytes_per_ms

    def _feed_whole(self, unit_bytes: int) -> list[Event]:
        whole = len(self._waiting) - len(self._waiting) % unit_bytes
        ready, self._waiting = self._waiting[:whole], self._waiting[whole:]
        return self._detector.feed(self._format.decode(ready))

    def feed(self, chunk: bytes, timestamp: float | None) -> list[Event]:
        """`timestamp` is that of the chunk's start. The client's clock may jump between chunks."""
        if timestamp is not None:
            self._start_ms = timestamp - self._received_bytes / self._bytes_per_ms
        self._received_bytes += len(chunk)
        self._waiting += chunk
        return self._feed_whole(self._step_bytes) if len(self._waiting) >= self._step_bytes else []

    def finish(self) -> list[Event]:
        return self._feed_whole(self._frame_bytes) + self._detector.finish()
