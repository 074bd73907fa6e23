"""`python -m benchmarks.memory`: training's peak memory, on a corpus and on a tenth of it."""

import json
import os
import subprocess
import sys
from dataclasses import asdict, dataclass
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Annotated, Literal

import typer

from wakelamp.audio.folders import files_under
from wakelamp.commands import FAILED, emit, new_application, options, run
from wakelamp.errors import InputError
from wakelamp_training.corpora import manifest, speech

_TIMES, _MOST_GROWTH = 10, 1.5

application = new_application()


@dataclass(frozen=True)
class Peak:
    hours: float  # that were trained on
    resident_mb: int  # with the pages of any file that is mapped, and without the system's cache


def _tenth(corpus: Path, folder: Path) -> None:
    """Link every tenth utterance, and all that is not one, such as the transcripts."""
    utterances = [utterance.path for utterance in manifest.find(corpus)]
    left_out = set(utterances) - set(utterances[::_TIMES])
    for path in set(files_under(corpus)) - left_out:
        link = folder / path.relative_to(corpus)
        link.parent.mkdir(parents=True, exist_ok=True)
        link.symlink_to(path.resolve())


def _peak(command: list[str], corpus: Path) -> Peak:
    with TemporaryDirectory() as out:
        arguments = [*command, "--corpus", str(corpus), "--out", out, "--json"]
        with subprocess.Popen(
            [sys.executable, "-m", "wakelamp", *arguments], stdout=subprocess.PIPE
        ) as training:
            _, status, usage = os.wait4(training.pid, 0)
            if status:
                raise InputError(f"`wakelamp {command[0]}` failed on {corpus}. See above for why.")
            record = json.loads(training.communicate()[0])
    hours = record.get("tuning_hours_of_speech", record["encoder_hours_of_speech"])
    return Peak(hours, usage.ru_maxrss // 1024)


@application.command(context_settings={"allow_extra_args": True, "ignore_unknown_options": True})
def memory(
    context: typer.Context,
    command: Literal["train", "pretrain"],
    corpus: Annotated[
        Path, typer.Argument(exists=True, file_okay=False, help="In LibriSpeech's layout.")
    ],
    *,
    as_json: options.Json = False,
) -> None:
    """Run the command twice, from start to finish. Other options are passed on to it."""
    with TemporaryDirectory() as tenth:
        _tenth(corpus, Path(tenth))
        for folder in (Path(tenth), corpus):
            speech.load(folder)  # so that neither run has features to compute
        # The first run also synthesises the clips. On the tenth, that would hide growth.
        large, small = (_peak([command, *context.args], one) for one in (corpus, Path(tenth)))
    growth = round(large.resident_mb / small.resident_mb, 2)
    sizes = ", ".join(f"{one.resident_mb} MB for {one.hours} h" for one in (small, large))
    record = {"small": asdict(small), "large": asdict(large), "growth": growth}
    emit(record, f"{sizes}: {growth} times the memory", as_json=as_json)
    raise typer.Exit(0 if growth <= _MOST_GROWTH else FAILED)


if __name__ == "__main__":
    sys.exit(run(application, sys.argv[1:], "python -m benchmarks.memory"))
