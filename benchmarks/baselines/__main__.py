"""`python -m benchmarks.baselines`: what each idea in the model is worth, on real voices.

These models are trained on some of a phrase's recordings, so they stay out of the benchmark.
"""

import sys
import time
from collections.abc import Callable, Iterator, Sequence
from dataclasses import asdict, dataclass, replace
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING, Annotated

import numpy as np
import typer

from benchmarks.accuracy import report
from benchmarks.accuracy.real_phrases import ALLOWED_FALSE_ALARMS
from benchmarks.accuracy.scoring import Peaks, Tradeoff
from benchmarks.cli import BaseOption, DataArgument
from benchmarks.data import mixing
from benchmarks.data.conditions import Condition
from benchmarks.data.streams import AS_NEGATIVES, Data, Stream
from wakelamp import audio
from wakelamp.commands import complain, emit_all, new_application, options, run
from wakelamp.engine.frontend import SAMPLE_RATE, STEP_S
from wakelamp.errors import InputError
from wakelamp.lamp import model
from wakelamp.lamp.definition import wanted_phrases
from wakelamp.lamp.settings import Settings
from wakelamp.language.phrases import Phrase
from wakelamp.recordings import dataset
from wakelamp.recordings.labels import Label
from wakelamp_training import downloads
from wakelamp_training.augment.noise import Noise
from wakelamp_training.command import Corpus, NoiseFolder, Seed
from wakelamp_training.corpora import recordings, speech
from wakelamp_training.runtime import start_keras

if TYPE_CHECKING:
    from benchmarks.baselines.tasks import Tasks
    from benchmarks.baselines.training import Scorer

_SPEECH_FILES = 1000  # about two hours

application = new_application()


@dataclass(frozen=True)
class TestSet:
    positives: dict[Condition, Stream]
    negatives: Stream

    def misses_percent(self, score: "Scorer") -> dict[Condition, float]:
        def peaks(stream: Stream) -> Peaks:
            return Peaks.of(score(stream.power()), STEP_S)

        positives = {stream: peaks(stream) for stream in self.positives.values()}
        return Tradeoff(positives, [peaks(self.negatives)]).at(ALLOWED_FALSE_ALARMS).misses_percent


@dataclass(frozen=True)
class Result:
    model: str
    steps: int
    cpu_s: float
    misses_percent: dict[Condition, float]


def divide(data: Data, phrase: str, count: int) -> tuple[Sequence[Path], TestSet]:
    """The first clips are trained on. Neighbours by number may be one speaker's."""
    whole = data.phrase(phrase, Condition.CLEAN)
    files = tuple(sorted(whole.files, key=lambda path: (len(path.name), path.name)))
    if count >= len(files):
        raise InputError(f"--recordings {count} leaves none of the {len(files)} clips to test on.")
    positives = {one: replace(whole, condition=one, files=files[count:]) for one in AS_NEGATIVES}
    read = data.stream("librispeech", Condition.BACKGROUND)
    sample = read.files[:: max(len(read.files) // _SPEECH_FILES, 1)]
    return files[:count], TestSet(positives, replace(read, files=sample))


def labelled(files: Sequence[Path], phrase: Phrase, seed: int) -> recordings.Recordings:
    """Each clip is the phrase alone, so its loudness says where that lies."""
    with TemporaryDirectory() as folder:
        for path in files:
            samples = audio.read(path)
            span_s = (at / SAMPLE_RATE for at in mixing.speech_span(samples.astype(np.float32)))
            notes = dataset.Notes(labels=(Label(next(span_s), next(span_s), phrase.text),))
            dataset.add(Path(folder), [samples], notes, path.stem)
        return recordings.load(Path(folder), [], [phrase], seed=seed)


def measure(tasks: "Tasks", base: Path, test: TestSet, effort: float) -> Iterator[Result]:
    import keras

    from benchmarks.baselines.models import StepGru, WindowClassifier
    from benchmarks.baselines.training import from_scratch, pretrained, textbook

    # Each has as many steps as took under a minute of one core.
    models: dict[str, tuple[int, Callable[[int], Callable[[], Scorer]]]] = {
        "3-second window classifier": (830, partial(textbook, WindowClassifier, tasks.both)),
        "GRU with a label at every step": (530, partial(textbook, StepGru, tasks.both)),
        "Ours": (2000, partial(pretrained, base, tasks.both)),
        "Ours, without recordings": (2000, partial(pretrained, base, tasks.synthesised)),
        "Ours, without synthesis": (2000, partial(pretrained, base, tasks.recorded)),
        "Ours, without pre-training": (280, partial(from_scratch, tasks.both, phonemes=True)),
        "Ours, without pre-training or the phoneme loss": (
            500,
            partial(from_scratch, tasks.both, phonemes=False),
        ),
    }
    for name, (usual_steps, train) in models.items():
        keras.utils.set_random_seed(tasks.both.seed)
        steps, started_s = max(round(usual_steps * effort), 1), time.process_time()
        ready = train(steps)
        cpu_s = time.process_time() - started_s
        result = Result(name, steps, cpu_s, test.misses_percent(ready()))
        complain(str(result))
        yield result


@application.command()
def baselines(
    folder: DataArgument,
    *,
    phrase: Annotated[str, typer.Option(help="One of the data folder's phrases.")] = "alexa",
    count: Annotated[
        int, typer.Option("--recordings", min=1, help="So many clips are trained on.")
    ] = 100,
    corpus: Corpus = None,
    noise: NoiseFolder = None,
    base: BaseOption = None,
    effort: Annotated[float, typer.Option(min=0, help="Multiplies every row's steps.")] = 1,
    seed: Seed = 0,
    as_json: options.Json = False,
) -> None:
    """Train two textbook models, and ours with and without each idea, on equal CPU time."""
    files, test = divide(Data(folder), phrase, count)
    (wanted,), base = wanted_phrases(Settings(), [phrase]), base or model.SHIPPED
    own, encoder = labelled(files, wanted, seed), model.load(base)
    start_keras()
    from benchmarks.baselines.tasks import prepare
    from wakelamp_training.synthesis.voices import Kokoro
    from wakelamp_training.train.recipe import TuningConfig

    usual = TuningConfig(steps=0)
    quick = replace(usual, voices=[pair for pair in usual.voices if pair[0] is not Kokoro])
    heard = speech.load(corpus or downloads.speech())
    tasks = prepare(wanted, own, heard, Noise(noise), encoder, config=quick, seed=seed)
    results = list(measure(tasks, base, test, effort))
    heading = ["Model", "Steps", "CPU (s)", *(f"{one.capitalize()} (%)" for one in AS_NEGATIVES)]
    rows: Iterator[report.Row] = (
        [one.model, one.steps, round(one.cpu_s), *one.misses_percent.values()] for one in results
    )
    note = (
        f"Misses of {len(test.positives[Condition.CLEAN].files)} clips, at "
        f"{ALLOWED_FALSE_ALARMS} false alarm in {test.negatives.hours:.1f} hours of speech."
    )
    lines = [note, "", *report.table(heading, rows).splitlines()]
    emit_all(map(asdict, results), lines, as_json=as_json)


if __name__ == "__main__":
    sys.exit(run(application, sys.argv[1:], "python -m benchmarks.baselines"))
