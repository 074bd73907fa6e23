import numpy as np
import pytest

from wakelamp import audio
from wakelamp.audio.endpoints import speech_frames, speech_samples
from wakelamp.engine.frontend import mel_power

TIMES_S = np.arange(32000) / 16000
# A tone from 0.5 s, which drops by 25 dB at 1 s and stops at 1.5 s.
TONE = np.sin(2 * np.pi * 1000 * TIMES_S) * np.repeat([0, 0.5, 0.5 * 10 ** (-25 / 20), 0], 8000)


@pytest.mark.parametrize(("range_db", "end"), [(30, 24000), (20, 16000)])
def test_speech_lasts_while_it_is_near_its_loudest(range_db, end):
    assert speech_samples(audio.to_samples(TONE), range_db) == (8000, end)


def test_hum_is_not_speech():
    hum = 0.1 * np.sin(2 * np.pi * 50 * TIMES_S) * np.hanning(len(TIMES_S))
    assert speech_frames(mel_power(audio.to_samples(TONE + hum))) == pytest.approx((50, 150), abs=3)
