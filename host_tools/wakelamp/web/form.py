"""The boxes in which a visitor edits the commands' wordings."""

from dataclasses import dataclass

from wakelamp.lamp.commands import DIMMER_ONLY, AllCommands, in_language
from wakelamp.lamp.settings import Settings
from wakelamp.language.templates import is_template


@dataclass(frozen=True)
class CommandBox:
    action: str
    lines: tuple[str, ...]  # what it holds until it is edited
    has_more: bool  # the lamp then takes other wordings too
    is_dimmer_only: bool


def commands(settings: Settings) -> list[CommandBox]:
    """The default templates are too long to read, so their boxes show simpler wordings."""
    boxes = []
    wordings = in_language(settings.commands, settings.language)
    for action, texts in wordings.items() if settings.has_lamp_commands else ():
        is_given = action in settings.commands.model_fields_set
        plain = tuple(text for text in texts if is_given or not is_template(text))
        if texts and not (plain or is_given):
            plain = (*(AllCommands.model_fields[action].examples or [texts])[0],)
        is_dimmer_only = action in DIMMER_ONLY and not is_given
        boxes.append(CommandBox(action, plain, plain != texts, is_dimmer_only))
    return boxes
