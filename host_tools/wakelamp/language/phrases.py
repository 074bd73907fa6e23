"""A phrase as the engine takes it."""

from dataclasses import dataclass, replace

from wakelamp.language.word_graph import State, Word, sentence
from wakelamp.support.phonemes import ARPABET

Pronunciation = tuple[str, ...]

PHONEMES = ARPABET  # a phoneme's label is its index plus one: label 0 is the CTC blank
_LABELS = {phoneme: index + 1 for index, phoneme in enumerate(PHONEMES)}

# The keys under `[commands]`. The engine numbers them from 1.
ACTIONS = "on", "off", "brighter", "dimmer", "night", "full", "sleep", "level", "timer"


@dataclass(frozen=True)
class Head:
    """An output of the trigger head, which moves the name's log-odds half way to its own."""

    index: int
    offset: float = 0  # is taken off them in return
    # A head that has heard no recordings knows few voices, so its silence tells nothing.
    may_lower: bool = False


@dataclass(frozen=True)
class Wording:
    """One way to give a command, or a template of many, of which `text` is an example."""

    text: str
    pronunciations: tuple[Pronunciation, ...]  # of the text
    words: State | None = None  # all its sentences, if it is not the text as one word
    rarity: float = 0  # as a phrase's, beside the other wordings of its command

    @property
    def graph(self) -> State:
        return self.words or sentence([Word(self.text, self.pronunciations)])


@dataclass(frozen=True)
class Phrase:
    """A name and the wordings of one command. With no wordings, it is a free phrase.

    An intent that needs no name has one empty pronunciation.
    """

    name: str
    pronunciations: tuple[Pronunciation, ...]  # of the name
    threshold: float = 0
    head: Head | None = None  # if the model is tuned for the name, or for it with a wording
    position: int = 0  # of the name switch
    action: str | None = None  # its key under [commands] or [intents]
    wordings: tuple[Wording, ...] = ()
    rarity: float = 0  # the log of how many times less often it is said than the commonest
    is_intent: bool = False  # its action is the maker's own, and none of ACTIONS
    group: Word | None = None  # a second name, which serves as well as its own
    language: str = "en"  # of its wordings, and so of what may be said around them

    @property
    def texts(self) -> list[str]:
        return [sentence.name for sentence in self.sentences]

    @property
    def text(self) -> str:
        """Its first wording stands for all."""
        return f"{self.name} {self.wordings[0].text}".strip() if self.wordings else self.name

    @property
    def sentences(self) -> list["Phrase"]:
        """The name with each wording, as a free phrase."""
        listed = {wording.text: wording for wording in self.wordings}  # two may have one example
        return [
            replace(
                self,
                name=f"{self.name} {text}".strip(),
                pronunciations=tuple(
                    name + said for name in self.pronunciations for said in wording.pronunciations
                ),
                head=None,
                wordings=(),
            )
            for text, wording in listed.items()
        ] or [self]


def labels(pronunciation: Pronunciation) -> bytes:
    """Return the encoder's labels. A doubled phoneme, as in "Robert turn", is spoken once."""
    pairs = zip(pronunciation, (None, *pronunciation), strict=False)
    return bytes(_LABELS[phoneme] for phoneme, before in pairs if phoneme != before)
