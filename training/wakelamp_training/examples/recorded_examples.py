"""Turns recordings into what a model is tuned on, and finds the false triggers in them."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from wakelamp.engine.binding import Engine, Outputs
from wakelamp.engine.frontend import FRAME_S
from wakelamp.image import pack
from wakelamp.lamp.definition import with_heads
from wakelamp.lamp.model import Model
from wakelamp.lamp.settings import Settings
from wakelamp.lamp.streaming import find_peaks
from wakelamp.language import pronounce
from wakelamp.language.phrases import Phrase, Pronunciation, labels
from wakelamp.language.pronounce import Lexicon
from wakelamp_training import parallel
from wakelamp_training.augment.scenes import Example
from wakelamp_training.corpora.recordings import Part
from wakelamp_training.corpora.speech import Spoken
from wakelamp_training.examples.segments import WORST_COST
from wakelamp_training.examples.training_set import TrainingSet
from wakelamp_training.features.clips import Clip
from wakelamp_training.models.alignment import Aligner, Alignment
from wakelamp_training.progress import say

# Training draws from sources, more than from clips. Listed this often, 25 or 100 recorded phrases
# come to about a third of the positives, among thousands that are synthetic.
_REPEATS = 3
_LEAD_FRAMES, _TAIL_FRAMES = 45, 25  # around the encoder's first and last phoneme
_PIECE_FRAMES = 200
_NEARLY = 4.0  # a peak this far under the threshold would be a false trigger on another day
_SHOWN = 5


@dataclass(frozen=True)
class Trigger:
    """A moment with no phrase that a model took for one, or nearly did."""

    part: Part
    frame: int
    margin: float  # over the threshold

    @property
    def example(self) -> Example:
        start = max(self.frame - _PIECE_FRAMES, 0)
        return Example(self.part.clip.cut(start, self.frame + _TAIL_FRAMES))


@dataclass(frozen=True)
class Finder:
    """A label may be loose, so the encoder says where in it the phrase lies."""

    phrases: Sequence[Phrase]
    lexicon: Lexicon
    aligner: Aligner

    def _example(self, part: Part, phrase: Phrase) -> Example:
        """It has words only if the encoder hears them, and none has been cut off."""
        (outputs,) = self.aligner.outputs([part.clip.power()])
        text, name = pronounce.words(part.text or phrase.name), pronounce.words(phrase.name)
        words = tuple(pronounce.pronunciations(word, self.lexicon)[0] for word in text)
        is_whole = text[: len(name) if phrase.wordings else None] == name
        if not (is_whole and words and self._fit(outputs, sum(words, ())).cost < WORST_COST):
            words = ()
        if not name:
            return Example(part.clip, part.phrase, words=words)
        fits = (self._fit(outputs, variant) for variant in phrase.pronunciations)
        best = min(fits, key=lambda fit: fit.cost)
        start, end = max(int(best.frames[0]) - _LEAD_FRAMES, 0), int(best.frames[-1])
        clip = part.clip.cut(start, len(part.clip) if phrase.wordings else end + _TAIL_FRAMES)
        return Example(clip, part.phrase, end - start, cost=best.cost, words=words)

    def _fit(self, outputs: Outputs, phonemes: Pronunciation) -> Alignment:
        return self.aligner.align(outputs, labels(phonemes))

    def positives(self, parts: Sequence[Part]) -> list[Example]:
        return [
            self._example(one, self.phrases[one.phrase]) for one in parts if one.phrase is not None
        ]


def _pieces(parts: Sequence[Part], *, has_label: bool) -> Iterator[Clip]:
    for part in parts:
        if part.phrase is None and part.labelled == has_label:
            count = max(round(len(part.clip) / _PIECE_FRAMES), 1)
            for at in range(count):
                yield part.clip.cut(*(len(part.clip) * end // count for end in (at, at + 1)))


def false_triggers(parts: Sequence[Part], phrases: Sequence[Phrase], model: Model) -> list[Trigger]:
    """Play the model all that holds no phrase. It uses its own heads, where it has them."""
    together = [replace(phrase, position=0) for phrase in phrases]
    image = pack(model.network, [with_heads(one, model, Settings()) for one in together])

    def search(part: Part) -> list[Trigger]:
        peaks = find_peaks([Engine(image).feed_power(part.clip.power()).scores])
        found = (Trigger(part, round(peak.time_s / FRAME_S), peak.score) for peak in peaks)
        return [one for one in found if one.margin > -_NEARLY]

    rest = [part for part in parts if part.phrase is None]
    searched = parallel.each(search, rest, "False triggers") if rest else []
    triggers = sorted((one for some in searched for one in some), key=lambda one: -one.margin)
    for one in triggers[:_SHOWN]:
        if one.margin >= 0:
            time_s = one.part.start_s + one.frame * FRAME_S
            place = f"{str(one.part.source.path)!r} at {time_s:.1f} s"
            say(f"Learning to ignore {place}. If a phrase is really said there, label it.")
    return triggers


def for_training(
    synthetic: TrainingSet, parts: Sequence[Part], finder: Finder, triggers: Sequence[Trigger]
) -> TrainingSet:
    """Add the phrases, the near misses, the false triggers and all the rest, each as a source."""
    said = finder.positives(parts)
    negatives = [
        [Example(piece) for piece in _pieces(parts, has_label=True)],
        [Example(piece) for piece in _pieces(parts, has_label=False)],
        [trigger.example for trigger in triggers],
    ]
    return replace(
        synthetic,
        positives=synthetic.positives + [said] * (_REPEATS if said else 0),
        negatives=synthetic.negatives + [source for source in negatives if source],
    )


def for_thresholds(synthetic: TrainingSet, parts: Sequence[Part], finder: Finder) -> TrainingSet:
    """People who say the phrases take the place of splices."""
    said = finder.positives(parts)
    near_misses = [Example(piece) for piece in _pieces(parts, has_label=True)]
    return replace(
        synthetic,
        positives=[said] if said else synthetic.positives,
        negatives=[synthetic.negatives[0] + near_misses, *synthetic.negatives[1:]],
        speech=synthetic.speech + [Spoken(piece) for piece in _pieces(parts, has_label=False)],
    )
