"""Print the float encoders' figures on the development set.

    python develop.py CORPUS ROOMS HELD_OUT MODEL...

CORPUS and ROOMS are those of `wakelamp pretrain`. HELD_OUT has the folders `noise` and `rooms`,
with none of the sounds that training heard.
"""

import csv
import sys
from pathlib import Path

import numpy as np

from wakelamp import audio
from wakelamp.audio.folders import audio_under
from wakelamp_training.corpora import speech
from wakelamp_training.development import conditions, scoring
from wakelamp_training.features import rooms
from wakelamp_training.models import networks, weights


def main(corpus: Path, trained_rooms: Path, held_out: Path, *folders: Path) -> None:
    development = conditions.render(
        speech.load(corpus, rooms_folder=trained_rooms).held_out,
        [audio.read(path).astype(np.float32) for path in audio_under(held_out / "noise")],
        rooms.measured(audio_under(held_out / "rooms")),
    )
    table = csv.writer(sys.stdout, "excel-tab")
    for folder in folders:
        encoder = networks.Stack(weights.load(folder, "encoder"))
        table.writerow([folder, *conditions.CONDITIONS])
        for name, row in scoring.figures(development, encoder).items():
            table.writerow([name, *(f"{value:.3g}" for value in row)])


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
