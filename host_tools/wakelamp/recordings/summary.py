"""What a data set holds, and what it lacks."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from wakelamp.recordings import consent
from wakelamp.recordings.dataset import SPLITS, Clip, Dataset


@dataclass(frozen=True)
class Totals:
    clips: int
    hours: float
    no_phrase_hours: float
    unlabelled: int
    doubtful: int
    labels: dict[str, int]  # how many there are with each text
    speakers: dict[str, int]  # how many clips each has, as for the next two
    microphones: dict[str, int]
    tags: dict[str, int]


def totals(clips: Sequence[Clip]) -> Totals:
    def counted(texts: Iterator[str | None]) -> dict[str, int]:
        return dict(Counter(text for text in texts if text is not None).most_common())

    return Totals(
        len(clips),
        sum(clip.duration_s for clip in clips) / 3600,
        sum(clip.duration_s for clip in clips if clip.labels == ()) / 3600,
        sum(clip.labels is None for clip in clips),
        sum(clip.doubt is not None for clip in clips),
        counted(label.text for clip in clips for label in clip.labels or ()),
        counted(clip.speaker for clip in clips),
        counted(clip.microphone for clip in clips),
        counted(tag for clip in clips for tag in clip.tags),
    )


def by_split(data: Dataset) -> dict[str, Totals]:
    """Return the totals of each split that has clips, or none if the set is not split."""
    if not any(clip.split for clip in data.clips):
        return {}
    parts = {
        split: [clip for clip in data.clips if clip.split == split] for split in (*SPLITS, None)
    }
    return {split or "no split": totals(clips) for split, clips in parts.items() if clips}


def unclear_consent(data: Dataset) -> dict[str, str | None]:
    """Return what is stored in place of a yes, by the clip's id."""
    refused = dict.fromkeys((clip.id for clip in data.set_aside), consent.NO)
    return refused | {clip.id: clip.consent for clip in data.unclear}


def warnings(data: Dataset) -> Iterator[str]:
    whole, splits = totals(data.clips), by_split(data)
    if unnamed := sum(not clip.speaker and clip.labels != () for clip in data.clips):
        yield (
            f"Clips that name no speaker: {unnamed}. One voice may be in several splits, so "
            "speakers may overlap, and the figures may flatter the model."
        )
    if unasked := sum(not clip.consent and clip.labels != () for clip in data.clips):
        yield f"Clips with no consent on record: {unasked}."
    if data.left_out_note:
        yield data.left_out_note
    if whole.unlabelled:
        yield f"Clips that are not labelled: {whole.unlabelled}. Run `wakelamp label`."
    if whole.doubtful:
        yield f"Clips whose labels are in doubt: {whole.doubtful}. `wakelamp label` lists them."
    if "no split" in splits:
        yield f"Clips in no split: {splits['no split'].clips}. Run `wakelamp data split`."
    tested = (name for name in ("dev", "test") if name in splits)
    if bare := [name for name in tested if not splits[name].no_phrase_hours]:
        yield (
            f"There is no background audio in {' or '.join(bare)} to count false switches on. "
            "Import some with --no-phrase, as several files."
        )
