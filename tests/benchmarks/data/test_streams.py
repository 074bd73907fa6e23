import inspect
import shutil
import struct
from types import ModuleType

import numpy as np
import pytest

from benchmarks.data import dialogue, mixing
from benchmarks.data.conditions import Condition, Renderer
from benchmarks.data.streams import Data
from wakelamp import audio
from wakelamp.errors import InputError
from wakelamp_training import waveforms


def mixed(data, condition):
    stream = data.phrase("jarvis", condition)
    return stream.samples() / 32768, stream.spans


def between(signal, start_s, end_s):
    return signal[round(start_s * 16000) : round(end_s * 16000)]


def loudest_db(signal):
    """Over 512 samples, against the fixture's tone."""
    return 10 * np.log10(np.convolve(signal**2, np.ones(512) / 512, "valid").max() / (0.25**2 / 2))


def strongest_hz(signal):
    return np.abs(np.fft.rfft(signal)).argmax() * 16000 / len(signal)


def test_clean_clips_are_scaled_padded_and_laid_on_a_noise_floor(data):
    signal, spans = mixed(data, Condition.CLEAN)
    assert spans.tolist() == [(0, 1.7, 3), (3, 4.7, 6)]
    assert np.abs(signal).max() == pytest.approx(0.25, abs=0.002)
    assert 20 * np.log10(between(signal, 0, 1.3).std()) == pytest.approx(-70, abs=0.3)


def test_noise_lies_ten_decibels_below_the_clip(data):
    signal, _ = mixed(data, Condition.NOISE)
    noise = between(signal - mixed(data, Condition.CLEAN)[0], 0, 3)
    assert loudest_db(noise) == pytest.approx(-10, abs=0.1)


@pytest.mark.parametrize(
    ("condition", "db"), [(Condition.TALKER, -15), (Condition.LOUD_TALKER, -10)]
)
def test_a_talker_lies_so_many_decibels_below_the_clip(data, condition, db):
    talker = mixed(data, condition)[0] - mixed(data, Condition.CLEAN)[0]
    assert loudest_db(between(talker, 0, 3)) == pytest.approx(db, abs=0.1)


def test_a_far_clip_has_the_echoes_of_the_rooms_first_half_second(data):
    signal, _ = mixed(data, Condition.FAR)

    def tone(start_s):
        return np.abs(np.fft.rfft(between(signal, start_s, start_s + 0.2)))[100]

    assert tone(1.73) > 0.2 * tone(1.32)  # the echo after 0.25 s
    assert tone(2.05) < 0.05 * tone(1.32)  # and not the one after 0.625 s


def test_speech_takes_the_place_of_all_before_the_phrase(data):
    signal, spans = mixed(data, Condition.AFTER_SPEECH)
    assert spans[0].tolist() == pytest.approx((0, 1 + 2 + 0.05 + 0.4, 4.75))
    assert np.abs(between(signal, 1, 3)).max() == pytest.approx(0.25, abs=0.002)


def test_a_spliced_word_follows_the_name_closely(data):
    signal, spans = mixed(data, Condition.THEN_OFF)
    assert spans[0]["speech_end"] == pytest.approx(1.7 + 0.1 + 0.05 + 0.4)
    assert between(signal, 1.7, 1.85).std() < 0.001
    assert between(signal, 1.85, 2.25).std() > 0.1


def test_robustness_changes_the_level_the_offset_or_the_floor(data):
    assert mixed(data, Condition.LOUD)[0].max() == pytest.approx(0.501, abs=0.002)
    assert mixed(data, Condition.QUIET)[0].max() == pytest.approx(0.0158, abs=0.002)
    assert mixed(data, Condition.OFFSET)[0].mean() == pytest.approx(0.1, abs=0.001)
    assert not between(mixed(data, Condition.DIGITAL_SILENCE)[0], 0, 1).any()


def test_hum_is_steady_and_as_loud_as_the_speech(data):
    hum = between(mixed(data, Condition.HUM)[0] - mixed(data, Condition.CLEAN)[0], 0, 3)
    assert loudest_db(hum) == pytest.approx(0, abs=0.1)
    assert strongest_hz(hum) in (100, 120)
    assert hum[:1600].std() == pytest.approx(hum.std(), rel=0.01)


def test_an_alarm_beeps_as_loud_as_the_speech(data):
    alarm = between(mixed(data, Condition.ALARM)[0] - mixed(data, Condition.CLEAN)[0], 0, 3)
    assert loudest_db(alarm) == pytest.approx(0, abs=0.1)
    assert 1000 <= strongest_hz(alarm) <= 3500
    assert (alarm.reshape(-1, 160).std(axis=1) > 0.05).mean() == pytest.approx(0.5, abs=0.12)


def test_clipping_cuts_off_the_top_twelve_decibels(data):
    tone = np.sin(np.arange(6400) * 2 * np.pi / 32)
    clipped = between(mixed(data, Condition.CLIPPED)[0], 1.3, 1.7)
    np.testing.assert_allclose(clipped, np.clip(3.981 * tone, -1, 1), atol=0.002)


def test_fast_speech_is_shorter(data):
    assert mixed(data, Condition.FAST)[1][0].tolist() == pytest.approx((0, 1.5, 2.71), abs=0.06)


def test_a_telephone_passes_only_its_band():
    noise = np.random.default_rng(0).normal(0, 0.1, 16000).astype(np.float32)
    low, middle, high = (
        np.abs(np.fft.rfft(mixing.by_telephone(noise)))[hz : hz + 100].mean()
        for hz in (50, 1000, 5000)
    )
    assert max(low, high) < middle / 20


def test_processing_lifts_a_weak_sound_and_keeps_its_place():
    tone = np.sin(np.arange(16000) * 2 * np.pi / 32, dtype=np.float32)
    heard = mixing.processed(np.concatenate([0.25 * tone, 0.08 * tone, 0 * tone]))
    assert between(heard, 1.4, 1.6).std() > 0.6 * between(heard, 0.4, 0.6).std()
    assert between(heard, 2.1, 3).std() < 0.001


def test_half_speed_doubles_the_length_and_keeps_the_pitch(data):
    signal, spans = mixed(data, Condition.HALF_SPEED)
    assert spans[0].tolist() == pytest.approx((0, 1 + 1.4, 4), abs=0.06)
    assert strongest_hz(between(signal, 1.7, 2.3)) == pytest.approx(500, abs=2)


def test_a_copy_of_the_data_gives_the_same_samples(data, tmp_path, monkeypatch):
    first, copy = mixed(data, Condition.FAR)[0], Data(shutil.copytree(data.root, tmp_path / "copy"))
    monkeypatch.setenv("WAKELAMP_CACHE", str(tmp_path / "another cache"))
    np.testing.assert_array_equal(first, mixed(copy, Condition.FAR)[0])


def test_a_phrase_is_no_negative_for_itself_and_neither_are_on_and_off(data):
    folders = [stream.files[0].parent.name for stream in data.negatives("jarvis")]
    assert folders.count("alexa") == 3
    assert not {"jarvis", "on", "off"} & set(folders)


def test_hours_leave_the_padding_out(data):
    assert data.phrase("jarvis", Condition.CLEAN).hours * 3600 == pytest.approx(2)


def test_a_stream_is_rendered_again_only_when_its_audio_or_code_changes(
    data, monkeypatch, tmp_path
):
    render, renders = Renderer.render, []
    monkeypatch.setattr(Renderer, "render", lambda *given: renders.append(1) or render(*given))

    def count():
        data.phrase("jarvis", Condition.NOISE).power()
        return len(renders)

    assert (count(), count()) == (1, 1)
    audio.write(data.kitchen, audio.read(data.kitchen)[::-1])  # of the same size
    assert count() == 2
    edited = ModuleType("waveforms")
    edited.__file__ = tmp_path / "waveforms.py"
    edited.__file__.write_text(inspect.getsource(waveforms).replace("PEAK = 0.25", "PEAK = 0.5"))
    monkeypatch.setattr("benchmarks.data.streams.waveforms", edited)
    assert count() == 3


def test_a_missing_part_is_named(data):
    shutil.rmtree(data.root / "words" / "up")
    with pytest.raises(InputError, match="words/up: is missing"):
        data.negatives("jarvis")


def test_only_the_sounds_of_the_games_archive_are_unpacked(tmp_path):
    entries = [(b"ROOM.PCX", 57, 2), (b"0101.SB", 59, 3)]
    table = b"".join(struct.pack(">12sxII", *entry) for entry in entries)
    (tmp_path / "queen.1c").write_bytes(b"QTBLCEM10\0\0\0\1\0\2" + table + b"ppsss")
    assert dialogue.unpack(tmp_path / "queen.1c", tmp_path / "out") == 1
    assert [path.read_bytes() for path in (tmp_path / "out").iterdir()] == [b"sss"]
