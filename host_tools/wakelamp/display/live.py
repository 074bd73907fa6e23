"""A simulated lamp that listens to a live stream, and what there is to show of it."""

from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import asdict, dataclass

from wakelamp.audio import levels
from wakelamp.detector import Detector
from wakelamp.engine.frontend import SAMPLE_RATE, STEP_S, Samples
from wakelamp.lamp.definition import Lamp
from wakelamp.log import Line

SILENT_S = 3  # of one constant value, which no room gives
HELD_BLOCKS = round(1 / STEP_S)  # a score lasts one step, so it is held for a second


@dataclass(frozen=True)
class Snapshot:
    """The lamp after one block of samples."""

    is_on: bool
    level_dbfs: float
    scores: dict[str, float]  # each command's highest of late, by its first wording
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


def follow(lamp: Lamp, position: int, blocks: Iterable[Samples]) -> Iterator[Snapshot]:
    """Yield a snapshot for each block. The blocks are the microphone's: about a step long."""
    detector = Detector(lamp, position)
    thresholds = {one.text: one.threshold for one in lamp.phrases_at(position).values()}
    recent: deque[dict[str, float]] = deque(maxlen=HELD_BLOCKS)
    is_on, samples, last_sound = lamp.hardware.power_on == "on", 0, 0
    for block in blocks:
        events: list[Line] = []
        for found in detector.feed(block):
            events.append({"event": "detection", **asdict(found)})
            if found.action == ("off" if is_on else "on"):
                is_on = not is_on
                events.append({"event": "relay", "time_s": found.time_s, "on": is_on})
        samples += len(block)
        level = float(block.std())
        last_sound = samples if level else last_sound
        recent.append(detector.scores)
        held = {text: max(scores[text] for scores in recent) for text in thresholds}
        warning = _microphone_warning((samples - last_sound) / SAMPLE_RATE, block)
        yield Snapshot(is_on, levels.dbfs(level), held, thresholds, warning, events)
