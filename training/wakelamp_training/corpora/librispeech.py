"""LibriSpeech, Libri-light, and any speech in their layout."""

import re
from collections.abc import Iterator
from pathlib import Path

from wakelamp_training import sources
from wakelamp_training.corpora.utterance import Utterance, keyed_rows, transcribed

_SUFFIXES = {".flac", ".ogg", ".opus", ".wav"}  # it is often converted


def utterances(files: list[Path]) -> Iterator[Utterance]:
    texts: dict[str, str] = {}
    for path in files:
        if path.name.endswith(".trans.txt"):
            texts |= keyed_rows(path)
    for path in files:
        named = path.stem in texts or re.fullmatch(r"\d+-\d+-\d+", path.stem)
        if named and path.suffix.lower() in _SUFFIXES:
            speaker = f"libri-{path.stem.partition('-')[0]}"
            yield transcribed(path, speaker, texts.get(path.stem), sources.LIBRISPEECH)
