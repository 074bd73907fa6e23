"""Labels the clips of a set, or the recordings in a plain folder, that no person has labelled."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import cache
from pathlib import Path

from wakelamp import audio
from wakelamp.errors import InputError
from wakelamp.grammar import MAX_TEXT_BYTES
from wakelamp.lamp import settings
from wakelamp.lamp.definition import Lamp, assemble
from wakelamp.language.phrases import Phrase
from wakelamp.language.pronounce import words
from wakelamp.recordings import dataset
from wakelamp.recordings.dataset import Clip, Dataset
from wakelamp.recordings.folders import recordings_under, unlabelled_marker
from wakelamp.recordings.labels import sentence_in
from wakelamp.recordings.phrase_finder import Finder
from wakelamp.support.storage import write_all

MAX_MINUTES = 30
_MARKER_ADVICE = "Give it a label file or, if it holds no phrase, delete this file."


def _is_whole(sentence: Phrase, text: str, lamp: Lamp) -> bool:
    """Whether the text has nothing around the sentence. It may write "forty percent" as "40%"."""
    sounds = {*sentence.sentences[0].pronunciations}
    is_spelt_alike = words(sentence.text) == words(text)
    return is_spelt_alike or not sounds.isdisjoint(lamp.pronouncer.pronounce(text).pronunciations)


def _labeller(lamp: Lamp) -> Callable[[Clip], Clip]:
    """Where nothing is found, a clip stays unlabelled: it may still hold a phrase."""
    chosen, finder = settings.load(), Finder(lamp)

    @cache
    def phrase(text: str) -> Phrase:
        found = sentence_in(text, lamp.phrases)
        if found and (_is_whole(found[1], text, lamp) or len(text.encode()) > MAX_TEXT_BYTES):
            return found[1]  # a free phrase could not be so long
        return assemble(chosen, lamp.model, [text]).phrases[0]

    def labelled(clip: Clip) -> Clip:
        if clip.duration_s > MAX_MINUTES * 60:
            doubt = f"it lasts over {MAX_MINUTES} minutes: cut it up, or see --no-phrase"
            return replace(clip, doubt=doubt)
        try:
            said = [phrase(text) for text in clip.said]
        except InputError as error:
            return replace(clip, doubt=str(error).removeprefix("--phrase ").removesuffix("."))
        found = finder.find(audio.read(clip.path), said)
        return replace(clip, labels=found.labels or None, automatic=True, doubt=found.doubt)

    return labelled


def label_set(folder: Path, lamp: Lamp, *, again: bool) -> Iterator[tuple[Clip, bool]]:
    """Yield each clip, and whether it was listened to. A person's labels are never replaced."""
    labelled = _labeller(lamp)
    with dataset.editing(folder) as data:
        for clip in data.clips:
            is_due = clip.labels is None or (again and clip.automatic)
            yield (dataset.save(labelled(clip)) if is_due else clip), is_due


def _label_file(clip: Clip, labelled: Callable[[Clip], Clip]) -> Clip:
    clip, marker = labelled(replace(clip, labels=None)), unlabelled_marker(clip.path)
    if clip.labels:
        dataset.save(clip)
        marker.unlink(missing_ok=True)
    else:
        write_all([(marker, f"Not labelled: {clip.doubt}. {_MARKER_ADVICE}\n".encode())])
    return clip


def label_files(path: Path, lamp: Lamp) -> Iterator[tuple[Clip, bool] | InputError]:
    """Write an Audacity label file beside each recording that has none, or else a marker."""
    labelled = _labeller(lamp)
    with dataset.lock(path):
        for file, label_file in recordings_under(path).items():
            try:
                clip = replace(dataset.plain_clip(file.parent, file, label_file), id=str(file))
                is_due = not label_file.exists()
                yield (_label_file(clip, labelled) if is_due else clip), is_due
            except InputError as error:  # one bad file must not cost the others their labels
                yield error


def confirm_no_phrase(data: Dataset) -> list[Clip]:
    """Store a person's word that the clips which could not be labelled hold no phrase."""
    clips = [clip for clip in data.clips if clip.labels is None and clip.doubt]
    return dataset.replace_labels(dict.fromkeys(clips, ()), dataset.history(data))
