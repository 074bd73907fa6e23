"""Gathers the speech that cases are drawn from."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain

import numpy as np

from wakelamp.language.phrases import Pronunciation, labels
from wakelamp_training import parallel
from wakelamp_training.corpora.speech import Spoken
from wakelamp_training.examples import accents
from wakelamp_training.examples.accents import Accents
from wakelamp_training.models.alignment import Aligner
from wakelamp_training.sampling import evenly, pick
from wakelamp_training.synthesis.accents import accented
from wakelamp_training.synthesis.speaking import synthesise
from wakelamp_training.synthesis.splicing import Splicer
from wakelamp_training.synthesis.voices import Flite, Kokoro, Piper, Voices
from wakelamp_training.trials import utterances
from wakelamp_training.trials.cases import Cases
from wakelamp_training.trials.scripts import Script, scripts
from wakelamp_training.trials.utterances import AlignedUtterance

# Of a word that is said alone. With more of "up" than of "off", an unclear one is taken for "up".
WORD_TAKES = 450
_ACCENTED_SHARE = 0.6  # of the splices
# The most phonemes that an accent changes. People take care over the name, and over the word that
# tells one command from another, and less over "turn" or "the".
_MOST_CHANGED, _CAREFUL_SHARE = 0.45, 0.25
_TELLING = {"on", "off", "up", "down", "out", "brighter", "dimmer", "don't"}


@dataclass(frozen=True)
class Quotas:
    real: int = 28_000  # sentences
    spliced: int = 50_000
    voices: Sequence[tuple[type[Voices], int]] = (Kokoro, 700), (Piper, 1500), (Flite, 1200)
    voices_seed: int = 5  # not the run's, so that every run finds the same clips in the cache


def _sample(speech: Sequence[Spoken], count: int) -> list[Spoken]:
    """An even sample of the sentences, and of each word that is said alone."""
    sentences: list[Spoken] = []
    words: dict[str, list[Spoken]] = defaultdict(list)
    for spoken in speech:
        (sentences if " " in spoken.text else words[spoken.text]).append(spoken)
    takes = (evenly(same, WORD_TAKES) for same in words.values())
    return [*evenly(sentences, count), *chain(*takes)]


def _with_accent(script: Script, learnt: Accents, rng: np.random.Generator) -> bytes:
    share = rng.uniform(0, _MOST_CHANGED) * (rng.random() < _ACCENTED_SHARE)
    said: Pronunciation = ()
    for at, word in enumerate(script.words):
        own = share * (_CAREFUL_SHARE if at in script.name or word in _TELLING else 1)
        said += accented(pick(utterances.variants((word,)), rng), learnt, rng, own)
    return labels(said)


def voiced(
    write: Callable[..., list[Script]], aligner: Aligner, quotas: Quotas
) -> Iterator[list[AlignedUtterance]]:
    """Have each synthesiser say its share of what `write(count, *seed)` gives."""
    for number, (voices, count) in enumerate(quotas.voices, 1):
        own = write(count, quotas.voices_seed, number)
        sounds = synthesise(voices(), [script.words for script in own], {}, quotas.voices_seed)
        yield utterances.made_up(own, sounds, aligner, "synthetic")


def gather(speech: Sequence[Spoken], aligner: Aligner, quotas: Quotas, seed: int) -> Cases:
    """`speech` is labelled, and cut at its pauses."""
    chosen = _sample(speech, quotas.real)
    outputs = aligner.listen([spoken.clip for spoken in chosen])
    aligned = [
        (spoken.clip, spoken.labels or b"", aligner.align(heard, spoken.labels or b""))
        for spoken, heard in zip(chosen, outputs, strict=True)
    ]
    real = (
        utterances.located(spoken, alignment, spoken.source.credit.title if spoken.source else "")
        for spoken, (*_, alignment) in zip(chosen, aligned, strict=True)
    )
    splicer, learnt = Splicer(aligned), accents.estimate(speech, aligner)
    asked = scripts(quotas.spliced, seed, 0)

    rngs = [np.random.default_rng([seed, 0, number, 1]) for number in range(len(asked))]
    sounded = [_with_accent(script, learnt, rng) for script, rng in zip(asked, rngs, strict=True)]
    splices = parallel.each(
        lambda at: splicer.say(sounded[at], rngs[at]), range(len(asked)), "Splicing"
    )
    made_up = [utterances.made_up(asked, splices, aligner, "spliced", sounded)]
    made_up += voiced(scripts, aligner, quotas)
    return Cases([*filter(None, real)], made_up, learnt)
