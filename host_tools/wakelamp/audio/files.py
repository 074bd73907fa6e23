"""Audio files in and out, as 16 kHz mono samples."""

import os
import re
import wave
from collections import deque
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from io import BufferedReader
from itertools import chain, groupby
from pathlib import Path
from typing import Any

import av
import numpy as np
import soxr
from av.container import InputContainer
from numpy.typing import NDArray

from wakelamp.audio import pipes, plain
from wakelamp.audio.mixing import Downmixer
from wakelamp.engine.frontend import SAMPLE_RATE, Samples
from wakelamp.errors import InputError, explained

STANDARD_INPUT = Path("-")

# In a folder, these endings promise sound, so a file that has none is an error.
_AUDIO_SUFFIXES = (
    ".aac", ".aif", ".aifc", ".aiff", ".amr", ".au", ".caf", ".flac", ".m4a", ".m4b", ".mka",
    ".mp3", ".oga", ".ogg", ".opus", ".w64", ".wav", ".weba", ".wma", ".wv",
)  # fmt: skip
_VIDEO_SUFFIXES = (".3gp", ".avi", ".m4v", ".mkv", ".mov", ".mp4", ".webm")  # may be silent
# Labels, backups and archives. FFmpeg would play an MP3 file inside an archive.
_OTHER_SUFFIXES = (".txt", ".bak", ".part", ".tar", ".zip")

_SIGNATURES = (b"RIFF", b"RF64", b"riff", b"FORM", b"fLaC", b"OggS", b"ID3", b"caff", b"wvpk")
# A recorder that writes to a pipe cannot know the length, and states 0 or about 2 GiB or more.
_UNKNOWN_RIFF_BYTES = 0x7FFF0000
_RIFF_HEADER_BYTES = 44  # some writers count it twice
# Formats whose length FFmpeg reads from the header, and how much of it may be a codec's padding.
# For the others it guesses the length from the file's size.
_PADDING_S = {"flac": 0.0, "aiff": 0.0, "au": 0.0, "mp3": 0.1, "mov": 0.2, "matroska": 0.2}
# PyAV 18, the last for Python 3.11, stops at a tag that is not UTF-8. Later ones lack the option.
_ANY_TAGS: dict[str, Any] = {"metadata_errors": "ignore"} if av.__version__[:3] == "18." else {}
# Neither a colon in the name nor a playlist in the file may send FFmpeg to the network.
_LOCAL_ONLY = {"protocol_whitelist": "file"}
# Bytes in a WAV file's packets. With short ones, Python's loop is the cost. But FFmpeg searches the
# first for surround sound, which in a long one costs more than hearing a short clip does.
_SHORT_PACKET, _LONG_PACKET, _LONG_FILE = 1 << 13, 1 << 16, 1 << 21
_MONO = "mono", "1 channels"  # FFmpeg's layouts
_FILE_BLOCK_S = 2.0
_PIPE_BLOCK_S = 0.2  # a pipe may be live, and events wait for their block


def to_samples(signal: NDArray[np.floating]) -> Samples:
    """Round a signal whose full scale is 1, clipping what lies beyond."""
    return np.rint(signal * 32768).clip(-32768, 32767).astype(np.int16)


def _cut_off(name: str, evidence: str) -> InputError:
    return InputError(f"{name}: is cut off or damaged ({evidence}). Copy or record it again.")


def _not_audio(name: str) -> InputError:
    return InputError(f"{name}: is not audio. Give a file such as WAV, FLAC, MP3 or M4A.")


def _unreadable(name: str, header: bytes) -> InputError:
    if header.startswith(_SIGNATURES) or header[4:8] == b"ftyp":
        return _cut_off(name, "its header cannot be read")
    return _not_audio(name)


def _wav_size(header: bytes) -> int | None:
    """Return the bytes that a WAV file says it has, if it knows."""
    if header.startswith(b"RF64"):
        return 8 + int.from_bytes(header[20:28], "little")
    stated = int.from_bytes(header[4:8], "little")
    return 8 + stated if header.startswith(b"RIFF") and stated < _UNKNOWN_RIFF_BYTES else None


def _check_wav_size(name: str, header: bytes, size: int) -> None:
    """FFmpeg plays a WAV file that is shorter than its header says, without a word."""
    if (stated := _wav_size(header)) and size + 8 + _RIFF_HEADER_BYTES < stated:
        raise _cut_off(name, f"it has {size} of {stated} bytes")


def _understates_length(file: BufferedReader, header: bytes) -> bool:
    """Whether what follows a WAV file's stated samples is more samples, and not tags.

    FFmpeg can read on to the file's end, but cannot tell the two apart.
    """
    at, kind, size = 12, b"", os.fstat(file.fileno()).st_size
    while kind != b"data" and kind.isascii() and b"\0" not in kind and at < size:
        file.seek(at)
        kind, length = file.read(4), int.from_bytes(file.read(4), "little")
        if kind == b"data" and header.startswith(b"RF64"):
            length = int.from_bytes(header[28:36], "little")
        at += 8 + length + (length % 2 if kind != b"data" else 0)
    file.seek(at)
    rest = file.read(9)
    tags = re.match(rb"\0?(?:ID3|TAG|APET|[\w ]{4}(....))", rest, re.DOTALL)
    return len(rest) > 8 and not (tags and int.from_bytes(tags[1] or b"", "little") < size - at)


def _container(name: str, source: object, header: bytes, *, to_end: bool = False) -> InputContainer:
    """With `to_end`, a WAV file is read past the length that it states."""
    options = _LOCAL_ONLY | ({"ignore_length": "1"} if to_end else {})
    if isinstance(source, str) and header[8:12] == b"WAVE":  # a file: a pipe may be live
        is_long = Path(source.removeprefix("file:")).stat().st_size > _LONG_FILE
        options["max_size"] = str(_LONG_PACKET if is_long else _SHORT_PACKET)
    if header[8:12] == b"WAVE":
        options["max_probe_packets"] = "1"
    try:
        container: InputContainer = av.open(source, "r", options=options, **_ANY_TAGS)
    except av.FFmpegError as error:
        raise _unreadable(name, header) from error
    # FFmpeg opens anything whose name ends in .flac, and then finds no rate in it.
    codec = container.streams.audio[0].codec_context if container.streams.audio else None
    if codec is None or not codec.sample_rate:
        container.close()
        raise _unreadable(name, header) if codec else _not_audio(name)
    return container


def _name(path: Path) -> str:
    return "standard input" if path == STANDARD_INPUT else str(path)


def _is_pipe(path: Path) -> bool:
    return path == STANDARD_INPUT or path.is_fifo()


def _open_bytes(path: Path) -> BufferedReader:
    try:
        if path == STANDARD_INPUT:
            if os.isatty(0):
                raise InputError("standard input: is a terminal. Pipe audio in, or name a file.")
            return open(0, "rb", closefd=False)
        if not path.is_file() and path.exists() and not path.is_fifo():
            raise InputError(f"{path}: is not a file. Name the audio files themselves.")
        return path.open("rb")
    except OSError as error:
        raise InputError(explained(error)) from error


@contextmanager
def _open(path: Path) -> Iterator[InputContainer]:
    name = _name(path)
    with _open_bytes(path) as file:
        if not (header := file.read(36)):
            raise InputError(f"{name}: is empty. Copy or record it again.")
        is_wav = header[8:12] == b"WAVE"
        if not _is_pipe(path):
            _check_wav_size(name, header, path.stat().st_size)
            to_end = is_wav and _understates_length(file, header)
            with _container(name, f"file:{path}", header, to_end=to_end) as container:
                yield container
        elif header[4:8] == b"ftyp" or header.startswith(b"caff"):  # their index may come last
            with pipes.spooled(header, file) as copy, _container(name, copy, header) as container:
                yield container
        else:
            with (
                pipes.Reader(header, file) as pipe,
                _container(name, pipe, header, to_end=is_wav) as container,
            ):
                yield container
                if _wav_size(header):
                    _check_wav_size(name, header, pipe.size())


def _stated_length_s(container: InputContainer, kind: str) -> float:
    """Return the length that the header promises, or 0 if it promises none."""
    stream = container.streams.audio[0]
    # Only an MP3 file that states its encoder's delay also states its length.
    if kind not in _PADDING_S or (kind == "mp3" and not stream.start_time):
        return 0
    if stream.duration and stream.time_base:
        return float(stream.duration * stream.time_base)
    return (container.duration or 0) / av.time_base if len(container.streams) == 1 else 0


def _frames(name: str, container: InputContainer) -> Iterator[av.AudioFrame]:
    """Decode the first audio stream, and raise at its end if any of it is missing."""
    kind = container.format.name.partition(",")[0]
    heard_s = 0.0
    for packet in container.demux(container.streams.audio[0]):
        if packet.is_corrupt and kind in {"caf", "w64"}:
            raise _cut_off(name, f"it breaks off at {heard_s:.2f} s")
        try:
            frames = packet.decode()
        except av.FFmpegError as error:
            if kind == "mp3":  # tags and cover art may lie between its frames
                continue
            raise _cut_off(name, f"decoding fails at {heard_s:.2f} s") from error
        heard_s += sum(frame.samples / frame.rate for frame in frames)
        yield from frames
    stated_s = _stated_length_s(container, kind)
    if stated_s - heard_s > _PADDING_S.get(kind, 0) + 0.001:
        raise _cut_off(name, f"it has {heard_s:.2f} of {stated_s:.2f} s")
    if not heard_s:
        raise InputError(f"{name}: is empty: it has a header and no sound. Record it again.")


def _joined(frames: Iterator[av.AudioFrame], size: int) -> Iterator[av.AudioFrame]:
    """Join a codec's short frames, since converting one costs more than decoding it."""
    queue = av.AudioFifo()
    for frame in frames:
        frame.pts = None  # the queue would refuse a gap
        queue.write(frame)
        yield from queue.read_many(size) if queue.samples >= size else ()
    if rest := queue.read():
        yield rest


def _convert(
    name: str, frames: Iterator[av.AudioFrame], rate: int, downmix: Downmixer
) -> Iterator[Samples]:
    """Mix down and resample frames that share one format."""
    packer = av.AudioResampler("flt")
    resampler = soxr.ResampleStream(rate, SAMPLE_RATE, 1)
    for frame in chain(frames, [None]):
        for piece in packer.resample(frame):
            signal = np.asarray(piece.to_ndarray(), np.float32).reshape(piece.samples, -1)
            if not np.isfinite(signal).all():
                raise _cut_off(name, "it has samples that are not numbers")
            yield to_samples(resampler.resample_chunk(downmix(signal)))
    yield to_samples(resampler.resample_chunk(np.empty(0, np.float32), last=True))


def _decode(path: Path, container: InputContainer, downmix: Downmixer) -> Iterator[Samples]:
    name, block_s = _name(path), _PIPE_BLOCK_S if _is_pipe(path) else _FILE_BLOCK_S
    runs = groupby(
        _frames(name, container),
        key=lambda frame: (frame.rate, frame.layout.name, frame.format.name),
    )
    try:
        for (rate, layout, kind), frames in runs:
            joined = _joined(frames, round(rate * block_s))
            if (rate, kind) == (SAMPLE_RATE, "s16") and layout in _MONO:
                yield from (np.asarray(frame.to_ndarray(), np.int16)[0] for frame in joined)
            else:
                yield from _convert(name, joined, rate, downmix)
    except av.FFmpegError as error:
        raise _cut_off(name, str(error.strerror)) from error


def blocks(path: Path) -> Iterator[Samples]:
    """Decode a file piece by piece, in constant memory. A fault may come to light at its end.

    The file may be a pipe, or `STANDARD_INPUT`.
    """
    if not _is_pipe(path):
        with _open_bytes(path) as file:
            if plain.seek_samples(file, os.fstat(file.fileno()).st_size):
                yield from plain.blocks(file)
                return
    with _open(path) as container:
        is_float = container.streams.audio[0].codec_context.name.startswith(("pcm_f", "wavpack"))
        downmix = Downmixer(headroom=1) if is_float else Downmixer()
        if is_float and not _is_pipe(path):  # find its peak first, so that one gain serves for all
            with _open(path) as first_pass:
                deque(_decode(path, first_pass, downmix), maxlen=0)
            downmix = Downmixer(1, downmix.peak)
        yield from _decode(path, container, downmix)


def is_audio(path: Path) -> bool:
    """Whether a file in a folder is to be read. Unless its ending tells, the decoder is asked."""
    suffix = path.suffix.lower()
    if suffix in _AUDIO_SUFFIXES or suffix in _OTHER_SUFFIXES or not path.is_file():
        return suffix in _AUDIO_SUFFIXES
    try:
        with av.open(f"file:{path}", "r", options=_LOCAL_ONLY, **_ANY_TAGS) as container:
            return bool(container.streams.audio)
    except av.FFmpegError:
        return suffix in _VIDEO_SUFFIXES  # it is damaged, and reading it will say so


def until(stream: Iterable[Samples], seconds: float) -> Iterator[Samples]:
    """Yield blocks up to the one in which `seconds` have passed."""
    left = seconds * SAMPLE_RATE
    for block in stream:
        yield block
        if (left := left - len(block)) <= 0:
            return


def read(path: Path) -> Samples:
    return np.concatenate(list(blocks(path)))


def duration_s(path: Path) -> float:
    """Take the length from the header where that is exact, and else decode the file."""
    with _open(path) as container:
        if container.format.name == "flac" and (stated_s := _stated_length_s(container, "flac")):
            return stated_s
    return sum(map(len, blocks(path))) / SAMPLE_RATE


def write(path: Path, samples: Samples) -> None:
    with wave.open(str(path), "wb") as file:
        file.setparams((1, 2, SAMPLE_RATE, len(samples), "NONE", ""))
        file.writeframes(samples.astype("<i2").tobytes())
