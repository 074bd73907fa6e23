"""Checks one running unit, with an operator's hands and eyes."""

from collections.abc import Callable, Container, Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from statistics import median

from wakelamp.audio import inline
from wakelamp.device.console import Console
from wakelamp.engine.frontend import SAMPLE_RATE, STEP_S, Samples
from wakelamp.lamp.definition import Lamp
from wakelamp.log import Line

CHECKS = "flash", "noise", "level", "command", "button", "output", "switch", "mute"

# A rule of thumb, until a board has been measured.
LEAST_NOISE_DBFS, MOST_NOISE_DBFS, MOST_SPEECH_DBFS = -95, -45, -6
LEAST_RISE_DB = 15

_NOISE_S, _AFTER_SPEECH_S = 1.0, 1.5
_EMULATED_LOSS = 4  # 12 dB, in place of the way from a loudspeaker


@dataclass(frozen=True)
class Bench:
    play: Callable[[Samples], None]  # through the loudspeaker, to its end
    tell: Callable[[str], None]
    confirm: Callable[[str], bool]
    skipped: Container[str] = ()
    timeout_s: float = 30  # for each thing that the operator does
    most_noise_dbfs: float = MOST_NOISE_DBFS


@dataclass
class Result:
    faults: dict[str, str] = field(default_factory=dict)  # by check
    figures: dict[str, float] = field(default_factory=dict)


def emulated_loudspeaker(console: Console) -> Callable[[Samples], None]:
    return lambda samples: console.send(inline.encode(samples // _EMULATED_LOSS))


class _Unit:
    def __init__(self, console: Console, lamp: Lamp, bench: Bench) -> None:
        self.result = Result()
        self._console, self._lamp, self._bench = console, lamp, bench

    def _expect(self, check: str, fault: str, *, holds: object) -> None:
        if not holds and check not in self._bench.skipped:
            self.result.faults.setdefault(check, fault)

    def _steps(self, seconds: float) -> Iterator[Line]:
        """Yield what it logs in so many seconds of its own audio."""
        left = round(seconds / STEP_S)
        for line in self._console.lines(seconds + self._bench.timeout_s):
            yield line
            if (left := left - (line["event"] == "trace")) == 0:
                return

    def _awaits(self, check: str, request: str, **wanted: object) -> None:
        if check not in self._bench.skipped and check not in self.result.faults:
            self._bench.tell(request)
            lines = self._console.lines(self._bench.timeout_s)
            came = any(wanted.items() <= line.items() for line in lines)
            self._expect(check, f'nothing came of "{request}"', holds=came)

    def hear(self, command: Samples) -> None:
        bench, figures = self._bench, self.result.figures
        self._console.ask("light off", "state", timeout_s=bench.timeout_s)
        self._console.ask("trace on", "trace", timeout_s=bench.timeout_s)
        quiet = [line["level_dbfs"] for line in self._steps(_NOISE_S) if line["event"] == "trace"]
        with ThreadPoolExecutor(1) as pool:
            playing = pool.submit(bench.play, command)
            lines = [*self._steps(len(command) / SAMPLE_RATE + _AFTER_SPEECH_S)]
            playing.result()
        self._console.send("trace off")
        loud = [line["level_dbfs"] for line in lines if line["event"] == "trace"]
        noise, speech = median(quiet or [-100]), max(loud, default=-100)
        figures |= {"noise_dbfs": noise, "speech_dbfs": speech}
        is_quiet = LEAST_NOISE_DBFS <= noise <= bench.most_noise_dbfs
        self._expect("noise", f"the noise is {noise:g} dBFS", holds=is_quiet)
        is_clear = noise + LEAST_RISE_DB <= speech <= MOST_SPEECH_DBFS
        self._expect("level", f"the speech is {speech} dBFS, over {noise:g}", holds=is_clear)
        heard = [one for one in lines if one["event"] == "detection" and one.get("action") == "on"]
        if heard:
            figures["score"] = round(heard[0]["score"], 1)
        self._expect("command", "the command was not heard", holds=heard)

    def work_light(self) -> None:
        """The chip cannot see its light, so the operator says what that did."""
        bench = self._bench
        self._console.ask("light on", "state", timeout_s=bench.timeout_s)
        self._expect("output", "the light did not come on", holds=self._sees("Is the light on?"))
        if self._lamp.hardware.button_pin:
            self._awaits("button", "Press the button.", cause="button")
        self._console.ask("light off", "state", timeout_s=bench.timeout_s)
        self._expect("output", "the light did not go off", holds=self._sees("Is the light off?"))

    def _sees(self, question: str) -> bool:
        return "output" in self._bench.skipped or self._bench.confirm(question)

    def work_switches(self, position: int) -> None:
        count = len(self._lamp.names)
        others = [(position + turns) % count for turns in range(1, count + 1)] * (count > 1)
        for other in others:
            request = f"Turn the name switch to {self._lamp.names[other]}."
            self._awaits("switch", request, event="name", position=other)
        if self._lamp.hardware.mute_pin:
            for state, verb in ("muted", "Close"), ("ok", "Open"):
                self._awaits("mute", f"{verb} the mute switch.", event="microphone", state=state)


def run(console: Console, lamp: Lamp, position: int, command: Samples, bench: Bench) -> Result:
    """`command` turns the light on at the name switch's `position`. The light ends off."""
    unit = _Unit(console, lamp, bench)
    unit.hear(command)
    unit.work_light()
    unit.work_switches(position)
    return unit.result
