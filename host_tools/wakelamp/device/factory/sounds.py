"""Makes the command that a unit is played, and proves on the host that a good unit hears it."""

import math
from collections.abc import Iterator
from itertools import product
from pathlib import Path

from wakelamp import audio
from wakelamp.audio import speak
from wakelamp.engine.binding import Engine
from wakelamp.engine.frontend import Samples
from wakelamp.errors import InputError
from wakelamp.lamp import audition, streaming
from wakelamp.lamp.definition import Lamp
from wakelamp.language.phrases import Phrase
from wakelamp.language.pronounce import Pronouncer

_NAME = "zaza"  # a word that is given the name's phonemes
_MOST_PRONUNCIATIONS = 3
_AMPLE_MARGIN = 2.0  # over the threshold, to spare for the loudspeaker and the room


def _takes(lamp: Lamp, phrase: Phrase) -> Iterator[Samples]:
    """Yield the command in each voice: as `emulate --say` says it, then in each pronunciation."""
    wording = phrase.text.removeprefix(phrase.name)
    for voice in speak.VOICES:
        yield audition.say(f"{lamp.names[phrase.position]},{wording}", lamp.pronouncer, voice)
    for said, voice in product(phrase.pronunciations[:_MOST_PRONUNCIATIONS], speak.VOICES):
        pronouncer = Pronouncer(
            {**lamp.pronouncer.lexicon, _NAME: [said]}, lamp.pronouncer.language
        )
        yield audition.say(f"{_NAME},{wording}", pronouncer, voice)


def _margin(lamp: Lamp, phrase: Phrase, sound: Samples) -> float:
    """Return by how much the engine hears the command, or minus infinity if it does not."""
    heard = map(Engine(lamp.image, phrase.position).feed, streaming.with_tail([sound]))
    scores = (
        one.score for one in streaming.detections(heard) if lamp.phrases[one.phrase] is phrase
    )
    return max(scores, default=-math.inf) - phrase.threshold


def _clearest(lamp: Lamp, phrase: Phrase, takes: Iterator[Samples]) -> Samples | None:
    best, best_margin = None, -math.inf
    for take in takes:
        if (margin := _margin(lamp, phrase, take)) > best_margin:
            best, best_margin = take, margin
        if margin >= _AMPLE_MARGIN:
            break
    return best


def commands(lamp: Lamp, recording: Path | None, *, must_be_heard: bool) -> dict[int, Samples]:
    """Return a sound that turns the light on, for each position of the name switch that has one."""
    phrases = [phrase for phrase in lamp.phrases if phrase.action == "on"]
    if not phrases:
        raise InputError("lamp.toml: commands.on is empty, and the test needs it. Give a wording.")
    found = {}
    for phrase in phrases:
        takes = iter([audio.read(recording)]) if recording else _takes(lamp, phrase)
        sound = _clearest(lamp, phrase, takes) if must_be_heard else next(takes)
        if sound is not None:
            found[phrase.position] = sound
    if not found:
        source = recording or "any synthetic voice"
        raise InputError(
            f'Even a good unit would not hear "{phrases[0].text}" from {source}, so none was '
            "tested. Give a recording of that with --audio, or see `wakelamp names`."
        )
    return found
