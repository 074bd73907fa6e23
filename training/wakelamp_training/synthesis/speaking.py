"""Has the synthetic voices say things, side by side. Each clip is made once, and cached."""

import hashlib
from collections.abc import Sequence

import numpy as np

from wakelamp.engine.frontend import Samples
from wakelamp.language.pronounce import Lexicon
from wakelamp.support.cache import cache_folder
from wakelamp.support.storage import atomic
from wakelamp_training import parallel
from wakelamp_training.features import clips
from wakelamp_training.features.clips import Clip
from wakelamp_training.synthesis.near_misses import Words
from wakelamp_training.synthesis.prompts import prompt
from wakelamp_training.synthesis.voices import Flite, Voices

_ROOMS = 4


def _say(voices: Voices, words: Words, lexicon: Lexicon, take: int, seed: int) -> Clip | None:
    own = {word: lexicon[word] for word in words if word in lexicon}
    digest = hashlib.sha256(repr((type(voices).__name__, words, own, take, seed)).encode()).digest()
    path = cache_folder("synthesised") / f"{digest.hex()[:24]}.npy"
    if not path.exists():
        rng = np.random.default_rng(list(digest))
        asked = prompt(words, lexicon, rng)
        if asked.text is None and isinstance(voices, Flite):
            return None
        said = voices.say(asked, rng)
        with atomic(path) as file:
            np.save(file, said)
    samples: Samples = np.load(path)
    return clips.from_samples(samples, np.random.default_rng(list(digest)), _ROOMS)


def synthesise(
    voices: Voices, texts: Sequence[Words], lexicon: Lexicon, seed: int
) -> list[Clip | None]:
    """Say each text. One that is given several times is said differently each time."""
    takes = [(words, texts[:at].count(words)) for at, words in enumerate(texts)]
    title = type(voices).__name__
    return parallel.each(lambda take: _say(voices, take[0], lexicon, take[1], seed), takes, title)
