"""Real speech, ready to train on: clips with their phoneme labels, split by speaker."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import chain, groupby
from pathlib import Path

from wakelamp.audio.folders import audio_under
from wakelamp.engine.frontend import FRAME_S
from wakelamp.errors import InputError
from wakelamp.lamp.model import Credit
from wakelamp.language import pronounce
from wakelamp.language.phrases import Pronunciation, labels
from wakelamp_training import sources
from wakelamp_training.corpora import manifest
from wakelamp_training.corpora.utterance import Utterance
from wakelamp_training.features import clips, rooms
from wakelamp_training.features.clips import Clip
from wakelamp_training.progress import say


@dataclass(frozen=True)
class Spoken:
    clip: Clip
    text: str = ""  # lower-case words; empty if they are not known
    labels: bytes | None = None
    words: tuple[Pronunciation, ...] = ()  # as they are labelled
    source: Utterance | None = None
    lost_frames: int = 0  # of the quiet after it, where it was cut from a longer utterance
    competitors: tuple[bytes, ...] = ()  # the labels of other texts, which it must not be taken for


@dataclass(frozen=True)
class Speech:
    training: list[Spoken]
    held_out: list[Spoken]
    credits: list[Credit]
    sha256: str


def hours(spoken: Sequence[Spoken]) -> float:
    return sum(len(one.clip) for one in spoken) * FRAME_S / 3600


def labelled(sounds: Sequence[Clip], texts: Sequence[str | None]) -> list[Spoken]:
    """Label each clip by its words' usual pronunciations. Figures may be read in many ways."""
    sentences = [pronounce.words(text or "") for text in texts]
    known = pronounce.dictionary()
    used = set(chain(*sentences))
    unknown = sorted(word for word in used - known.keys() if word.replace("'", "").isalpha())
    usual = {word: tuple(known[word][0].split()) for word in used & known.keys()}
    usual |= zip(unknown, map(pronounce.from_ipa, pronounce.ipa(unknown)), strict=True)

    def label(clip: Clip, words: list[str]) -> Spoken:
        if not words or not all(word in usual for word in words):
            return Spoken(clip, " ".join(words))
        said = tuple(usual[word] for word in words)
        return Spoken(clip, " ".join(words), labels(tuple(chain(*said))), said)

    return list(map(label, sounds, sentences))


def _held_out(utterances: Sequence[Utterance]) -> list[bool]:
    """The usual tenth may be none or most of a small corpus. Its last speaker stands in then."""
    usual = [utterance.held_out for utterance in utterances]
    if 0 < sum(usual) <= len(usual) / 2:
        return usual
    if len({utterance.speaker for utterance in utterances}) > 1:
        return [utterance.speaker == utterances[-1].speaker for utterance in utterances]
    say("The corpus has one speaker, so the thresholds are set on a voice that was trained on.")
    return [at >= len(utterances) * 9 // 10 for at in range(len(utterances))]


def load(
    folder: Path,
    most_bytes: float = math.inf,
    rooms_folder: Path | None = None,
    *,
    pinned: bool = False,
) -> Speech:
    """Of a corpus whose files hold more than `most_bytes`, take an even sample."""
    utterances = manifest.pinned(manifest.find(folder)) if pinned else manifest.find(folder)
    size = sum(utterance.path.stat().st_size for utterance in utterances)
    utterances = utterances[:: int(size / most_bytes) + 1]
    responses = audio_under(rooms_folder) if rooms_folder else []
    measured = rooms.measured(responses)
    sounds: list[Clip] = []
    for credit, group in groupby(utterances, key=lambda utterance: utterance.credit):
        paths = [utterance.path for utterance in group]
        sounds += clips.load(paths, credit.title.split(",")[0], measured)
    texts = [utterance.text for utterance in utterances]
    spoken = [
        replace(one, source=source)
        for one, source in zip(labelled(sounds, texts), utterances, strict=True)
    ]
    pairs = list(zip(spoken, _held_out(utterances), strict=True))
    speech = Speech(
        [one for one, held in pairs if not held],
        [one for one, held in pairs if held],
        list(dict.fromkeys(utterance.credit for utterance in utterances))
        + (sources.of_folder(rooms_folder, "Rooms") if rooms_folder else []),
        clips.fingerprint([*(utterance.path for utterance in utterances), *responses], texts),
    )
    if not any(one.labels for one in speech.training):
        raise InputError(
            f"{folder} has too few utterances with transcripts to hold any back. "
            "Give a larger corpus, or leave out --corpus to download one."
        )
    return speech
