"""Lays scenes end to end as one stream, the way the lamp hears them."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from wakelamp.engine import frontend
from wakelamp.engine.frontend import STEP_FRAMES, Power
from wakelamp_training.augment import effects
from wakelamp_training.augment.effects import Augmenter
from wakelamp_training.corpora.speech import Spoken
from wakelamp_training.sampling import pick

_MOST_LABELS_A_STEP = 0.8  # more than this is a wrong transcript


class Stream:
    def __init__(self) -> None:
        self._scenes: list[Power] = []
        self._spans: list[tuple[int, int, int]] = []
        self._labels = b""
        self.frames = 0

    def add(self, scene: Power, labels: bytes | None = None) -> None:
        start = self.frames // STEP_FRAMES
        self._scenes.append(scene)
        self.frames += len(scene)
        end = self.frames // STEP_FRAMES
        if labels is not None and len(labels) < _MOST_LABELS_A_STEP * (end - start):
            self._spans.append((start, end, len(labels)))
            self._labels += labels

    def power(self) -> Power:
        return np.concatenate(self._scenes)

    def arrays(self) -> tuple[NDArray[np.int8], NDArray[np.int32], NDArray[np.uint8]]:
        """Return the network's inputs, and the spans and labels that `ctc_loss` takes."""
        spans = np.array(self._spans, np.int32).reshape(-1, 3)
        return frontend.network_inputs(self.power()), spans, np.frombuffer(self._labels, np.uint8)


def add_speech(
    stream: Stream,
    frames: int,
    speech: Sequence[Spoken],
    augmenter: Augmenter,
    rng: np.random.Generator,
    *,
    noise_probability: float = 1,
) -> None:
    """Add about `frames` of utterances. Some follow a pause, and some the last one at once."""
    end = stream.frames + frames
    while stream.frames < end:
        spoken = pick(speech, rng)
        voice = effects.voice(spoken.clip, rng, 0.5 * noise_probability, slowest=1.5)
        pause = int(rng.integers(100)) if rng.random() < 0.3 else 0
        scene = augmenter.hear(np.pad(voice, ((pause, 0), (0, 0))), rng, noise_probability)
        stream.add(scene, spoken.labels)
