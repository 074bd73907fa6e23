"""Joins settings, a model and the command line's options into the lamp that is run or built.

A lamp is loaded in this order. `settings` parses lamp.toml. `names` and `wordings` pronounce its
texts, and check their sounds. This module joins them into phrases, which `Lamp.image` compiles.
"""

import logging
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import product
from pathlib import Path

from wakelamp._engine import lib
from wakelamp.engine.binding import Engine
from wakelamp.engine.cost import chip_step_ms
from wakelamp.errors import InputError
from wakelamp.image import pack
from wakelamp.lamp import model as models
from wakelamp.lamp import names, wordings
from wakelamp.lamp import settings as lamp_toml
from wakelamp.lamp.hardware import Hardware
from wakelamp.lamp.model import Model
from wakelamp.lamp.settings import Settings
from wakelamp.language.languages import ENGLISH
from wakelamp.language.phrases import Phrase
from wakelamp.language.pronounce import Pronouncer, keys, words
from wakelamp.language.word_graph import Word
from wakelamp.support.text import plain

MAX_FREE_PHRASES = 200
SENSITIVITY_SPAN = 8.0  # score units between the thresholds at sensitivity 0 and at 1
NO_NAMES = ("",)  # phrases that are not a lamp's own have one switch position, with no name

_log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Lamp:
    model: Model
    phrases: tuple[Phrase, ...]
    names: tuple[str, ...]  # one for each position of the name switch
    hardware: Hardware
    pronouncer: Pronouncer = field(default_factory=Pronouncer, compare=False)  # for other texts
    learns: bool = True  # on the chip

    @cached_property
    def image(self) -> bytes:
        return pack(self.model.network, self.phrases)

    @property
    def step_ms(self) -> float:
        """The longest that the chip takes for a step, by estimate."""
        engine = Engine(self.image)
        return chip_step_ms(self.model.network, engine.node_count, engine.history_steps)

    @property
    def tail_s(self) -> float:
        """The silence after a stream in which its last phrase is decided."""
        has_intents = any(phrase.is_intent for phrase in self.phrases)
        return (
            float(lib.WL_DETECTOR_LONG_TAIL_MS if has_intents else lib.WL_DETECTOR_TAIL_MS) / 1000
        )

    @property
    def positions(self) -> list[int]:
        """Those of the name switch at which it listens for something."""
        return sorted({phrase.position for phrase in self.phrases})

    def phrases_at(self, position: int) -> dict[int, Phrase]:
        """Those that it listens for at one position of the name switch, by index."""
        return {index: one for index, one in enumerate(self.phrases) if one.position == position}

    def check_switch(self, position: int, label: str = "--switch") -> None:
        """Refuse a position at which the lamp would hear nothing. `label` names its source."""
        if position in self.positions:
            return
        if self.names == NO_NAMES:
            raise InputError(
                f"{label} {position!r}: these phrases are not a lamp's own, so they have no name "
                f"switch. Leave {label} out."
            )
        choices = ", ".join(f"{index} ({self.names[index]})" for index in self.positions)
        raise InputError(f"{label} {position!r}: no phrase is at that position. Use {choices}.")


def _names_and_commands(
    settings: Settings, alike: Mapping[str, str] | None = None
) -> tuple[names.Names, list[Phrase]]:
    named, commands = names.resolve(settings), wordings.commands(settings, alike)
    names.check_with_names(settings, commands)
    return named, commands


def _own_phrases(named: names.Names, commands: Sequence[Phrase]) -> list[Phrase]:
    """On and off for each name come first, as a trace lists them."""
    own, group = named.own or [Word("", ((),))], named.group
    phrases = [
        replace(one, name=name.text, pronunciations=name.pronunciations, position=at, group=group)
        for (at, name), one in product(enumerate(own), commands)
    ]
    return sorted(phrases, key=lambda one: one.is_intent or one.action not in ("on", "off"))


def _given_phrases(settings: Settings, texts: Sequence[str], label: str) -> list[Phrase]:
    if len(texts) > MAX_FREE_PHRASES:
        raise InputError(f"{label} gives {len(texts)} texts. The engine takes {MAX_FREE_PHRASES}.")
    phrases: dict[tuple[str, ...], Phrase] = {}
    pronouncer = settings.pronouncer()
    for text in texts:
        said = names.pronounced_with_warnings(f"{label} {names.quoted(text)}", text, pronouncer)
        phrase = Phrase(plain(text), said.pronunciations, language=settings.language)
        # Competitors that tie give no event at all.
        for other in phrases.values():
            sound_alike = set(other.pronunciations) & set(phrase.pronunciations)
            if sound_alike and words(other.text) != words(text):
                raise InputError(
                    f'{label} "{phrase.text}" sounds as "{other.text}" does. Keep one.'
                )
        phrases.setdefault(tuple(words(text)), phrase)
    return list(phrases.values())


def wanted_phrases(
    settings: Settings,
    texts: Sequence[str] = (),
    label: str = "--phrase",
    alike: Mapping[str, str] | None = None,
) -> list[Phrase]:
    """Return `texts`, or else the lamp's own phrases, checked and with no heads yet."""
    if texts:
        phrases = _given_phrases(settings, texts, label)
    else:
        phrases = _own_phrases(*_names_and_commands(settings, alike))
    typed = [*texts, *wordings.every_word(settings)] if settings.pronunciations else []
    for word in sorted(settings.pronunciations.keys() - set().union(*map(keys, typed))):
        _log.warning(
            "%s: pronunciations.%s is in no phrase, and is not used.", lamp_toml.FILE, word
        )
    return phrases


def _tuned(wanted: Phrase, known: Sequence[Phrase], settings: Settings) -> Phrase | None:
    """Return the one with these words, unless the maker has changed its sounds or its language."""
    overridden = settings.language != ENGLISH or settings.pronunciations.keys() & keys(wanted.text)
    for tuned in known:
        was_trained = not overridden or set(wanted.pronunciations) <= set(tuned.pronunciations)
        if was_trained and words(tuned.text) == words(wanted.text):
            variants = wanted.pronunciations if overridden else tuned.pronunciations
            return replace(tuned, pronunciations=variants)
    return None


def with_heads(phrase: Phrase, model: Model, settings: Settings) -> Phrase:
    """Give a phrase the model's head for its name, or else for that with a whole wording."""
    known = model.tuned_names if phrase.wordings else model.tuned_phrases
    if name := _tuned(replace(phrase, wordings=()), known, settings):
        return replace(phrase, pronunciations=name.pronunciations, head=name.head)
    sentences = phrase.sentences if model.tuned_phrases else []
    wholes = (_tuned(sentence, model.tuned_phrases, settings) for sentence in sentences)
    return replace(phrase, head=next((whole.head for whole in wholes if whole), None))


def _lamp(model: Model, phrases: Sequence[Phrase], settings: Settings) -> Lamp:
    threshold = SENSITIVITY_SPAN * (0.5 - settings.sensitivity)
    fitted = (replace(with_heads(one, model, settings), threshold=threshold) for one in phrases)
    is_own = any(phrase.action for phrase in phrases)
    shown = settings.names if is_own and settings.names else NO_NAMES
    return Lamp(model, (*fitted,), shown, settings.hardware, settings.pronouncer(), settings.learn)


def assemble(settings: Settings, model: Model, texts: Sequence[str] = ()) -> Lamp:
    """Return a lamp that listens for `texts`, or else for its own names and commands."""
    return _lamp(model, wanted_phrases(settings, texts), settings)


def with_model(lamp: Lamp, model: Model, settings: Settings) -> Lamp:
    """Return a lamp that listens for the same phrases with another model."""
    return _lamp(model, lamp.phrases, settings)


def assemble_tuned(settings: Settings, model: Model) -> Lamp:
    """Return a lamp that listens for what the model is tuned for. Only its own phrases act."""
    named, commands = _names_and_commands(settings)
    own = _own_phrases(named, commands)
    phrases = []
    for name in model.tuned_names:
        phrases += [one for one in own if words(one.name) == words(name.text)] or [
            replace(name, wordings=one.wordings, rarity=one.rarity, language=one.language)
            for one in commands
        ]
    by_text = {tuple(words(text)): phrase for phrase in own for text in phrase.texts}
    phrases += [by_text.get(tuple(words(tuned.text)), tuned) for tuned in model.tuned_phrases]
    in_order = [one for one in own if one in phrases] + [one for one in phrases if one not in own]
    return _lamp(model, in_order, settings)


def configure(
    settings: Settings,
    model_folder: Path | None,
    phrase_texts: Sequence[str],
    label: str = "--phrase",
) -> Lamp:
    """Apply `--model` and `--phrase` to the settings. `label` names the phrases in a message."""
    named = Path(settings.model) if settings.model else models.SHIPPED
    model = models.load(model_folder or named)
    if model_folder and model.description.phrases and not phrase_texts:
        return assemble_tuned(settings, model)
    return _lamp(
        model, wanted_phrases(settings, phrase_texts, label, model.alike_phonemes), settings
    )


def resolve(model_folder: Path | None = None, phrase_texts: Sequence[str] | None = None) -> Lamp:
    """Configure the current folder's `lamp.toml`, or the default lamp."""
    return configure(lamp_toml.load(), model_folder, phrase_texts or ())
