"""What an encoder is tuned on for a maker's own names and wordings."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import chain, cycle, islice
from random import Random

import numpy as np

from wakelamp.language import pronounce
from wakelamp.language.phrases import Phrase, Pronunciation
from wakelamp.recordings import sentences
from wakelamp_training.augment.scenes import Example
from wakelamp_training.corpora.speech import Spoken
from wakelamp_training.examples.competitors import Competitors
from wakelamp_training.examples.training_set import TrainingSet
from wakelamp_training.sampling import evenly
from wakelamp_training.synthesis.scripts import Script

_TAKES = 60  # of real speech, for each word
_LEAST_PHONEMES = 3  # shorter words are in most of the corpus anyway


def scripts(phrases: Sequence[Phrase], count: int, seed: int) -> list[Script]:
    """Draw whole sentences of the commands and intents, which take turns."""
    rng = Random(seed)
    turns = islice(cycle(one for one in phrases if one.wordings), count)
    named = (rng.choice(sentences.by_each_name(one)) for one in turns)
    texts = (sentences.draw(one, rng.choice(one.wordings), rng) for one in named)
    return [Script((*pronounce.words(text),), 0) for text in texts]


def _saying(speech: Sequence[Spoken], words: Sequence[Pronunciation]) -> Iterator[Spoken]:
    """Yield some of the shorter utterances that have each word."""
    by_word = defaultdict(list)
    for spoken in sorted(speech, key=lambda one: len(one.clip)):
        for word in spoken.words:
            by_word[word].append(spoken)
    for word in words:
        yield from evenly(by_word[word][: 4 * _TAKES], _TAKES)


def _spoken(sources: Sequence[Sequence[Example]]) -> list[list[Spoken]]:
    return [[one.spoken for one in source if one.words] for source in sources]


def mixture(examples: TrainingSet, seed: int) -> list[Spoken]:
    """Return the phrases, their near misses, and real speech with the same words or like ones.

    The speech is cut into segments. Each source's share goes by the root of its size.
    """
    said, others = _spoken(examples.positives), _spoken(examples.negatives)
    every = (word for one in chain(examples.speech, *others) for word in one.words)
    competitors = Competitors([one.words for one in chain(*said)], every)
    close = [word for word in competitors.vocabulary if len(word) >= _LEAST_PHONEMES]
    real, rng = [*_saying(examples.speech, close)], np.random.default_rng(seed)
    largest = max(map(len, said))
    drawn = (
        source[at % len(source)]
        for source in (*said, *others, real)
        for at in rng.permutation(max(len(source), largest))[
            : round((len(source) * largest) ** 0.5)
        ]
    )
    return [competitors.added_to(one, rng) for one in drawn]
