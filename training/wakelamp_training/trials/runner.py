"""Lays cases out in a stream, with background between them, and runs the network over it."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import TypeVar

import numpy as np
from numpy.typing import NDArray

from wakelamp.engine.binding import Engine, Outputs
from wakelamp.engine.frontend import STEP_S
from wakelamp.engine.layers import Network
from wakelamp.image import pack, with_phrases
from wakelamp.language.phrases import labels
from wakelamp_training import parallel
from wakelamp_training.augment import streams
from wakelamp_training.augment.scenes import SceneMaker
from wakelamp_training.corpora.speech import Spoken
from wakelamp_training.features.clips import Clip
from wakelamp_training.trials.cases import Case, Cases
from wakelamp_training.trials.lamps import Lamp, Variants
from wakelamp_training.trials.utterances import usual_labels

T = TypeVar("T")

_CLEAR_SHARE, _CLEAR_NOISE_PROBABILITY = 0.15, 0.15


@dataclass(frozen=True)
class Mix:
    """What one stream holds."""

    cases: int
    background_frames: int
    free_share: float = 0.3  # of the cases, that are free phrases and no commands


@dataclass(frozen=True)
class Played:
    """One stream, as the network heard it."""

    inputs: NDArray[np.int8]
    outputs: Outputs
    cases: list[tuple[Case, slice]]  # and the steps of each
    said: bytes  # labels that hold all that may be heard
    background_start: (
        int  # the step after the last command, since one to another name is no background
    )

    @property
    def background(self) -> Outputs:
        return self.outputs[self.background_start :]

    @property
    def background_hours(self) -> float:
        return len(self.background) * STEP_S / 3600

    def lacks(self, name: Variants) -> bool:
        return not any(labels(one) in self.said for one in name)

    def lacks_the_like_of(self, phrase: Variants) -> bool:
        """Whether nothing is said that has one phoneme more, fewer or other than a long phrase."""
        ways = [labels(one) for one in phrase]
        parts = [(way[:at], way[at:]) for way in ways for at in range(len(way))]
        swapped = (re.escape(start) + b".?" + re.escape(rest[1:]) for start, rest in parts)
        added = (re.escape(start) + b"." + re.escape(rest) for start, rest in parts)
        return not re.search(b"|".join([*swapped, *added]), self.said, re.DOTALL)


class Decoders:
    """Makes engines that take a network's outputs. Without its layers, they are quick to make."""

    def __init__(self, network: Network) -> None:
        self._image, self._decoding = pack(replace(network, layers=()), []), network.decoding

    def __call__(self, lamp: Lamp) -> Engine:
        return Engine(with_phrases(self._image, lamp, self._decoding))


@dataclass(frozen=True)
class Runner:
    cases: Cases
    speech: Sequence[Spoken]
    maker: SceneMaker
    network: Network
    background: Sequence[Clip] = ()  # `excerpts` of music, dialogue and other languages

    @cached_property
    def _image(self) -> bytes:
        return pack(self.network, [])

    def play(self, mix: Mix, rng: np.random.Generator) -> Played:
        drawn = [self.cases.draw(rng, mix.free_share) for _ in range(mix.cases)]
        drawn.sort(key=lambda case: not case.is_command)
        stream = streams.Stream()
        for case in drawn:
            noise = _CLEAR_NOISE_PROBABILITY if rng.random() < _CLEAR_SHARE else 1
            stream.add(self.maker.scene(case.example, rng, noise, is_followed=case.is_followed)[0])
        frames = mix.background_frames + 1
        said = [*self.maker.add_background(stream, frames, self.speech, self.background, rng)]
        said += [usual_labels(case.heard.words) for case in drawn]
        spans = map(slice, stream.starts, stream.starts[1:])
        inputs = stream.inputs()
        outputs = Engine(self._image).network_outputs(inputs)
        start = stream.starts[sum(case.is_command for case in drawn)]
        return Played(inputs, outputs, [*zip(drawn, spans, strict=False)], b"\0".join(said), start)

    def judged(
        self, mixes: Sequence[Mix], seed: int, judge: Callable[[Played, np.random.Generator], T]
    ) -> list[T]:
        """Play each mix, on every core, and keep only what `judge` makes of it."""

        def trials(number: int) -> T:
            rng = np.random.default_rng([seed, number])
            return judge(self.play(mixes[number], rng), rng)

        return parallel.each(trials, range(len(mixes)), "Trials")
