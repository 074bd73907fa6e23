"""What a lamp must know of a language, and how its words become the encoder's phonemes.

The encoder knows only English, so a word gets two pronunciations. The first has the English
phonemes that are nearest by phonetics, and is how an English speaker would read the word. The
second has what the encoder often gives when native speakers say it: a tapped r, for example, sounds
to it like the t of American "water".
"""

from collections.abc import Mapping
from typing import NamedTuple

from wakelamp.language import spelling
from wakelamp.language.phrases import Pronunciation

# Each entry is SOUND:PHONEMES, with + between the phonemes. A sound is written in IPA, and # marks
# a vowel that ends a word, or an r that ends a syllable. A sound that is not here, such as m, is
# the phoneme of the same letter.
_NEAREST = (
    "a:AA a#:AA e:EH e#:EY eː:EY ɛ:EH i:IY ɪ:IH o:OW o#:OW ɔ:AO u:UW ʊ:UH y:UW ʏ:UH ø:ER œ:ER "
    "ə:AH ɐ:ER ɛ̃:AE+N ɑ̃:AA+N ɔ̃:AO+N aj:AY ej:EY oj:OY aw:AW "
    "tʃ:CH dʒ:JH ʃ:SH ʒ:ZH j:Y ʝ:Y ɥ:W θ:S ç:SH x:HH χ:K h:HH β:B ð:D ɣ:G ŋ:NG "
    "ɾ:R ɾ#:R ʁ:R ʁ#:R"
)


class Carriers(NamedTuple):
    """Templates of what may be said around a wording: see `language.sentences`."""

    openers: tuple[str, ...]
    closers: tuple[str, ...]
    short_closers: tuple[str, ...]
    negations: tuple[str, ...]
    urgings: tuple[str, ...]  # no commands, which compete with a wording wherever the name is
    fillers: tuple[str, ...]  # more of those, for when the name comes first


class Language(NamedTuple):
    name: str  # in English
    rules: str  # from its spelling to its own sounds, as `language.spelling` takes them
    # Entries for the sounds that the encoder often takes for another phoneme than the nearest.
    # They come from aligning its output with recordings of the language: see docs/architecture.md.
    heard_as: str
    carriers: Carriers
    commands: Mapping[str, tuple[str, ...]]  # the default wordings, by key under [commands]


def _phonemes(sounds: tuple[str, ...], entries: str) -> Pronunciation:
    table = dict(entry.split(":") for entry in entries.split())
    said = (table.get(sound, sound.upper()) for sound in sounds)
    return tuple(phoneme for one in said for phoneme in one.split("+") if phoneme)


def nearest_and_heard(word: str, language: Language) -> tuple[Pronunciation, Pronunciation]:
    """Return the two pronunciations of a lower-case word."""
    sounds = spelling.transcribe(word.replace("'", ""), language.rules)
    return _phonemes(sounds, _NEAREST), _phonemes(sounds, f"{_NEAREST} {language.heard_as}")
