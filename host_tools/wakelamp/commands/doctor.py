"""`wakelamp doctor`."""

from dataclasses import asdict

import typer

from wakelamp.commands import FAILED, JsonOption, emit
from wakelamp.doctor import examine

_INDENT = " " * 25


def doctor(*, as_json: JsonOption = False) -> None:
    """Check the compiler, emulator, voices, microphone and serial access, and say how to fix each.

    It listens for a second, keeps nothing, and changes nothing.
    """
    has_problem = False
    for check, found in examine():
        has_problem |= found.status == "problem"
        record = {"check": check.name, **asdict(found), "needed_for": check.needed_for}
        status = found.status.upper() if found.status == "problem" else found.status
        emit(record, f"{status:9}{check.name:16}{found.detail}", as_json=as_json)
        if found.status != "ok" and not as_json:
            typer.echo(f"{_INDENT}Needed for: {check.needed_for}")
            if found.fix:
                emit({}, f"{_INDENT}Run: {found.fix}", as_json=False)
    if has_problem:
        raise typer.Exit(FAILED)
