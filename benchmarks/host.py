"""`python -m benchmarks.host`: the speed and memory of `wakelamp detect`, beside Porcupine."""

import os
import re
import subprocess
import sys
import time
import wave
from collections.abc import Callable, Iterator, Sequence
from dataclasses import asdict, dataclass
from itertools import chain, cycle
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Annotated

import typer

from benchmarks.engines.peers import PEERS, porcupine
from wakelamp import audio
from wakelamp.audio.folders import audio_under
from wakelamp.commands import emit, new_application, options, run
from wakelamp.engine.binding import Engine
from wakelamp.engine.frontend import SAMPLE_RATE, Samples
from wakelamp.lamp.definition import resolve

LONGER = 10  # the second file's length, over the first's

# The peak that `getrusage` gives for a child starts at its parent's, which would hide growth.
_DETECT = """
import sys, wakelamp.cli
status = wakelamp.cli.main(["detect", sys.argv[1]])
print(open("/proc/self/status").read())
sys.exit(status)
"""

application = new_application()


@dataclass(frozen=True)
class Cost:
    what: str
    hours: float
    cpu_s: float  # user and system
    peak_mb: float | None = None  # resident


def _write(path: Path, files: Sequence[Path], hours: float) -> None:
    """Join the files, over and over, without holding them."""
    blocks = chain.from_iterable(map(audio.blocks, cycle(files)))
    with wave.open(str(path), "wb") as file:
        file.setparams((1, 2, SAMPLE_RATE, 0, "NONE", ""))
        for block in audio.until(blocks, hours * 3600):
            file.writeframesraw(block.tobytes())


def command_cost(path: Path, hours: float) -> Cost:
    """Run the whole command, from Python's start to its exit."""
    before = os.times()
    output = subprocess.check_output([sys.executable, "-c", _DETECT, path], text=True)
    after = os.times()
    cpu_s = after.children_user + after.children_system
    cpu_s -= before.children_user + before.children_system
    [peak_kb] = re.findall(r"^VmHWM:\s+(\d+)", output, re.MULTILINE)
    return Cost("`wakelamp detect`", hours, cpu_s, int(peak_kb) / 1024)


def _timed(what: str, samples: Samples, work: Callable[[], object]) -> Cost:
    start = time.process_time()
    work()
    return Cost(what, len(samples) / SAMPLE_RATE / 3600, time.process_time() - start)


def measure(files: Sequence[Path], hours: float) -> Iterator[Cost]:
    peer = PEERS["porcupine"].name  # refuses a missing one before the long work
    with TemporaryDirectory() as scratch:
        short, long = Path(scratch, "short.wav"), Path(scratch, "long.wav")
        _write(short, files, hours)
        _write(long, [short], LONGER * hours)
        yield command_cost(short, hours)
        yield command_cost(long, LONGER * hours)
        samples = audio.read(short)
    engine = Engine(resolve().image)
    yield _timed("Wakelamp's engine alone", samples, lambda: engine.feed(samples))
    keywords = [("alexa", 0.5)]
    yield _timed(f"{peer}, C library", samples, lambda: [*porcupine.detections(samples, keywords)])


@application.command()
def main(
    folder: Annotated[Path, typer.Argument(metavar="SPEECH", help="A folder of audio.")],
    *,
    hours: Annotated[float, typer.Option(min=0.001, max=3, help="Of the shorter file.")] = 1,
    as_json: options.Json = False,
) -> None:
    """Measure CPU time and peak memory on one WAV file, and on one ten times as long."""
    for cost in measure(audio_under(folder), hours):
        speed = cost.hours * 3600 / cost.cpu_s
        memory = f", {cost.peak_mb:.1f} MB" if cost.peak_mb else ""
        line = f"{cost.what}: {cost.hours:.2f} h in {cost.cpu_s:.1f} s, {speed:.0f} x real time"
        emit({**asdict(cost), "times_real_time": speed}, line + memory, as_json=as_json)


if __name__ == "__main__":
    sys.exit(run(application, sys.argv[1:], "python -m benchmarks.host"))
