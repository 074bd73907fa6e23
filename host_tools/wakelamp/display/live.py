"""A simulated lamp that listens to a live stream, and what there is to show of it."""

from collections import deque
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from wakelamp.audio import levels
from wakelamp.detector import Detector, Event
from wakelamp.engine.frontend import SAMPLE_RATE, STEP_S, Samples
from wakelamp.lamp.definition import Lamp

SILENT_S = 3  # of one constant value, which no room gives
HELD_BLOCKS = round(1 / STEP_S)  # a score peaks too briefly to be seen, so it is held for a second


@dataclass(frozen=True)
class Snapshot:
    """The lamp after one block of samples."""

    time_s: float
    events: list[Event]
    is_on: bool
    has_switched: bool
    level_dbfs: float
    scores: dict[str, float]  # each phrase's highest of late
    thresholds: dict[str, float]
    warning: str | None  # about the microphone, as a sentence for the user


def _microphone_warning(silent_s: float, block: Samples) -> str | None:
    if silent_s >= SILENT_S:
        return (
            "The microphone gives only silence. Unmute it, allow this terminal to use it, or "
            "choose another with --device."
        )
    if levels.is_clipped(block):
        return "The microphone is clipping. Turn its volume down, or move away from it."
    return None


def follow(lamp: Lamp, position: int, blocks: Iterable[Samples]) -> Iterator[Snapshot]:
    """Yield a snapshot for each block. The blocks are the microphone's: about a step long."""
    detector = Detector(lamp, position)
    recent: deque[dict[str, float]] = deque(maxlen=HELD_BLOCKS)
    is_on, heard, sounded = lamp.hardware.power_on == "on", 0, 0
    for block in blocks:
        events, was_on = detector.feed(block), is_on
        for event in events:
            is_on = event.action == "on" if event.action else is_on
        heard += len(block)
        level = float(block.std())
        sounded = heard if level else sounded
        recent.append(detector.scores)
        yield Snapshot(
            round(heard / SAMPLE_RATE, 2),
            events,
            is_on,
            is_on != was_on,
            levels.dbfs(level),
            {text: max(scores[text] for scores in recent) for text in recent[-1]},
            detector.thresholds,
            _microphone_warning((heard - sounded) / SAMPLE_RATE, block),
        )
