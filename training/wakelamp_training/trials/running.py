"""Plays cases to the encoder and the search, and keeps the candidates with what each really is."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from wakelamp._engine import lib

from wakelamp.engine.binding import SCORE_ONE, Aligned, Engine, Outputs
from wakelamp.engine.frontend import STEP_S, Power
from wakelamp.engine.layers import Network
from wakelamp.image import MAX_PHRASES, pack
from wakelamp.language.phrases import Phrase, labels
from wakelamp_training.augment import effects, streams
from wakelamp_training.corpora.speech import Spoken
from wakelamp_training.examples import scenes
from wakelamp_training.examples.labelling import Example
from wakelamp_training.examples.scenes import SceneMixer
from wakelamp_training.features.clips import Clip
from wakelamp_training.sampling import pick
from wakelamp_training.trials.cases import Case, Cases, Kind

_SAID = Kind.PHRASE, Kind.PHRASE_IN_SPEECH, Kind.COMMAND
_WRONG_NAMES = Kind.LIKE_NAME, Kind.OTHER_NAME
_WRONG_KEPT = 3  # of the candidates for one wrong text
# In nats, for judging which false candidates are hard.
_PHONEME_CREDIT, _MOST_NEIGHBOUR_COST, _TEMPERATURE = 1.6, 4.0, 3.0
_CLEAR_NOISE_PROBABILITY = 0.15
_BACKGROUND_SHARE, _BACKGROUND_FRAMES = 0.4, 700

Encode = Callable[[NDArray[np.int8]], tuple[NDArray[np.float16], Outputs]]


@dataclass(frozen=True)
class Trials:
    """The candidates in one stream. Their phonemes' rows lie end to end."""

    embeddings: NDArray[np.float16]  # [step, channel]
    rows: NDArray[np.int8]
    row_steps: NDArray[np.int32]
    row_pools: NDArray[np.int32]  # twice the candidate's number, and one more after the name
    contexts: NDArray[np.int8]
    leads: NDArray[np.float32]  # over the best decoy
    kinds: NDArray[np.int32]
    weights: NDArray[np.float32]  # the candidates that each stands for
    # For each kind, the texts that were tried, or for false candidates the hours of listening.
    tried: NDArray[np.float64]
    is_clear: bool  # as its `Mix` is


@dataclass(frozen=True)
class Mix:
    """What one stream holds."""

    cases: int
    speech_frames: int
    passes: int  # through the whole, each with as many unrelated texts as the engine takes
    false_candidates: int  # that are kept of each pass
    as_chosen: bool = False  # those texts are such as people choose
    free_share: float = 0.4  # of the cases, that are free phrases and no commands
    is_clear: bool = False  # few of the cases are in noise or across a room


def excerpts(sounds: Sequence[Clip]) -> list[Clip]:
    """Cut long sounds up, so that an hour of music is not drawn as seldom as one sentence."""
    most = _BACKGROUND_FRAMES
    return [one.cut(start, start + most) for one in sounds for start in range(0, len(one), most)]


def _owners(found: Aligned, phrases: Sequence[Phrase]) -> NDArray[np.intp]:
    numbers = np.repeat(np.arange(len(phrases)), [len(phrase.texts) for phrase in phrases])
    return numbers[found.alignments["wording"]]


def _of_case(found: Aligned, case: Case) -> Iterator[tuple[int, Kind, float]]:
    """Of a text that was said, only the best candidate is the phrase itself."""
    owners, alignments = _owners(found, [text for text, _ in case.texts]), found.alignments
    is_chained = alignments["follower"] == lib.WL_FOLLOWER_COMMAND
    last = alignments["slot_ends"][:, -1] - 1
    # Of the candidates that fit, it is the one that explains the most.
    merits = alignments["fit"] / SCORE_ONE + 3 * last

    def best(chosen: NDArray[np.bool_], count: int) -> list[int]:
        return sorted(np.flatnonzero(chosen).tolist(), key=lambda at: -merits[at])[:count]

    for number, (_, kind) in enumerate(case.texts):
        own = owners == number
        if kind in _SAID:
            yield from ((at, kind, 1) for at in best(own & (is_chained == case.is_chained), 1))
        if case.is_chained:
            continue
        if kind not in _SAID:
            yield from ((at, kind, 1) for at in best(own & ~is_chained, _WRONG_KEPT))
        if kind not in _WRONG_NAMES:
            yield from ((at, Kind.NO_SECOND_NAME, 1) for at in best(own & is_chained, _WRONG_KEPT))


def _false_kind(phrase: Phrase) -> Kind:
    return Kind.FALSE_COMMAND if phrase.wordings else Kind.FALSE_PHRASE


def _of_stream(
    found: Aligned, phrases: Sequence[Phrase], count: int, rng: np.random.Generator
) -> Iterator[tuple[int, Kind, float]]:
    """Most false candidates are easy. Priority sampling keeps the hard ones, and is unbiased."""
    alignments, owners = found.alignments, _owners(found, phrases)
    windows = found.contexts[:, lib.WL_CONTEXT_GAPS : lib.WL_CONTEXT_LEVELS : 2] / lib.WL_COST_ONE
    neighbours = windows[:, 2:4].sum(axis=1), windows[:, 4:].sum(axis=1)
    merits = alignments["fit"] / SCORE_ONE + _PHONEME_CREDIT * alignments["slot_ends"][:, -1]
    sizes = np.exp((merits - np.minimum(neighbours, _MOST_NEIGHBOUR_COST).sum(0)) / _TEMPERATURE)
    priorities = sizes / rng.random(len(sizes))
    order = np.argsort(-priorities)
    least = priorities[order[count]] if len(order) > count else 0
    for at in order[:count]:
        yield at, _false_kind(phrases[owners[at]]), max(least / sizes[at], 1)


class Collector:
    def __init__(self) -> None:
        self.tried = np.zeros(len(Kind))
        self._kept: list[tuple[NDArray[np.generic], ...]] = []

    def keep(
        self, found: Aligned, chosen: Iterator[tuple[int, Kind, float]], first_step: int = 0
    ) -> None:
        ends = np.cumsum(found.alignments["slot_ends"][:, -1], dtype=int)
        for at, kind, weight in chosen:
            name, _, count = map(int, found.alignments["slot_ends"][at])
            self._kept.append(
                (
                    found.rows[ends[at] - count : ends[at]].copy(),
                    found.alignments["steps"][at, :count].astype(np.int32) + (first_step - 1),
                    np.add(2 * len(self._kept), np.arange(count) >= name, dtype=np.int32),
                    found.contexts[at : at + 1].copy(),
                    np.divide(found.alignments["lead"][at : at + 1], SCORE_ONE, dtype=np.float32),
                    np.array([kind], np.int32),
                    np.array([weight], np.float32),
                )
            )

    def trials(self, embeddings: NDArray[np.float16], *, is_clear: bool = False) -> Trials:
        rows, steps, pools, contexts, leads, kinds, weights = map(
            np.concatenate, zip(*self._kept, strict=True)
        )
        return Trials(
            embeddings, rows, steps, pools, contexts, leads, kinds, weights, self.tried, is_clear
        )


@dataclass(frozen=True)
class Runner:
    cases: Cases
    speech: Sequence[Spoken]
    mixer: SceneMixer
    encode: Encode
    network: Network  # with no layers: it gives the search the logits' scale, and its beam
    background: Sequence[Clip] = ()  # `excerpts` of music, dialogue and other languages

    def _excerpt(self, rng: np.random.Generator) -> Power:
        """As recorded, or as a television across the room would play it."""
        clip = pick(self.background, rng)
        if rng.random() < 0.5:
            return effects.levelled(clip.power(), 24)
        return self.mixer.augmenter.hear(effects.voice(clip, rng), rng)

    def _add_background(
        self, stream: streams.Stream, frames: int, rng: np.random.Generator
    ) -> list[bytes]:
        """Speech as recorded, speech in a home, pieces that are no words, noise, and `background`.

        Returns labels that hold all that may be heard.
        """
        said = []
        end, augmenter = stream.frames + frames, self.mixer.augmenter
        while stream.frames < end:
            kind = rng.random()
            if self.background and rng.random() < _BACKGROUND_SHARE:
                stream.add(self._excerpt(rng))
            elif kind < 0.5:
                spoken = pick(self.speech, rng)
                stream.add(effects.levelled(spoken.clip.power(), 24), spoken.labels)
            elif kind < 0.75:
                streams.add_speech(stream, 300, self.speech, augmenter, rng)
            elif kind < 0.93:
                spoken = pick(self.speech, rng)
                scene, _ = self.mixer.scene(Example(scenes.piece([spoken.clip], rng)), rng)
                stream.add(scene)
                said.append(spoken.labels or b"")
            else:
                stream.add(augmenter.hear(effects.levelled(augmenter.noise.draw(300, rng)), rng))
        return [*said, stream.targets()[1].tobytes()]

    def run(self, mix: Mix, rng: np.random.Generator) -> Trials:
        drawn = [self.cases.draw(rng, mix.free_share) for _ in range(mix.cases)]
        stream = streams.Stream()
        noise_probability = _CLEAR_NOISE_PROBABILITY if mix.is_clear else 1
        for case in drawn:
            scene, _ = self.mixer.scene(
                case.example, rng, noise_probability, is_followed=case.is_followed
            )
            stream.add(scene)
        said = self._add_background(stream, mix.speech_frames + 1, rng)
        embeddings, outputs = self.encode(stream.inputs())

        collector = Collector()
        for case, start, end in zip(drawn, stream.starts, stream.starts[1:], strict=False):
            first = max(start - 30, 0)  # so that it has what came before
            phrases = [text for text, _ in case.texts]
            found = Engine(pack(self.network, phrases)).align(outputs[first:end])
            collector.keep(found, _of_case(found, case), first)
            kinds = [kind for _, kind in case.texts if kind in _SAID or not case.is_chained]
            np.add.at(collector.tried, kinds, 1)
            collector.tried[Kind.NO_SECOND_NAME] += (
                bool(phrases[0].wordings) and not case.is_chained
            )
            said.append(case.said)
        everything = b"\0".join(said)
        for _ in range(mix.passes):
            texts = (
                self.cases.any_phrase(rng, as_chosen=mix.as_chosen) for _ in range(MAX_PHRASES)
            )
            phrases = [
                phrase
                for phrase in dict.fromkeys(texts)
                if not any(labels(one) in everything for one in phrase.pronunciations)
            ]
            found = Engine(pack(self.network, phrases)).align(outputs)
            collector.keep(found, _of_stream(found, phrases, mix.false_candidates, rng))
            np.add.at(collector.tried, [*map(_false_kind, phrases)], len(outputs) * STEP_S / 3600)
        return collector.trials(embeddings, is_clear=mix.is_clear)
