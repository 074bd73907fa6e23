"""The wrong texts that an encoder learns to tell a maker's sentences from."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import chain

import numpy as np
from rapidfuzz import process
from rapidfuzz.distance import Levenshtein

from wakelamp.language.phrases import Pronunciation, labels
from wakelamp_training.corpora.speech import Spoken
from wakelamp_training.sampling import pick

_LIKE_WORDS, _WITH_LIKE_WORDS, _WITH_OTHER_CHOICES = 12, 3, 7
_MOST_DISTANCE = 0.6  # the share of two like words' phonemes that differ
_LONGEST_CHOICE = 2  # in words
_TEMPERATURE = 1.5  # a choice that differs in so many more phonemes is e times rarer

_Sentence = tuple[Pronunciation, ...]
_Context = tuple[_Sentence, _Sentence]  # the word before a run and the word after it, if any
_Edit = tuple[int, int, _Sentence]  # the bounds of a run, and the words that replace it


def _nearest(word: Pronunciation, pool: Sequence[Pronunciation]) -> list[Pronunciation]:
    distance = Levenshtein.normalized_distance
    found = process.extract(
        word, pool, scorer=distance, limit=_LIKE_WORDS, score_cutoff=_MOST_DISTANCE
    )
    return [other for other, _, _ in found if labels(other) != labels(word)]


def _runs(words: _Sentence) -> Iterator[tuple[int, int, _Context]]:
    """Yield the bounds and the context of every short run of words, empty ones included."""
    for start in range(len(words) + 1):
        for end in range(start, min(start + _LONGEST_CHOICE, len(words)) + 1):
            yield start, end, (words[max(start - 1, 0) : start], words[end : end + 1])


class Competitors:
    """Each differs from a text in one place, by a like word or by another of the grammar's choices.

    A choice is whatever the maker's sentences have between the same two words, as "a bit of" has
    "lot" and "little bit". An own word competes with any like one, and another only with own ones.
    """

    def __init__(self, sentences: Sequence[_Sentence], others: Iterable[Pronunciation]) -> None:
        own, every = [*dict.fromkeys(chain(*sentences))], [*dict.fromkeys(others)]
        self._likes = {word: _nearest(word, own) for word in every}
        self._likes |= {word: _nearest(word, own) + _nearest(word, every) for word in own}
        self.vocabulary = [*dict.fromkeys(chain(own, *(self._likes[word] for word in own)))]
        self._choices: dict[_Context, dict[_Sentence, None]] = defaultdict(dict)
        for words in sentences:
            for start, end, context in _runs(words):
                self._choices[context][words[start:end]] = None

    def _like_words(self, words: _Sentence, rng: np.random.Generator) -> Iterator[_Edit]:
        """A long word is changed more often."""
        places = [at for at, word in enumerate(words) if self._likes.get(word) for _ in word]
        for at in (pick(places, rng) for _ in range(_WITH_LIKE_WORDS if places else 0)):
            yield at, at + 1, (pick(self._likes[words[at]], rng),)

    def _other_choices(self, words: _Sentence, rng: np.random.Generator) -> list[_Edit]:
        """Those that sound most alike mostly come first."""
        distances = {
            (start, end, other): distance
            for start, end, context in _runs(words)
            for other in self._choices.get(context, ())
            if (distance := Levenshtein.distance(sum(other, ()), sum(words[start:end], ())))
        }
        return sorted(distances, key=lambda edit: distances[edit] - rng.gumbel(0, _TEMPERATURE))

    def added_to(self, spoken: Spoken, rng: np.random.Generator) -> Spoken:
        words = spoken.words

        def texts(edits: Iterable[_Edit]) -> list[bytes]:
            edited = (labels(sum(words[:at] + new + words[end:], ())) for at, end, new in edits)
            return [text for text in dict.fromkeys(edited) if text and text != spoken.labels]

        choices = texts(self._other_choices(words, rng)[: 3 * _WITH_OTHER_CHOICES])
        both = texts(self._like_words(words, rng)) + choices[:_WITH_OTHER_CHOICES]
        return replace(spoken, competitors=(*dict.fromkeys(both),))
