"""The page's side of a lamp's console. JavaScript holds the port, and repeats each command.

It is imported only when a port is opened, so that the page starts sooner.
"""

from collections.abc import Callable, Generator
from functools import partial
from typing import Any

from wakelamp import log
from wakelamp.device import advice, checkup, configuring
from wakelamp.device.monitoring.events import describe, is_complete
from wakelamp.errors import InputError
from wakelamp.log import Line
from wakelamp.web.browser import definition
from wakelamp.web.browser.definition import Choices

_Question = tuple[str, Callable[[Line], bool]]  # a command, and what tells its answer
_Job = Generator[_Question, Line, Any]


class _UnansweredError(Exception):
    """Its argument is a `_Question`."""


class _Replay:
    """Stands in for the command line's console, with the answers that have come so far."""

    def __init__(self, answers: list[Line]) -> None:
        self._answers = [*answers]

    def repeat(self, command: str, is_answer: Callable[[Line], bool], _: float) -> Line:
        if not self._answers:
            raise _UnansweredError((command, is_answer))
        return self._answers.pop(0)


def _without_waiting(function: Any, *arguments: object) -> _Job:
    """Run a function that waits on a console, which a page cannot, afresh after each answer."""
    answers: list[Line] = []
    while True:
        try:
            return function(_Replay(answers), *arguments, 0)
        except _UnansweredError as unanswered:
            question = unanswered.args[0]
        answers.append((yield question))


def _examining() -> _Job:
    found = yield from _without_waiting(checkup.examine)
    return {
        "name": found.status["name"],
        "learns": found.status.get("learns"),
        "sensitivity": found.counts and found.counts["sensitivity"],
        "summary": found.counts and advice.summary(found.counts),
        "advice": [[one.problem, one.remedy] for one in found.advice],
    }


def _setting_sensitivity(sensitivity: float) -> _Job:
    yield from _without_waiting(checkup.set_sensitivity, sensitivity)
    return (yield from _examining())


def _teaching(key: str) -> _Job:
    yield from _without_waiting(checkup.begin_lesson, key)
    return (yield from _examining())


def _renaming(choices: Choices) -> _Job:
    steps = configuring.renaming(
        lambda output, learns: definition.lamp(choices | {"output": output}, may_learn=learns)
    )
    command = next(steps)
    try:
        while True:
            command = steps.send((yield command, partial(configuring.is_answer, command)))
    except StopIteration:
        pass
    except configuring.OtherFirmwareError as error:
        raise InputError(
            "This lamp has other firmware than this page, so it cannot be renamed from here. "
            "Download the firmware, and copy that to it."
        ) from error
    return (yield from _examining())


_JOBS: dict[str, Callable[..., _Job]] = {
    "examine": _examining,
    "set sensitivity": _setting_sensitivity,
    "teach": _teaching,
    "rename": _renaming,
}


class _Console:
    """Does one job at a time. Each job ends with what `_examining` finds."""

    _question: _Question | None = None
    _failure: InputError | None = None
    _result: object = None

    def start_job(self, job: str, *arguments: object) -> None:
        self._steps = _JOBS[job](*arguments)
        self._question, self._failure = next(self._steps), None

    def job_state(self) -> dict[str, object]:
        """Return the command to send, or else the result. Raises the error that ended the job."""
        if self._failure:
            raise self._failure
        return {"command": self._question[0]} if self._question else {"result": self._result}

    def read_line(self, text: str) -> dict[str, object] | None:
        """Return a whole line of the log, with its words and whether it has moved the job on."""
        try:
            line = log.parse(text.encode())
            if not (line and is_complete(line)):
                return None
            words = describe(line)
        except Exception:  # noqa: BLE001 - it is damaged. Brython's errors of JSON are of no other kind.
            return None
        asked = self._question
        if asked and asked[1](line):
            try:
                self._question = self._steps.send(line)
            except StopIteration as end:
                self._question, self._result = None, end.value
            except InputError as error:
                self._question, self._failure = None, error
        # A command that was sent twice is answered twice, and must not then be sent a third time.
        is_news = (asked and asked[0]) != (self._question and self._question[0])
        return {"line": line, "words": words, "is_news": is_news}


CONSOLE = _Console()
