"""A phrase as the engine takes it."""

from dataclasses import dataclass, replace

Pronunciation = tuple[str, ...]
# Words after a name that are no command: for each word in turn, all that it may be.
Decoy = tuple[tuple[Pronunciation, ...], ...]

# ARPAbet without stress. A phoneme's label is its index plus one: label 0 is the CTC blank.
PHONEMES = (
    "AA", "AE", "AH", "AO", "AW", "AY", "B", "CH", "D", "DH", "EH", "ER", "EY",
    "F", "G", "HH", "IH", "IY", "JH", "K", "L", "M", "N", "NG", "OW", "OY",
    "P", "R", "S", "SH", "T", "TH", "UH", "UW", "V", "W", "Y", "Z", "ZH",
)  # fmt: skip
_LABELS = {phoneme: index + 1 for index, phoneme in enumerate(PHONEMES)}

# The keys under `[commands]`. The engine numbers them from 1.
ACTIONS = "on", "off", "brighter", "dimmer", "night", "full", "sleep"


@dataclass(frozen=True)
class Head:
    """An output of the trigger head, which is averaged with the verifier's log-odds."""

    index: int
    offset: float = 0  # the average that scores 0


@dataclass(frozen=True)
class Wording:
    """One way to give a command. It has a head if that was tuned on it together with the name."""

    text: str
    pronunciations: tuple[Pronunciation, ...]
    head: Head | None = None


@dataclass(frozen=True)
class Phrase:
    """A name and the wordings of one command. With no wordings, it is a free phrase."""

    name: str
    pronunciations: tuple[Pronunciation, ...]  # of the name
    threshold: float = 0
    head: Head | None = None  # if the model is tuned for the name
    position: int = 0  # of the name switch
    action: str | None = None  # one of ACTIONS, if it is the lamp's own
    wordings: tuple[Wording, ...] = ()
    decoys: tuple[Decoy, ...] = ()

    @property
    def texts(self) -> list[str]:
        return [f"{self.name} {wording.text}" for wording in self.wordings] or [self.name]

    @property
    def text(self) -> str:
        """Its first wording stands for all."""
        return self.texts[0]

    @property
    def sentences(self) -> list["Phrase"]:
        """The name with each wording, as a free phrase."""
        return [
            replace(
                self,
                name=text,
                pronunciations=tuple(
                    name + said for name in self.pronunciations for said in wording.pronunciations
                ),
                head=wording.head,
                wordings=(),
                decoys=(),
            )
            for text, wording in zip(self.texts, self.wordings, strict=False)
        ] or [self]


def labels(pronunciation: Pronunciation) -> bytes:
    """Return the encoder's labels. A doubled phoneme, as in "Robert turn", is spoken once."""
    pairs = zip(pronunciation, (None, *pronunciation), strict=False)
    return bytes(_LABELS[phoneme] for phoneme, before in pairs if phoneme != before)
