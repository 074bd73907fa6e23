"""The lamp and its meters under the scrolling log, with a prompt for console commands."""

from collections import deque
from collections.abc import Callable, Iterable
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from threading import Event

from prompt_toolkit import ANSI, Application, PromptSession
from prompt_toolkit.buffer import Buffer
from prompt_toolkit.patch_stdout import patch_stdout
from rich.console import Console

from wakelamp.audio.levels import QUIETEST_DBFS
from wakelamp.device.monitoring.state import State
from wakelamp.display.live import HELD_BLOCKS, Snapshot
from wakelamp.display.panel import panel
from wakelamp.log import Line
from wakelamp.support.text import one_line

_HINT = "Type status, profile or relay test. Ctrl+C stops."
_REFRESH_S = 0.1


class _Meters:
    def __init__(self) -> None:
        self._state = State()
        self._traces: deque[Line] = deque(maxlen=HELD_BLOCKS)
        self.snapshot = self._snapshot()  # replaced whole, since another thread draws it

    def _snapshot(self) -> Snapshot:
        state, held = self._state, [*map(self._state.scores, self._traces)]
        scores = {
            one_line(text): max((one[text] for one in held if text in one), default=-1000)
            for text in state.thresholds
        }
        warning = None if state.microphone == "ok" else f"The microphone is {state.microphone}."
        return Snapshot(
            is_on=bool(state.is_on),
            level_dbfs=self._traces[-1]["level_dbfs"] if self._traces else QUIETEST_DBFS,
            scores=scores,
            thresholds={one_line(text): value for text, value in state.thresholds.items()},
            warning=one_line(warning or "") if state.is_connected else "The lamp is not connected.",
        )

    def update(self, line: Line) -> None:
        self._state.update(line)
        if line["event"] == "trace":
            self._traces.append(line)
        elif line["event"] == "disconnected":
            self._traces.clear()
        self.snapshot = self._snapshot()


def _prompt(snapshot: Snapshot, console: Console) -> ANSI:
    with console.capture() as drawn:
        console.print(panel(snapshot, ascii_only=console.options.ascii_only))
        console.print(_HINT, style="dim", highlight=False)
    return ANSI(f"{drawn.get()}> ")


def show(
    lines: Iterable[Line], report: Callable[[Line], None], commands: deque[str], stop: Event
) -> None:
    """Pass each line to `report`, which may print, until the lines end or Ctrl+C sets `stop`."""
    meters, console = _Meters(), Console(force_terminal=True, legacy_windows=False)

    def consume() -> None:
        for line in lines:
            meters.update(line)
            report(line)

    def accept(buffer: Buffer) -> bool:
        commands.append(buffer.text)
        return False  # clears the line, and keeps the prompt

    def leave_after(consumer: Future[None], application: Application[str]) -> None:
        if consumer.done() and not application.is_done:
            application.exit()

    session: PromptSession[str] = PromptSession(
        lambda: _prompt(meters.snapshot, console), refresh_interval=_REFRESH_S, erase_when_done=True
    )
    session.default_buffer.accept_handler = accept
    with patch_stdout(), ThreadPoolExecutor(1) as pool:
        consumer = pool.submit(consume)
        session.app.after_render += lambda application: leave_after(consumer, application)
        try:
            with suppress(KeyboardInterrupt, EOFError):
                session.prompt()
        finally:
            stop.set()
        consumer.result()
