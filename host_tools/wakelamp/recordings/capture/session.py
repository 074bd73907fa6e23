"""Takes a speaker through the prompts, and stores each take as soon as it is over."""

from collections.abc import Generator, Iterable, Iterator
from dataclasses import dataclass, replace
from itertools import islice
from pathlib import Path

import numpy as np

from wakelamp.audio import levels
from wakelamp.engine.frontend import SAMPLE_RATE, Samples
from wakelamp.errors import InputError
from wakelamp.log import Recorded
from wakelamp.recordings import dataset
from wakelamp.recordings.capture import quality
from wakelamp.recordings.dataset import Clip, Notes
from wakelamp.recordings.speakers import SpeakerIndex

CLIPPED_TAG = "clipped"

_TRIES = 3
ADVICE = {
    "clipping": "Too loud: the sound is clipping. Move back, or turn the microphone down.",
    "silence": "Nothing was heard. Speak up, and check that the microphone is not muted.",
    "gap": "Some of the sound was lost on the way from the lamp. Check its cable.",
}


@dataclass(frozen=True)
class Prompt:
    number: int
    text: str


@dataclass(frozen=True)
class Progress:
    done: float  # of the take, from 0 to 1
    peak_dbfs: float  # of the latest samples, without any offset


@dataclass(frozen=True)
class Problem:
    kind: str  # a key of `ADVICE`


Event = Prompt | Progress | Problem | Clip


def _take(
    pieces: Iterator[Recorded], seconds: float
) -> Generator[Event, None, tuple[Samples, set[str]]]:
    """Record for so long, and tell of each kind of problem as soon as it shows."""
    blocks: list[Samples] = []
    problems: set[str] = set()
    count, wanted = 0, round(seconds * SAMPLE_RATE)
    while count < wanted:
        piece = next(pieces)
        blocks.append(piece.samples)
        clips = levels.is_clipped(np.concatenate(blocks[-20:]))
        for kind, shows in ("gap", count and piece.lost_before), ("clipping", clips):
            if shows and kind not in problems:
                problems.add(kind)
                yield Problem(kind)
        count += len(piece.samples)
        yield Progress(min(count / wanted, 1), levels.dbfs(np.ptp(piece.samples / 2)))
    samples = np.concatenate(blocks)[:wanted]
    if quality.is_silent(samples):
        problems.add("silence")
        yield Problem("silence")
    return samples, problems


def run(
    folder: Path,
    pieces: Iterator[Recorded],
    script: Iterable[str],
    notes: Notes,
    *,
    count: int,
    seconds: float,
) -> Iterator[Event]:
    """Record `count` clips, from where this speaker left the script. A lost take is asked again."""
    dataset.create(folder)
    data = dataset.read(folder)
    clips = [*data.unclear, *data.clips]
    speaker, split = SpeakerIndex(clips).enter(notes.speaker or "")
    done = sum(clip.speaker == speaker and not clip.source for clip in clips)
    for number, text in enumerate(islice(script, done, done + count), 1):
        for _ in range(_TRIES):
            yield Prompt(number, text)
            samples, problems = yield from _take(pieces, seconds)
            if not (fatal := problems - {"clipping"}):
                break
        else:
            raise InputError(f"{_TRIES} takes in a row failed. {ADVICE[min(fatal)]}")
        tags = (*notes.tags, CLIPPED_TAG) if problems else notes.tags
        own = replace(notes, speaker=speaker, split=split, said=(text,), tags=tags)
        yield dataset.add(folder, [samples], own, f"{speaker} {done + number:03}")
