import shutil
import struct

import numpy as np
import pytest

from benchmarks.data import dialogue, store
from benchmarks.data.streams import Condition, Data, Stream
from wakelamp import audio
from wakelamp.errors import InputError


def mixed(data, condition):
    samples, spans = data.phrase("jarvis", condition).mix()
    return samples / 32768, spans


def between(signal, start_s, end_s):
    return signal[round(start_s * 16000) : round(end_s * 16000)]


def test_clean_clips_are_scaled_padded_and_laid_on_a_noise_floor(data):
    signal, spans = mixed(data, Condition.CLEAN)
    assert spans.tolist() == [(0, 1.7, 3), (3, 4.7, 6)]
    assert np.abs(signal).max() == pytest.approx(0.25, abs=0.002)
    assert 20 * np.log10(between(signal, 0, 1.3).std()) == pytest.approx(-70, abs=0.3)


def test_noise_lies_ten_decibels_below_the_clip(data):
    signal, _ = mixed(data, Condition.NOISE)
    noise = between(signal - mixed(data, Condition.CLEAN)[0], 0, 3)
    loudest = np.convolve(noise**2, np.ones(512) / 512, "valid").max()
    assert 10 * np.log10(loudest / (0.25**2 / 2)) == pytest.approx(-10, abs=0.1)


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
    assert spans[0]["said"] == pytest.approx(1.7 + 0.1 + 0.05 + 0.4)
    assert between(signal, 1.7, 1.85).std() < 0.001
    assert between(signal, 1.85, 2.25).std() > 0.1


def test_robustness_changes_the_level_the_offset_or_the_floor(data):
    assert mixed(data, Condition.LOUD)[0].max() == pytest.approx(0.501, abs=0.002)
    assert mixed(data, Condition.QUIET)[0].max() == pytest.approx(0.0158, abs=0.002)
    assert mixed(data, Condition.OFFSET)[0].mean() == pytest.approx(0.1, abs=0.001)
    assert not between(mixed(data, Condition.DIGITAL_SILENCE)[0], 0, 1).any()


def test_a_copy_of_the_data_gives_the_same_samples(data, tmp_path):
    copy = Data(shutil.copytree(data.root, tmp_path / "copy"))
    np.testing.assert_array_equal(mixed(data, Condition.FAR)[0], mixed(copy, Condition.FAR)[0])


def test_a_phrase_is_no_negative_for_itself_and_neither_are_on_and_off(data):
    folders = [stream.folder for stream in data.negatives("jarvis")]
    assert folders.count("phrases/alexa") == 3
    assert not {"phrases/jarvis", "words/on", "words/off"} & set(folders)


def test_hours_leave_the_padding_out(data):
    assert store.hours(data.phrase("jarvis", Condition.CLEAN)) * 3600 == pytest.approx(2)


def test_a_stream_is_mixed_again_only_when_its_files_change(data, monkeypatch):
    mix, mixes = Stream.mix, []
    monkeypatch.setattr(Stream, "mix", lambda stream: mixes.append(stream) or mix(stream))
    for _ in range(2):
        store.power(data.phrase("jarvis", Condition.NOISE))
    assert len(mixes) == 1
    audio.write(data.root / "kitchen.flac", np.arange(9000, dtype=np.int16))
    store.power(data.phrase("jarvis", Condition.NOISE))
    assert len(mixes) == 2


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
