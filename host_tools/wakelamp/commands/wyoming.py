"""`wakelamp wyoming`."""

from contextlib import suppress
from ipaddress import ip_address
from typing import Annotated

import typer
from wyoming.wake import Detection

from wakelamp.commands import complain, emit, options
from wakelamp.errors import InputError
from wakelamp.lamp import settings
from wakelamp.lamp.definition import configure
from wakelamp.wyoming.server import Server
from wakelamp.wyoming.session import Service


def wyoming(
    *,
    uri: Annotated[
        str,
        typer.Option(
            metavar="tcp://HOST:PORT",
            help="Where to listen. With the host 0.0.0.0, any computer on the network may connect.",
        ),
    ] = "tcp://127.0.0.1:10400",
    phrases: Annotated[
        list[str] | None,
        typer.Option(
            "--phrase",
            metavar="TEXT",
            help="A wake word, in English. May be repeated.",
        ),
    ] = None,
    model: options.Model = None,
    sensitivity: Annotated[
        float | None,
        typer.Option(metavar="0..1", help="Higher misses less, and wakes more often by mistake."),
    ] = None,
    as_json: options.Json = False,
) -> None:
    """Serve wake words to Home Assistant and other Wyoming clients. No audio is kept."""
    chosen = settings.load()
    if sensitivity is not None:
        if not 0 <= sensitivity <= 1:
            raise InputError(f"--sensitivity {sensitivity}: is out of range. Use 0 to 1.")
        chosen = chosen.model_copy(update={"sensitivity": sensitivity})
    lamp = configure(chosen, model, phrases or ())
    if not phrases and any(phrase.action for phrase in lamp.phrases):
        raise InputError('No wake word is given. Add one, as in --phrase "hey oscar".')

    def report(client: str, heard: Detection) -> None:
        record = {"event": "detection", "client": client, "phrase": heard.name}
        emit(record, f"{client}  {heard.name}", as_json=as_json)

    service = Service(lamp)
    with Server(service, uri, report) as server, suppress(KeyboardInterrupt):
        if not ip_address(server.host).is_loopback:
            complain("Other computers can connect. The protocol has no password or encryption.")
        choices = " or ".join(f'"{text}"' for text in service.phrases)
        record = {"event": "serving", "uri": server.uri, "phrases": service.phrases}
        emit(record, f"Listening at {server.uri} for {choices}. Ctrl+C stops.", as_json=as_json)
        server.serve_forever()
