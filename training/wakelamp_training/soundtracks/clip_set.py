"""Decides who says what in each clip, and writes the set with its plots and its report."""

import hashlib
import json
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import asdict, dataclass
from itertools import cycle, islice
from pathlib import Path
from random import Random

import numpy as np

from wakelamp.display import plot
from wakelamp.display.titles import title
from wakelamp.engine.frontend import SAMPLE_RATE, STEP_S, Samples
from wakelamp.errors import InputError
from wakelamp.lamp.model import Credit
from wakelamp.language import pronounce
from wakelamp.language.phrases import Phrase
from wakelamp.language.pronounce import Lexicon
from wakelamp.recordings import dataset, sentences
from wakelamp.recordings.labels import phrase_of
from wakelamp.support.storage import atomic
from wakelamp_training import sources
from wakelamp_training.corpora.recordings import SYNTHETIC
from wakelamp_training.progress import track
from wakelamp_training.sampling import evenly, pick
from wakelamp_training.soundtracks import backgrounds, mixing, targets
from wakelamp_training.soundtracks.backgrounds import CLIP_S
from wakelamp_training.synthesis.prompts import prompt
from wakelamp_training.synthesis.scripts import Quota, Script, ScriptWriter
from wakelamp_training.synthesis.voices import Flite, Voices

FORMAT = 1
REPORT_FILE, TARGETS_FILE, PLOTS_FOLDER = "report.json", "targets.npz", "plots"
_PLOTS = 5
_SNRS_DB = 10, 15, 20, 30
_GROUP_SHARE = 0.2  # of the commands, if the lamp has a group
_MOST_PHRASES = 30  # that get near misses, since the time to find those grows with their square
_TRIES = 20  # to draw words that are no command

_Line = tuple[str, Script]  # a label's text, and what is said for it


@dataclass(frozen=True)
class Report:
    clips: int
    hours: float
    commands: int
    other_labels: int  # near misses and other words
    voices: int  # a voice at another pitch or pace is the same voice
    distinct_noise_hours: float
    noise_repeats: float  # how often each second of it is heard
    noise_is_recorded: bool
    seed: int


def _commands(phrases: Sequence[Phrase], rng: Random) -> Iterator[_Line]:
    """Yield the phrases in turn, for ever. An intent or a slot is said in another way each time."""
    for number, phrase in cycle(enumerate(phrases)):
        named = sentences.by_each_name(phrase)[-1 if rng.random() < _GROUP_SHARE else 0]
        ways = phrase.wordings if phrase.is_intent else phrase.wordings[:1]
        text = sentences.draw(named, rng.choice(ways), rng) if ways else phrase.text
        yield text, Script(tuple(pronounce.words(text)), number)


def _other_words(
    pool: Sequence[Script], phrases: Sequence[Phrase], rng: np.random.Generator
) -> Iterator[_Line]:
    """Yield one, if any can be found. A near miss of "speed one" may be the command "speed two"."""
    drawn = (pick(pool, rng) for _ in range(_TRIES if pool else 0))
    lines = ((" ".join(script.words), script) for script in drawn)
    return islice((line for line in lines if phrase_of(line[0], phrases) is None), 1)


def _scripts(
    phrases: Sequence[Phrase], lexicon: Lexicon, count: int, rng: np.random.Generator
) -> Iterator[list[_Line]]:
    """Each clip has up to two commands, a near miss, and perhaps other words."""
    usual = [phrase.sentences[0] for phrase in evenly(phrases, _MOST_PHRASES)]
    writer, seed, many = ScriptWriter(usual, lexicon), int(rng.integers(2**31)), max(count, 20)
    commands = _commands(phrases, Random(seed))
    near, others = (writer.write(one, seed) for one in (Quota(0, many, 0), Quota(0, 0, many)))
    for number in range(count):
        said = list(islice(commands, (1, 2, 1, 0)[number % 4]))
        pools = (near, others)[: rng.integers(1, 3)]
        yield said + [line for pool in pools for line in _other_words(pool, phrases, rng)]


def _speakers(
    engines: Sequence[Voices], lines: Sequence[_Line], lexicon: Lexicon
) -> list[tuple[Voices, str]]:
    respelt = any(lexicon.keys() & script.words for _, script in lines)
    able = [voices for voices in engines if not (respelt and isinstance(voices, Flite))]
    if not able:
        raise InputError("Flite cannot say lamp.toml's own pronunciations. Add --voice piper.")
    return [(voices, name) for voices in able for name in voices.names]


def _save(
    out: Path,
    written: Sequence[dataset.Clip],
    commands: Mapping[str, int],
    titles: list[str],
    report: Report,
) -> None:
    for clip in written[:_PLOTS]:
        plot.save(targets.draw(clip, commands, len(titles)), out / PLOTS_FOLDER / f"{clip.id}.png")
    ids = [clip.id for clip in written]
    ones = [targets.of_clip(clip, commands, len(titles)) for clip in written]
    with atomic(out / TARGETS_FILE) as file:
        np.savez_compressed(
            file, format=FORMAT, clips=ids, phrases=titles, step_s=STEP_S, ones=ones
        )
    with atomic(out / REPORT_FILE) as file:
        file.write(json.dumps({"format": FORMAT, **asdict(report)}, indent=1).encode())


def write_set(
    out: Path,
    phrases: Sequence[Phrase],
    engines: Sequence[Voices],
    *,
    count: int,
    noise: Path | None,
    lexicon: Lexicon,
    seed: int,
) -> Report:
    """Each clip has one voice, which is its speaker, so that the set can be split by speaker."""
    rng, noise_rng, script_rng = np.random.default_rng(seed).spawn(3)
    scripts = [*_scripts(phrases, lexicon, count, script_rng)]
    lines = [line for own in scripts for line in own]
    speakers = _speakers(engines, lines, lexicon)
    turns = [
        speakers[at] for at in rng.permutation(np.resize(rng.permutation(len(speakers)), count))
    ]
    credited: list[Credit] = [*dict.fromkeys(voices.credit for voices, _ in turns)]
    noises = backgrounds.synthetic(count, noise_rng)
    if noise:
        noises = backgrounds.recorded(noise, count, noise_rng)
        credited += sources.of_folder(noise, "Noise")
    dataset.create(out)
    (out / sources.CREDITS_FILE).write_bytes(sources.CREDITS.dump_json(credited, indent=1))

    def say(text: str, script: Script, voices: Voices, name: str) -> tuple[str, Samples]:
        return text, voices.say(prompt(script.words, lexicon, rng), rng, name)

    written, distinct = [], {}
    plans = zip(scripts, turns, noises, strict=True)
    for number, (own, (voices, name), (sound, kind)) in enumerate(track(plans, "Clips", count)):
        speech, labels = mixing.lay_out([say(*line, voices, name) for line in own], rng)
        snr_db = pick(_SNRS_DB, rng)
        notes = dataset.Notes(
            speaker=f"{type(voices).__name__} {name}",
            tags=(SYNTHETIC, f"noise={kind}", f"snr={snr_db} dB"),
            labels=labels,
        )
        samples = mixing.mix(speech, sound, snr_db, rng)
        written.append(dataset.add(out, [samples], notes, f"{number:05}"))
        if sound.any():
            distinct[hashlib.sha256(sound.tobytes()).digest()] = len(sound) / SAMPLE_RATE

    commands = {text: script.phrase for text, script in lines if script.phrase is not None}
    noise_s = sum(distinct.values())
    is_command = [label.text in commands for clip in written for label in clip.labels or ()]
    report = Report(
        clips=count,
        hours=round(count * CLIP_S / 3600, 4),
        commands=sum(is_command),
        other_labels=is_command.count(False),
        voices=len({clip.speaker for clip in written}),
        distinct_noise_hours=round(noise_s / 3600, 4),
        noise_repeats=round(count * CLIP_S / noise_s, 1) if noise_s else 0,
        noise_is_recorded=bool(noise),
        seed=seed,
    )
    _save(out, written, commands, [*map(title, phrases)], report)
    return report
