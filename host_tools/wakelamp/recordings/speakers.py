"""Who is who in a data set, what they agreed to, and how they leave it."""

from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import replace
from difflib import get_close_matches
from pathlib import Path

from wakelamp.errors import InputError
from wakelamp.recordings import consent, dataset, training_runs
from wakelamp.recordings.dataset import Clip, Dataset, Split, identity, sound_fact, speaker_fact
from wakelamp.support.storage import write_all


class SpeakerIndex:
    """Keeps each speaker to one spelling and one split, as clips are added."""

    def __init__(self, clips: Iterable[Clip]) -> None:
        self._spellings: dict[str, str] = {}
        self._splits: dict[str, Split] = {}
        for clip in clips:
            if clip.speaker:
                self._spellings.setdefault(identity(clip.speaker), clip.speaker)
                if clip.split:
                    self._splits[identity(clip.speaker)] = clip.split

    def enter(self, speaker: str, wanted: Split | None = None) -> tuple[str, Split | None]:
        """Return the set's spelling of the name, and the split that the speaker's clips go in."""
        who = identity(speaker)
        if wanted and self._splits.setdefault(who, wanted) != wanted:
            raise InputError(
                f'The speaker "{speaker}" is in {self._splits[who]}, and cannot be in {wanted} '
                "too: a test on a voice that the model knows flatters it. Leave the split out."
            )
        return self._spellings.setdefault(who, speaker.strip()), self._splits.get(who)


def _unknown(data: Dataset, kind: str, name: str, known: Iterable[str]) -> InputError:
    close = get_close_matches(name, set(known), n=1)
    advice = f'Did you mean "{close[0]}"?' if close else "Check the spelling."
    return InputError(f'{data.folder}: has no {kind} "{name}". {advice}')


def remove(
    data: Dataset, speakers: Sequence[str], ids: Sequence[str]
) -> tuple[list[Clip], training_runs.Traces]:
    """Delete all that the set holds of these speakers, and these clips, and keep them out."""
    stored, refusals = data.stored, dataset.refusals(data.folder)
    named = {identity(clip.speaker): clip.speaker for clip in stored if clip.speaker}
    known_ids = {clip.id for clip in stored}
    dataset.remove(data.folder, [])  # an earlier removal may have been killed near its end
    for speaker in speakers:
        if identity(speaker) not in named and speaker_fact(speaker) not in refusals:
            raise _unknown(data, "speaker", speaker, named.values())
        refusals.add(speaker_fact(speaker))
    if unknown := set(ids) - known_ids:
        raise _unknown(data, "clip", min(unknown), known_ids)
    leaving = set(map(identity, speakers))
    clips = [clip for clip in stored if clip.id in ids or identity(clip.speaker) in leaving]
    staying = {clip.sha256 for clip in set(stored) - set(clips)}
    for clip in clips:
        if identity(clip.speaker) in leaving:
            refusals.add(sound_fact(clip.sha256), speaker_fact(clip.speaker))
        elif clip.sha256 not in staying:  # or else it was only a duplicate
            refusals.add(sound_fact(clip.sha256))
    write_all(refusals.files())
    traces = training_runs.forget(data, clips)
    dataset.remove(data.folder, clips)
    return clips, traces


def originals(data: Dataset, clip: Clip) -> list[str]:
    """Return the files that a clip came from. A relative path is sought from here and the set."""
    if not clip.source or Path(clip.source).is_absolute():
        return [*filter(None, [clip.source]), *clip.copies]
    for folder in Path.cwd(), *data.folder.resolve().parents:
        with suppress(InputError):
            if dataset.sound_hash(folder / clip.source) == clip.sha256:
                return [str((folder / clip.source).resolve()), *clip.copies]
    return [clip.source, *clip.copies]


def record_consent(
    data: Dataset, speakers: Sequence[str], files: Sequence[Path], values: Sequence[str]
) -> list[Clip]:
    """Lift these speakers' and recordings' refusals, and store a yes for their clips.

    So too for the clips whose stored consent is one of `values`. Returns the clips that changed.
    """
    stored, refusals = data.stored, dataset.refusals(data.folder)
    named = {identity(clip.speaker): clip.speaker for clip in stored if clip.speaker}
    for speaker in speakers:
        if not refusals.discard(speaker_fact(speaker)) and identity(speaker) not in named:
            raise _unknown(data, "speaker", speaker, named.values())
    sounds, who = {*map(dataset.sound_hash, files)}, {*map(identity, speakers)}
    for sound in sounds:
        refusals.discard(sound_fact(sound))
    clips = []
    for clip in (clip for clip in stored if not clip.has_yes):
        answer = consent.of_stored(clip.consent or "", values)
        if not answer and (identity(clip.speaker) in who or clip.sha256 in sounds):
            answer = consent.with_reference(clip.consent)
        if answer:
            clips.append(replace(clip, consent=answer, consent_confirmed=True))
    # The set may have been split anew while a clip was set aside.
    index, changed = SpeakerIndex(data.clips), {clip.id: clip for clip in clips}
    for clip in (*data.unclear, *data.set_aside):
        split = index.enter(clip.speaker)[1] if clip.speaker else None
        changed[clip.id] = replace(changed.get(clip.id, clip), split=split or clip.split)
    write_all([*map(dataset.notes_file, changed.values()), *refusals.files()])
    return clips
