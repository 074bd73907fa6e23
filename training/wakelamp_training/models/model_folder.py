"""Writes a model folder, with the card that tells people what is in it."""

import hashlib
import io
import re
from collections.abc import Mapping, Sequence
from pathlib import Path

import numpy as np

from wakelamp.engine.decoding import Decoding
from wakelamp.lamp.model import (
    DESCRIPTION_FILE,
    NETWORK_FILE,
    VERIFIER_FILE,
    Credit,
    Description,
    TunedPhrase,
)
from wakelamp.language.phrases import Phrase
from wakelamp.recordings.training_runs import ENCODER_HASHES_KEY
from wakelamp.support.storage import atomic
from wakelamp_training.models import weights

CARD_FILE = "README.md"
_CARD = """\
# Wakelamp model

An int8 phoneme encoder, verifier and trigger head for English at 16 kHz. It is tuned for the names
or phrases below, and listens for any other by its phonemes alone.

{phrases}
## Training

{heard}

{training}
## Data and licences

A product that holds this model must carry these credits.

{data}"""

_SPLICED = """\
The held-out examples are spliced from other words,
so their figures compare runs, and say little about real people."""
_RECORDED = """\
The held-out phrases are {count} from `--recordings`, heard in made-up rooms and
noise. Unless the set names its speakers, their voices may also have been trained on."""


def _heard(training: Mapping[str, str | int | float]) -> str:
    trained, synthetic, count = (
        int(training.get(f"recorded_phrases_{kind}", 0))
        for kind in ("trained_on", "by_synthetic_voices", "held_back")
    )
    held_out = _RECORDED.format(count=count) if count else _SPLICED
    if not trained and ENCODER_HASHES_KEY in training:
        return f"Its encoder has been tuned on recordings. {held_out}"
    if trained == synthetic:
        return f"No person was recorded saying these phrases. {held_out}"
    return f"It was tuned on {trained - synthetic} recorded phrases and made-up ones. {held_out}"


def _table(head: Sequence[str], rows: Sequence[Sequence[object]]) -> str:
    def line(cells: Sequence[object]) -> str:
        escaped = (re.sub(r"([\\`*_<>\[\]|&])", r"\\\1", str(cell)) for cell in cells)
        return f"| {' | '.join(escaped)} |\n"

    return line(head) + "| --- " * len(head) + "|\n" + "".join(map(line, rows))


def card(description: Description) -> str:
    phrases = [(phrase.text, phrase.threshold) for phrase in description.phrases]
    training = [(key.replace("_", " "), value) for key, value in description.training.items()]
    data = [(one.title, one.makers, one.licence, one.url) for one in description.credits]
    return _CARD.format(
        heard=_heard(description.training),
        phrases=_table(["Phrase", "Threshold"], phrases),
        training=_table(["What", "Value"], training),
        data=_table(["Title", "Makers", "Licence", "Source"], data),
    )


def write(
    folder: Path,
    flatbuffer: bytes,
    parts: Mapping[str, weights.Weights],
    *,
    verifier: weights.Weights,
    decoding: Decoding,
    phrases: Sequence[Phrase] = (),
    credited: Sequence[Credit],
    training: dict[str, str | int | float],
) -> Description:
    """A phrase's head has its threshold. Of a phrase with wordings, only the name is stored."""
    verifier_file = io.BytesIO()
    np.savez(verifier_file, allow_pickle=False, **verifier)
    description = Description(
        network_sha256=hashlib.sha256(flatbuffer).hexdigest(),
        verifier_sha256=hashlib.sha256(verifier_file.getvalue()).hexdigest(),
        phrases=[
            TunedPhrase(
                text=phrase.name,
                pronunciations=[" ".join(way) for way in phrase.pronunciations],
                threshold=round(phrase.head.offset, 2),
                is_name=bool(phrase.wordings),
                may_lower=phrase.head.may_lower,
            )
            for phrase in phrases
            if phrase.head
        ],
        decoding=decoding,
        credits=list(dict.fromkeys(credited)),
        training=training,
    )
    folder.mkdir(parents=True, exist_ok=True)
    weights.save(folder, parts)
    # The description comes last: it makes the folder a model.
    for name, data in (
        (NETWORK_FILE, flatbuffer),
        (VERIFIER_FILE, verifier_file.getvalue()),
        (CARD_FILE, card(description).encode()),
        (DESCRIPTION_FILE, description.model_dump_json(indent=2).encode() + b"\n"),
    ):
        with atomic(folder / name) as file:
            file.write(data)
    return description
