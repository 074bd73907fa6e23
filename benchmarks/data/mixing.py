"""Signal processing for the test audio. Signals are floats whose full scale is 1."""

from collections.abc import Iterator
from contextlib import suppress
from fractions import Fraction
from pathlib import Path

import av
import numpy as np
import soxr
from scipy.io import loadmat
from scipy.signal import butter, fftconvolve, sosfilt

from wakelamp import audio
from wakelamp.audio.endpoints import speech_samples
from wakelamp.engine.frontend import SAMPLE_RATE
from wakelamp_training.waveforms import Signal, scaled, with_noise

KITCHEN_SNR_DB = 10
SPEECH_RANGE_DB = 20
LEAD_IN = SAMPLE_RATE * 50 // 1000
SPLICE_GAP = SAMPLE_RATE * 100 // 1000

_ROOM_RATE_HZ, _ROOM_S = 48000, 0.5
_TELEPHONE_HZ = 300, 3400


def read(path: Path) -> Signal:
    return scaled(audio.read(path).astype(np.float32))


def read_room(path: Path) -> Signal:
    """Return the start of an impulse response of the Aachen database."""
    response = loadmat(path)["h_air"].ravel()[: int(_ROOM_S * _ROOM_RATE_HZ)]
    return np.asarray(soxr.resample(response, _ROOM_RATE_HZ, SAMPLE_RATE))


def speech_span(signal: Signal) -> tuple[int, int]:
    return speech_samples(signal, SPEECH_RANGE_DB)


def from_onset(signal: Signal) -> Signal:
    return signal[max(0, speech_span(signal)[0] - LEAD_IN) :]


def spliced(first: Signal, second: Signal) -> Signal:
    """Join two words, the first cut 100 ms after its end."""
    cut = first[: speech_span(first)[1] + SPLICE_GAP]
    return np.concatenate([cut, from_onset(second)])


def _filtered(signal: Signal, *filters: tuple[str, str]) -> Signal:
    """Run FFmpeg's filters, each with its options."""
    graph = av.filter.Graph()
    source = graph.add_abuffer(
        format="flt", layout="mono", sample_rate=SAMPLE_RATE, time_base=Fraction(1, SAMPLE_RATE)
    )
    added = (graph.add(*one) for one in (*filters, ("aformat", "flt")))
    graph.link_nodes(source, *added, graph.add("abuffersink")).configure()
    padded = np.pad(signal, (0, SAMPLE_RATE // 4))  # a filter may drop its last window
    frame = av.AudioFrame.from_ndarray(padded[None], "flt", "mono")
    frame.sample_rate = SAMPLE_RATE
    graph.push(frame)
    graph.push(None)

    def pieces() -> Iterator[Signal]:
        with suppress(EOFError):
            while True:
                yield graph.pull().to_ndarray()[0].astype(np.float32)

    return np.concatenate([*pieces()])


def at_speed(signal: Signal, speed: float) -> Signal:
    """Change the pace and keep the pitch, by waveform-similarity overlap-add."""
    return scaled(_filtered(signal, ("atempo", str(speed)))[: round(len(signal) / speed)])


def by_telephone(signal: Signal) -> Signal:
    band = butter(6, _TELEPHONE_HZ, "bandpass", fs=SAMPLE_RATE, output="sos")
    return scaled(sosfilt(band, signal).astype(np.float32))


def processed(signal: Signal) -> Signal:
    """Suppress the noise, and then even out the level, as a headset or a phone does."""
    filters = ("afftdn", "nr=20:nf=-35:tn=1"), ("dynaudnorm", "f=50:g=5:m=10")
    return scaled(_filtered(signal, *filters)[: len(signal)])


def random_piece(signal: Signal, length: int, random: np.random.Generator) -> Signal:
    """Return `length` samples from anywhere in a signal, which is repeated if it is too short."""
    start = random.integers(max(1, len(signal) - length))
    return np.resize(signal[start : start + length], length)


def hum(length: int, random: np.random.Generator) -> Signal:
    """A transformer's: ten harmonics of 100 or 120 Hz, the nth at 1/n, in random phases."""
    harmonics = np.arange(1, 11)
    spectrum = np.zeros(SAMPLE_RATE // 2 + 1, complex)  # of one second, so a bin is 1 Hz
    phases = np.exp(2j * np.pi * random.random(len(harmonics)))
    spectrum[random.choice([100, 120]) * harmonics] = phases / harmonics
    return np.resize(np.fft.irfft(spectrum).astype(np.float32), length)


def alarm(length: int, random: np.random.Generator) -> Signal:
    """A tone of 1 to 3.5 kHz, on for half of the time, in one to four beeps a second."""
    times_s = np.arange(length) / SAMPLE_RATE
    is_on = (times_s * random.uniform(1, 4) + random.random()) % 1 < 0.5
    tone = np.sin(2 * np.pi * random.uniform(1000, 3500) * times_s)
    return np.multiply(tone, is_on, dtype=np.float32)


def in_kitchen(signal: Signal, kitchen: Signal, random: np.random.Generator) -> Signal:
    return with_noise(signal, random_piece(kitchen, len(signal), random), KITCHEN_SNR_DB)


def in_room(signal: Signal, response: Signal) -> Signal:
    return scaled(fftconvolve(signal, response)[: len(signal)])
