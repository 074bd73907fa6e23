"""What a lamp is tested on: which clips, at which switch positions, and which labels count."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from typing import Literal

from wakelamp.display.titles import title
from wakelamp.errors import InputError
from wakelamp.evaluation.events import Command
from wakelamp.lamp.definition import NO_NAMES, Lamp
from wakelamp.lamp.streaming import TAIL_S
from wakelamp.language.phrases import Phrase
from wakelamp.recordings.dataset import Clip, Dataset, Split
from wakelamp.recordings.labels import Label, sentence_in, slots_in
from wakelamp.recordings.sentences import has_slots
from wakelamp.recordings.training_runs import HASH_KEY
from wakelamp.support.text import listing

Part = Literal[Split, "all"]
LABEL_THE_REST = (
    "Label the clips that `wakelamp label` could not, or confirm with `wakelamp label --no-phrase` "
    "that they hold none."
)
_MOST_LISTED = 8

_Meaning = tuple[Phrase, Phrase]  # one of the lamp's, and it with the name and the wording said


@dataclass(frozen=True)
class TestSet:
    title: str
    clips: tuple[Clip, ...]
    commands: dict[tuple[str, int], list[Command]]  # by the clip's id and the switch position
    positions: tuple[int, ...]  # every clip is heard at each
    notes: tuple[str, ...]  # on what was left out
    unlabelled: int  # clips, which are left out
    # Of those, the clips that a model failed to label. Without them, it would choose its own test.
    label_failures: int

    @property
    def hours(self) -> float:
        return sum(clip.duration_s for clip in self.clips) / 3600


def _default_part(data: Dataset) -> Part:
    """Clips that a model was trained on flatter it, and the test split is kept for last."""
    splits = {clip.split for clip in (*data.clips, *data.unclear)}
    return "dev" if "dev" in splits else "test" if "test" in splits else "all"


def _clips(data: Dataset, chosen: list[Clip], part: Part) -> tuple[tuple[Clip, ...], list[str]]:
    labelled = tuple(clip for clip in chosen if clip.labels is not None)
    if not labelled and data.left_out_note:
        raise InputError(f"{data.folder}: has no labelled clips to test on. {data.left_out_note}")
    if not chosen and part != "all":
        raise InputError(f"{data.folder}: has no {part} clips. Run `wakelamp data split` on it.")
    if not labelled:
        advice = LABEL_THE_REST if chosen and chosen[0].doubt else "Run `wakelamp label` on it."
        raise InputError(f"{data.folder}: has no labelled clips. {advice}")
    bare = sum(bool(clip.label_file) and not clip.has_manual_labels for clip in labelled)
    notes = {
        f"Clips left out, as they are not in the {part} split": len(data.clips) - len(chosen),
        "Clips left out, though they may be the hardest, as they have no labels yet": (
            len(chosen) - len(labelled)
        ),
        "Clips whose labels `wakelamp label` doubts": sum(bool(one.doubt) for one in labelled),
        "Files with no label file, which count as holding no phrase": bare * (bare < len(labelled)),
    }
    counted = (f"{note}: {count}." for note, count in notes.items() if count)
    return labelled, [*filter(None, [data.left_out_note]), *counted]


def _meanings(clips: Sequence[Clip], lamp: Lamp) -> Iterator[tuple[Clip, Label, _Meaning | None]]:
    """Yield each label with what its words mean to the lamp. No words mean its only phrase."""
    first = lamp.phrases[0]

    @cache
    def meaning(text: str) -> _Meaning | None:
        found = sentence_in(text, lamp.phrases)
        return found and (lamp.phrases[found[0]], found[1])

    for clip in clips:
        for label in clip.labels or ():
            if not label.text and (len(lamp.phrases) > 1 or has_slots(first)):
                cause = "several phrases" if len(lamp.phrases) > 1 else "slots"
                raise InputError(
                    f"{clip.path}: its label at {label.end_s:g} s has no words, and the lamp has "
                    f'{cause}. Type what is said, such as "{first.text}".'
                )
            yield clip, label, meaning(label.text) if label.text else (first, first)


def extra_wait_s(phrase: Phrase, lamp: Lamp) -> float:
    """Return how much later than a lamp's command it may be decided, as an intent may go on."""
    return lamp.tail_s - TAIL_S if phrase.is_intent else 0


def _commands(label: Label, phrase: Phrase, said: Phrase, lamp: Lamp) -> dict[int, Command]:
    """Return the command that a label is at each position which should answer it."""
    is_group = said.name != phrase.name
    rest = slots_in(said), label.text, extra_wait_s(phrase, lamp), is_group
    answering = (
        [one for one in lamp.phrases if one.action == phrase.action] if is_group else [phrase]
    )
    return {
        one.position: Command(label.start_s, label.end_s, title(one), *rest) for one in answering
    }


def switch_names(lamp: Lamp, positions: Sequence[int]) -> str:
    """Return what the lamp listens for at those positions, in a few words."""
    if lamp.names == NO_NAMES:
        return listing([f'"{title(phrase)}"' for phrase in lamp.phrases], _MOST_LISTED)
    return ", ".join(f"{lamp.names[position]} (switch {position})" for position in positions)


def prepare(
    data: Dataset, lamp: Lamp, part: Part | None = None, switch: int | None = None
) -> TestSet:
    """With no `switch`, use each position that a label names.

    A label of any other words, another position's command too, marks speech to stay quiet through.
    """
    part = part or _default_part(data)
    chosen = [clip for clip in data.clips if part in ("all", clip.split)]
    clips, notes = _clips(data, chosen, part)
    unlabelled = len(chosen) - len(clips)
    if failures := sum(clip.labels is None and bool(clip.doubt) for clip in chosen):
        notes.append(f"Recall is not known until those have labels. {LABEL_THE_REST}")
    found = [
        (clip, label, _commands(label, *meaning, lamp) if meaning else {})
        for clip, label, meaning in _meanings(clips, lamp)
    ]
    if switch is None:
        named = {at for *_, own in found for at, command in own.items() if not command.is_group}
        positions = sorted(named) or lamp.positions[:1]
    else:
        lamp.check_switch(switch)
        positions = [switch]
    commands: dict[tuple[str, int], list[Command]] = {}
    others = []
    for clip, label, own in found:
        for position in own.keys() & positions:
            commands.setdefault((clip.id, position), []).append(own[position])
        if own.keys().isdisjoint(positions):
            others.append(label.text)
    if others:
        counted = [f'"{text}" ({count})' for text, count in Counter(others).most_common()]
        notes.append(f"Labels that the lamp should not answer: {listing(counted, 5)}.")
    if not commands:
        notes.append(
            f"No label is a command for {switch_names(lamp, positions)}, so every detection counts "
            "as false. If the audio holds commands, check its labels, --phrase and --switch."
        )
    trained_on = lamp.model.description.training.get(HASH_KEY)
    if trained_on and trained_on == Dataset(data.folder, clips).content_hash():
        notes.append("The model was trained on these clips: it will do worse on others.")
    heading = str(data.folder) if part == "all" else f"{data.folder}, {part} split"
    return TestSet(heading, clips, commands, tuple(positions), tuple(notes), unlabelled, failures)
