"""Joins settings, a model and the command line's options into the lamp that is run or built."""

import logging
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from wakelamp.errors import InputError
from wakelamp.image import MAX_PHRASES, pack
from wakelamp.lamp import model as models
from wakelamp.lamp import names
from wakelamp.lamp import settings as lamp_toml
from wakelamp.lamp.hardware import Hardware
from wakelamp.lamp.model import Model
from wakelamp.lamp.settings import Settings
from wakelamp.language.phrases import Action, Phrase
from wakelamp.language.pronounce import pronunciations, words
from wakelamp.support.text import plain

SENSITIVITY_SPAN = 8.0  # score units between the thresholds at sensitivity 0 and at 1
NO_NAMES = ("",)  # phrases that are not a lamp's own have one switch position, with no name

_log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Lamp:
    model: Model
    phrases: tuple[Phrase, ...]
    names: tuple[str, ...]  # one for each position of the name switch
    hardware: Hardware

    @property
    def image(self) -> bytes:
        return pack(self.model.network, self.phrases)

    @property
    def positions(self) -> list[int]:
        """Those of the name switch at which it listens for something."""
        return sorted({phrase.position for phrase in self.phrases})

    def phrases_at(self, position: int) -> dict[int, Phrase]:
        """Those that it listens for at one position of the name switch, by index."""
        return {index: one for index, one in enumerate(self.phrases) if one.position == position}

    def check_switch(self, position: int) -> None:
        """Refuse a position at which the lamp would hear nothing."""
        if position in self.positions:
            return
        if self.names == NO_NAMES:
            raise InputError(
                f"--switch {position}: these phrases are not a lamp's own, so they have no name "
                "switch. Leave --switch out."
            )
        choices = ", ".join(f"{index} ({self.names[index]})" for index in self.positions)
        raise InputError(f"--switch {position}: no phrase is at that position. Use {choices}.")


def _phrase(text: str, settings: Settings) -> Phrase:
    return Phrase(plain(text), pronunciations(text, settings.lexicon), threshold=0)


def _own_phrases(settings: Settings) -> list[Phrase]:
    names.check(settings)
    commands = (Action.ON, settings.commands.on), (Action.OFF, settings.commands.off)
    return [
        replace(_phrase(f"{name} {command}", settings), position=position, action=action)
        for position, name in enumerate(settings.names)
        for action, command in commands
    ]


def _given_phrases(settings: Settings, texts: Sequence[str]) -> list[Phrase]:
    if len(texts) > MAX_PHRASES:
        raise InputError(f"--phrase is given {len(texts)} times. The engine takes {MAX_PHRASES}.")
    phrases: dict[tuple[str, ...], Phrase] = {}
    for text in texts:
        names.check_pronounceable(f"--phrase {names.quoted(text)}", text, settings.lexicon)
        phrase = _phrase(text, settings)
        # Competitors that tie give no event at all.
        for other in phrases.values():
            sound_alike = set(other.pronunciations) & set(phrase.pronunciations)
            if sound_alike and words(other.text) != words(text):
                raise InputError(
                    f'--phrase "{phrase.text}" sounds as "{other.text}" does. Keep one.'
                )
        phrases.setdefault(tuple(words(text)), phrase)
    return list(phrases.values())


def wanted_phrases(settings: Settings, texts: Sequence[str] = ()) -> list[Phrase]:
    """Return `texts`, or else the lamp's own phrases, checked and with no threshold set yet."""
    phrases = _given_phrases(settings, texts) if texts else _own_phrases(settings)
    all_text = " ".join([*texts, *settings.names, settings.commands.on, settings.commands.off])
    for word in sorted(settings.pronunciations.keys() - words(all_text)):
        _log.warning(
            "%s: pronunciations.%s is in no phrase, and is not used.", lamp_toml.FILE, word
        )
    return phrases


def _with_threshold(phrase: Phrase, model: Model, settings: Settings) -> Phrase:
    """Give a phrase the model's head and threshold for it, or else the typed rule's threshold."""
    # A head knows only the pronunciations that it was tuned on.
    overridden = settings.pronunciations.keys() & words(phrase.text)
    for tuned in model.tuned:
        was_trained = not overridden or set(phrase.pronunciations) <= set(tuned.pronunciations)
        if was_trained and words(tuned.text) == words(phrase.text):
            variants = phrase.pronunciations if overridden else tuned.pronunciations
            return replace(
                phrase, pronunciations=variants, threshold=tuned.threshold, head=tuned.head
            )
    return replace(phrase, threshold=model.description.typed.threshold(phrase.pronunciations))


def _lamp(model: Model, phrases: Sequence[Phrase], settings: Settings) -> Lamp:
    shift = SENSITIVITY_SPAN * (0.5 - settings.sensitivity)
    shifted = tuple(replace(phrase, threshold=phrase.threshold + shift) for phrase in phrases)
    is_own = any(phrase.action for phrase in phrases)
    return Lamp(model, shifted, settings.names if is_own else NO_NAMES, settings.hardware)


def assemble(settings: Settings, model: Model, texts: Sequence[str] = ()) -> Lamp:
    """Return a lamp that listens for `texts`, or else for its own names and commands."""
    phrases = [
        _with_threshold(phrase, model, settings) for phrase in wanted_phrases(settings, texts)
    ]
    return _lamp(model, phrases, settings)


def with_model(lamp: Lamp, model: Model, settings: Settings) -> Lamp:
    """Return a lamp that listens for the same phrases with another model."""
    phrases = [
        _with_threshold(replace(phrase, head=None), model, settings) for phrase in lamp.phrases
    ]
    return _lamp(model, phrases, settings)


def assemble_tuned(settings: Settings, model: Model) -> Lamp:
    """Return a lamp that listens for the model's phrases. Those that are its own move the relay."""
    own = {tuple(words(phrase.text)): phrase for phrase in _own_phrases(settings)}
    phrases = []
    for tuned in model.tuned:
        role = own.get(tuple(words(tuned.text)), tuned)
        phrases.append(replace(tuned, position=role.position, action=role.action))
    return _lamp(model, phrases, settings)


def configure(settings: Settings, model_folder: Path | None, phrase_texts: Sequence[str]) -> Lamp:
    """Apply `--model` and `--phrase` to the settings."""
    named = Path(settings.model) if settings.model else models.SHIPPED
    model = models.load(model_folder or named)
    if model_folder and model.tuned and not phrase_texts:
        return assemble_tuned(settings, model)
    return assemble(settings, model, phrase_texts)


def resolve(model_folder: Path | None = None, phrase_texts: Sequence[str] | None = None) -> Lamp:
    """Configure the current folder's `lamp.toml`, or the default lamp."""
    return configure(lamp_toml.load(), model_folder, phrase_texts or ())
