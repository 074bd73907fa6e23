"""Takes for a lamp to learn from, and one that only a lamp which has learnt them obeys."""

from functools import cache
from itertools import product

import numpy as np
import soxr

import wakelamp
from tests.support.voices import RATE, said, scene
from wakelamp.engine.frontend import HOP, STEP_FRAMES

NAME = "Matilda"
ON, OFF = f"{NAME}, turn on the light", f"{NAME}, turn off the light"
KEEN = {"names": (NAME,), "sensitivity": 0.9}  # so that no clear take is missed
STRICT = {"names": (NAME,), "sensitivity": 0.4}
STEP_SAMPLES = STEP_FRAMES * HOP
PAUSE_S = 4  # after which the next command undoes nothing


def _events(detector, samples):
    return detector.feed(samples) + detector.finish()


def hear(detector, samples):
    return [event.action for event in _events(detector, samples)]


def _take(speech, seed=0):
    """It lasts whole steps, so that it is heard alike wherever it is repeated."""
    samples = scene(0.8, speech, 1.0, noise=0.002, seed=seed)[0]
    return samples[: len(samples) // STEP_SAMPLES * STEP_SAMPLES]


@cache
def odd_voice():
    """ON, played so fast that a STRICT lamp just misses it and a KEEN one obeys, whatever the
    model. A real speaker's accent does the same."""
    detector = wakelamp.load(names=NAME, sensitivity=1)
    whole = ON.replace(",", "").lower()
    for voice, rate_hz in product(("slt", "awb", "rms", "kal16"), range(18_000, 28_000, 100)):
        speech = soxr.resample(said(ON, voice, 0.1), rate_hz, RATE)
        take = _take(speech)
        events = _events(detector, take) + _events(detector, np.tile(take, 3))
        if sum(one.phrase == whole and -1.8 < one.score < 0 for one in events) == 4:
            return speech
    raise AssertionError("no voice is just too odd")


def near_miss():
    return _take(odd_voice())


def daily_use():
    """Three commands, of which the third settles that the first two were meant."""
    return np.tile(near_miss(), 3)


@cache
def learnt():
    detector = wakelamp.load(learn=True, **KEEN)
    hear(detector, daily_use())
    return detector.learned


def noisy_takes(text=ON, voice="rms"):
    """From clear to hopeless."""
    for step in range(10):
        yield scene(0.6, said(text, voice, 0.1), 1.0, noise=0.006 * 1.4**step, seed=step)[0]


@cache
def gained_takes():
    """Further takes of the odd voice, which only a lamp that has learnt it obeys."""
    before, after = wakelamp.load(**STRICT), wakelamp.load(learned=learnt(), **STRICT)
    takes = (_take(odd_voice(), seed) for seed in range(3, 9))
    return [one for one in takes if (hear(before, one), hear(after, one)) == ([], ["on"])]
