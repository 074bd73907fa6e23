"""`[intents]` and `[lists]` in `lamp.toml`: a maker's own actions, and what fills their slots."""

from collections.abc import Mapping
from typing import Annotated

from pydantic import AfterValidator, BeforeValidator, Field, PlainValidator

from wakelamp.grammar import MAX_KEY_BYTES, MAX_TEXT_BYTES
from wakelamp.lamp.commands import Wordings, one_wording
from wakelamp.language import slots, templates, word_graph
from wakelamp.language.numbers import cardinal
from wakelamp.language.word_graph import Value

MAX_INTENTS, MAX_LISTS, MAX_ENTRIES = 1000, 200, 1000

_Entry = tuple[str, Value]  # its wording, and its value


def _check_text(text: str, what: str, most: int) -> None:
    if not text.strip() or not text.isprintable() or len(text.encode()) > most:
        raise ValueError(f"{text[:most]!r} cannot be {what}. Give 1 to {most} bytes of plain text")


def _keyed(table: object) -> object:
    for key in table if isinstance(table, Mapping) else ():
        _check_text(str(key), "a key", MAX_KEY_BYTES)
    return table


def _entry(said: object, value: object) -> _Entry:
    if isinstance(value, bool) or not isinstance(value, str | int):
        raise ValueError(f"{str(value)[:40]} is neither text nor a whole number. Put it in quotes")
    if isinstance(value, int) and abs(value) > slots.MAX_NUMBER:
        raise ValueError(f"a number may be up to {slots.MAX_NUMBER:,}")
    if isinstance(said, int):
        said = "minus " * (said < 0) + cardinal(abs(said))
    text = one_wording(str(said))
    if templates.is_template(text):
        spelt = templates.spellings(text)
        if any(word.slot for word in word_graph.vocabulary(spelt)):
            raise ValueError(
                f"{text[:40]!r} names a list, as only a wording may. Write (one|other)"
            )
        value = (
            " ".join(word.text for word in word_graph.example(spelt)) if value == said else value
        )
    if isinstance(value, str):
        _check_text(value, "a slot's value", MAX_TEXT_BYTES)
    return text, value


def _entries(given: object) -> tuple[_Entry, ...]:
    """A list's entries are their own values. A table gives each wording one."""
    if not isinstance(given, Mapping | list | tuple | range):
        raise ValueError('it must be a list, such as ["small", "large"]')
    if not 0 < len(given) <= MAX_ENTRIES:
        raise ValueError(f"it has {len(given)} entries. Give it 1 to {MAX_ENTRIES}")
    pairs = given.items() if isinstance(given, Mapping) else zip(given, given, strict=True)
    return tuple(_entry(*pair) for pair in pairs)


def _not_empty(wordings: tuple[str, ...]) -> tuple[str, ...]:
    if not wordings:
        raise ValueError("it has no wording. Give it one, or delete it")
    return wordings


Intents = Annotated[
    dict[str, Annotated[Wordings, AfterValidator(_not_empty)]],
    Field(max_length=MAX_INTENTS),
    BeforeValidator(_keyed),
]
Lists = Annotated[
    dict[str, Annotated[tuple[_Entry, ...], PlainValidator(_entries)]],
    Field(max_length=MAX_LISTS),
    BeforeValidator(_keyed),
]
