"""`wakelamp names`."""

from collections.abc import Iterator
from pathlib import Path
from typing import Annotated

import typer

from wakelamp.commands import FAILED, emit_all, options
from wakelamp.lamp import settings
from wakelamp.lamp.audition import audition
from wakelamp.lamp.names import correction, quoted
from wakelamp.lamp.review import Review, reason, record, review
from wakelamp.language.pronounce import joined
from wakelamp.language.respelling import respell


def _rows(found: Review) -> Iterator[tuple[str, str]]:
    for index, variant in enumerate(found.variants):
        yield "or" if index else "Said", f"{respell(variant)}  ({' '.join(joined(variant))})"
    for word in found.guesses:
        yield "A guess", f"{quoted(word)}. If it is wrong, {correction(word)}"
    yield "Because", reason(found)
    if found.sounds_like:
        yield "Sounds like", ", ".join(found.sounds_like)
    if found.better:
        yield "Better", found.better


def names(
    texts: Annotated[
        list[str] | None, typer.Argument(metavar="[NAME]...", help="Default: those in lamp.toml.")
    ] = None,
    *,
    play: Annotated[bool, typer.Option("--play", help="Say each pronunciation aloud.")] = False,
    out: Annotated[
        Path | None, typer.Option("--out", metavar="FILE", help="Write that sound as a WAV file.")
    ] = None,
    as_json: options.Json = False,
) -> None:
    """Show how each name will be said, how well it should work, and what sounds like it.

    The grade is a rule of thumb. The exit status is 1 if a name is refused.
    """
    lamp = settings.load()
    reviews = review(texts or lamp.names, lamp.pronouncer(), share_a_lamp=not texts)
    for found in reviews:
        rows = (f"  {heading:13}{text}" for heading, text in _rows(found))
        emit_all([record(found)], [f"{quoted(found.name)}: {found.grade}", *rows], as_json=as_json)
    if (play or out) and (variants := [one for found in reviews for one in found.variants]):
        audition(variants, out, play=play)
    if any(found.refusal for found in reviews):
        raise typer.Exit(FAILED)
