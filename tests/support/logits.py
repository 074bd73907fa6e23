"""Made-up outputs of a network, for tests of all that comes after it."""

import numpy as np

from wakelamp.language.phrases import PHONEMES, Phrase, Wording

SCALE = 0.125  # nats in one int8 step
LABELS = ["-", *PHONEMES]
PAUSE = " -" * 16


def clearly(text):
    """A step for each phoneme and a blank after it, or one blank for "-". Others cost 25 nats."""
    labels = [at for one in text.split() for at in ([0] if one == "-" else [LABELS.index(one), 0])]
    logits = np.full((len(labels), len(LABELS)), -100, np.int8)
    logits[np.arange(len(labels)), labels] = 100
    return logits


def ways(text):
    """Pronunciations, with "|" between them."""
    return tuple(tuple(way.split()) for way in text.split("|"))


def phrase(name, *wordings, **fields):
    """Its texts are its phonemes."""
    return Phrase(name, ways(name), wordings=tuple(Wording(x, ways(x)) for x in wordings), **fields)
