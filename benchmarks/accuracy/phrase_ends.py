"""How near `wakelamp label` comes to the ends of phrases that were laid at known places."""

import zlib
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache

import numpy as np

from benchmarks.data import mixing
from benchmarks.data.conditions import Condition
from benchmarks.data.streams import Data
from wakelamp import audio
from wakelamp.audio.endpoints import loud_frames, speech_energy
from wakelamp.engine.frontend import FRAME_S, HOP, SAMPLE_RATE, Samples, mel_power
from wakelamp.lamp.definition import assemble
from wakelamp.lamp.model import Model
from wakelamp.lamp.settings import Settings
from wakelamp.recordings.phrase_finder import Finder
from wakelamp_training import waveforms
from wakelamp_training.waveforms import Signal

SCENES = ("quiet", "noise", "between speech", "three takes", "run-on speech")
TOLERANCE_S = 0.1

_FLOOR_DB = 36  # in a recording whose background is louder, the end is not known
_LONGEST_PAUSE_FRAMES = 30  # a sound further away is a click or a breath
_CLICK_FRAMES, _BREATH_DB = 5, 20
_MARGIN_FRAMES = 15  # of the recording, kept on each side

_cached_files, _cached_read = cache(Data.files), cache(mixing.read)


@dataclass(frozen=True)
class Take:
    signal: Signal
    start: int  # of the phrase, in samples
    end: int


@dataclass(frozen=True)
class Result:
    phrase: str
    scene: str
    ends: int
    within_tolerance: int  # a phrase that was not found is not
    extra_labels: int
    clips: int
    doubtful_clips: int


def take(samples: Samples) -> Take | None:
    """Cut the phrase out of a recording of it alone. Returns None if its end cannot be known."""
    level = speech_energy(mel_power(samples))
    if np.percentile(level, 20) > level.max() * 10 ** (-_FLOOR_DB / 10):
        return None
    loud = loud_frames(level)
    runs = np.split(loud, np.flatnonzero(np.diff(loud) > _LONGEST_PAUSE_FRAMES) + 1)
    run = max(runs, key=lambda frames: level[frames].sum())
    # A last sound that is apart, and brief or faint, may be a consonant, a breath or a click.
    last = np.split(run, np.flatnonzero(np.diff(run) > 3) + 1)[-1]
    if len(last) < _CLICK_FRAMES or level[last].max() < level.max() * 10 ** (-_BREATH_DB / 10):
        return None
    first, start, end = max(run[0] - _MARGIN_FRAMES, 0), run[0], run[-1] + 1
    cut = samples[first * HOP : (end + _MARGIN_FRAMES) * HOP].astype(np.float32)
    return Take(waveforms.scaled(cut), (start - first) * HOP, (end - first) * HOP)


def _speech(data: Data, random: np.random.Generator) -> Signal:
    """Two seconds of read speech that begin and end with sound."""
    files = _cached_files(data, "librispeech")
    signal = mixing.read(files[random.integers(len(files))])
    signal = signal[mixing.speech_span(signal)[0] :][: 2 * SAMPLE_RATE]
    return waveforms.scaled(signal[: mixing.speech_span(signal)[1]])


def compose(
    scene: str, takes: list[Take], data: Data, random: np.random.Generator
) -> tuple[Samples, list[float]]:
    """Return a clip, and when its phrases end."""

    def samples(least_s: float, most_s: float) -> int:
        return round(random.uniform(least_s, most_s) * SAMPLE_RATE)

    signal, ends = np.zeros(20 * SAMPLE_RATE + sum(len(one.signal) for one in takes), "f4"), [0]
    has_speech = scene.endswith("speech")
    for one in takes:
        at = ends[-1] + (samples(3, 4) if has_speech else samples(0.4, 1.5))
        signal[at : at + len(one.signal)] += one.signal
        ends.append(at + one.end)
    if has_speech:
        gap_s = (0, 0.05) if scene == "run-on speech" else (0.15, 0.6)
        before, after = _speech(data, random), _speech(data, random)
        signal[: at + one.start - samples(*gap_s)][-len(before) :] += before
        signal[ends[-1] + samples(*gap_s) :][: len(after)] += after
    signal = signal[: ends[-1] + (3 * SAMPLE_RATE if has_speech else samples(0.3, 2))]
    if scene == "noise":
        signal = mixing.in_kitchen(signal, _cached_read(data.kitchen), random)
    clip = audio.to_samples(waveforms.with_microphone_noise(signal, random))
    return clip, [end / SAMPLE_RATE for end in ends[1:]]


def clips(phrase: str, scene: str, data: Data) -> Iterator[tuple[Samples, list[float]]]:
    random = np.random.default_rng(zlib.crc32(f"{phrase} {scene}".encode()))
    files = data.phrase(phrase, Condition.CLEAN).files
    takes = [one for path in files if (one := take(audio.read(path)))]
    count = 3 if scene == "three takes" else 1
    for first in range(0, len(takes), count):
        yield compose(scene, takes[first : first + count], data, random)


def measure(model: Model, data: Data) -> Iterator[Result]:
    """Measure how often `wakelamp label` puts a phrase's end within 100 ms of the true one."""
    for phrase in data.phrases:
        finder = Finder(assemble(Settings(), model, [phrase]))
        for scene in SCENES:
            counts = np.zeros(5, int)
            for samples, ends in clips(phrase, scene, data):
                found = finder.find(samples)
                errors = np.abs(np.subtract.outer(ends, [label.end_s for label in found.labels]))
                near = (errors <= TOLERANCE_S + FRAME_S / 100).any(axis=1).sum()
                extra = (errors > 0.5).all(axis=0).sum()
                counts += len(ends), near, extra, 1, found.doubt is not None
            yield Result(phrase, scene, *counts.tolist())
