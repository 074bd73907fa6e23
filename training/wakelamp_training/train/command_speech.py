"""What an encoder is tuned on for the default commands, which are the same for every name."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cache
from itertools import chain, islice
from math import inf

from rapidfuzz.distance import Levenshtein

from wakelamp.lamp.commands import USUAL
from wakelamp.language.phrases import labels
from wakelamp_training import sources
from wakelamp_training.corpora.speech import Spoken
from wakelamp_training.sampling import evenly
from wakelamp_training.synthesis.near_misses import Words
from wakelamp_training.trials.scripts import LIKE_NUMBERS, near_commands
from wakelamp_training.trials.sources import WORD_TAKES
from wakelamp_training.trials.utterances import AlignedUtterance, usual, usual_labels

# Makers often choose the first four as wordings. The others are like them.
_SHORT_WORDINGS = "on", "off", "up", "down"
_SHORT_WORDS = *_SHORT_WORDINGS, "go", "no", "out", "one", "of"
_EVERYDAY = {"the", "it", "make"}
_OPPOSITES = {"on": "off", "off": "on"}
# Each of these words competes with its like, in whatever sentence it is said.
_MINIMAL_PAIRS = {
    "on": ("off", "up"),
    "off": ("on", "up"),
    "up": ("off", "on"),
    **{word: (like,) for word, like in LIKE_NUMBERS.items()},
}
_COMPETITORS = 5
_COMMANDS = [[tuple(text.split()) for text in texts] for texts in USUAL.values()]
_MOST_REPEATS = 30  # of one clip, however few a corpus has of its kind
# Each source's utterances, as a share of the corpus's number.
_ALONE_SHARE, _IN_SENTENCE_SHARE, _MADE_UP_SHARE = 0.3, 0.1, 0.25
_NUMBERS_SHARE, _LEARNERS_SHARE = 0.15, 0.08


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


def _with_minimal_pairs(spoken: Spoken) -> Spoken:
    """Unless it has competitors, it gets those that differ from it in one telling word."""
    if spoken.competitors or not spoken.words:
        return spoken
    changed = (
        labels(tuple(chain(*spoken.words[:at], *usual((other,)), *spoken.words[at + 1 :])))
        for at, word in enumerate(spoken.text.split())
        for other in _MINIMAL_PAIRS.get(word, ())
    )
    return replace(spoken, competitors=(*islice(changed, _COMPETITORS),))


def _drawn(groups: Sequence[Sequence[Spoken]], count: float, most: float = inf) -> Iterator[Spoken]:
    """A group's share goes by the root of its size, up to a size of `most`."""
    sizes = [min(len(group), most) ** 0.5 for group in groups]
    for group, size in zip(groups, sizes, strict=True):
        wanted = round(size and count * size / sum(sizes))
        yield from evenly([one for one in group for _ in range(_MOST_REPEATS)], wanted)


def mixture(
    speech: Sequence[Spoken],
    made_up: Sequence[Sequence[AlignedUtterance]],
    numbers: Sequence[Sequence[AlignedUtterance]] = (),
) -> tuple[list[Spoken], list[Spoken]]:
    """Return the corpus with its competitors, and then the speech that a lamp most needs to hear.

    That is the wordings' words, learners of English, numbers and made-up sentences.
    """
    speech = [
        _with_minimal_pairs(one if " " in one.text else _with_competitors(one, (), (one.text,)))
        for one in speech
    ]
    vocabulary = {*chain(*chain(*_COMMANDS)), *_SHORT_WORDINGS} - _EVERYDAY
    alone = [[one for one in speech if one.text == word] for word in sorted(vocabulary)]
    rare = vocabulary - {"on", "up", "down"}
    in_sentence = [one for one in speech if " " in one.text and rare & {*one.text.split()}]
    sentences = [
        [
            _with_minimal_pairs(
                _with_competitors(one.spoken, one.words[: one.script.wording.start], one.wording)
            )
            for one in source
        ]
        for source in made_up
    ]
    with_numbers = [[_with_minimal_pairs(one.spoken) for one in source] for source in numbers]
    with_numbers.append([one for one in speech if LIKE_NUMBERS.keys() & {*one.text.split()}])
    learners = [one for one in speech if one.source and one.source.credit == sources.SPEECHOCEAN]
    return speech, [
        *_drawn(alone, _ALONE_SHARE * len(speech), WORD_TAKES),
        *_drawn([in_sentence], _IN_SENTENCE_SHARE * len(speech)),
        *_drawn([learners], _LEARNERS_SHARE * len(speech)),
        *_drawn(with_numbers, _NUMBERS_SHARE * len(speech)),
        *_drawn(sentences, _MADE_UP_SHARE * len(speech)),
    ]
