"""`wakelamp web`."""

import sys
import webbrowser
from contextlib import suppress
from pathlib import Path
from threading import Thread
from typing import Annotated

import typer

from wakelamp.commands import emit, options
from wakelamp.errors import InputError
from wakelamp.lamp import settings
from wakelamp.web import page
from wakelamp.web.server import USUAL_PORT, open_server


def web(
    *,
    out: Annotated[
        Path | None,
        typer.Option(metavar="DIR", help="Write the page as static files, and serve nothing."),
    ] = None,
    port: Annotated[
        int | None,
        typer.Option(
            min=0,
            max=65535,
            metavar="N",
            help=f"0 is any free port. Default: {USUAL_PORT}, if it is free.",
        ),
    ] = None,
    as_json: options.Json = False,
) -> None:
    """Serve a page on which you name a lamp, talk to it, and get its firmware.

    Only this computer can open it. It starts from lamp.toml, and runs wholly in the browser.
    """
    if out and port:
        raise InputError("--out serves nothing. Leave out --port.")
    files = page.files(settings.load())
    if out:
        size = page.write(files, out)
        record = {"folder": out.resolve(), "compressed_bytes": size}
        emit(record, f"{out / 'index.html'}  ({size / 1e6:.1f} MB compressed)", as_json=as_json)
        return
    with open_server(files, port) as server, suppress(KeyboardInterrupt):
        line = f"Open {server.url} in a browser. Ctrl+C stops it."
        emit({"event": "serving", "url": server.url}, line, as_json=as_json)
        if sys.stdout.isatty() and not as_json:  # opening may wait until the browser is closed
            Thread(target=webbrowser.open, args=[server.url], daemon=True).start()
        server.serve_forever()
