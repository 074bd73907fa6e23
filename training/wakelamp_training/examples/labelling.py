"""Gathers what the trigger head learns from: short clips that are a phrase, or are not."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from wakelamp.audio.endpoints import speech_frames
from wakelamp.engine.binding import Engine, Outputs
from wakelamp.engine.frontend import STEP_FRAMES
from wakelamp.engine.layers import search_only
from wakelamp.image import pack
from wakelamp.language import pronounce
from wakelamp.language.phrases import Phrase, Pronunciation, labels
from wakelamp.language.pronounce import Lexicon
from wakelamp_training import parallel
from wakelamp_training.augment.scenes import Example
from wakelamp_training.corpora.speech import Spoken
from wakelamp_training.features.clips import Clip
from wakelamp_training.models.alignment import LAG_FRAMES, Aligner, word_gap
from wakelamp_training.synthesis.accents import accented
from wakelamp_training.synthesis.scripts import Script
from wakelamp_training.synthesis.speaking import synthesise
from wakelamp_training.synthesis.splicing import Splicer
from wakelamp_training.synthesis.voices import Voices

_WORST_SYNTHETIC_COST = 4.0  # the voice said something else
_SPLICED_KEPT = 0.7  # the rest have joints that garble them
_ACCENTED_SHARE = 0.5
_FRAMES_A_PHONEME = 10


def _locate(script: Script, said: list[Pronunciation], clip: Clip, aligner: Aligner) -> Example:
    """`said` has the pronunciation of each of the script's words."""

    def last_label(words: int) -> int:
        return len(labels(sum(said[:words], ()))) - 1

    (outputs,) = aligner.outputs([clip.power()])
    alignment = aligner.align(outputs, labels(sum(said, ())))
    frames = alignment.frames
    end = int(frames[last_label(len(script.before) + len(script.words))])
    gap, first = None, last_label(len(script.before) + 1)
    if len(script.words) > 1 and first + 1 < len(frames):
        gap = word_gap(clip, alignment, first + 1)
    return Example(clip, script.phrase, end, gap, alignment.cost, (*said,))


def synthetic(
    voices: Voices, scripts: Sequence[Script], aligner: Aligner, lexicon: Lexicon, seed: int
) -> list[Example]:
    sounds = synthesise(voices, [script.said for script in scripts], lexicon, seed)
    located = []
    for script, clip in zip(scripts, sounds, strict=True):
        usual = [pronounce.pronunciations(word, lexicon)[0] for word in script.said]
        located += [_locate(script, usual, clip, aligner)] if clip else []
    return [one for one in located if one.phrase is None or one.cost < _WORST_SYNTHETIC_COST]


def spliced(
    splicer: Splicer, scripts: Sequence[Script], aligner: Aligner, lexicon: Lexicon, seed: int
) -> list[Example]:
    """Returns the clearest share of each phrase's, and of the rest."""

    def make(index: int) -> Example | None:
        rng = np.random.default_rng([seed, index])
        choices = [pronounce.pronunciations(word, lexicon) for word in scripts[index].said]
        said = [variants[int(len(variants) * rng.random() ** 2)] for variants in choices]
        meant = (*said,)
        if rng.random() < _ACCENTED_SHARE:
            said = [accented(phonemes, aligner.accents, rng) for phonemes in said]
        clip = splicer.say(labels(sum(said, ())), rng)
        return replace(_locate(scripts[index], said, clip, aligner), words=meant) if clip else None

    made = [one for one in parallel.each(make, range(len(scripts)), "Splicing") if one]
    kept = []
    for phrase in dict.fromkeys(one.phrase for one in made):
        own = sorted((one for one in made if one.phrase == phrase), key=lambda one: one.cost)
        kept += own[: round(len(own) * _SPLICED_KEPT)]
    return kept


def splicer(speech: Sequence[Spoken], outputs: Sequence[Outputs], aligner: Aligner) -> Splicer:
    pairs = zip(speech, outputs, strict=True)
    return Splicer(
        [
            (spoken.clip, spoken.labels, aligner.align(heard, spoken.labels))
            for spoken, heard in pairs
            if spoken.labels
        ]
    )


def lookalikes(
    phrases: Sequence[Phrase],
    speech: Sequence[Spoken],
    outputs: Sequence[Outputs],
    aligner: Aligner,
    count: int,
) -> list[Example]:
    """Cut out the moments of real speech that the search finds most like each phrase."""
    engine = Engine(pack(search_only(aligner.network.logits.scale), phrases))
    scores = (engine.fits(heard) for heard in outputs)
    best, steps = map(np.array, zip(*((one.max(0), one.argmax(0)) for one in scores), strict=True))
    found = []
    for index, phrase in enumerate(phrases):
        length = _FRAMES_A_PHONEME * (len(phrase.pronunciations[0]) + 3)
        for utterance in np.argsort(-best[:, index])[: count // len(phrases)]:
            end = STEP_FRAMES * int(steps[utterance, index] + 1)
            found.append(Example(speech[utterance].clip.cut(max(end - length, 0), end + 10)))
    return found


def part_of(example: Example, rng: np.random.Generator) -> Example:
    """The start or the end of a phrase alone, which must not count as the phrase."""
    start = speech_frames(example.clip.power())[0]
    length = max(example.end - LAG_FRAMES - start, 1)
    if rng.random() < 0.5:
        return Example(example.clip.cut(0, start + 1 + int(length * rng.uniform(0.3, 0.7))))
    return Example(
        example.clip.cut(start + int(length * rng.uniform(0.45, 0.7)), len(example.clip))
    )
