"""Labels the clips of a set, or the recordings in a plain folder, that no person has labelled."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import cache
from pathlib import Path

from wakelamp import audio
from wakelamp.errors import InputError
from wakelamp.lamp import settings
from wakelamp.lamp.definition import Lamp, assemble
from wakelamp.language.phrases import Phrase
from wakelamp.language.pronounce import words
from wakelamp.recordings import dataset
from wakelamp.recordings.dataset import Clip
from wakelamp.recordings.finding import Finder
from wakelamp.recordings.labels import write_audacity

MAX_MINUTES = 30


def _labeller(lamp: Lamp) -> Callable[[Clip], Clip]:
    """Where nothing is found, a clip stays unlabelled: it may still hold a phrase."""
    own = {tuple(words(phrase.text)): phrase for phrase in lamp.phrases}
    chosen, finder = settings.load(), Finder(lamp)

    @cache
    def phrase(text: str) -> Phrase:
        return own.get(tuple(words(text))) or assemble(chosen, lamp.model, [text]).phrases[0]

    def labelled(clip: Clip) -> Clip:
        if clip.duration_s > MAX_MINUTES * 60:
            doubt = f"it lasts over {MAX_MINUTES} minutes: cut it up, or import it with --no-phrase"
            return replace(clip, doubt=doubt)
        try:
            said = [phrase(text) for text in clip.said]
        except InputError as error:
            return replace(clip, doubt=str(error).removeprefix("--phrase ").removesuffix("."))
        found = finder.find(audio.read(clip.path), said)
        return replace(clip, labels=found.labels or None, automatic=True, doubt=found.doubt)

    return labelled


def label_set(clips: Sequence[Clip], lamp: Lamp, *, again: bool) -> Iterator[tuple[Clip, bool]]:
    """Yield each clip, and whether it was listened to. A person's labels are never replaced."""
    labelled = _labeller(lamp)
    for clip in clips:
        is_due = clip.labels is None or (again and clip.automatic)
        yield (dataset.save(labelled(clip)) if is_due else clip), is_due


def label_files(path: Path, lamp: Lamp) -> Iterator[tuple[Clip, bool] | InputError]:
    """Write an Audacity label file beside each recording that has none and holds a phrase."""
    labelled = _labeller(lamp)
    for file in [path] if path.is_file() else dataset.recordings_under(path):
        try:
            clip = replace(dataset.plain_clip(file.parent, file), id=str(file))
            if is_due := not dataset.label_file(file).exists():
                clip = labelled(replace(clip, labels=None))
                if clip.labels:
                    write_audacity(dataset.label_file(file), clip.labels)
        except InputError as error:  # one bad file must not cost the others their labels
            yield error
        else:
            yield clip, is_due
