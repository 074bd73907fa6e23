"""The computer's microphone, as 16 kHz mono samples."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from queue import Empty, SimpleQueue
from threading import Thread
from typing import Any

import numpy as np
import soxr
from numpy.typing import NDArray

from wakelamp.audio import to_samples
from wakelamp.engine.frontend import SAMPLE_RATE, STEP_S, Samples
from wakelamp.errors import InputError

STALL_S = 5.0  # with no samples at all. A Bluetooth headset takes a few seconds to start.
_LATENCY_S = 0.1  # how late this process may be before the driver drops samples

_Pieces = SimpleQueue[tuple[NDArray[np.float32], bool]]  # samples, and whether some were lost

_log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Device:
    index: int
    name: str
    rate_hz: int
    is_default: bool


def _sounddevice() -> Any:
    """Import it on demand: that loads PortAudio, and opens every device once."""
    try:
        import sounddevice
    except OSError as error:
        raise InputError(
            "The microphone needs PortAudio, which is not installed. On Debian or Ubuntu, run: "
            "sudo apt install libportaudio2"
        ) from error
    return sounddevice


def devices() -> list[Device]:
    """Return the devices that can record."""
    library = _sounddevice()
    default, _ = library.default.device
    return [
        Device(index, found["name"], round(found["default_samplerate"]), index == default)
        for index, found in enumerate(library.query_devices())
        if found["max_input_channels"] > 0
    ]


def choose(wanted: str | None = None) -> Device:
    """Return the default device, or the one that has this number, name or part of a name."""
    known = devices()
    if not known:
        raise InputError("No microphone was found. Plug one in, and check the sound settings.")
    if wanted is None:
        return max(known, key=lambda device: device.is_default)
    text = wanted.strip().casefold()
    if text.isdecimal():
        matches = [device for device in known if str(device.index) == text]
    else:
        partly = [device for device in known if text in device.name.casefold()]
        matches = [device for device in partly if text == device.name.casefold()] or partly
    if len(matches) == 1:
        return matches[0]
    choices = ", ".join(f"{device.index} ({device.name})" for device in matches or known)
    cause = "several microphones match" if matches else "there is no such microphone"
    raise InputError(f"--device {wanted}: {cause}. Use one of {choices}.")


def _blocks(device: Device, pieces: _Pieces) -> Iterator[Samples]:
    resampler = soxr.ResampleStream(device.rate_hz, SAMPLE_RATE, 1)
    while True:
        try:
            signal, lost = pieces.get(timeout=STALL_S)
        except Empty:
            raise InputError(
                f'The microphone "{device.name}" has stopped. Check that it is plugged in.'
            ) from None
        if lost:
            _log.warning("The computer is too busy, and lost some of the microphone's samples.")
        if len(block := to_samples(resampler.resample_chunk(signal))):
            yield block


def _close(recorder: Any) -> None:
    """PortAudio may wait for ever on a device that has gone, so it is not waited for long."""
    closer = Thread(target=recorder.close, daemon=True)
    closer.start()
    closer.join(STALL_S)


@contextmanager
def stream(device: Device) -> Iterator[Iterator[Samples]]:
    """Record, at the device's own rate, and give endless blocks of about 30 ms.

    Samples queue up from the moment that this is entered, so a slow reader loses none.
    """
    library = _sounddevice()
    pieces: _Pieces = SimpleQueue()

    def take(frames: NDArray[np.float32], _count: int, _time: Any, status: Any) -> None:
        pieces.put((frames[:, 0].copy(), status.input_overflow))

    try:
        recorder = library.InputStream(
            device=device.index,
            samplerate=device.rate_hz,
            channels=1,
            blocksize=round(device.rate_hz * STEP_S),
            latency=_LATENCY_S,
            callback=take,
        )
        try:
            recorder.start()
            yield _blocks(device, pieces)
        finally:
            _close(recorder)
    except library.PortAudioError as error:
        raise InputError(
            f'The microphone "{device.name}" cannot be opened ({error.args[0]}). Close the program '
            "that is using it, or choose another with --device."
        ) from error
