"""Prepares all the examples for one tuning run, from the phrases' text alone."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import compress

from wakelamp.engine.binding import Outputs
from wakelamp.language import pronounce
from wakelamp.language.phrases import Phrase, labels
from wakelamp.language.pronounce import Lexicon
from wakelamp_training.augment.scenes import Example
from wakelamp_training.corpora.speech import Spoken
from wakelamp_training.examples import labelling
from wakelamp_training.models.alignment import Aligner
from wakelamp_training.synthesis.scripts import Quota, Script, ScriptWriter
from wakelamp_training.synthesis.splicing import Splicer
from wakelamp_training.synthesis.voices import Voices


@dataclass(frozen=True)
class TrainingSet:
    """Examples by source. Training draws from each source alike, however many it holds."""

    positives: list[list[Example]]
    negatives: list[list[Example]]
    speech: list[Spoken]  # none of which says a phrase


def by_name(phrases: Sequence[Phrase]) -> list[Phrase]:
    """Join each name's commands into one phrase, since a head learns the name. Some have none."""
    joined: dict[str, Phrase] = {}
    for phrase in (one for one in phrases if one.name):
        earlier = joined[phrase.name].wordings if phrase.name in joined else ()
        plain = replace(phrase, action=None, is_intent=False, group=None)
        joined[phrase.name] = replace(plain, wordings=earlier + phrase.wordings)
    return [*joined.values()]


def _says(spoken: Spoken, phrases: Sequence[Phrase]) -> bool:
    texts = (" ".join(pronounce.words(phrase.name)) for phrase in phrases)
    variants = (labels(phonemes) for phrase in phrases for phonemes in phrase.pronunciations)
    return any(f" {text}" in f" {spoken.text}" for text in texts) or any(
        phonemes in (spoken.labels or b"") for phonemes in variants
    )


@dataclass(frozen=True)
class ExampleBuilder:
    speech: Sequence[Spoken]
    lexicon: Lexicon
    aligner: Aligner
    seed: int

    @cached_property
    def _outputs(self) -> list[Outputs]:
        return self.aligner.listen([spoken.clip for spoken in self.speech])

    @cached_property
    def _splicer(self) -> Splicer:
        return labelling.splicer(self.speech, self._outputs, self.aligner)

    def said(self, scripts: Sequence[Script], voices: type[Voices] | None = None) -> list[Example]:
        """With no voices, they are spliced from the speech."""
        tools = self.aligner, self.lexicon, self.seed
        if voices:
            return labelling.synthetic(voices(), scripts, *tools) if scripts else []
        return labelling.spliced(self._splicer, scripts, *tools)

    def build(
        self,
        names: Sequence[Phrase],
        splices: Quota,
        voices: Sequence[tuple[type[Voices], Quota]] = (),
        lookalikes: int = 0,
    ) -> TrainingSet:
        if not names:
            return TrainingSet([], [[]], [*self.speech])
        writer = ScriptWriter(names, self.lexicon)
        quotas = *voices, (None, splices)
        sources = [self.said(writer.write(quota, self.seed), voice) for voice, quota in quotas]
        positives = [[one for one in source if one.phrase is not None] for source in sources]
        negatives = [[one for one in source if one.phrase is None] for source in sources]

        without_phrase = [not _says(spoken, names) for spoken in self.speech]
        speech = [*compress(self.speech, without_phrase)]
        outputs = [*compress(self._outputs, without_phrase)]
        if lookalikes:
            alone = [replace(one, wordings=(), position=0) for one in names]
            negatives.append(labelling.lookalikes(alone, speech, outputs, self.aligner, lookalikes))
        return TrainingSet(positives, negatives, speech)
