"""A model folder: `model.json`, the network, the verifier, and the weights for tuning."""

import hashlib
import io
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Annotated, Any, Literal, NamedTuple
from zipfile import BadZipFile

import numpy as np
from pydantic import AfterValidator, Field, ValidationError, model_validator

from wakelamp.engine import verifier
from wakelamp.engine.decoding import Decoding, LogOdds, Record
from wakelamp.engine.layers import Network, read_network
from wakelamp.errors import InputError
from wakelamp.language.phrases import PHONEMES, Head, Phrase, Wording

SHIPPED = Path(__file__).parents[1] / "shipped"
DESCRIPTION_FILE = "model.json"
NETWORK_FILE = "network.tflite"
VERIFIER_FILE = "verifier.npz"
WEIGHTS_FILE = "weights.npz"
_LARGEST = 1000  # of the verifier's weights, so that its scales fit in an image
_ALIKE_PRICE = 4.0  # nats, each way


class _Earlier(NamedTuple):
    """A verifier for folders from before format 4, whose own suits no engine but theirs."""

    path: Path
    offsets: dict[str, float]


_VERIFIERS = Path(__file__).with_name("verifiers")
# It reads the logits alone, and was calibrated on the encoder that folders of format 2 hold.
ANY_ENCODER = _Earlier(_VERIFIERS / "any-encoder.npz", {"phrase": 2.3, "command": -0.8})
# By the verifier that a folder has: `train` copied it with the encoder that it suited.
_BY_SHA256 = {
    "f36cdafea48f43aba45c257da9b2691babdbbcc1948d85f869cecb90db4673a4": _Earlier(
        _VERIFIERS / "format-3-encoder.npz", {"phrase": -2.5, "command": 0.0, "nameless": -0.1}
    )
}
_EARLIER_PHRASE_THRESHOLD = 0.5  # of a free phrase's head, whose own was on another scale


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
    threshold: LogOdds  # taken off its log-odds, in return for what its head adds
    is_name: bool = False  # a command follows it
    may_lower: bool = False  # as in a `Head`


class Credit(Record):
    """Data or a voice that went into the weights."""

    title: str
    makers: str
    licence: str
    url: str


class Description(Record):
    """What `model.json` holds. The phrases are in the order of the trigger head's outputs."""

    format: Literal[2, 3, 4] = 4
    network_sha256: str
    verifier_sha256: str | None  # format 2 has none
    phrases: list[TunedPhrase]
    decoding: Annotated[Decoding, AfterValidator(_has_every_phoneme)]
    credits: list[Credit]
    training: dict[str, str | int | float]

    @model_validator(mode="before")
    @classmethod
    def _from_earlier_formats(cls, fields: Any) -> Any:
        if not isinstance(fields, dict) or fields.get("format") not in (2, 3):
            return fields
        kept = {key: value for key, value in fields.items() if key != "typed"}
        earlier = _BY_SHA256.get(str(kept.get("verifier_sha256")), ANY_ENCODER)
        decoding: dict[str, object] = {"offsets": earlier.offsets}
        with suppress(KeyError, TypeError, AttributeError):  # validation will name what is wrong
            may_lower = "false_triggers_fed_back" in kept["training"]
            kept["phrases"] = [
                one
                | {"may_lower": may_lower}
                | {"threshold": 0 if one.get("is_name") else _EARLIER_PHRASE_THRESHOLD}
                for one in kept["phrases"]
            ]
            decoding["phonemes"] = tuple(kept["decoding"]["phonemes"])
        return {"verifier_sha256": None} | kept | {"decoding": decoding}

    @property
    def model_hash(self) -> str:
        """How the lamp's log and its credits name the model."""
        return self.network_sha256[:16]


@dataclass(frozen=True)
class Model:
    description: Description
    network: Network

    @property
    def alike_phonemes(self) -> dict[str, str]:
        """A stand-in for each phoneme that the search takes for another at a very low price."""
        phonemes = self.description.decoding.phonemes
        prices = np.asarray((self.network.verifier or {})["accents"])[1:, 1:]
        is_alike = np.triu(np.maximum(prices, prices.T) < _ALIKE_PRICE, 1)
        return {phonemes[later]: phonemes[first] for first, later in np.argwhere(is_alike)[::-1]}

    @property
    def every_tuned(self) -> list[Phrase]:
        """A name has a wording with no words, since a command follows it."""
        return [
            Phrase(
                phrase.text,
                tuple(tuple(text.split()) for text in phrase.pronunciations),
                head=Head(index, phrase.threshold, phrase.may_lower),
                wordings=(Wording("", ()),) * phrase.is_name,
            )
            for index, phrase in enumerate(self.description.phrases)
        ]

    @property
    def tuned_phrases(self) -> list[Phrase]:
        return [phrase for phrase in self.every_tuned if not phrase.wordings]

    @property
    def tuned_names(self) -> list[Phrase]:
        return [replace(phrase, wordings=()) for phrase in self.every_tuned if phrase.wordings]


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
    sha256, path = description.verifier_sha256, folder / VERIFIER_FILE
    if description.format < 4:
        sha256, path = None, _BY_SHA256.get(str(sha256), ANY_ENCODER).path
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
