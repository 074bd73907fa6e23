"""Gathers the speech that cases are drawn from."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import chain

import numpy as np

from wakelamp.language.phrases import labels
from wakelamp_training import parallel
from wakelamp_training.corpora.speech import Spoken
from wakelamp_training.features.clips import Clip
from wakelamp_training.models.alignment import Aligner
from wakelamp_training.sampling import evenly, pick
from wakelamp_training.synthesis.speaking import synthesise
from wakelamp_training.synthesis.splicing import Splicer
from wakelamp_training.synthesis.voices import Flite, Kokoro, Piper, Voices
from wakelamp_training.trials import sayings
from wakelamp_training.trials.cases import Cases

# Of a word that is said alone. With more of "up" than of "off", a doubt goes to "up".
WORD_TAKES = 450


@dataclass(frozen=True)
class Quotas:
    real: int = 28_000  # sentences
    spliced: int = 16_000
    voices: Sequence[tuple[type[Voices], int]] = (Kokoro, 1000), (Piper, 1200), (Flite, 1200)


def _sample(speech: Sequence[Spoken], count: int) -> list[Spoken]:
    """An even sample of the sentences, and of each word that is said alone."""
    sentences: list[Spoken] = []
    words: dict[str, list[Spoken]] = defaultdict(list)
    for spoken in speech:
        (sentences if " " in spoken.text else words[spoken.text]).append(spoken)
    takes = (evenly(same, WORD_TAKES) for same in words.values())
    return [*evenly(sentences, count), *chain(*takes)]


def gather(speech: Sequence[Spoken], aligner: Aligner, quotas: Quotas, seed: int) -> Cases:
    """`speech` is labelled, and cut at its pauses."""
    chosen = _sample(speech, quotas.real)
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
