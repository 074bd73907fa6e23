"""Prints encoders' figures on the development set."""

import csv
import sys
from pathlib import Path
from typing import Annotated

import numpy as np
import typer

from wakelamp import audio
from wakelamp.audio.folders import audio_under
from wakelamp_training.corpora import speech
from wakelamp_training.features import rooms
from wakelamp_training.runtime import start_keras


def main(
    corpus: Annotated[Path, typer.Argument(help="As `wakelamp pretrain` was given.")],
    trained_rooms: Annotated[Path, typer.Argument(help="Likewise.")],
    held_out: Annotated[Path, typer.Argument(help="Has `noise` and `rooms` that it never heard.")],
    models: Annotated[list[Path], typer.Argument(help="Models, or `stages` folders.")],
) -> None:
    start_keras()
    from benchmarks.development import conditions, scoring

    encoders = {folder: scoring.encoder_in(folder) for folder in models}
    development = conditions.render(
        speech.load(corpus, rooms_folder=trained_rooms).held_out,
        [audio.read(path).astype(np.float32) for path in audio_under(held_out / "noise")],
        rooms.measured(audio_under(held_out / "rooms")),
    )
    table = csv.writer(sys.stdout, "excel-tab")
    for folder, encoder in encoders.items():
        table.writerow([folder, *development.streams])
        for name, row in scoring.figures(development, encoder).items():
            table.writerow([name, *(f"{value:.3g}" for value in row)])


if __name__ == "__main__":
    typer.run(main)
