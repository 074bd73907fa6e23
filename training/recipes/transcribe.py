"""Transcribe a folder of short clips with Whisper, for corpora that come without text.

    pip install faster-whisper transformers torch
    ct2-transformers-converter --model openai/whisper-base --output_dir whisper \
        --quantization int8 --copy_files tokenizer.json
    python transcribe.py whisper transcripts.tsv CLIP...

Whisper spends as long on one second as on thirty, so clips are packed into one window and the
words are dealt back to them by time. A second run skips the clips that the table already has.
"""

import sys
from collections.abc import Iterable, Iterator
from pathlib import Path

import numpy as np
from faster_whisper import WhisperModel, decode_audio
from numpy.typing import NDArray

RATE = 16000
WINDOW = 29 * RATE
GAP = RATE // 2

Pack = list[tuple[str, NDArray[np.float32]]]


def trim(samples: NDArray[np.float32]) -> NDArray[np.float32]:
    """Drop the quiet at both ends, level the rest, and add a gap after it."""
    power = (samples[: len(samples) // 1600 * 1600].reshape(-1, 1600) ** 2).mean(axis=1)
    loud = np.flatnonzero(power >= power.max() / 300)
    kept = samples[max(loud[0] - 1, 0) * 1600 : (loud[-1] + 2) * 1600]
    return np.pad(kept * (0.5 / (np.abs(kept).max() + 1e-6)), (0, GAP))


def packs(paths: Iterable[Path]) -> Iterator[Pack]:
    pack: Pack = []
    for path in paths:
        clip = trim(decode_audio(str(path)))
        if pack and sum(len(other) for _, other in pack) + len(clip) > WINDOW:
            yield pack
            pack = []
        pack.append((path.name, clip))
    if pack:
        yield pack


def transcribe(model: WhisperModel, pack: Pack) -> Iterator[str]:
    """Yield a row for each clip: its name, its words' mean probability, and its text."""
    segments, _ = model.transcribe(
        np.concatenate([clip for _, clip in pack]),
        language="en",
        beam_size=1,
        temperature=0,
        word_timestamps=True,
        without_timestamps=True,
        max_new_tokens=140,
    )
    first = next(iter(segments), None)
    words = first.words if first else []
    ends_s = np.cumsum([len(clip) for _, clip in pack]) / RATE
    for index, (name, _) in enumerate(pack):
        # A word's start swallows the gap before it, so its end places it.
        own = [word for word in words if np.searchsorted(ends_s, word.end - 0.05) == index]
        confidence = np.mean([word.probability for word in own] or [0])
        yield f"{name}\t{confidence:.2f}\t{''.join(word.word for word in own).strip()}\n"


def main(model_folder: str, table: str, *clips: str) -> None:
    model = WhisperModel(model_folder, compute_type="int8", cpu_threads=1)
    with Path(table).open("a+", encoding="utf-8", buffering=1) as rows:
        rows.seek(0)
        done = {row.split("\t")[0] for row in rows}
        for pack in packs(path for path in map(Path, clips) if path.name not in done):
            rows.writelines(transcribe(model, pack))


if __name__ == "__main__":
    main(*sys.argv[1:])
