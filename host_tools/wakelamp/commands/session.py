"""What the commands that run until they are stopped share: typed lines, events, a clean end."""

import signal
import sys
from collections import deque
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from threading import Thread

from wakelamp.display.titles import slots_text
from wakelamp.log import Line


def event_text(event: Line) -> str:
    """Put a detection or a change of the light into words."""
    if event["event"] == "detection":
        words = f"{event['phrase']}{slots_text(event.get('slots', {}))}"
        note = ", corrects the one before" if event.get("correction") else ""
        return f"{event['time_s']:7.2f} s  heard {words}  (score {event['score']:.1f}{note})"
    if event["event"] == "light":
        return f"{event['time_s']:7.2f} s  light {event['level']:.1%}"
    return f"{event['time_s']:7.2f} s  relay {'ON' if event['on'] else 'OFF'}"


def read_stdin_lines(lines: deque[str]) -> None:
    """Append each line of standard input as it comes, from now on."""

    def read() -> None:
        # Not sys.stdin: Python aborts if a thread holds its lock when the program ends.
        with suppress(OSError), open(0, "rb", buffering=0, closefd=False) as typed:
            for text in typed:
                if line := text.decode(errors="replace").strip():
                    lines.append(line)

    if sys.stdin:  # if it was closed, its number may be the port's by now
        Thread(target=read, daemon=True).start()


@contextmanager
def until_stopped() -> Iterator[None]:
    """Take Ctrl+C, or a request to terminate, for the ordinary end."""
    before = signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        with suppress(KeyboardInterrupt):
            yield
    finally:
        signal.signal(signal.SIGTERM, before)
