"""The example recordings, whose voices training never used."""

from pathlib import Path

from wakelamp import audio

FOLDER = Path(__file__).parents[2] / "examples"
NAMES = ["robert", "lena", "alice"]


def samples(name):
    return audio.read(FOLDER / f"{name}.flac")


def phrase_ends_s(name):
    """When "turn on" ends, and when "turn off" does."""
    rows = (FOLDER / f"{name}.txt").read_text(encoding="utf-8").splitlines()
    return [float(row.split("\t")[1]) for row in rows]
