"""Sets an example among silence and other speech. Positives and negatives are set alike."""

from collections.abc import Sequence

import numpy as np

from wakelamp.engine.frontend import BANDS, Power
from wakelamp_training.augment import effects
from wakelamp_training.augment.effects import Augmenter
from wakelamp_training.augment.noise import Noise, excerpt
from wakelamp_training.corpora.speech import Spoken
from wakelamp_training.examples.labelling import Example
from wakelamp_training.features.clips import Clip
from wakelamp_training.features.rendering import LEAD_FRAMES
from wakelamp_training.sampling import pick

# A pause before a phrase should count for it, and not be needed.
_AFTER_SPEECH, _BEFORE_SPEECH = 0.3, 0.12
_PAUSING, _LONGEST_PAUSE_FRAMES = 0.25, 95
_BACKWARDS, _SHORT_FRAMES = 0.25, 200
_TALKER, _TALKER_DB = 0.12, (-20, -12)  # someone who talks on throughout, further away


def piece(speech: Sequence[Clip], rng: np.random.Generator) -> Clip:
    """About a second from anywhere in any clip. Some run backwards, for other languages."""
    clip, frames = pick(speech, rng), int(rng.integers(50, 130))
    start = int(rng.integers(max(len(clip) - frames, 1)))
    cut = clip.cut(start, start + frames)
    return Clip(cut.packed[:, ::-1]) if rng.random() < _BACKWARDS else cut


class SceneMixer:
    def __init__(self, noise: Noise, speech: Sequence[Spoken]) -> None:
        # A piece of a short clip would be a whole phrase, and might be the one that is wanted.
        clips = [spoken.clip for spoken in speech]
        self.speech = [clip for clip in clips if len(clip) > _SHORT_FRAMES] or clips
        self.augmenter = Augmenter(noise, self.speech)

    def _other_speech(self, rng: np.random.Generator) -> Power:
        return effects.levelled(effects.voice(piece(self.speech, rng), rng), rng.normal(0, 3))

    def scene(
        self,
        example: Example,
        rng: np.random.Generator,
        noise_probability: float = 1,
        *,
        is_followed: bool | None = None,
    ) -> tuple[Power, int]:
        """Return the scene, and the frame in it to which the example's `end` has moved."""
        voice = effects.voice(example.clip, rng, effects.ROOM_SHARE * noise_probability)
        stretch = len(voice) / len(example.clip)
        end = int(example.end * stretch)
        if example.gap is not None and rng.random() < _PAUSING:
            at, frames = int(example.gap * stretch), int(rng.integers(5, _LONGEST_PAUSE_FRAMES))
            voice = np.concatenate([effects.faded(voice[: at + 1], frames), voice[at + 1 :]])
            end += frames

        # Each part is a sound and the frame at which it starts.
        parts = []
        start = int(rng.integers(10, 70))
        if rng.random() < _AFTER_SPEECH:
            parts.append((self._other_speech(rng), 0))
            start = max(len(parts[0][0]) + int(rng.integers(-LEAD_FRAMES, 15)), 0)
        parts.append((voice, start))
        if rng.random() < _BEFORE_SPEECH if is_followed is None else is_followed:
            parts.append(
                (self._other_speech(rng), start + max(len(voice) - int(rng.integers(20)), 0))
            )
        frames = max(start + end + 24, *(at + len(sound) for sound, at in parts))
        mixed = np.zeros((frames + int(rng.integers(15)), BANDS), np.float32)
        for sound, at in parts:
            mixed[at : at + len(sound)] += sound
        if rng.random() < _TALKER * noise_probability:
            talker = excerpt(effects.voice(pick(self.speech, rng), rng), len(mixed), rng)
            mixed += effects.levelled(talker, rng.uniform(*_TALKER_DB))
        return self.augmenter.hear(mixed, rng, noise_probability), start + end
