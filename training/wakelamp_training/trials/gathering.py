"""Gathers the speech that cases are drawn from."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import chain

import numpy as np

from wakelamp.language.phrases import labels
from wakelamp_training import parallel
from wakelamp_training.corpora.speech import Spoken
from wakelamp_training.features.clips import Clip
from wakelamp_training.models.alignment import Aligner
from wakelamp_training.sampling import pick
from wakelamp_training.synthesis.speaking import synthesise
from wakelamp_training.synthesis.splicing import Splicer
from wakelamp_training.synthesis.voices import Flite, Kokoro, Piper, Voices
from wakelamp_training.trials import sayings
from wakelamp_training.trials.cases import Cases


@dataclass(frozen=True)
class Quotas:
    real: int = 45_000
    spliced: int = 14_000
    voices: Sequence[tuple[type[Voices], int]] = (Kokoro, 300), (Piper, 1200), (Flite, 1200)


def gather(speech: Sequence[Spoken], aligner: Aligner, quotas: Quotas, seed: int) -> Cases:
    """`speech` is labelled, and cut at its pauses."""
    chosen = speech[:: len(speech) // quotas.real + 1]
    outputs = aligner.listen([spoken.clip for spoken in chosen])
    aligned = [
        (spoken.clip, spoken.labels or b"", aligner.align(heard, spoken.labels or b""))
        for spoken, heard in zip(chosen, outputs, strict=True)
    ]
    real = map(sayings.located, chosen, (alignment for *_, alignment in aligned))
    splicer = Splicer(aligned)
    asked = sayings.scripts(quotas.spliced, np.random.default_rng([seed, 0]))

    def splice(number: int) -> Clip | None:
        rng = np.random.default_rng([seed, 0, number])
        said = (pick(sayings.variants((word,)), rng) for word in asked[number].words)
        return splicer.say(labels(tuple(chain(*said))), rng)

    made_up = [
        sayings.made_up(asked, parallel.each(splice, range(len(asked)), "Splicing"), aligner)
    ]
    for number, (voices, count) in enumerate(quotas.voices, 1):
        own = sayings.scripts(count, np.random.default_rng([seed, number]))
        sounds = synthesise(voices(), [script.words for script in own], {}, seed)
        made_up.append(sayings.made_up(own, sounds, aligner))
    return Cases([*filter(None, real)], made_up)
