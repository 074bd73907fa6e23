"""A phrase as the engine takes it."""

from dataclasses import dataclass
from enum import IntEnum

Pronunciation = tuple[str, ...]

# ARPAbet without stress. A phoneme's label is its index plus one: label 0 is the CTC blank.
PHONEMES = (
    "AA", "AE", "AH", "AO", "AW", "AY", "B", "CH", "D", "DH", "EH", "ER", "EY",
    "F", "G", "HH", "IH", "IY", "JH", "K", "L", "M", "N", "NG", "OW", "OY",
    "P", "R", "S", "SH", "T", "TH", "UH", "UW", "V", "W", "Y", "Z", "ZH",
)  # fmt: skip
_LABELS = {phoneme: index + 1 for index, phoneme in enumerate(PHONEMES)}


class Action(IntEnum):
    """What a phrase does to the relay: a `wl_action`."""

    NONE = 0
    ON = 1
    OFF = 2


@dataclass(frozen=True)
class Phrase:
    text: str
    pronunciations: tuple[Pronunciation, ...]
    threshold: float
    head: int | None = None  # its output of the trigger head, if the model is tuned for it
    position: int = 0  # of the name switch
    action: Action = Action.NONE


def labels(pronunciation: Pronunciation) -> bytes:
    """Return the encoder's labels. A doubled phoneme, as in "Robert turn", is spoken once."""
    pairs = zip(pronunciation, (None, *pronunciation), strict=False)
    return bytes(_LABELS[phoneme] for phoneme, before in pairs if phoneme != before)
