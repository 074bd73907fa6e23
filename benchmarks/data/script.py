"""What synthetic voices say to the shipped lamp, and how it gets into the data folder."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import product
from pathlib import Path

from benchmarks.data import mixing
from wakelamp import audio
from wakelamp.engine.frontend import SAMPLE_RATE, Samples
from wakelamp.language import pronounce

# Each of the lamp's names, and another that begins like it.
SIMILAR = {"Robert": "Roger", "Lena": "Linda", "Alice": "Alan"}
PAUSE_S = 0.7
_PAUSED = f"NAME ({PAUSE_S} s) turn on"
_ALSO_RIGHT = ("Hey NAME, turn on", "NAME turn on the light", _PAUSED)
_NEAR_MISSES = ("NAME turn", "NAME turned around", "NAME, don't turn on", "SIMILAR turn on")

Say = Callable[[str, str, float], Samples]  # takes the text, the voice and the speed


@dataclass(frozen=True)
class Line:
    kind: str  # its row in the results
    text: str
    name: str | None  # of the lamp that it is meant for, or nearly
    wanted: str | None = None  # the phrase that it should fire
    speeds: tuple[float, ...] = (1.0,)
    voice_left_out: int | None = None  # synthesis is slow

    @property
    def folder(self) -> str:
        return f"synthetic/{re.sub(r'[^a-z0-9]+', '-', self.text.lower())}"


def lines() -> Iterator[Line]:
    """Yield every line. A paused one follows the two that it is joined from."""
    yield Line("turn on", "turn on", None)
    for index, (name, similar) in enumerate(SIMILAR.items()):
        yield Line("NAME", name, name)
        for text in (f"{name} turn on", f"{name} turn off"):
            yield Line(f"{name} turn on, off", text, name, text.lower(), speeds=(0.9, 1.1))
        for kind in _ALSO_RIGHT:
            yield Line(kind, kind.replace("NAME", name), name, f"{name.lower()} turn on")
        for kind in _NEAR_MISSES:
            text = kind.replace("NAME", name).replace("SIMILAR", similar)
            yield Line(kind, text, name, voice_left_out=index)


def _paused(name: Path, command: Path) -> Samples:
    first, second = mixing.read(name), mixing.read(command)
    # The soft edges of both words count as part of the pause.
    gap = round(PAUSE_S * SAMPLE_RATE) - mixing.SPLICE_GAP - mixing.LEAD_IN
    return audio.to_samples(mixing.spliced(first, second, gap))


def record(root: Path, voices: tuple[str, ...], say: Say) -> Iterator[Path]:
    """Write each clip that is missing, and yield its path."""
    folders = {line.text: root / line.folder for line in lines()}
    for line in lines():
        folder = folders[line.text]
        folder.mkdir(parents=True, exist_ok=True)
        for (index, voice), speed in product(enumerate(voices), line.speeds):
            path = folder / f"{voice}-{speed}.wav"
            if path.exists() or index == line.voice_left_out:
                continue
            if line.kind == _PAUSED and line.name:
                samples = _paused(folders[line.name] / path.name, folders["turn on"] / path.name)
            else:
                samples = say(line.text, voice, speed)
            audio.write(partial := path.with_suffix(".partial"), samples)
            yield partial.replace(path)


def record_with_kokoro(root: Path) -> Iterator[Path]:
    """Record with the voices that training never hears."""
    from wakelamp_training.synthesis.prompts import Prompt
    from wakelamp_training.synthesis.voices import RESERVED, Kokoro

    kokoro = Kokoro(reserved=True)

    def say(text: str, voice: str, speed: float) -> Samples:
        accent = "en-gb-x-rp" if voice.startswith("b") else "en-us"
        ipa = ", ".join(pronounce.ipa(text.lower().split(", "), accent))
        return kokoro.say_as(Prompt(text, f"{ipa}."), {voice: 1}, speed)

    return record(root, RESERVED, say)
