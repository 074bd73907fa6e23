import subprocess
import tracemalloc
from pathlib import Path

import av
import numpy as np
import pytest
import soundfile

from tests.support.voices import save
from wakelamp import audio
from wakelamp.audio.folders import audio_under
from wakelamp.errors import InputError

LENGTH_S = 2
TONE_HZ = 1000


def tone(rate, channels=1, length_s=LENGTH_S):
    wave = 0.25 * np.sin(2 * np.pi * TONE_HZ * np.arange(rate * length_s) / rate)
    return np.tile(wave[:, None], channels).astype(np.float32)


def encode(path, codec, rate=48000, **options):
    """Write the tone in a format that libsndfile lacks."""
    with av.open(str(path), "w", options=options) as container:
        stream = container.add_stream(codec, rate=rate, layout="mono")
        frame = av.AudioFrame.from_ndarray(tone(rate).T.copy(), "flt", "mono")
        frame.rate, frame.pts = rate, 0
        container.mux([*stream.encode(frame), *stream.encode(None)])
    return path


def assert_is_the_tone(samples, length_s=LENGTH_S):
    assert samples.dtype == np.int16
    assert len(samples) / 16000 == pytest.approx(length_s, abs=0.1)
    second = samples[-24000:-8000] / 32768
    assert np.abs(np.fft.rfft(second)).argmax() == TONE_HZ
    assert second.std() == pytest.approx(0.25 / np.sqrt(2), rel=0.05)


def cut(path, share=0.6):
    whole = path.read_bytes()
    path.write_bytes(whole[: int(len(whole) * share)])
    return path


@pytest.mark.parametrize(
    ("name", "subtype", "rate", "channels"),
    [
        ("a.wav", "PCM_U8", 8000, 1),
        ("a.wav", "ULAW", 8000, 1),
        ("a.wav", "PCM_16", 11025, 2),
        ("a.wav", "PCM_24", 96000, 6),
        ("a.wav", "FLOAT", 44100, 16),
        ("a.rf64", "PCM_32", 48000, 3),
        ("a.flac", "PCM_24", 22050, 8),
        ("a.aiff", "PCM_16", 44100, 2),
        ("a.caf", "PCM_16", 44100, 2),
        ("a.w64", "PCM_16", 44100, 2),
        ("a.ogg", "VORBIS", 44100, 2),
        ("a.mp3", "MPEG_LAYER_III", 44100, 2),
    ],
)
def test_any_rate_depth_and_channel_count_is_converted(tmp_path, name, subtype, rate, channels):
    soundfile.write(tmp_path / name, tone(rate, channels), rate, subtype)
    assert_is_the_tone(audio.read(tmp_path / name))


@pytest.mark.parametrize(("name", "codec"), [("a.m4a", "aac"), ("a.webm", "libopus")])
def test_what_phones_and_browsers_record_is_read(tmp_path, name, codec):
    assert_is_the_tone(audio.read(encode(tmp_path / name, codec)))


def test_sixteen_kilohertz_samples_pass_through_unchanged(tmp_path):
    samples = np.random.default_rng(0).integers(-32768, 32768, 50001, np.int16)
    audio.write(tmp_path / "a.wav", samples)
    np.testing.assert_array_equal(soundfile.read(tmp_path / "a.wav", dtype="int16")[0], samples)
    np.testing.assert_array_equal(audio.read(tmp_path / "a.wav"), samples)


def test_joined_mp3_files_of_two_rates_are_read_to_the_end(tmp_path):
    parts = [
        encode(tmp_path / "a.mp3", "mp3", rate, write_xing="0").read_bytes()
        for rate in (48000, 32000)
    ]
    (tmp_path / "a.mp3").write_bytes(b"".join(parts))
    assert_is_the_tone(audio.read(tmp_path / "a.mp3"), 2 * LENGTH_S + 0.05)


@pytest.mark.parametrize("stated", [0xFFFFFFFF, 0x7FFFF000])
def test_a_wav_recorded_through_a_pipe_is_not_taken_for_cut_off(tmp_path, stated):
    soundfile.write(path := tmp_path / "a.wav", tone(16000), 16000)
    content = bytearray(path.read_bytes())
    content[4:8] = content[40:44] = stated.to_bytes(4, "little")
    path.write_bytes(content)
    assert_is_the_tone(audio.read(path))


def test_a_flac_file_that_libsndfile_rejects_is_read(tmp_path):
    soundfile.write(path := tmp_path / "a.flac", tone(16000), 16000)
    content = bytearray(path.read_bytes())
    content[-1] ^= 1  # in the last frame's checksum
    path.write_bytes(content)
    with pytest.raises(soundfile.LibsndfileError):
        soundfile.read(path)
    assert_is_the_tone(audio.read(path))


def test_a_title_that_is_not_utf_8_does_no_harm(tmp_path):
    with soundfile.SoundFile(path := tmp_path / "a.wav", "w", 16000, 1) as file:
        file.title = "Zoe's take"
        file.write(tone(16000))
    path.write_bytes(path.read_bytes().replace(b"Zoe", "Zoë".encode("cp1252"), 1))
    assert_is_the_tone(audio.read(path))


def test_a_colon_in_a_name_is_no_protocol(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    soundfile.write(tmp_path / "take:1 100%.wav", tone(16000), 16000)
    assert_is_the_tone(audio.read(Path("take:1 100%.wav")))


@pytest.mark.parametrize("share", [0.0003, 0.6, 0.9])
@pytest.mark.parametrize("suffix", ["wav", "rf64", "w64", "flac", "aiff", "caf"])
def test_a_cut_off_file_is_named_as_such(tmp_path, suffix, share):
    soundfile.write(path := tmp_path / f"a.{suffix}", tone(44100), 44100)
    with pytest.raises(InputError, match="is cut off"):
        audio.read(cut(path, share))


@pytest.mark.parametrize(
    ("name", "codec", "options"),
    [
        ("a.mp3", "mp3", {}),
        ("a.m4a", "aac", {}),
        ("a.m4a", "aac", {"movflags": "faststart"}),
        ("a.webm", "libopus", {}),
    ],
)
def test_a_cut_off_compressed_file_is_named_as_such(tmp_path, name, codec, options):
    with pytest.raises(InputError, match="is cut off"):
        audio.read(cut(encode(tmp_path / name, codec, **options)))


@pytest.mark.parametrize("name", ["a.wav", "a.flac", "a.mp3", "a.ogg", "a.txt"])
@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"", "is empty"),
        (b"<html>404 Not Found</html>\n" * 100, "is not audio"),
        (np.random.default_rng(0).bytes(20000), "is not audio"),
    ],
    ids=["empty", "text", "random"],
)
def test_a_file_that_is_not_audio_is_named_as_such(tmp_path, name, content, cause):
    (tmp_path / name).write_bytes(content)
    with pytest.raises(InputError, match=f"{name}: {cause}"):
        audio.read(tmp_path / name)


def test_a_header_with_no_samples_is_empty(tmp_path):
    audio.write(tmp_path / "a.wav", np.empty(0, np.int16))
    with pytest.raises(InputError, match="is empty"):
        audio.read(tmp_path / "a.wav")


def test_floats_that_are_not_numbers_are_refused(tmp_path):
    soundfile.write(tmp_path / "a.wav", tone(16000) * np.nan, 16000, "FLOAT")
    with pytest.raises(InputError, match="not numbers"):
        audio.read(tmp_path / "a.wav")


def test_a_missing_file_and_a_folder_are_told_apart(tmp_path):
    with pytest.raises(InputError, match="No such file"):
        audio.read(tmp_path / "a.wav")
    with pytest.raises(InputError, match="is not a file"):
        audio.read(tmp_path)


def test_a_long_file_is_never_held_whole(tmp_path):
    audio.write(path := tmp_path / "a.wav", np.zeros(16000 * 300, np.int16))
    tracemalloc.start()
    count = sum(map(len, audio.blocks(path)))
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert count == 16000 * 300
    assert peak < path.stat().st_size / 4


@pytest.mark.parametrize("signs", [(1, -1), (-1, 1), (1, -1, -1, 1)])
def test_an_inverted_channel_does_not_cancel_the_others(tmp_path, signs):
    hiss = np.random.default_rng(0).normal(0, 0.01, (44100 * LENGTH_S, len(signs)))
    soundfile.write(tmp_path / "a.wav", tone(44100, len(signs)) * signs + hiss, 44100)
    assert_is_the_tone(audio.read(tmp_path / "a.wav"))


def test_ordinary_stereo_is_the_mean_of_its_channels(tmp_path):
    channels = 2 * np.random.default_rng(0).integers(-16000, 16000, (100_000, 2), np.int16)
    soundfile.write(tmp_path / "a.wav", channels, 16000)
    np.testing.assert_array_equal(audio.read(tmp_path / "a.wav"), channels.mean(axis=1))


@pytest.mark.parametrize(("riff", "data"), [(36, 0), (8036, 8000), (None, 8000), (0, 0)])
def test_a_wav_file_whose_recorder_crashed_is_read_whole(tmp_path, riff, data):
    audio.write(path := tmp_path / "a.wav", samples := audio.to_samples(tone(16000)[:, 0]))
    content = bytearray(path.read_bytes())
    content[4:8] = content[4:8] if riff is None else riff.to_bytes(4, "little")
    content[40:44] = data.to_bytes(4, "little")
    path.write_bytes(content + b"\1")  # half a sample
    np.testing.assert_array_equal(audio.read(path), samples)


@pytest.mark.parametrize("tags", [b"LIST\x0c\0\0\0INFOINAM\0\0\0\0", b"TAG" + b"x" * 125])
def test_tags_after_a_wav_files_samples_are_not_heard(tmp_path, tags):
    audio.write(path := tmp_path / "a.wav", samples := audio.to_samples(tone(16000)[:, 0]))
    path.write_bytes(path.read_bytes() + tags)
    np.testing.assert_array_equal(audio.read(path), samples)


@pytest.mark.parametrize("peak", [1.5, 8, 32768])
def test_floats_above_full_scale_are_scaled_as_a_whole_and_not_clipped(tmp_path, peak):
    clean = tone(16000, length_s=5)[:, 0] * np.linspace(0, 1, 80000)
    clean /= np.abs(clean).max()
    soundfile.write(tmp_path / "a.wav", clean * peak, 16000, "FLOAT")
    np.testing.assert_allclose(audio.read(tmp_path / "a.wav"), clean * 32768, atol=1.01)


def test_the_decoder_says_which_files_of_a_folder_are_audio(tmp_path):
    kinds = {"a.avi": "avi", "b.m4b": "ipod", "c.m4v": "mp4", "d.mkv": "matroska", "e": "flac"}
    for name, kind in (kinds | {"f.weba": "webm", "g.mts": "mpegts"}).items():
        save(tmp_path / name, audio.to_samples(tone(16000)[:, 0]), "-f", kind)
    for name in "mute.mp4", "cover.jpg":
        picture = ["-f", "lavfi", "-i", "color", "-frames:v", "1", tmp_path / name]
        subprocess.run(["ffmpeg", "-v", "error", *picture], check=True)
    (tmp_path / "notes.csv").write_text("file,speaker\n")
    found = audio_under(tmp_path)
    assert [path.name for path in found] == [*kinds, "f.weba", "g.mts"]
    assert all(len(audio.read(path)) >= 16000 * LENGTH_S - 1000 for path in found)
