"""The Voice Conversion Challenge 2016. Its ten speakers read the same numbered sentences."""

import re
from collections.abc import Iterator
from pathlib import Path

from wakelamp_training import sources
from wakelamp_training.corpora.utterance import Utterance, transcribed


def utterances(files: list[Path]) -> Iterator[Utterance]:
    for path in files:
        if re.fullmatch(r"[ST][FM]\d/[12]00\d{3}\.wav", f"{path.parent.name}/{path.name}"):
            yield transcribed(path, f"vcc-{path.parent.name}", None, sources.VCC)
