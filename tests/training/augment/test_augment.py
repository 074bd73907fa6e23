import numpy as np
import pytest

from tests.support.noises import synthetic_noise
from wakelamp import audio
from wakelamp.engine.frontend import band_corners_hz
from wakelamp_training.augment import effects, streams, tones
from wakelamp_training.augment.scenes import SceneMaker
from wakelamp_training.corpora.speech import Spoken
from wakelamp_training.features import clips, rooms
from wakelamp_training.features.rendering import TAIL_FRAMES


def test_hum_is_low_and_steady_and_alarms_are_high():
    def pitch_hz(make):
        sounds = [make(np.random.default_rng(seed)) for seed in range(80)]
        return np.median([band_corners_hz()[one.sum(axis=0).argmax() + 1] for one in sounds])

    assert pitch_hz(tones.hum) < 200
    assert pitch_hz(tones.alarm) > 600
    level = tones.hum(np.random.default_rng(0)).sum(axis=1)
    assert level.min() > level.max() / 4


def test_each_span_of_a_stream_holds_its_own_utterance():
    """Each utterance is a tone in a band of its own, and its label says which."""
    speech = []
    for label, band in ((1, 10), (2, 20)):
        power = np.full((2, 30 + 40 * label, 40), 1e-9, np.float32)
        power[:, 12:-12, band] = 1
        speech.append(Spoken(clips.from_power(power), labels=bytes([label]), lost_frames=16))
    stream, rng = streams.Stream(), np.random.default_rng(0)
    SceneMaker(synthetic_noise(), []).add_speech(stream, 4000, speech, rng, noise_probability=0)
    spans, labels = stream.targets()
    assert len(spans) > 20
    for (start, end, _), label in zip(spans, labels, strict=True):
        own = stream.power()[3 * start : 3 * end]
        assert abs(own.sum(axis=0).argmax() - 10 * label) <= 2
        assert own[-15:].max() < own.max() / 20  # there is time to give the last label


def test_a_television_says_one_thing_after_another():
    """Each talker is a tone in a band of its own. No scene has over four talkers at once."""
    power = np.full((20, 2, 60, 40), 1e-9, np.float32)
    power[range(20), :, :, range(10, 30)] = 1
    maker = SceneMaker(synthetic_noise(), [*map(clips.from_power, power)])
    heard = maker.babble(800, np.random.default_rng(0))
    assert heard.shape == (800, 40)
    assert (heard.max(axis=0) > 0.5).sum() > 8


def test_a_measured_room_does_not_delay_the_speech(tmp_path):
    response = np.zeros(9000, np.int16)
    response[[3000, 3800]] = 20000, 10000
    audio.write(tmp_path / "room.wav", response)
    click = np.eye(1, 2000, 100, np.float32)[0]
    heard = rooms.reverberate(click, *rooms.measured([tmp_path / "room.wav"]))
    assert np.flatnonzero(heard > 0.1).tolist() == [116, 916]


def test_hurried_speech_loses_its_weak_sounds_first_and_keeps_the_quiet_after_it():
    power = np.full((100 + TAIL_FRAMES, 40), 1e-9, np.float32)
    power[:50, 5], power[50:100, 30] = 1, 0.002
    hurried = effects.hurried(power, 0.6)
    loud, weak = (np.sum(hurried[:-TAIL_FRAMES].argmax(axis=1) == band) for band in (5, 30))
    assert loud + weak == pytest.approx(60, abs=1)
    assert loud > 1.4 * weak
    np.testing.assert_array_equal(hurried[-TAIL_FRAMES:], power[-TAIL_FRAMES:])


def test_a_denoiser_keeps_what_stands_above_the_noise():
    power = np.ones((200, 40), np.float32)
    power[100:120] = 1000
    for seed in range(20):
        gains = (effects.denoised(power, np.random.default_rng(seed)) / power)[:, 0]
        assert gains[110] > 0.9
        assert gains[50] < 0.25
        assert gains[121] > 2 * gains[50]  # it closes gradually, and so leaves no chirps


def test_gain_control_climbs_slowly_after_a_loud_sound_and_stops_at_its_limit():
    power = np.full((200, 40), 0.001, np.float32)
    power[0] = 1
    gains_db = 10 * np.log10(effects.gain_controlled(power, 12) / power)[:, 0]
    assert gains_db[[0, 25, 199]] == pytest.approx([0, 5, 12], abs=0.01)


def test_gaps_are_short_and_rare():
    lost = effects.with_gaps(np.ones((10_000, 40), np.float32), np.random.default_rng(0)) < 0.5
    assert 0.01 < lost.mean() < 0.08
