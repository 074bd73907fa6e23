"""`python -m benchmarks.host`: the speed of each interface that users call, beside Porcupine."""

import os
import re
import subprocess
import sys
import time
import wave
from collections.abc import Callable, Iterator, Sequence
from dataclasses import asdict, dataclass
from functools import partial
from itertools import chain, cycle
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Annotated

import numpy as np
import soxr
import typer

import wakelamp
from benchmarks.engines.peers import PEERS, porcupine
from wakelamp import audio
from wakelamp.audio.folders import audio_under
from wakelamp.commands import emit, new_application, options, run
from wakelamp.detector import Signal
from wakelamp.engine.frontend import SAMPLE_RATE, Samples

LONGER = 10  # the second file's length, over the first's
PART_S = 600  # of the first file, which the Python API is timed on
CLIP_S = 3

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


def _blocks(signal: Signal, length: int) -> list[Signal]:
    return [signal[first : first + length] for first in range(0, len(signal), length)]


def _feed_costs(samples: Samples) -> Iterator[Cost]:
    floats = np.divide(samples, 32768, dtype=np.float32)
    forms: dict[str, tuple[Signal, int, int]] = {
        "int16, all at once": (samples, len(samples), SAMPLE_RATE),
        "int16, blocks of 512": (samples, 512, SAMPLE_RATE),
        "int16, blocks of 160": (samples, 160, SAMPLE_RATE),
        "float32, blocks of 512": (floats, 512, SAMPLE_RATE),
        "int16 stereo, blocks of 512": (np.stack([samples] * 2, axis=1), 512, SAMPLE_RATE),
        "int16 at 48 kHz, blocks of 1536": (
            soxr.resample(samples, SAMPLE_RATE, 48000),
            1536,
            48000,
        ),
    }
    for form, (signal, length, rate) in forms.items():
        events = map(wakelamp.load(sample_rate=rate).feed, _blocks(signal, length))
        yield _timed(f"`feed`, {form}", samples, partial(list, events))


def _detect_costs(samples: Samples, scratch: Path) -> Iterator[Cost]:
    detector = wakelamp.load()
    for seconds in PART_S, CLIP_S:
        paths = []
        for first in range(0, len(samples), seconds * SAMPLE_RATE):
            paths.append(scratch / f"{seconds}-{first}.wav")
            audio.write(paths[-1], samples[first : first + seconds * SAMPLE_RATE])
        events = chain.from_iterable(map(detector.detect, paths))
        yield _timed(f"`detect`, files of {seconds} s", samples, partial(list, events))


def _porcupine_cost(name: str, samples: Samples) -> Cost:
    found = porcupine.detections(samples, [("alexa", 0.5)])
    return _timed(f"{name}, C library, blocks of 512", samples, partial(list, found))


def measure(files: Sequence[Path], hours: float) -> Iterator[Cost]:
    """Porcupine comes first."""
    peer = PEERS["porcupine"].name  # refuses a missing one before the long work
    with TemporaryDirectory() as scratch:
        short, long = Path(scratch, "short.wav"), Path(scratch, "long.wav")
        _write(short, files, hours)
        samples = np.concatenate([*audio.until(audio.blocks(short), PART_S)])
        yield _porcupine_cost(peer, samples)
        yield from _feed_costs(samples)
        yield from _detect_costs(samples, Path(scratch))
        yield command_cost(short, hours)
        _write(long, [short], LONGER * hours)
        yield command_cost(long, LONGER * hours)


@application.command()
def main(
    folder: Annotated[Path, typer.Argument(metavar="SPEECH", help="A folder of audio.")],
    *,
    hours: Annotated[float, typer.Option(min=0.001, max=3, help="Of the shorter file.")] = 1,
    as_json: options.Json = False,
) -> None:
    """Time the Python API; then the command, with its memory, on a file and a longer one."""
    peer_speed = 0.0
    for cost in measure(audio_under(folder), hours):
        speed = cost.hours * 3600 / cost.cpu_s
        peer_speed = peer_speed or speed
        memory = f", {cost.peak_mb:.1f} MB" if cost.peak_mb else ""
        line = (
            f"{cost.what}: {cost.hours:.2f} h in {cost.cpu_s:.2f} s, {speed:.0f} x real time, "
            f"{speed / peer_speed:.1f} x Porcupine{memory}"
        )
        speeds = {"times_real_time": speed, "times_porcupine": speed / peer_speed}
        emit(asdict(cost) | speeds, line, as_json=as_json)


if __name__ == "__main__":
    sys.exit(run(application, sys.argv[1:], "python -m benchmarks.host"))
