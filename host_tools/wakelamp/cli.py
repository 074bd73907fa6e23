"""The `wakelamp` program: its table of commands, and how a failure reaches the user."""

import sys
from collections.abc import Sequence
from dataclasses import dataclass
from importlib import import_module
from typing import Annotated, Any

import typer

from wakelamp.commands import BAD_INPUT, INTERRUPTED, complain, new_application, run
from wakelamp.support.programs import extra_command


@dataclass(frozen=True)
class Command:
    """A function in `module` that has the command's name. Only the one that runs is imported."""

    module: str  # with a dot in front, in `wakelamp.commands`
    summary: str
    extra: str | None = None  # the optional dependencies that it needs

    def load(self, name: str) -> Any:
        return getattr(import_module(self.module, "wakelamp.commands"), name)


COMMANDS = {
    "init": Command(".init", "Write a lamp.toml to edit."),
    "names": Command(".names", "Show how a name is said, and how well it should work."),
    "match": Command(".match", "Show what a typed sentence would do."),
    "build": Command(".firmware.build", "Build the firmware."),
    "flash": Command(".firmware.flash", "Put the firmware on a board."),
    "configure": Command(".firmware.configure", "Rename a running lamp, over USB."),
    "factory": Command(".firmware.factory", "Flash and test one unit, and note the result."),
    "monitor": Command(".firmware.monitor", "Watch a lamp's log, or sum up a saved one."),
    "detect": Command(".detect", "Run the engine on audio files."),
    "listen": Command(".listen", "Run the engine on this computer's microphone."),
    "web": Command(".web", "Try it in a browser, and name a lamp there."),
    "wyoming": Command(".wyoming", "Serve wake words to Home Assistant."),
    "emulate": Command(".firmware.emulate", "Play audio to the firmware in an emulator."),
    "export": Command(".firmware.export", "Write the engine and model for other firmware."),
    "evaluate": Command(".evaluation.evaluate", "Judge a model on labelled audio."),
    "diagnose": Command(".evaluation.diagnose", "Tell bias from variance and mismatch."),
    "causes": Command(".evaluation.causes", "Rank the causes in a sheet of errors."),
    "doctor": Command(".doctor", "Check this computer, and say what to fix."),
    "record": Command(".recordings.record", "Guide a speaker, and record a data set."),
    "label": Command(".recordings.label", "Find where each phrase starts and ends."),
    "data": Command(".recordings.data", "Import, summarise and split recordings."),
    "synthesise": Command(
        "wakelamp_training.soundtracks.command",
        "Make labelled clips from synthetic voices.",
        "train",
    ),
    "train": Command("wakelamp_training.command", "Tune a model for your phrases.", "train"),
    "compare": Command(".evaluation.compare", "Show how two training runs differ."),
    "pretrain": Command("wakelamp_training.command", "Train the phoneme encoder.", "train"),
}


def _print_version(wanted: bool) -> None:  # noqa: FBT001 - Typer passes it by position
    if wanted:
        from importlib.metadata import version  # slow to import

        typer.echo(f"wakelamp {version('wakelamp')}")
        raise typer.Exit


def _root(
    *,
    _version: Annotated[
        bool, typer.Option("--version", callback=_print_version, help="Show the version and exit.")
    ] = False,
) -> None:
    """An offline voice switch for lamps."""


def _application(chosen: str) -> typer.Typer:
    settings = {"help_option_names": ["-h", "--help"]}
    application = new_application(callback=_root, context_settings=settings)
    for name, command in COMMANDS.items():
        function = command.load(name) if name == chosen else lambda: None
        if isinstance(function, typer.Typer):  # it has commands of its own
            application.add_typer(function, name=name, short_help=command.summary)
        else:
            application.command(name, short_help=command.summary)(function)
    return application


def main(arguments: Sequence[str] | None = None) -> int:
    """Run one command. Returns 0 for success, 1 for a failed check and 2 for bad input."""
    arguments = list(sys.argv[1:] if arguments is None else arguments)
    chosen = next((argument for argument in arguments if argument in COMMANDS), "")
    try:
        return run(_application(chosen), arguments, "wakelamp")
    except KeyboardInterrupt:  # while the command is imported; later, Typer gives the same status
        return INTERRUPTED
    except ModuleNotFoundError as error:
        extra = COMMANDS[chosen].extra if chosen else None
        if extra is None:
            raise
        complain(
            f"`wakelamp {chosen}` needs {error.name}, which is not installed. In a checkout, run "
            f"`make setup-{extra}`. Otherwise: {extra_command(extra)}"
        )
        return BAD_INPUT
