"""The training split of speechocean762: children and adults who are learning English."""

from collections.abc import Iterator
from pathlib import Path

from wakelamp_training import sources
from wakelamp_training.corpora.utterance import Utterance, keyed_rows


def utterances(files: list[Path]) -> Iterator[Utterance]:
    for path in files:
        if path.parts[-2:] == ("train", "wav.scp") and (path.parents[1] / "WAVE").is_dir():
            texts = keyed_rows(path.with_name("text"))
            for name, place in keyed_rows(path).items():
                clip = path.parents[1] / place
                yield Utterance(clip, clip.parent.name, texts[name], sources.SPEECHOCEAN)
