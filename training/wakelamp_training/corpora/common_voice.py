"""English Common Voice: its first release, and the later ones with their other layout."""

import csv
import re
from bisect import bisect_left
from collections.abc import Iterator
from pathlib import Path

from wakelamp_training import sources
from wakelamp_training.corpora.utterance import Utterance, lines, transcribed

_CLIP = re.compile(r"common_voice_en_(\d+)\.mp3")
_SESSION_CLIPS = 2000


def _speaker(number: int, known: list[tuple[int, str]]) -> str:
    """Clips are numbered as they arrive, so one with no speaker takes its nearest neighbour's."""
    at = bisect_left(known, (number, ""))
    near = [(abs(other - number), speaker) for other, speaker in known[max(at - 1, 0) : at + 1]]
    distance, speaker = min(near, default=(_SESSION_CLIPS, ""))
    return speaker if distance < _SESSION_CLIPS else f"common-voice-{number // _SESSION_CLIPS}"


def _later_releases(files: list[Path]) -> Iterator[Utterance]:
    texts, speakers = {}, {}
    for path in files:
        if path.name in ("validated.tsv", "invalidated.tsv"):
            rows = csv.DictReader(lines(path), restval="", delimiter="\t", quoting=csv.QUOTE_NONE)
            for row in rows:
                if name := _CLIP.fullmatch(row.get("path", "")):
                    speakers[int(name[1])] = row["client_id"]
                    texts[name[0]] = row["sentence"] if path.name == "validated.tsv" else None
    known = sorted(speakers.items())
    for path in {path.name: path for path in files}.values():  # releases overlap
        if name := _CLIP.fullmatch(path.name):
            speaker = _speaker(int(name[1]), known)
            yield transcribed(path, speaker, texts.get(path.name), sources.COMMON_VOICE)


def _first_release(files: list[Path]) -> Iterator[Utterance]:
    """It names no speakers, so all of it counts as one, who is trained on."""
    for path in files:
        if re.fullmatch(r"cv-valid-(train|dev)\.csv", path.name):
            for row in csv.DictReader(lines(path)):
                clip = path.parent / row["filename"]
                yield Utterance(clip, "common-voice-one", row["text"], sources.COMMON_VOICE)


def utterances(files: list[Path]) -> Iterator[Utterance]:
    yield from _later_releases(files)
    yield from _first_release(files)
