"""`wakelamp synthesise`."""

from collections.abc import Iterator
from dataclasses import asdict
from pathlib import Path
from typing import Annotated, Literal

import typer

from wakelamp.commands import emit_all, options
from wakelamp.errors import InputError
from wakelamp.lamp import definition, settings
from wakelamp_training.command import Seed
from wakelamp_training.soundtracks.clip_set import PLOTS_FOLDER, Report, write_set
from wakelamp_training.synthesis.voices import Flite, Kokoro, Piper, Voices, seed_networks

_MOST_REPEATS = 2
_ENGINES: dict[str, type[Voices]] = {"flite": Flite, "piper": Piper, "kokoro": Kokoro}


def _lines(report: Report, out: Path) -> Iterator[str]:
    yield (
        f"Wrote {report.clips} clips ({report.hours:.3g} hours) to {out}, with {report.commands} "
        f"commands and {report.other_labels} near misses and other words."
    )
    yield f"Distinct voices: {report.voices}."
    kind = "recorded" if report.noise_is_recorded else "made up; --noise adds real noise"
    yield f"Distinct noise: {report.distinct_noise_hours:.3g} hours ({kind})."
    if report.noise_repeats > _MOST_REPEATS:
        yield f"Each second of it is heard {report.noise_repeats:g} times, so a model may learn it."
    yield f"Listen in {out / 'clips'}, and see the first few in {out / PLOTS_FOLDER}."


def synthesise(
    *,
    out: Annotated[Path, typer.Option(metavar="DIR", help="A new folder for the data set.")],
    phrases: options.Phrase = None,
    clips: Annotated[int, typer.Option(min=1, max=99_999, metavar="N", help="How many.")] = 100,
    noise: Annotated[
        Path | None,
        typer.Option(metavar="DIR", help="Recordings of noise, in place of synthetic noise."),
    ] = None,
    voice: Annotated[
        list[Literal["flite", "piper", "kokoro"]] | None,
        typer.Option(
            case_sensitive=False,
            help="May be repeated. Default: flite and piper. kokoro has many voices, and is slow.",
        ),
    ] = None,
    seed: Seed = 0,
    as_json: options.Json = False,
) -> None:
    """Write labelled ten-second clips of commands, near misses and other words, in noisy rooms."""
    chosen = settings.load_for_synthesis()
    wanted = definition.wanted_phrases(chosen, phrases or [])
    if out.exists() and (out.is_file() or any(out.iterdir())):
        raise InputError(f"--out {out} is not empty. Give a new folder.")
    seed_networks(seed)
    engines = [kind() for name, kind in _ENGINES.items() if name in (voice or ["flite", "piper"])]
    report = write_set(
        out, wanted, engines, count=clips, noise=noise, lexicon=chosen.lexicon, seed=seed
    )
    record = {"event": "synthesised", "folder": str(out), **asdict(report)}
    emit_all([record], _lines(report, out), as_json=as_json)
