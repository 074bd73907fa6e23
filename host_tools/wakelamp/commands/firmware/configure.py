"""`wakelamp configure`."""

from typing import Annotated

import typer
from rich.console import Console

from wakelamp.commands import emit, options
from wakelamp.device import checkup, configuring, console, ports
from wakelamp.errors import InputError
from wakelamp.lamp import settings as lamp_toml


def configure(
    *,
    port: options.Port = None,
    model: options.Model = None,
    restore: Annotated[
        bool, typer.Option("--restore", help="Go back to the settings that were flashed instead.")
    ] = False,
    sensitivity: Annotated[
        float | None,
        typer.Option(min=0, max=1, metavar="0..1", help="Change only the sensitivity instead."),
    ] = None,
    timeout_s: options.Timeout = 30,
    as_json: options.Json = False,
) -> None:
    """Send lamp.toml to a running lamp, which keeps it. Its light and wiring stay as they are."""
    if sensitivity is not None and (restore or model):
        raise InputError("--sensitivity changes nothing else. Leave out --restore and --model.")
    if not (restore or sensitivity is not None or lamp_toml.FILE.exists()):
        raise InputError(
            f"This folder has no {lamp_toml.FILE} to send. Go to the lamp's folder, or run "
            "`wakelamp init`."
        )
    settings = lamp_toml.load()
    address = port or ports.find(settings.hardware).device
    with console.opened(address) as opened:
        if sensitivity is not None:
            kept = checkup.set_sensitivity(opened, sensitivity, timeout_s)
            record = {"event": "configured", "port": address, "sensitivity": kept}
            emit(record, f"{address} has kept the sensitivity {kept}.", as_json=as_json)
            return
        if restore:
            status = configuring.restore(opened, timeout_s)
        else:
            with Console(stderr=True).status("Sending the settings"):
                status = configuring.configure(opened, settings, model, timeout_s)
    facts = {key: status.get(key) for key in ("serial_number", "name", "settings")}
    line = f"{address} has kept the settings. It answers to {facts['name']}."
    emit({"event": "configured", "port": address, **facts}, line, as_json=as_json)
