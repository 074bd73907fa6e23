"""Pack the speech, noise and rooms for `train.py`, whose machine needs no Wakelamp.

    python pack.py CORPUS NOISE ROOMS PACK

Speech is coded with Opus, at 6 MB an hour. It fills folders that can be sent one at a time.
"""

import sys
from collections.abc import Sequence
from itertools import groupby
from pathlib import Path
from typing import cast

import av
import numpy as np
from numpy.typing import NDArray

from wakelamp import audio
from wakelamp.audio.endpoints import speech_frames
from wakelamp.audio.folders import audio_under
from wakelamp.engine import frontend
from wakelamp.engine.frontend import HOP, SAMPLE_RATE, Power, Samples
from wakelamp.lamp import model
from wakelamp_training import parallel
from wakelamp_training.augment.noise import Noise, excerpt
from wakelamp_training.corpora import speech
from wakelamp_training.corpora.speech import Spoken
from wakelamp_training.corpora.utterance import Utterance
from wakelamp_training.examples.segments import segments
from wakelamp_training.features import rooms
from wakelamp_training.features.rendering import LEAD_FRAMES, TAIL_FRAMES
from wakelamp_training.models import networks
from wakelamp_training.models.alignment import Aligner
from wakelamp_training.progress import say

OPUS = {"application": "audio", "compression_level": "2", "b": "13000"}
FILE_SEGMENTS, FOLDER_FILES = 500, 23
HELD_BACK_SEGMENTS = 2000
NOISE_FRAMES, NOISES, TONE_FRAMES = 600, 2000, 290
COMMAND_WORDS = {"turn", "switch", "on", "off", "light", "lights", "lamp"}


def waveforms(pieces: Sequence[Spoken]) -> list[Samples]:
    """Return the samples behind each piece's frames, with a peak of half the full scale."""
    found = []
    for source, group in groupby(pieces, lambda piece: cast("Utterance", piece.source)):
        samples = np.pad(audio.read(source.path), (LEAD_FRAMES * HOP, TAIL_FRAMES * HOP))
        start = max(speech_frames(frontend.mel_power(samples))[0] - LEAD_FRAMES, 0)
        for piece in group:
            length = len(piece.clip) * HOP
            cut = samples[(start + piece.first_frame) * HOP :][:length].astype(np.float32)
            cut = np.pad(cut, (0, length - len(cut)))
            found.append(audio.to_samples(cut * 0.5 / max(np.abs(cut).max(), 1)))
    return found


def write_speech(path: Path, pieces: Sequence[Spoken]) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    frame = av.AudioFrame.from_ndarray(np.concatenate(waveforms(pieces))[None], "s16", "mono")
    frame.sample_rate = SAMPLE_RATE
    with av.open(path.with_suffix(".ogg"), "w") as file:
        stream = file.add_stream("libopus", SAMPLE_RATE, OPUS, layout="mono")
        file.mux([*stream.encode(frame), *stream.encode(None)])
    rows = [
        (
            len(one.clip),
            one.lost_frames,
            len(one.labels or b""),
            not COMMAND_WORDS.isdisjoint(one.text.split()),
        )
        for one in pieces
    ]
    labels = np.frombuffer(b"".join(one.labels or b"" for one in pieces), np.uint8)
    np.savez_compressed(path.with_suffix(".npz"), segments=rows, labels=labels)


def decibels(power: Power) -> NDArray[np.uint8]:
    """How far each band lies under the loudest frame."""
    share = power / power.sum(axis=1).max() + 1e-8
    levels: NDArray[np.uint8] = np.round(-10 * np.log10(share)).astype(np.uint8)
    return levels


def write_sounds(path: Path, noise: Noise, rooms_folder: Path) -> None:
    rng = np.random.default_rng(0)
    measured = rooms.measured(audio_under(rooms_folder))
    longest = max(map(len, measured))
    np.savez_compressed(
        path,
        noises=[decibels(noise.draw(NOISE_FRAMES, rng) + 1e-20) for _ in range(NOISES)],
        tones=[decibels(excerpt(tone, TONE_FRAMES, rng)) for tone in noise.tones],
        flutter=noise.flutter,
        rooms=np.array([np.pad(one, (0, longest - len(one))) for one in measured], np.float16),
        corners_hz=frontend.band_corners_hz(),
        mfcc_steps=frontend.MFCC_STEPS,
        inverse_dct=networks.INVERSE_DCT * networks.INPUT_SCALE,
    )


def main(corpus: Path, noise: Path, rooms_folder: Path, out: Path) -> None:
    loaded = speech.load(corpus, rooms_folder=rooms_folder)
    aligner = Aligner(model.load().network)
    training, held_back = (segments(part, aligner) for part in (loaded.training, loaded.held_back))
    say(f"{speech.hours(training):.1f} hours to train on")
    held_back = held_back[:: len(held_back) // HELD_BACK_SEGMENTS + 1]
    files = [(out / "held-back" / "speech", held_back)]
    groups = parallel.in_groups(training, FILE_SEGMENTS)
    folders = len(groups) // FOLDER_FILES + 1
    files += [(out / f"speech-{at % folders}" / str(at), group) for at, group in enumerate(groups)]
    parallel.each(lambda file: write_speech(*file), files, "Coding")
    write_sounds(out / "sounds.npz", Noise(noise), rooms_folder)


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
