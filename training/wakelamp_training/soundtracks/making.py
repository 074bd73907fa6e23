"""Decides who says what in each clip, and writes the set with its plots and its report."""

import hashlib
import json
from collections.abc import Iterator, Sequence
from dataclasses import asdict, dataclass
from itertools import cycle, islice
from pathlib import Path

import numpy as np

from wakelamp.display import plot
from wakelamp.engine.frontend import SAMPLE_RATE, STEP_S, Samples
from wakelamp.errors import InputError
from wakelamp.lamp.model import Credit
from wakelamp.language import pronounce
from wakelamp.language.phrases import Phrase
from wakelamp.language.pronounce import Lexicon
from wakelamp.recordings import dataset
from wakelamp.support.storage import atomic
from wakelamp_training import sources
from wakelamp_training.corpora.recordings import SYNTHETIC
from wakelamp_training.progress import track
from wakelamp_training.sampling import pick
from wakelamp_training.soundtracks import backgrounds, mixing, targets
from wakelamp_training.soundtracks.backgrounds import CLIP_S
from wakelamp_training.synthesis.prompts import prompt
from wakelamp_training.synthesis.scripts import Quota, Script, ScriptWriter
from wakelamp_training.synthesis.voices import Flite, Voices

FORMAT = 1
REPORT_FILE, TARGETS_FILE, PLOTS_FOLDER = "report.json", "targets.npz", "plots"
_PLOTS = 5
_SNRS_DB = 10, 15, 20, 30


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


def _scripts(
    phrases: Sequence[Phrase], lexicon: Lexicon, count: int, rng: np.random.Generator
) -> Iterator[list[Script]]:
    """Each clip has up to two commands, a near miss, and perhaps other words."""
    writer, seed, many = ScriptWriter(phrases, lexicon), int(rng.integers(2**31)), max(count, 20)
    commands = cycle(writer.write(Quota(len(phrases), 0, 0), seed)[: len(phrases)])
    near, others = (writer.write(one, seed) for one in (Quota(0, many, 0), Quota(0, 0, many)))
    for number in range(count):
        said = list(islice(commands, (1, 2, 1, 0)[number % 4]))
        yield said + [pick(pool, rng) for pool in (near, others)[: rng.integers(1, 3)] if pool]


def _speakers(
    engines: Sequence[Voices], phrases: Sequence[Phrase], lexicon: Lexicon
) -> list[tuple[Voices, str]]:
    respelt = any(lexicon.keys() & set(pronounce.words(phrase.text)) for phrase in phrases)
    able = [voices for voices in engines if not (respelt and isinstance(voices, Flite))]
    if not able:
        raise InputError("Flite cannot say lamp.toml's own pronunciations. Add --voice piper.")
    return [(voices, name) for voices in able for name in voices.names]


def _save(out: Path, written: Sequence[dataset.Clip], texts: list[str], report: Report) -> None:
    for clip in written[:_PLOTS]:
        plot.save(targets.draw(clip, texts), out / PLOTS_FOLDER / f"{clip.id}.png")
    ids = [clip.id for clip in written]
    ones = [targets.of_clip(clip, texts) for clip in written]
    with atomic(out / TARGETS_FILE) as file:
        np.savez_compressed(file, format=FORMAT, clips=ids, phrases=texts, step_s=STEP_S, ones=ones)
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
    speakers = _speakers(engines, phrases, lexicon)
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

    def say(script: Script, voices: Voices, name: str) -> tuple[str, Samples]:
        text = " ".join(script.words) if script.phrase is None else phrases[script.phrase].text
        return text, voices.say(prompt(script.words, lexicon, rng), rng, name)

    written, distinct = [], {}
    plans = zip(_scripts(phrases, lexicon, count, script_rng), turns, noises, strict=True)
    for number, (scripts, (voices, name), (sound, kind)) in enumerate(track(plans, "Clips", count)):
        speech, labels = mixing.lay_out([say(script, voices, name) for script in scripts], rng)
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

    texts, noise_s = [phrase.text for phrase in phrases], sum(distinct.values())
    is_command = [label.text in texts for clip in written for label in clip.labels or ()]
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
    _save(out, written, texts, report)
    return report
