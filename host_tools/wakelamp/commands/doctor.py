"""`wakelamp doctor`."""

from collections.abc import Iterator
from dataclasses import asdict
from typing import Annotated

import typer

from wakelamp.commands import FAILED, emit_all, options
from wakelamp.device import advice, checkup, console, ports
from wakelamp.doctor import Check, Finding, run_checks
from wakelamp.lamp import settings as lamp_toml

_INDENT = " " * 25


def _lines(check: Check, found: Finding) -> Iterator[str]:
    status = found.status.upper() if found.status == "problem" else found.status
    yield f"{status:9}{check.name:16}{found.detail}"
    if found.status != "ok":
        yield f"{_INDENT}Needed for: {check.needed_for}"
    if found.fix:
        yield f"{_INDENT}Run: {found.fix}"


def _check_computer(*, as_json: bool) -> bool:
    has_problem = False
    for check, found in run_checks():
        has_problem |= found.status == "problem"
        record = {"check": check.name, **asdict(found), "needed_for": check.needed_for}
        emit_all([record], _lines(check, found), as_json=as_json)
    return has_problem


def _check_lamp(port: str | None, timeout_s: float, *, as_json: bool) -> bool:
    with console.opened(port or ports.find(lamp_toml.load().hardware).device) as opened:
        found = checkup.examine(opened, timeout_s)
    records = [{"event": "lamp", "status": found.status, "counts": found.counts}]
    lines = [f'The lamp answers to "{found.status["name"]}".'] if found.status["name"] else []
    lines += [advice.summary(found.counts)] if found.counts else []
    for one in found.advice:
        records.append({"event": "advice", **asdict(one)})
        lines += ["", one.problem, f"Try this: {one.remedy}"]
    emit_all(records, lines if found.advice else [*lines, "Nothing seems wrong."], as_json=as_json)
    return bool(found.advice)


def doctor(
    *,
    lamp: Annotated[
        bool, typer.Option("--lamp", help="Ask a connected lamp why it does not hear instead.")
    ] = False,
    port: options.Port = None,
    timeout_s: options.Timeout = 10,
    as_json: options.Json = False,
) -> None:
    """Check the compiler, emulator, voices, microphone and serial access, and say how to fix each.

    It listens for a second, keeps nothing, and changes nothing. --port implies --lamp.
    """
    if lamp or port:
        has_problem = _check_lamp(port, timeout_s, as_json=as_json)
    else:
        has_problem = _check_computer(as_json=as_json)
    if has_problem:
        raise typer.Exit(FAILED)
