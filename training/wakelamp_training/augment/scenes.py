"""The scene maker: it sets speech among pauses, talkers and noise, for all training and trials."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np

from wakelamp.engine.frontend import BANDS, Power
from wakelamp.language.phrases import Pronunciation, labels
from wakelamp_training.augment import effects
from wakelamp_training.augment.effects import levelled
from wakelamp_training.augment.noise import Noise, excerpt, from_db
from wakelamp_training.augment.streams import Stream
from wakelamp_training.corpora.speech import Spoken
from wakelamp_training.features.clips import Clip
from wakelamp_training.features.rendering import LEAD_FRAMES, TAIL_FRAMES
from wakelamp_training.sampling import pick
from wakelamp_training.tensors import LENGTHS, Batch, bucketed

BATCH_FRAMES = 5400
# A pause before a phrase should count for it, and not be needed.
_AFTER_SPEECH, _BEFORE_SPEECH = 0.3, 0.12
_PAUSING, _LONGEST_PAUSE_FRAMES = 0.25, 95
_BACKWARDS, _SHORT_FRAMES = 0.25, 200
_TALKER, _TALKER_DB = 0.12, (-20, -12)  # someone who talks on throughout, further away
_TONE_SHARE = 0.22  # also of scenes that are mostly clear, since a hum or a beep hides few bands
# The level jumps between scenes. After too many jumps, an encoder takes any talker for the speaker.
_SCENE_FRAMES = 600, 1500
_BACKGROUND_SHARE, _BACKGROUND_FRAMES = 0.4, 700


@dataclass(frozen=True)
class Example:
    clip: Clip
    phrase: int | None = None
    end: int = 0  # the frame at which the encoder gives the phrase's last phoneme
    gap: int | None = None  # a frame after its first word, where a speaker might pause
    cost: float = 0
    words: tuple[Pronunciation, ...] = ()  # all that it says, as a dictionary would have them

    @property
    def spoken(self) -> Spoken:
        return Spoken(self.clip, "", labels(sum(self.words, ())), self.words)


def excerpts(sounds: Sequence[Clip]) -> list[Clip]:
    """Cut long sounds up, so that an hour of music is not drawn as seldom as one sentence."""
    most = _BACKGROUND_FRAMES
    return [one.cut(start, start + most) for one in sounds for start in range(0, len(one), most)]


def piece(speech: Sequence[Clip], rng: np.random.Generator) -> Clip:
    """About a second from anywhere in any clip. Some run backwards, for other languages."""
    clip, frames = pick(speech, rng), int(rng.integers(50, 130))
    start = int(rng.integers(max(len(clip) - frames, 1)))
    cut = clip.cut(start, start + frames)
    return Clip(cut.packed[:, ::-1]) if rng.random() < _BACKWARDS else cut


@dataclass(frozen=True)
class SceneMaker:
    noise: Noise
    talkers: Sequence[Clip]

    @classmethod
    def for_phrases(cls, noise: Noise, speech: Sequence[Spoken]) -> Self:
        """A piece of a short clip would be a whole phrase, and might be the one that is wanted."""
        clips = [spoken.clip for spoken in speech]
        return cls(noise, [clip for clip in clips if len(clip) > _SHORT_FRAMES] or clips)

    def _talk(self, frames: int, rng: np.random.Generator) -> Power:
        """As from a television. It is in a room or not, so that only its level gives it away."""
        version, said = int(rng.integers(2)), list[Power]()
        while sum(map(len, said)) < frames:
            power = levelled(pick(self.talkers, rng).power(version))
            said.append(power[: max(len(power) - TAIL_FRAMES * 2 // 3, 1)])
        return excerpt(np.concatenate(said), frames, rng)

    def babble(self, frames: int, rng: np.random.Generator) -> Power:
        talkers = (self._talk(frames, rng) for _ in range(pick([1] * 6 + [2, 4], rng)))
        return sum(talkers, np.zeros((frames, BANDS), np.float32))

    def _bang(self, frames: int, rng: np.random.Generator) -> Power:
        """A door or a dropped pan, louder than the speech."""
        age = np.arange(frames) - rng.integers(frames)
        envelope = from_db(np.where(age < 0, -90, np.maximum(-age * rng.uniform(1.5, 5), -90)))
        return levelled(self.noise.steady(frames, rng) * envelope[:, None], rng.uniform(0, 20))

    def hear(self, speech: Power, rng: np.random.Generator, noise_probability: float = 1) -> Power:
        """Put speech at 0 dB among noise and other talkers, in front of some microphone.

        Levels compare loudest frames. `noise_probability` makes each kind of noise rarer.
        """
        frames = len(speech)
        if rng.random() < 0.25 * noise_probability:
            speech = effects.companded(speech, rng)
        background = np.zeros_like(speech)
        if rng.random() < 0.6 * noise_probability:
            background += levelled(self.noise.draw(frames, rng), rng.triangular(-32, -12, -2))
        if rng.random() < 0.33 * noise_probability:
            background += levelled(self.babble(frames, rng), rng.triangular(-24, -14, -5))
        if rng.random() < min(2 * noise_probability, _TONE_SHARE):
            tone = excerpt(pick(self.noise.tones, rng), frames, rng)
            background += levelled(tone, rng.triangular(-20, 0, 4))
        if rng.random() < 0.04 * noise_probability:
            background += self._bang(frames, rng)
        gains = effects.microphone(rng)
        speech, background = speech * gains, background * gains
        if rng.random() < 0.9:  # its own hiss, which hides what it muffles; or digital silence
            background += levelled(self.noise.steady(frames, rng), rng.uniform(-65, -22))
        # Two sounds in one band add or cancel by their phases, which powers alone have lost.
        beating = np.sqrt(2 * speech * background) * (excerpt(self.noise.flutter, frames, rng) - 1)
        mixed: Power = speech + background + beating
        processing = rng.random()  # a headset that does one of these two mostly does both
        if processing < 0.11 * noise_probability:
            mixed = effects.denoised(mixed, rng)
        if 0.03 * noise_probability < processing < 0.14 * noise_probability:
            mixed = effects.gain_controlled(mixed, rng.uniform(6, 24))
        if rng.random() < 0.03 * noise_probability:
            mixed = effects.with_gaps(mixed, rng)
        # The loudest frame is about 24 dB at a peak of -12 dBFS, and 0 dB for speech at 3 m.
        return mixed * from_db(rng.triangular(-10, 20, 34))

    def _other_speech(self, rng: np.random.Generator) -> Power:
        return levelled(effects.voice(piece(self.talkers, rng), rng), rng.normal(0, 3))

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
            mixed += levelled(self._talk(len(mixed), rng), rng.uniform(*_TALKER_DB))
        return self.hear(mixed, rng, noise_probability), start + end

    def add_speech(
        self,
        stream: Stream,
        frames: int,
        speech: Sequence[Spoken],
        rng: np.random.Generator,
        *,
        noise_probability: float = 1,
    ) -> None:
        """Add about `frames` of utterances. A few share each scene, and some follow a pause."""
        end = stream.frames + frames
        shares = effects.ROOM_SHARE * noise_probability, effects.HURRIED_SHARE * noise_probability
        while stream.frames < end:
            wanted = min(end - stream.frames, int(rng.integers(*_SCENE_FRAMES)))
            voices: list[Power] = []
            said = []
            while sum(map(len, voices)) < wanted:
                said.append(spoken := pick(speech, rng))
                voice = effects.voice(spoken.clip, rng, *shares)
                pause = int(rng.integers(90)) if rng.random() < 0.25 else 0
                voice = np.concatenate([np.zeros((pause, BANDS), np.float32), voice])
                voices.append(
                    effects.faded(voice, spoken.lost_frames, 0.75) * from_db(rng.normal(0, 1.5))
                )
            scene = self.hear(np.concatenate(voices), rng, noise_probability)
            parts = np.split(scene, np.cumsum(list(map(len, voices))))
            for spoken, part in zip(said, parts, strict=False):
                stream.add(part, spoken.labels, spoken.competitors)

    def _excerpt(self, clip: Clip, rng: np.random.Generator) -> Power:
        """As recorded, or as a television across the room would play it."""
        if rng.random() < 0.5:
            return levelled(clip.power(), 24)
        return self.hear(effects.voice(clip, rng), rng)

    def add_background(
        self,
        stream: Stream,
        frames: int,
        speech: Sequence[Spoken],
        others: Sequence[Clip],
        rng: np.random.Generator,
    ) -> Iterator[bytes]:
        """Speech as recorded, speech in a home, pieces that are no words, noise, and `others`.

        Yields labels that hold all that may be heard.
        """
        end = stream.frames + frames
        while stream.frames < end:
            kind = rng.random()
            if others and rng.random() < _BACKGROUND_SHARE:
                stream.add(self._excerpt(pick(others, rng), rng))
            elif kind < 0.5:
                spoken = pick(speech, rng)
                stream.add(levelled(spoken.clip.power(), 24), spoken.labels)
            elif kind < 0.75:
                self.add_speech(stream, 300, speech, rng)
            elif kind < 0.93:
                spoken = pick(speech, rng)
                scene, _ = self.scene(Example(piece([spoken.clip], rng)), rng)
                stream.add(scene)
                yield spoken.labels or b""
            else:
                stream.add(self.hear(levelled(self.noise.draw(300, rng)), rng))
        yield stream.targets()[1].tobytes()


@dataclass(frozen=True)
class Batches:
    """Gives the stream for each step and index, with its spans and labels and its N-best lists."""

    speech: Sequence[Spoken]
    noise: Noise
    seed: int
    frames: int = BATCH_FRAMES
    easy_steps: int = 0  # over which noise and rooms come in

    @cached_property
    def _maker(self) -> SceneMaker:
        # Talkers say what the speakers do, or the words alone would tell whom to listen to.
        return SceneMaker(self.noise, [spoken.clip for spoken in self.speech])

    def __call__(self, step: int, index: int) -> Batch:
        rng, stream = np.random.default_rng([self.seed, step, index]), Stream()
        chance = min((step + 1) / (self.easy_steps + 1), 1)
        self._maker.add_speech(stream, self.frames, self.speech, rng, noise_probability=chance)
        targets: Batch = *stream.targets(), *stream.nbest_lists()
        return bucketed(stream.inputs(), LENGTHS), *map(bucketed, targets)
