"""Who is who in a data set, what they agreed to, and how they leave it."""

from collections.abc import Iterable, Sequence
from difflib import get_close_matches

from wakelamp.errors import InputError
from wakelamp.recordings import dataset
from wakelamp.recordings.dataset import Clip, Dataset, Notes, Split
from wakelamp.support.text import plain

_REFUSALS = {"no", "n", "false", "0", "none", "withdrawn", "refused", "declined"}


def identity(speaker: str) -> str:
    """ "Anna Lee" on a sheet and the folder "anna_lee" are one person."""
    return plain(speaker.replace("_", " ").replace("-", " ")).casefold() or speaker


def is_refusal(consent: str | None) -> bool:
    return plain(consent or "").rstrip(".") in _REFUSALS


class SpeakerIndex:
    """Keeps each speaker to one spelling and one split, as clips are added."""

    def __init__(self, clips: Iterable[Notes]) -> None:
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


def remove(data: Dataset, speakers: Sequence[str], ids: Sequence[str]) -> list[Clip]:
    """Delete all that the set holds of these speakers, and these clips. Returns what went."""
    named = {identity(clip.speaker): clip.speaker for clip in data.clips if clip.speaker}
    known_ids = {clip.id for clip in data.clips}
    dataset.remove(data.folder, [])  # an earlier removal may have been killed near its end
    for speaker in speakers:
        if identity(speaker) not in named:
            raise _unknown(data, "speaker", speaker, named.values())
    for clip_id in ids:
        if clip_id not in known_ids:
            raise _unknown(data, "clip", clip_id, known_ids)
    leaving = set(map(identity, speakers))
    clips = [
        clip
        for clip in data.clips
        if clip.id in ids or (clip.speaker and identity(clip.speaker) in leaving)
    ]
    dataset.remove(data.folder, clips)
    return clips
