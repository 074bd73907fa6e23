"""Has the synthetic voices say things, side by side. Each clip is made once, and cached."""

import hashlib
import sys
from collections.abc import Sequence

import numpy as np

from wakelamp.language.pronounce import Lexicon
from wakelamp.support.cache import cached_array
from wakelamp_training import parallel
from wakelamp_training.features import clips, rendering
from wakelamp_training.features.clips import Clip
from wakelamp_training.synthesis import prompts
from wakelamp_training.synthesis.near_misses import Words
from wakelamp_training.synthesis.voices import Flite, Voices

_ROOMS = 4


def _say(voices: Voices, words: Words, lexicon: Lexicon, take: int, seed: int) -> Clip | None:
    own = {word: lexicon[word] for word in words if word in lexicon}
    choice = type(voices).__name__, words, own, take, seed
    rng = np.random.default_rng(list(hashlib.sha256(repr(choice).encode()).digest()))
    asked = prompts.prompt(words, lexicon, rng)
    if asked.text is None and isinstance(voices, Flite):
        return None
    voice_rng, room_rng = rng.spawn(2)
    key = sys.modules[type(voices).__module__], asked, choice
    samples = cached_array("synthesised", key, lambda: voices.say(asked, voice_rng))
    return clips.from_power(rendering.trimmed(samples, room_rng, _ROOMS))


def synthesise(
    voices: Voices, texts: Sequence[Words], lexicon: Lexicon, seed: int
) -> list[Clip | None]:
    """Say each text. One that is given several times is said differently each time."""
    prompts.look_up([word for words in texts for word in words])
    takes = [(words, texts[:at].count(words)) for at, words in enumerate(texts)]
    title = type(voices).__name__
    return parallel.each(lambda take: _say(voices, take[0], lexicon, take[1], seed), takes, title)
