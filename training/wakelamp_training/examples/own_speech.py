"""What an encoder is tuned on for a maker's own names and wordings."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import chain, cycle, islice
from random import Random

import numpy as np
from rapidfuzz import process
from rapidfuzz.distance import Levenshtein

from wakelamp.language import pronounce
from wakelamp.language.phrases import Phrase, Pronunciation, labels
from wakelamp.recordings import sentences
from wakelamp_training.augment.scenes import Example
from wakelamp_training.corpora.speech import Spoken
from wakelamp_training.examples.training_set import TrainingSet
from wakelamp_training.sampling import evenly, pick
from wakelamp_training.synthesis.scripts import Script

_LIKE_WORDS, _COMPETITORS = 12, 4
_MOST_DISTANCE = 0.6  # the share of two like words' phonemes that differ
_TAKES = 60  # of real speech, for each word
_LEAST_PHONEMES = 3  # shorter words are in most of the corpus anyway

_Likes = Mapping[Pronunciation, Sequence[Pronunciation]]


def scripts(phrases: Sequence[Phrase], count: int, seed: int) -> list[Script]:
    """Draw whole sentences of the commands and intents, which take turns."""
    rng = Random(seed)
    turns = islice(cycle(one for one in phrases if one.wordings), count)
    named = (rng.choice(sentences.by_each_name(one)) for one in turns)
    texts = (sentences.draw(one, rng.choice(one.wordings), rng) for one in named)
    return [Script((*pronounce.words(text),), 0) for text in texts]


def _like_words(own: Sequence[Pronunciation], every: Sequence[Pronunciation]) -> _Likes:
    """An own word competes with any that is like it, and another word only with own ones."""

    def nearest(word: Pronunciation, pool: Sequence[Pronunciation]) -> list[Pronunciation]:
        distance = Levenshtein.normalized_distance
        found = process.extract(
            word, pool, scorer=distance, limit=_LIKE_WORDS, score_cutoff=_MOST_DISTANCE
        )
        return [other for other, _, _ in found if labels(other) != labels(word)]

    likes = {word: nearest(word, own) for word in every}
    likes |= {word: nearest(word, own) + nearest(word, every) for word in own}
    return {word: others for word, others in likes.items() if others}


def _with_competitors(spoken: Spoken, likes: _Likes, rng: np.random.Generator) -> Spoken:
    """Each competitor differs from the sentence in one word, which is more often a long one."""
    words = spoken.words
    places = [at for at, word in enumerate(words) if word in likes for _ in word]
    changed = (
        labels((*chain(*words[:at], pick(likes[words[at]], rng), *words[at + 1 :]),))
        for at in (pick(places, rng) for _ in range(_COMPETITORS if places else 0))
    )
    return replace(spoken, competitors=(*dict.fromkeys(changed),))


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
    own = [*dict.fromkeys(word for one in chain(*said) for word in one.words)]
    every = dict.fromkeys(word for one in chain(examples.speech, *others) for word in one.words)
    likes, rng = _like_words(own, [*every]), np.random.default_rng(seed)
    close = dict.fromkeys(chain(own, *(likes.get(word, ()) for word in own)))
    real = [*_saying(examples.speech, [word for word in close if len(word) >= _LEAST_PHONEMES])]
    largest = max(map(len, said))
    drawn = (
        source[at % len(source)]
        for source in (*said, *others, real)
        for at in rng.permutation(max(len(source), largest))[
            : round((len(source) * largest) ** 0.5)
        ]
    )
    return [_with_competitors(one, likes, rng) for one in drawn]
