"""Plays audio to a lamp's real firmware in Renode."""

import math
from collections import deque
from collections.abc import Iterable, Iterator
from pathlib import Path
from tempfile import TemporaryFile

import numpy as np

from wakelamp.engine.frontend import HOP, SAMPLE_RATE, Samples
from wakelamp.firmware.build import uf2_bytes
from wakelamp.lamp.definition import Lamp
from wakelamp.lamp.streaming import with_tail
from wakelamp.log import Line
from wakelamp.renode.board import CYCLES_PER_INSTRUCTION, Board, running

_SLICE_SAMPLES = 2 * SAMPLE_RATE  # events come out after each
_FINISH_S = 0.1  # for the last step and the console's answers; too short to count as a stall


def _slices(blocks: Iterable[Samples]) -> Iterator[Samples]:
    """Cut a stream into whole hops. As on the host, a last part of one is not heard."""
    held = np.empty(0, np.int16)
    for block in blocks:
        held = np.concatenate([held, block])
        while len(held) >= _SLICE_SAMPLES:
            yield held[:_SLICE_SAMPLES]
            held = held[_SLICE_SAMPLES:]
    if len(held) >= HOP:
        yield held[: len(held) // HOP * HOP]


def _from_log(line: Line) -> Line:
    if line["event"] != "detection":
        return {"event": "log", "line": line}
    time_s = round(line["sample"] / SAMPLE_RATE, 2)
    return {
        "event": "detection",
        "time_s": time_s,
        **{key: line[key] for key in ("phrase", "score")},
        "action": line.get("action"),
        "slots": line.get("slots", {}),
        **({"correction": True} if line.get("correction") else {}),
    }


def _lights(levels: deque[tuple[float, float]], until_s: float) -> Iterator[Line]:
    while levels and levels[0][0] < until_s:
        time_s, level = levels.popleft()
        yield {"event": "light", "time_s": round(max(time_s, 0.0), 3), "level": round(level, 5)}


class EventReader:
    """Turns what a board does into the events that `emulate` prints."""

    def __init__(self, board: Board) -> None:
        self._board = board
        self._switchings = self._levels = 0

    def events(self, lines: Iterable[Line]) -> Iterator[Line]:
        """Yield the log's new lines, with each switching of the pin before the line that tells."""
        switchings = self._board.switchings()[self._switchings :]
        self._switchings += len(switchings)
        relays = (
            {"event": "relay", "time_s": round(max(time_s, 0.0), 3), "on": on}
            for time_s, on in switchings
        )
        levels = deque(self._board.levels()[self._levels :])
        self._levels += len(levels)
        for line in lines:
            yield from _lights(levels, line.get("sample", 0) / SAMPLE_RATE)
            if line["event"] == "relay" and (relay := next(relays, None)):
                yield relay
            yield _from_log(line)
        yield from relays
        yield from _lights(levels, math.inf)


def measure(board: Board) -> tuple[Line, Line]:
    """Return the firmware's answers to `status` and `profile`. Other new lines are lost."""
    board.type("status\nprofile")
    board.run(_FINISH_S)
    lines = {line["event"]: line for line in board.take_lines()}
    return lines["status"], lines["profile"]


def play(board: Board, lamp: Lamp, blocks: Iterable[Samples]) -> Iterator[Line]:
    """Yield what a board that has just booted does with a stream, and last its statistics."""
    reader, booted, played = EventReader(board), board.instructions, 0
    yield from reader.events(board.take_lines())
    for samples in _slices(with_tail(blocks, lamp.tail_s)):
        board.play(samples)
        played += len(samples)
        yield from reader.events(board.take_lines())
    board.stall_microphone()  # so that the chip hears exactly what the host does
    board.run(_FINISH_S)
    yield from reader.events(board.take_lines())
    instructions = board.instructions - booted
    status, profile = measure(board)
    for fade in board.fades()[-1:]:
        board.run(max(fade.time_s + fade.length_s - board.time_s, 0) + _FINISH_S)
        yield from reader.events([])
    macs = profile["steps"] * lamp.model.network.macs_per_step
    network = profile["network_cycles"] / CYCLES_PER_INSTRUCTION
    yield {
        "event": "stats",
        "instructions_per_s": round(instructions * SAMPLE_RATE / played),
        "network_instructions_per_mac": round(network / macs, 3),
        "dropped_samples": status["dropped_samples"],
    }


def emulate(
    lamp: Lamp, blocks: Iterable[Samples], position: int = 0, ready: Path | None = None
) -> Iterator[Line]:
    """Build the lamp, and yield its events as they happen. Its other lines come as `log` events."""
    with TemporaryFile() as raw:
        # Decoded first, so that a bad file is refused now, and not minutes into the run.
        raw.writelines(block.tobytes() for block in blocks)
        raw.seek(0)
        pieces = iter(lambda: raw.read(2 * _SLICE_SAMPLES), b"")
        uf2_file = uf2_bytes(lamp, ready)
        with running() as renode:
            board = Board(renode, uf2_file, lamp.hardware, position)
            yield from play(board, lamp, (np.frombuffer(piece, np.int16) for piece in pieces))
