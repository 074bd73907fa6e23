"""The page's side of a lamp's console. JavaScript holds the port, and repeats each command."""

from collections.abc import Callable, Generator

from wakelamp.errors import InputError
from wakelamp.log import Line
from wakelamp.web.browser import definition
from wakelamp.web.browser.definition import DESCRIPTION, Choices


def _renaming(choices: Choices) -> Generator[str, Line, None]:
    from wakelamp.device import configuring
    from wakelamp.engine.cost import ENGINE_RAM_BYTES
    from wakelamp.firmware import blocks

    status = yield "status"
    if "wiring_crc" not in status or status.get("model_hash") != DESCRIPTION.model_hash:
        raise InputError(
            "This lamp has other firmware than this page, so it cannot be renamed from here. "
            "Download the firmware, and copy that to it."
        )
    output = "pwm" if status.get("output") == "pwm" else "relay"
    lamp = definition.lamp(choices | {"output": output})
    _, block = blocks.model_and_settings(lamp, ENGINE_RAM_BYTES, float("inf"))
    yield from configuring.uploading(block)


def _greeting() -> Generator[str, Line, None]:
    yield "status"


_JOBS: dict[str, Callable[..., Generator[str, Line, None]]] = {
    "greet": _greeting,
    "rename": _renaming,
}


class Console:
    """Does one job at a time. A job yields each command, and is sent the lamp's answer."""

    _command: str | None = None
    _failure: InputError | None = None

    def start_job(self, job: str, *arguments: object) -> None:
        self._steps = _JOBS[job](*arguments)
        self._command, self._failure = next(self._steps), None

    def next_command(self) -> str | None:
        """Return None once the job is done, or raise the error that ended it."""
        if self._failure:
            raise self._failure
        return self._command

    def _take(self, line: Line) -> None:
        from wakelamp.device.configuring import is_answer

        if self._command and is_answer(self._command, line):
            try:
                self._command = self._steps.send(line)
            except StopIteration:
                self._command = None
            except InputError as error:
                self._command, self._failure = None, error

    def read_line(self, text: str) -> dict[str, object] | None:
        """Return a whole line of the log, with its words and the command to send."""
        from wakelamp import log
        from wakelamp.device.monitoring.events import describe

        try:
            if not (line := log.parse(text.encode())):
                return None
            words = describe(line)
        except Exception:  # noqa: BLE001 - it is damaged. Brython's errors of JSON are of no other kind.
            return None
        self._take(line)
        return {"line": line, "words": words, "command": self._command}
