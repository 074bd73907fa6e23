"""Reads `[commands]` and `[intents]` into phrases that have no name yet."""

import logging
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

from wakelamp.errors import InputError
from wakelamp.grammar import MAX_SENTENCE_BYTES
from wakelamp.lamp import names
from wakelamp.lamp.commands import DIMMER_ONLY, LISTS, NUMBER_SLOTS, in_language
from wakelamp.lamp.settings import FILE, Settings
from wakelamp.language import ambiguity, slots, templates, word_graph
from wakelamp.language.languages import ENGLISH
from wakelamp.language.phrases import ACTIONS, Phrase, Wording, labels
from wakelamp.language.pronounce import MAX_PRONUNCIATIONS, Pronouncer
from wakelamp.language.slots import Lists
from wakelamp.language.word_graph import State
from wakelamp.support.text import plain

# Logs of how many times less often something is said, so that a doubtful "turn it off" is not taken
# for "turn it up", nor "turn on the light" for "the lamp out". The larger counts, and a
# maker's own wordings have none.
_COMMAND_RARITY = 2.0  # of the defaults of any command but on and off
_TEMPLATE_RARITY = 3.0  # of a sentence that is not among a command's usual ones
_PRONUNCIATIONS = 2  # of a word in a default wording. The search's accents cover the rest.

_log = logging.getLogger(__name__)


class _Given(NamedTuple):
    """One of the maker's own wordings."""

    key: str
    label: str  # for messages
    wording: Wording


def _example(graph: State) -> str:
    return " ".join(word.text for word in word_graph.example(graph))


def _wording(text: str, graph: State, pronouncer: Pronouncer) -> Wording:
    said = _example(graph) if templates.is_template(text) else text
    return Wording(plain(said), pronouncer.pronounce(said).pronunciations, graph)


def typed_words(text: str) -> list[str]:
    """Return a plain wording whole, since its words may be read by their neighbours."""
    if not templates.is_template(text):
        return [text]
    return [word.text for word in word_graph.vocabulary(templates.spellings(text)) if word.text]


def every_word(settings: Settings) -> Iterator[str]:
    """Yield the names, and the words of every wording and list, default or not."""
    entries = [text for own in settings.lists.values() for text, _ in own]
    lamps = in_language(settings.commands, settings.language)
    tables = *lamps.values(), *settings.intents.values(), entries
    yield from (*settings.names, settings.group, *slots.NUMBER_WORDS)
    yield from (word for texts in tables for text in texts for word in typed_words(text))


def _texts(settings: Settings) -> Iterator[tuple[str, str, str]]:
    """Yield the table, the key and the text of each of the maker's wordings."""
    for key, texts in settings.commands:
        if key in settings.commands.model_fields_set:
            yield from (("commands", key, text) for text in texts)
    for key, texts in settings.intents.items():
        yield from (("intents", key, text) for text in texts)


def _check_words(label: str, text: str, pronouncer: Pronouncer) -> None:
    for part in typed_words(text):
        names.pronounced_with_warnings(f"{FILE}: {label}", part, pronouncer, MAX_SENTENCE_BYTES)


def _lists(settings: Settings, pronouncer: Pronouncer) -> Lists:
    for name, entries in settings.lists.items():
        for text, _ in entries:
            _check_words(f"lists.{name} {names.quoted(text)}", text, pronouncer)
    return {**(LISTS if settings.language == ENGLISH else {}), **settings.lists}


def _check_number(label: str, graph: State, name: str) -> None:
    def unfilled(word: word_graph.Word, rest: State) -> State:
        fills = word.slot and word.slot.name == name and isinstance(word.slot.value, int)
        return word_graph.state([] if fills else [(word, rest)])

    if word_graph.rebuilt(graph, unfilled).arcs:
        raise InputError(f"{FILE}: {label} must always have a number, such as {{1..99:{name}}}.")


def _given(settings: Settings, pronouncer: Pronouncer) -> list[_Given]:
    found, lists = [], _lists(settings, pronouncer)
    for table, key, text in _texts(settings):
        label = f"{table}.{key} {names.quoted(text)}"
        _check_words(label, text, pronouncer)
        try:
            graph = templates.read(text, pronouncer, MAX_PRONUNCIATIONS, lists)
        except ValueError as error:
            raise InputError(f"{FILE}: {label}: {error}.") from error
        if table == "commands" and key in NUMBER_SLOTS:
            _check_number(label, graph, NUMBER_SLOTS[key])
        found.append(_Given(key, label, _wording(text, graph, pronouncer)))
    return found


def _clash(given: Sequence[_Given], alike: Mapping[str, str], verb: str) -> str | None:
    """Name two sentences that mean different things, and sound the same but for `alike`."""
    try:
        readings = ambiguity.find([(one.key, one.wording.graph) for one in given], alike)
    except ValueError as error:
        raise InputError(f"{FILE}: the wordings are too many: {error}. Give fewer.") from error
    if not readings:
        return None
    first, second = sorted(readings, key=lambda one: one.wording)
    earlier, later = given[first.wording], given[second.wording]
    if earlier.key == later.key:
        return (
            f'{later.label} is ambiguous: "{second.text}", which gives {second.slots}, {verb} '
            f'"{first.text}", which gives {first.slots}. Change one.'
        )
    both = f'Both take "{second.text}".'
    both = both if first.text == second.text else f'They take "{second.text}" and "{first.text}".'
    shown = f" {both}" * templates.is_template(earlier.label + later.label)
    return f"{later.label} {verb} {earlier.label}.{shown} Change one."


def _stressed(word: word_graph.Word, rest: State) -> State:
    """In "that lamp", "that" never has its weak form, with which it would sound like "the"."""
    strong = word._replace(pronunciations=word.pronunciations[:1])
    return word_graph.state([(strong if word.text == "that" else word, rest)])


def _defaults(
    texts: Sequence[str], taken: Sequence[Wording], pronouncer: Pronouncer
) -> list[Wording]:
    """Return what is left of each wording beside those that are taken."""
    others = word_graph.union((wording.graph, 0) for wording in taken)
    sounds = {labels(said) for wording in taken for said in wording.pronunciations}
    kept = []
    for text in texts:
        whole = templates.read(text, pronouncer, _PRONUNCIATIONS, LISTS)
        graph = word_graph.without(word_graph.rebuilt(whole, _stressed), [others])
        wording = _wording(text, graph, pronouncer)
        if graph.arcs and templates.is_template(text):
            kept.append(replace(wording, rarity=_TEMPLATE_RARITY))
        elif graph.arcs and sounds.isdisjoint(map(labels, wording.pronunciations)):
            kept.append(wording)
    return kept


def commands(settings: Settings, alike: Mapping[str, str] | None = None) -> list[Phrase]:
    """A default wording gives way to the maker's own, and to the default of a later key.

    `alike` has a stand-in for each phoneme that the model often takes for another.
    """
    lamps = ACTIONS if settings.has_lamp_commands else ()
    for key in (key for key in settings.intents if key in lamps):
        raise InputError(f"{FILE}: intents.{key} is a key of [commands] too. Give it another name.")
    pronouncer = settings.pronouncer()
    given = _given(settings, pronouncer)
    if clash := _clash(given, {}, "sounds the same as"):
        raise InputError(f"{FILE}: {clash}")
    if alike and (clash := _clash(given, alike, "is too hard to tell from")):
        _log.warning("%s: %s", FILE, clash)
    by_key: dict[str, list[Wording]] = {}
    for one in given:
        by_key.setdefault(one.key, []).append(one.wording)
    found = {
        key: Phrase("", (), action=key, wordings=(*own,), is_intent=key in settings.intents)
        for key, own in by_key.items()
    }
    texts = in_language(settings.commands, settings.language)
    for key in reversed(lamps):
        suits = key not in DIMMER_ONLY or settings.hardware.output == "pwm"
        if suits and key not in settings.commands.model_fields_set:
            taken = [wording for command in found.values() for wording in command.wordings]
            defaults = _defaults(texts[key], taken, pronouncer)
            own = Phrase("", (), action=key, wordings=(*defaults,))
            found[key] = own if key in ("on", "off") else replace(own, rarity=_COMMAND_RARITY)
    kept = [
        found[key] for key in (*lamps, *settings.intents) if key in found and found[key].wordings
    ]
    if not kept:
        raise InputError(f"{FILE}: [commands] has 0 wordings. Give a command one.")
    return [replace(one, language=settings.language) for one in kept]
