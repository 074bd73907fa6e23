"""A simulated lamp that listens to a live stream, and what there is to show of it."""

from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from wakelamp.audio import levels
from wakelamp.detector import Detector, Event
from wakelamp.display.titles import title
from wakelamp.engine.frontend import SAMPLE_RATE, STEP_S, Samples
from wakelamp.lamp.commands import NUMBER_SLOTS
from wakelamp.lamp.definition import Lamp
from wakelamp.log import Line

SILENT_S = 3  # of one constant value, which no room gives
HELD_BLOCKS = round(1 / STEP_S)  # a score lasts one step, so it is held for a second


@dataclass(frozen=True)
class Snapshot:
    """The lamp after one block of samples."""

    is_on: bool
    level_dbfs: float
    scores: dict[str, float]  # each command's highest of late, by its title
    thresholds: dict[str, float]
    warning: str | None  # about the microphone, as a sentence for the user
    events: Sequence[Line] = ()  # in this block: each detection, and any switching


def _microphone_warning(silent_s: float, block: Samples) -> str | None:
    if silent_s >= SILENT_S:
        return (
            "The microphone gives only silence. Unmute it, allow this terminal to use it, or "
            "choose another with --device."
        )
    if levels.is_clipped(block):
        return "The microphone is clipping. Turn its volume down, or move away from it."
    return None


def _record(found: Event) -> Line:
    line: Line = {"event": "detection", "time_s": found.time_s, "phrase": found.phrase}
    line |= {"score": found.score, "action": found.action, "slots": found.slots}
    return line | {"correction": True} if found.is_correction else line


def _is_on_after(found: Event, *, was_on: bool) -> bool:
    if found.action == "level":
        return int(found.slots[NUMBER_SLOTS["level"]]) > 0
    return found.action == "on" or (was_on and found.action != "off")


def follow(lamp: Lamp, position: int, blocks: Iterable[Samples]) -> Iterator[Snapshot]:
    """Yield a snapshot for each block. The blocks are the microphone's: about a step long."""
    detector = Detector(lamp, position)
    phrases = lamp.phrases_at(position).values()
    texts, thresholds = (
        [one.text for one in phrases],
        {title(one): one.threshold for one in phrases},
    )
    intents = {one.action for one in phrases if one.is_intent}  # even "on" moves no light
    recent: deque[NDArray[np.float64]] = deque(maxlen=HELD_BLOCKS)
    is_on = was_on = lamp.hardware.power_on == "on"  # now, and before the latest sentence
    samples, last_sound = 0, 0
    for block in blocks:
        events: list[Line] = []
        for found in detector.feed(block):
            events.append(_record(found))
            was_on = was_on if found.is_correction else is_on
            wanted = was_on if found.action in intents else _is_on_after(found, was_on=was_on)
            if wanted != is_on:
                is_on = wanted
                events.append({"event": "relay", "time_s": found.time_s, "on": is_on})
        samples += len(block)
        level = float(block.std())
        last_sound = samples if level else last_sound
        scores = detector.scores
        recent.append(np.array([scores[text] for text in texts]))
        held = dict(zip(thresholds, np.max(recent, axis=0).tolist(), strict=True))
        warning = _microphone_warning((samples - last_sound) / SAMPLE_RATE, block)
        yield Snapshot(is_on, levels.dbfs(level), held, thresholds, warning, events)
