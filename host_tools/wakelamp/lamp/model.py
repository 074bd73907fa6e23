"""A model folder: `model.json`, the network, the verifier, and the weights for tuning."""

import hashlib
import io
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Annotated, Any, Literal
from zipfile import BadZipFile

import numpy as np
from pydantic import AfterValidator, Field, ValidationError, model_validator

from wakelamp.engine import verifier
from wakelamp.engine.decoding import Decoding, LogOdds, Record
from wakelamp.engine.layers import Network, read_network
from wakelamp.errors import InputError
from wakelamp.language.phrases import PHONEMES, Head, Phrase

SHIPPED = Path(__file__).parents[1] / "shipped"
DESCRIPTION_FILE = "model.json"
NETWORK_FILE = "network.tflite"
VERIFIER_FILE = "verifier.npz"
WEIGHTS_FILE = "weights.npz"
_LARGEST = 1000  # of the verifier's weights, so that its scales fit in an image

# A folder of format 2 has no verifier. This one reads the logits alone, and was trained and
# calibrated on the encoder that those folders hold.
FORMAT_2_VERIFIER = Path(__file__).with_name("format-2-verifier.npz")
_FORMAT_2_DECODING = {"offsets": {"phrase": 0.1, "name": 0.92, "command": 0.03}}
_FORMAT_2_THRESHOLD = 0.46  # of each tuned phrase, whose own was on another scale


def _known_phonemes(text: str) -> str:
    if not text.split() or not set(text.split()) <= set(PHONEMES):
        raise ValueError(f"{text!r} is not a row of ARPAbet phonemes")
    return text


def _has_every_phoneme(decoding: Decoding) -> Decoding:
    for phoneme in PHONEMES:
        if decoding.phonemes.count(phoneme) != 1:
            raise ValueError(f"its phonemes must have {phoneme} once")
    return decoding


class TunedPhrase(Record):
    text: str
    pronunciations: list[Annotated[str, AfterValidator(_known_phonemes)]] = Field(min_length=1)
    threshold: LogOdds  # the average of its head and the verifier that scores 0
    is_name: bool = False  # a command follows it


class Credit(Record):
    """Data or a voice that went into the weights."""

    title: str
    makers: str
    licence: str
    url: str


class Description(Record):
    """What `model.json` holds. The phrases are in the order of the trigger head's outputs."""

    format: Literal[3] = 3
    network_sha256: str
    verifier_sha256: str | None  # None for format 2's
    phrases: list[TunedPhrase]
    decoding: Annotated[Decoding, AfterValidator(_has_every_phoneme)]
    credits: list[Credit]
    training: dict[str, str | int | float]

    @model_validator(mode="before")
    @classmethod
    def _from_format_2(cls, fields: Any) -> Any:
        if not isinstance(fields, dict) or fields.get("format") != 2:
            return fields
        kept = {key: value for key, value in fields.items() if key != "typed"}
        with suppress(KeyError, TypeError):  # validation will name what is wrong with them
            kept["phrases"] = [one | {"threshold": _FORMAT_2_THRESHOLD} for one in kept["phrases"]]
        return kept | {"format": 3, "verifier_sha256": None, "decoding": _FORMAT_2_DECODING}

    @property
    def model_hash(self) -> str:
        """How the lamp's log and its credits name the model."""
        return self.network_sha256[:16]


@dataclass(frozen=True)
class Model:
    description: Description
    network: Network

    def _tuned(self, *, names: bool) -> list[Phrase]:
        return [
            Phrase(
                phrase.text,
                tuple(tuple(text.split()) for text in phrase.pronunciations),
                head=Head(index, phrase.threshold),
            )
            for index, phrase in enumerate(self.description.phrases)
            if phrase.is_name == names
        ]

    @property
    def tuned_phrases(self) -> list[Phrase]:
        return self._tuned(names=False)

    @property
    def tuned_names(self) -> list[Phrase]:
        return self._tuned(names=True)


def _read(path: Path, sha256: str | None = None) -> bytes:
    try:
        data = path.read_bytes()
    except OSError as error:
        raise InputError(
            f"{error.filename}: {error.strerror}. Give a folder that `wakelamp train` wrote."
        ) from error
    if sha256 is not None and hashlib.sha256(data).hexdigest() != sha256:
        raise InputError(
            f"{path} is damaged: its checksum is not the one in {DESCRIPTION_FILE}. "
            "Copy the folder again, or train again."
        )
    return data


def _verifier(folder: Path, description: Description) -> verifier.Weights:
    sha256 = description.verifier_sha256
    path = FORMAT_2_VERIFIER if sha256 is None else folder / VERIFIER_FILE
    data = _read(path, sha256)
    try:
        with np.load(io.BytesIO(data)) as stored:
            weights = {name: array.astype(np.float32) for name, array in stored.items()}
    except (ValueError, TypeError, EOFError, BadZipFile):
        weights = {}
    shapes = {name: one.shape for name, one in weights.items() if (abs(one) < _LARGEST).all()}
    if shapes != verifier.shapes(len(description.decoding.phonemes) + 1):
        raise InputError(f"{path}: is no verifier for this model. Train again.")
    return weights


def load(folder: Path = SHIPPED) -> Model:
    try:
        description = Description.model_validate_json(_read(folder / DESCRIPTION_FILE))
    except ValidationError as error:
        first = error.errors()[0]
        cause = ": ".join(filter(None, [".".join(map(str, first["loc"])), first["msg"]]))
        raise InputError(f"{folder / DESCRIPTION_FILE} is damaged ({cause}).") from error
    flatbuffer = _read(folder / NETWORK_FILE, description.network_sha256)
    try:
        network = read_network(flatbuffer, description.decoding)
    except ValueError as error:
        raise InputError(
            f"{folder / NETWORK_FILE}: the engine cannot run it: {error}. "
            "Give a folder that `wakelamp train` wrote."
        ) from error
    return Model(description, replace(network, verifier=_verifier(folder, description)))
