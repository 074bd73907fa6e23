"""One recording, saved as users save it, gives the same events from a file and from a pipe."""

import json
import os
import signal
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from functools import cache

import av
import numpy as np
import pytest
import soundfile
import soxr

from tests.support import examples
from wakelamp import audio, load
from wakelamp.errors import InputError

FORMATS = [
    ("a.wav", "pcm_s16le", 16000, "mono"),
    ("a.wav", "pcm_s16le", 22050, "stereo"),
    ("a.wav", "pcm_s24le", 44100, "stereo"),
    ("a.wav", "pcm_f32le", 48000, "stereo"),
    ("a.flac", "flac", 44100, "stereo"),
    ("a.mp3", "mp3", 44100, "stereo"),
    ("a.m4a", "aac", 48000, "stereo"),
    ("a.ogg", "vorbis", 44100, "stereo"),
    ("a.ogg", "libopus", 48000, "mono"),
]


@cache
def detector():
    return load()


def saved(path, codec="pcm_s16le", rate=16000, layout="mono"):
    wave = soxr.resample(examples.samples("robert") / np.float32(32768), 16000, rate)
    rows = np.tile(wave, (2 if layout == "stereo" else 1, 1))
    if codec == "vorbis":
        soundfile.write(path, rows.T, rate)
        return path
    with av.open(str(path), "w") as container:
        stream = container.add_stream(codec, rate=rate, layout=layout)
        frame = av.AudioFrame.from_ndarray(rows, "fltp", layout)
        frame.rate, frame.pts = rate, 0
        container.mux([*stream.encode(frame), *stream.encode(None)])
    return path


@pytest.fixture
def piped(folder):
    """Returns a named pipe that gives these pieces."""
    os.mkfifo(path := folder / "pipe")

    def write(pieces):
        with suppress(BrokenPipeError), path.open("wb") as pipe:
            pipe.writelines(pieces)

    with ThreadPoolExecutor() as writer:
        yield lambda *pieces: writer.submit(write, pieces) and path


@pytest.mark.parametrize(("name", "codec", "rate", "layout"), FORMATS)
def test_every_format_gives_the_same_events(folder, piped, name, codec, rate, layout):
    expected = list(detector().detect(examples.FOLDER / "robert.flac"))
    path = saved(folder / name, codec, rate, layout)
    events = list(detector().detect(path))
    assert [event.phrase for event in events] == ["robert turn on", "robert turn off"]
    for event, original in zip(events, expected, strict=True):
        assert event.time_s == pytest.approx(original.time_s, abs=0.1)
    assert list(detector().detect(piped(path.read_bytes()))) == events


@pytest.mark.parametrize(("name", "codec"), [("a.wav", "pcm_s16le"), ("a.flac", "flac")])
def test_a_pipe_that_breaks_off_is_named_as_such(folder, piped, name, codec):
    content = saved(folder / name, codec).read_bytes()
    with pytest.raises(InputError, match="is cut off"):
        audio.read(piped(content[: len(content) // 2]))


@pytest.mark.parametrize(("content", "cause"), [(b"", "is empty"), (bytes(9999), "is not audio")])
def test_a_pipe_without_audio_is_named_as_such(piped, content, cause):
    with pytest.raises(InputError, match=cause):
        audio.read(piped(content))


def endless_wav(path):
    """Return its bytes as arecord writes them to a pipe."""
    audio.write(path, examples.samples("robert"))
    content = bytearray(path.read_bytes())
    content[4:8], content[40:44] = b"\x24\0\0\x80", b"\0\0\0\x80"
    return content


def test_a_recorders_guess_at_its_length_does_not_end_the_stream(folder, piped):
    content = endless_wav(folder / "a.wav")
    content[40:44] = (32000).to_bytes(4, "little")  # in place of 2 GiB, which takes too long
    assert len(audio.read(piped(content))) == len(examples.samples("robert"))


def test_live_standard_input_is_heard_before_it_ends_and_ctrl_c_stops_it(folder, started):
    process = started("detect", "-", "--json")
    process.stdin.write(endless_wav(folder / "a.wav"))
    process.stdin.flush()
    records = [json.loads(process.stdout.readline()) for _ in range(2)]
    process.send_signal(signal.SIGINT)
    assert (process.wait(60), process.stderr.read().strip()) == (130, b"")
    assert [(record["file"], record["phrase"]) for record in records] == [
        ("-", "robert turn on"),
        ("-", "robert turn off"),
    ]


@pytest.mark.parametrize("gains", [(1, -1), (40, 40)], ids=["inverted", "above full scale"])
def test_odd_stereo_is_heard_from_a_pipe_and_from_an_array(folder, piped, gains):
    signal = examples.samples("robert")[:, None] / 32768 * gains
    soundfile.write(folder / "a.wav", signal, 16000, "FLOAT")
    fed = load()
    for events in (
        detector().detect(piped((folder / "a.wav").read_bytes())),
        [event for piece in np.array_split(signal, 700) for event in fed.feed(piece)],
    ):
        assert [event.phrase for event in events] == ["robert turn on", "robert turn off"]


def test_a_crashed_recorders_file_is_read_whole_from_a_pipe(folder, piped):
    content = endless_wav(folder / "a.wav")
    content[4:8], content[40:44] = (8036).to_bytes(4, "little"), (8000).to_bytes(4, "little")
    assert len(audio.read(piped(content))) == len(examples.samples("robert"))


def test_a_wav_file_in_the_engines_format_is_read_exactly_with_no_decoder(tmp_path, monkeypatch):
    tagged, bare = tmp_path / "tagged.wav", tmp_path / "bare.wav"
    saved(tagged)
    expected, _ = soundfile.read(tagged, dtype="int16")
    soundfile.write(bare, expected, 16000)
    assert b"LIST" in tagged.read_bytes()[:100]
    monkeypatch.delattr(av, "open")
    for path in tagged, bare:
        assert np.array_equal(audio.read(path), expected)
