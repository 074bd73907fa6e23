"""How a phrase and its slots are named in tables, legends and messages."""

from collections.abc import Mapping

from wakelamp.lamp.commands import NUMBER_SLOTS
from wakelamp.language.phrases import Phrase
from wakelamp.language.word_graph import Value
from wakelamp.support.text import one_line


def title(phrase: Phrase) -> str:
    """Return a phrase's first wording, as in "robert turn on", or its key, as in "robert: level".

    An intent or a command with a number gets its key, since one wording would show one value.
    """
    if phrase.action and (phrase.is_intent or phrase.action in NUMBER_SLOTS):
        return f"{phrase.name}: {phrase.action}" if phrase.name else phrase.action
    return phrase.text


def slots_text(slots: Mapping[str, Value]) -> str:
    """Return what follows a detection's words on its line, such as "  percent=40"."""
    return one_line("".join(f"  {name}={value}" for name, value in slots.items()))
