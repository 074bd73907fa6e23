"""Prepares all the examples for one tuning run, from the phrases' text alone."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import compress

from wakelamp.language import pronounce
from wakelamp.language.phrases import Phrase, labels
from wakelamp.language.pronounce import Lexicon
from wakelamp_training.corpora.speech import Spoken
from wakelamp_training.examples import labelling
from wakelamp_training.examples.labelling import Example
from wakelamp_training.models.alignment import Aligner
from wakelamp_training.synthesis.scripts import Quota, ScriptWriter
from wakelamp_training.synthesis.voices import Voices


@dataclass(frozen=True)
class TrainingSet:
    """Examples by source. Training draws from each source alike, however many it holds."""

    positives: list[list[Example]]
    negatives: list[list[Example]]
    speech: list[Spoken]  # none of which says a phrase


def _says(spoken: Spoken, phrases: Sequence[Phrase]) -> bool:
    texts = (" ".join(pronounce.words(phrase.name)) for phrase in phrases)
    variants = (labels(phonemes) for phrase in phrases for phonemes in phrase.pronunciations)
    return any(f" {text}" in f" {spoken.text}" for text in texts) or any(
        phonemes in (spoken.labels or b"") for phonemes in variants
    )


@dataclass(frozen=True)
class ExampleBuilder:
    phrases: Sequence[Phrase]
    lexicon: Lexicon
    aligner: Aligner
    seed: int

    def build(
        self,
        speech: Sequence[Spoken],
        splices: Quota,
        voices: Sequence[tuple[type[Voices], Quota]] = (),
        lookalikes: int = 0,
    ) -> TrainingSet:
        writer = ScriptWriter(self.phrases, self.lexicon)
        tools = self.aligner, self.lexicon, self.seed
        sources = [
            labelling.synthetic(voice(), writer.write(quota, self.seed), *tools)
            for voice, quota in voices
        ]
        outputs = self.aligner.listen([spoken.clip for spoken in speech])
        splicer = labelling.splicer(speech, outputs, self.aligner)
        sources.append(labelling.spliced(splicer, writer.write(splices, self.seed), *tools))
        positives = [[one for one in source if one.phrase is not None] for source in sources]
        negatives = [[one for one in source if one.phrase is None] for source in sources]

        without_phrase = [not _says(spoken, self.phrases) for spoken in speech]
        speech = list(compress(speech, without_phrase))
        outputs = list(compress(outputs, without_phrase))
        if lookalikes:
            found = labelling.lookalikes(
                [replace(one, wordings=(), position=0) for one in self.phrases],
                speech,
                outputs,
                self.aligner,
                lookalikes,
            )
            negatives.append(found)
        return TrainingSet(positives, negatives, speech)
