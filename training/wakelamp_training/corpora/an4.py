"""AN4: letters, numbers and single words, said slowly."""

import re
from collections.abc import Iterator
from pathlib import Path

from wakelamp_training import sources
from wakelamp_training.corpora.utterance import Utterance, lines


def utterances(files: list[Path]) -> Iterator[Utterance]:
    texts = {}
    for path in files:
        if re.fullmatch(r"an4_(train|test)\.transcription", path.name):
            for line in lines(path):
                *words, name = (word for word in line.split() if not word.startswith("<"))
                # Here "A" is the letter, and not the article.
                texts[name.strip("()")] = " ".join("AY" if word == "A" else word for word in words)
    for path in files:
        if path.stem in texts and path.suffix.lower() == ".wav":
            yield Utterance(path, f"an4-{path.parent.name}", texts[path.stem], sources.AN4)
