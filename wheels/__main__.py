"""`python -m wheels`."""

import sys
from pathlib import Path
from typing import Annotated

import typer

from wakelamp.commands import new_application, run
from wheels.building import build
from wheels.extension import TARGETS

application = new_application()


@application.command()
def main(out: Annotated[Path, typer.Argument(metavar="DIR")]) -> None:
    """Write a wheel for each system, and the source archive."""
    for wheel in build(TARGETS, out):
        typer.echo(wheel)


sys.exit(run(application, sys.argv[1:], "python -m wheels"))
