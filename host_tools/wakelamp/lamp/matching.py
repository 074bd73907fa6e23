"""Tries a typed sentence on a lamp's wordings."""

from wakelamp.errors import InputError
from wakelamp.lamp.definition import Lamp
from wakelamp.language import sentences
from wakelamp.language.word_graph import Value

_MOST_LETTERS = 1000


def match(lamp: Lamp, text: str) -> tuple[str | None, dict[str, Value]] | None:
    """Return the action and the slots of a sentence, which may lack the name."""
    if len(text) > _MOST_LETTERS:
        raise InputError(f"A sentence may have {_MOST_LETTERS:,} letters. Shorten it.")
    for is_named in (True, False):
        for phrase in lamp.phrases:
            said = text if is_named else f"{phrase.name} {text}"
            for wording in sentences.wordings_in(said, phrase, lamp.names):
                return phrase.action, sentences.slots_of(wording)
    return None
