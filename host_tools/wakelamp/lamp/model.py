"""A model folder: `model.json`, the int8 network, and the float weights that tuning starts from."""

import hashlib
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import AfterValidator, Field, FiniteFloat, ValidationError, model_validator

from wakelamp.engine.decoding import DEFAULT_DECODING, Decoding, Record
from wakelamp.engine.layers import Network, read_network
from wakelamp.errors import InputError
from wakelamp.language.phrases import PHONEMES, Phrase, Pronunciation, labels

SHIPPED = Path(__file__).parents[1] / "shipped"
DESCRIPTION_FILE = "model.json"
NETWORK_FILE = "network.tflite"
WEIGHTS_FILE = "weights.npz"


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
    threshold: float = Field(ge=-1000, le=1000)


class TypedRule(Record):
    """The threshold for a phrase that the model is not tuned for: a sum over its phonemes."""

    base: FiniteFloat
    phonemes: list[FiniteFloat] = Field(min_length=len(PHONEMES), max_length=len(PHONEMES))
    # As in `Decoding`, these defaults are format 2's values.
    # What a phoneme costs even when it is said clearly: a stricter threshold is seldom passed.
    clear_phoneme: float = Field(default=-1.1, ge=-100, le=0)
    # Speech at large never comes near a long phrase, but the phrase less a word costs this more.
    missing_word: float = Field(default=-9.0, ge=-100, le=0)

    def threshold(self, pronunciations: tuple[Pronunciation, ...]) -> float:
        """The pronunciation that other speech most resembles sets the threshold."""
        variants = [*map(labels, pronunciations)]
        fitted = self.base + max(sum(self.phonemes[label - 1] for label in one) for one in variants)
        clear = self.clear_phoneme * len(variants[0])
        return min(max(fitted, clear + self.missing_word), clear)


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
    phrases: list[TunedPhrase]
    typed: TypedRule
    decoding: Annotated[Decoding, AfterValidator(_has_every_phoneme)] = DEFAULT_DECODING
    credits: list[Credit]
    training: dict[str, str | int | float]

    @model_validator(mode="before")
    @classmethod
    def _from_format_2(cls, fields: Any) -> Any:
        """It lacks only fields whose defaults are its values."""
        is_older = isinstance(fields, dict) and fields.get("format") == 2
        return fields | {"format": 3} if is_older else fields

    @property
    def model_hash(self) -> str:
        """How the lamp's log and its credits name the model."""
        return self.network_sha256[:16]


@dataclass(frozen=True)
class Model:
    description: Description
    network: Network

    @property
    def tuned(self) -> list[Phrase]:
        """The phrases that it was tuned for."""
        return [
            Phrase(
                phrase.text,
                tuple(tuple(text.split()) for text in phrase.pronunciations),
                phrase.threshold,
                head,
            )
            for head, phrase in enumerate(self.description.phrases)
        ]


def load(folder: Path = SHIPPED) -> Model:
    try:
        description = Description.model_validate_json((folder / DESCRIPTION_FILE).read_bytes())
        flatbuffer = (folder / NETWORK_FILE).read_bytes()
    except OSError as error:
        raise InputError(
            f"{error.filename}: {error.strerror}. Give a folder that `wakelamp train` wrote."
        ) from error
    except ValidationError as error:
        first = error.errors()[0]
        cause = ": ".join(filter(None, [".".join(map(str, first["loc"])), first["msg"]]))
        raise InputError(f"{folder / DESCRIPTION_FILE} is damaged ({cause}).") from error
    if hashlib.sha256(flatbuffer).hexdigest() != description.network_sha256:
        raise InputError(
            f"{folder / NETWORK_FILE} is damaged: its checksum is not the one in "
            f"{DESCRIPTION_FILE}. Copy the folder again, or train again."
        )
    try:
        return Model(description, read_network(flatbuffer, description.decoding))
    except ValueError as error:
        raise InputError(
            f"{folder / NETWORK_FILE}: the engine cannot run it: {error}. "
            "Give a folder that `wakelamp train` wrote."
        ) from error
