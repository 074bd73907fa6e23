"""Speech Commands, without the speakers of its test set. A clip's folder is its word."""

import hashlib
import re
from collections.abc import Iterator
from pathlib import Path

from wakelamp_training import sources
from wakelamp_training.corpora.utterance import Utterance


def _is_tested(speaker: str) -> bool:
    """The corpus's own rule."""
    digest = int(hashlib.sha1(speaker.encode(), usedforsecurity=False).hexdigest(), 16)
    return 10 <= digest % 2**27 * 100 / (2**27 - 1) < 20


def utterances(files: list[Path]) -> Iterator[Utterance]:
    for path in files:
        name = re.fullmatch(r"([0-9a-f]+)_nohash_\d+\.wav", path.name)
        if name and not _is_tested(name[1]):
            yield Utterance(path, name[1], path.parent.name, sources.SPEECH_COMMANDS)
