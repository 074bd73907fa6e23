"""`wakelamp doctor`."""

from collections.abc import Iterator
from dataclasses import asdict

import typer

from wakelamp.commands import FAILED, emit_all, options
from wakelamp.doctor import Check, Finding, run_checks

_INDENT = " " * 25


def _lines(check: Check, found: Finding) -> Iterator[str]:
    status = found.status.upper() if found.status == "problem" else found.status
    yield f"{status:9}{check.name:16}{found.detail}"
    if found.status != "ok":
        yield f"{_INDENT}Needed for: {check.needed_for}"
    if found.fix:
        yield f"{_INDENT}Run: {found.fix}"


def doctor(*, as_json: options.Json = False) -> None:
    """Check the compiler, emulator, voices, microphone and serial access, and say how to fix each.

    It listens for a second, keeps nothing, and changes nothing.
    """
    has_problem = False
    for check, found in run_checks():
        has_problem |= found.status == "problem"
        record = {"check": check.name, **asdict(found), "needed_for": check.needed_for}
        emit_all([record], _lines(check, found), as_json=as_json)
    if has_problem:
        raise typer.Exit(FAILED)
