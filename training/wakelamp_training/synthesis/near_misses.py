"""Things that sound like a phrase and are not it, and ordinary words to go around both."""

from collections.abc import Sequence
from functools import cache
from itertools import islice
from zlib import crc32

import numpy as np
from rapidfuzz import process
from rapidfuzz.distance import Levenshtein

from wakelamp.language import pronounce
from wakelamp.language.phrases import Phrase, Pronunciation, labels
from wakelamp.language.pronounce import Lexicon
from wakelamp_training.sampling import pick
from wakelamp_training.synthesis.accents import manners, skeleton

Words = tuple[str, ...]

# What people put between a name and a command when they do not mean the command.
_INSERTED = ("don't", "didn't", "never", "won't", "can't", "will", "do not")
_NEAREST = 600


@cache
def _spellings() -> dict[str, bytes]:
    """In no order. Alphabetically, the words that begin as a name does would lose every tie."""
    entries = sorted(pronounce.dictionary().items(), key=lambda entry: crc32(entry[0].encode()))
    return {
        word: labels(tuple(variants[0].split())) for word, variants in entries if word.isalpha()
    }


def _neighbours(phonemes: Pronunciation) -> list[str]:
    """The dictionary's words that sound most like this one. A long word keeps some distance."""
    found = process.extract(
        labels(phonemes), _spellings(), scorer=Levenshtein.distance, limit=_NEAREST
    )
    return [word for _, distance, word in found if distance >= (2 if len(phonemes) > 4 else 1)]


class NearMisses:
    """Draws near misses of one phrase. None of them could pass for any of `phrases`."""

    def __init__(
        self, phrase: Phrase, phrases: Sequence[Phrase], lexicon: Lexicon, common: Sequence[str]
    ) -> None:
        self._words = tuple(pronounce.words(phrase.text))
        self._lexicon, self._common = lexicon, common
        self._neighbours = [_neighbours(self._usual([word])) for word in self._words]
        self._taken = [phonemes for one in phrases for phonemes in one.pronunciations]
        # Phonemes that must change, if only one consonant does. A short word has fewer to change.
        lengths = np.array([len(self._usual([word])) for word in self._words])
        self._far = min(3, *lengths)
        self._shares = lengths**2 / (lengths**2).sum()  # a name has more neighbours than "on" has

    def _usual(self, words: Sequence[str]) -> Pronunciation:
        return pronounce.pronunciations(" ".join(words), self._lexicon)[0]

    def _change(self, rng: np.random.Generator) -> Words:
        words, at = list(self._words), int(rng.integers(len(self._words)))
        common = pick(self._common, rng)
        kind = rng.random() if len(words) > 1 else 0
        if kind < 0.5:
            at = int(rng.choice(len(words), p=self._shares))
            words[at] = self._neighbours[at][int(len(self._neighbours[at]) * rng.random() ** 2)]
        elif kind < 0.65:
            words[at] = common
        elif kind < 0.8:
            words[1:1] = pick([*_INSERTED, common, common], rng).split()
        else:
            cut = max(at, 1)
            words = words[:cut] if rng.random() < 0.5 else words[cut:]
        return tuple(words)

    def differs(self, words: Words) -> bool:
        """Whether these words are further from every phrase than an accent would take it."""
        phonemes = self._usual(words)
        for taken in self._taken:
            consonants = Levenshtein.distance(skeleton(taken), skeleton(phonemes))
            far = Levenshtein.distance(taken, phonemes) >= self._far
            # One word of several has only itself to tell it by, as "Alice" has from "Alan".
            # To drop or add a sound is half as telling as to make it in another manner.
            edits = Levenshtein.distance(manners(taken), manners(phonemes), weights=(1, 1, 2))
            other_word = len(self._words) > 1 and edits >= 2
            if labels(taken) in labels(phonemes) or (consonants + far < 2 and not other_word):
                return False
        return True

    def draw(self, count: int, rng: np.random.Generator) -> list[Words]:
        """Return up to `count`."""
        return list(
            islice(filter(self.differs, (self._change(rng) for _ in range(5 * count))), count)
        )
