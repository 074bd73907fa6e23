"""Readings of the CMU Arctic sentences: CMU's own, and Kathleen's, whose names end in a time."""

import re
from collections.abc import Iterator
from pathlib import Path

from wakelamp_training import sources
from wakelamp_training.corpora.utterance import Utterance, lines


def utterances(files: list[Path]) -> Iterator[Utterance]:
    texts: dict[str, str] = {}
    for path in files:
        if path.name in ("cmuarctic.data", "txt.done.data"):
            texts |= re.findall(r'(arctic_\w+) "(.*)"', "\n".join(lines(path)))
    for path in files:
        if name := re.fullmatch(r"(arctic_[ab]\d{4})(_\d+)?\.wav", path.name):
            # CMU keeps each speaker's clips in `cmu_us_SPEAKER_arctic/wav`.
            folder = path.parents[path.parent.name == "wav"].name
            folder = folder.removeprefix("cmu_us_").removesuffix("_arctic")
            speaker, credit = (
                ("kathleen", sources.KATHLEEN) if name[2] else (folder, sources.ARCTIC)
            )
            yield Utterance(path, f"arctic-{speaker}", texts.get(name[1]), credit)
