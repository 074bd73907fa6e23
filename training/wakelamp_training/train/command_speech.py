"""What an encoder is tuned on for the default commands, which are the same for every name."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cache
from itertools import chain
from math import inf

from rapidfuzz.distance import Levenshtein

from wakelamp.lamp.commands import USUAL
from wakelamp_training.corpora.speech import Spoken
from wakelamp_training.sampling import evenly
from wakelamp_training.synthesis.near_misses import Words
from wakelamp_training.trials.sayings import Saying, usual_labels
from wakelamp_training.trials.scripts import near_commands
from wakelamp_training.trials.sources import WORD_TAKES

# Makers often choose the first four as wordings. The others are like them.
_SHORT_WORDINGS = "on", "off", "up", "down"
_SHORT_WORDS = *_SHORT_WORDINGS, "go", "no", "out", "one", "of"
_EVERYDAY = {"the", "it", "make"}
_OPPOSITES = {"on": "off", "off": "on"}
_COMPETITORS = 5
_COMMANDS = [[tuple(text.split()) for text in texts] for texts in USUAL.values()]
_MOST_REPEATS = 30  # of one clip, however few a corpus has of its kind
# Each source's utterances, beside the corpus's own.
_ALONE_SHARE, _IN_SENTENCE_SHARE, _MADE_UP_SHARE = 0.3, 0.1, 0.45


@cache
def competitors(said: Words) -> list[Words]:
    """Return the words that a lamp must not take these for: a wording's opposite comes first."""
    wordings = [*chain(*_COMMANDS)]
    if len(said) == 1 and said[0] in _SHORT_WORDS:
        return [(word,) for word in _SHORT_WORDS if word != said[0]]
    if said in wordings:
        opposite = tuple(_OPPOSITES.get(word, word) for word in said)
        others = [one for own in _COMMANDS if said not in own for one in own]
        first, others = [opposite], others + sorted(near_commands())
    elif said in near_commands():
        first, others = [], wordings
    else:
        return []
    own = usual_labels(said)
    others.sort(key=lambda words: Levenshtein.distance(own, usual_labels(words)))
    return [one for one in dict.fromkeys(first + others) if usual_labels(one) != own][:_COMPETITORS]


def _with_competitors(spoken: Spoken, before: Words, said: Words) -> Spoken:
    after = tuple(spoken.text.split()[len(before + said) :])
    return replace(
        spoken, competitors=tuple(usual_labels(before + one + after) for one in competitors(said))
    )


def _drawn(
    sources: Sequence[Sequence[Spoken]], count: float, most: float = inf
) -> Iterator[Spoken]:
    """A source's share goes by the root of its size, up to a size of `most`."""
    sizes = [min(len(source), most) ** 0.5 for source in sources]
    for source, size in zip(sources, sizes, strict=True):
        wanted = round(size and count * size / sum(sizes))
        yield from evenly([one for one in source for _ in range(_MOST_REPEATS)], wanted)


def mixture(speech: Sequence[Spoken], made_up: Sequence[Sequence[Saying]]) -> list[Spoken]:
    """Return the corpus, more of what holds a word of a wording, and made-up sentences."""
    speech = [
        _with_competitors(one, (), (one.text,)) if " " not in one.text else one for one in speech
    ]
    vocabulary = {*chain(*chain(*_COMMANDS)), *_SHORT_WORDINGS} - _EVERYDAY
    alone = [[one for one in speech if one.text == word] for word in sorted(vocabulary)]
    rare = vocabulary - {"on", "up", "down"}
    in_sentence = [one for one in speech if " " in one.text and rare & {*one.text.split()}]
    sentences = [
        [
            _with_competitors(one.spoken, one.words[: one.script.wording.start], one.wording)
            for one in source
        ]
        for source in made_up
    ]
    return [
        *speech,
        *_drawn(alone, _ALONE_SHARE * len(speech), WORD_TAKES),
        *_drawn([in_sentence], _IN_SENTENCE_SHARE * len(speech)),
        *_drawn(sentences, _MADE_UP_SHARE * len(speech)),
    ]
