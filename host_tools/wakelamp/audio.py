"""Audio files in and out, as 16 kHz mono samples."""

import wave
from collections.abc import Iterator
from itertools import chain, groupby
from pathlib import Path

import av
import numpy as np
import soxr
from av.container import InputContainer
from numpy.typing import NDArray

from wakelamp.errors import InputError
from wakelamp.frontend import SAMPLE_RATE, Samples

# What counts as audio when a folder is searched.
SUFFIXES = (
    ".3gp", ".aac", ".aif", ".aifc", ".aiff", ".amr", ".au", ".caf", ".flac", ".m4a", ".mka",
    ".mov", ".mp3", ".mp4", ".oga", ".ogg", ".opus", ".w64", ".wav", ".webm", ".wma", ".wv",
)  # fmt: skip

_SIGNATURES = (b"RIFF", b"RF64", b"riff", b"FORM", b"fLaC", b"OggS", b"ID3", b"caff", b"wvpk")
# A recorder that writes to a pipe cannot know the length, and states 0 or about 2 GiB or more.
_UNKNOWN_RIFF_BYTES = 0x7FFF0000
_RIFF_HEADER_BYTES = 44  # some writers count it twice
# Formats whose length FFmpeg reads from the header, and how much of it may be a codec's padding.
# For the others it guesses the length from the file's size.
_PADDING_S = {"flac": 0.0, "aiff": 0.0, "au": 0.0, "mp3": 0.1, "mov": 0.2, "matroska": 0.2}
_LOUDEST = 100  # times full scale. Float files may pass 1, but not by 40 dB.


def to_samples(signal: NDArray[np.floating]) -> Samples:
    """Round a signal whose full scale is 1, clipping what lies beyond."""
    return np.clip(np.rint(signal * 32768), -32768, 32767).astype(np.int16)


def _cut_off(path: Path, evidence: str) -> InputError:
    return InputError(f"{path}: is cut off or damaged ({evidence}). Copy or record it again.")


def _not_audio(path: Path) -> InputError:
    return InputError(f"{path}: is not audio. Give a file such as WAV, FLAC, MP3 or M4A.")


def _unreadable(path: Path, header: bytes) -> InputError:
    if header.startswith(_SIGNATURES) or header[4:8] == b"ftyp":
        return _cut_off(path, "its header cannot be read")
    return _not_audio(path)


def _check_wav_size(path: Path, header: bytes) -> None:
    """FFmpeg plays a WAV file that is shorter than its header says, without a word."""
    if header.startswith(b"RIFF"):
        stated = int.from_bytes(header[4:8], "little")
    elif header.startswith(b"RF64"):
        stated = int.from_bytes(header[20:28], "little")
    else:
        return
    size = path.stat().st_size
    if size + _RIFF_HEADER_BYTES < stated and (stated < _UNKNOWN_RIFF_BYTES or b"RF64" in header):
        raise _cut_off(path, f"it has {size} of {stated + 8} bytes")


def _open(path: Path) -> InputContainer:
    try:
        if path.exists() and not path.is_file():
            raise InputError(f"{path}: is not a file. Name the audio files themselves.")
        with path.open("rb") as file:
            header = file.read(28)
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}. Check the path.") from error
    if not header:
        raise InputError(f"{path}: is empty. Copy or record it again.")
    _check_wav_size(path, header)
    try:
        # Neither a colon in the name nor a playlist in the file may send FFmpeg to the network.
        container = av.open(
            f"file:{path}", options={"protocol_whitelist": "file"}, metadata_errors="ignore"
        )
    except av.FFmpegError as error:
        raise _unreadable(path, header) from error
    # FFmpeg opens anything whose name ends in .flac, and then finds no rate in it.
    codec = container.streams.audio[0].codec_context if container.streams.audio else None
    if codec is None or not codec.sample_rate:
        container.close()
        raise _unreadable(path, header) if codec else _not_audio(path)
    return container


def _stated_length_s(container: InputContainer, kind: str) -> float:
    """Return the length that the header promises, or 0 if it promises none."""
    stream = container.streams.audio[0]
    # Only an MP3 file that states its encoder's delay also states its length.
    if kind not in _PADDING_S or (kind == "mp3" and not stream.start_time):
        return 0
    if stream.duration and stream.time_base:
        return float(stream.duration * stream.time_base)
    return (container.duration or 0) / av.time_base if len(container.streams) == 1 else 0


def _frames(path: Path, container: InputContainer) -> Iterator[av.AudioFrame]:
    """Decode the first audio stream, and raise at its end if any of it is missing."""
    kind = container.format.name.partition(",")[0]
    heard_s = 0.0
    for packet in container.demux(container.streams.audio[0]):
        if packet.is_corrupt and kind in {"caf", "w64"}:
            raise _cut_off(path, f"it breaks off at {heard_s:.2f} s")
        try:
            frames = packet.decode()
        except av.FFmpegError as error:
            if kind == "mp3":  # tags and cover art may lie between its frames
                continue
            raise _cut_off(path, f"decoding fails at {heard_s:.2f} s") from error
        heard_s += sum(frame.samples / frame.rate for frame in frames)
        yield from frames
    stated_s = _stated_length_s(container, kind)
    if stated_s - heard_s > _PADDING_S.get(kind, 0) + 0.001:
        raise _cut_off(path, f"it has {heard_s:.2f} of {stated_s:.2f} s")
    if not heard_s:
        raise InputError(f"{path}: is empty: it has a header and no sound. Record it again.")


def _convert(path: Path, frames: Iterator[av.AudioFrame], rate: int) -> Iterator[Samples]:
    """Mix down and resample frames that share one format."""
    packer = av.AudioResampler("flt", frame_size=1 << 15)
    resampler = soxr.ResampleStream(rate, SAMPLE_RATE, 1)
    for frame in chain(frames, [None]):
        for piece in packer.resample(frame):
            signal = piece.to_ndarray().reshape(piece.samples, -1)
            if not np.abs(signal).max() < _LOUDEST:  # false for NaN too
                raise InputError(
                    f"{path}: has samples far outside -1 to 1. Export it again as 16-bit audio."
                )
            yield to_samples(resampler.resample_chunk(signal.mean(axis=1)))
    yield to_samples(resampler.resample_chunk(np.empty(0, np.float32), last=True))


def blocks(path: Path) -> Iterator[Samples]:
    """Decode a file piece by piece, in constant memory. A fault may come to light at its end."""
    with _open(path) as container:
        runs = groupby(
            _frames(path, container),
            key=lambda frame: (frame.rate, frame.layout.name, frame.format.name),
        )
        try:
            for (rate, _, _), frames in runs:
                yield from _convert(path, frames, rate)
        except av.FFmpegError as error:
            raise _cut_off(path, str(error.strerror)) from error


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
