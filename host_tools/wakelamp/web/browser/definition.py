"""Makes a lamp of the visitor's choices and the rest of `lamp.toml`."""

import json
from collections.abc import Iterator, Sequence
from typing import Any

from wakelamp import grammar
from wakelamp.errors import InputError
from wakelamp.lamp import names, wordings
from wakelamp.lamp.commands import MAX_WORDINGS, one_wording
from wakelamp.lamp.definition import Lamp, assemble
from wakelamp.lamp.model import Model
from wakelamp.language import templates
from wakelamp.language.phrases import Phrase, Wording
from wakelamp.language.pronounce import Pronouncer
from wakelamp.language.word_graph import State, Word, sentence
from wakelamp.web.browser.replacements import FACTS

Choices = dict[str, Any]  # name, sensitivity, board, output, and the commands that are edited


class _Record:
    """The fields of a pydantic model that the host has validated. `extras` are not iterated."""

    def __init__(self, fields: dict[str, Any], **extras: Any) -> None:
        self._fields = fields
        for key, value in (fields | extras).items():
            setattr(self, key, value)

    def __iter__(self) -> Iterator[tuple[str, Any]]:
        return iter(self._fields.items())


def _nested(value: Any) -> Any:
    if isinstance(value, dict):
        return _Record({key: _nested(one) for key, one in value.items()})
    return [*map(_nested, value)] if isinstance(value, list) else value


DESCRIPTION = _nested(FACTS["description"])
_LEXICON = {word: [*map(tuple, ways)] for word, ways in FACTS["lexicon"].items()}
PRONOUNCER = Pronouncer(_LEXICON, FACTS["settings"]["language"])


def _ready_wording(text: str, ways: list[list[str]], phonemes: int) -> Wording:
    """Of its sentences, the list of phrases needs to know only how long the longest is."""
    return Wording(text, (*map(tuple, ways),), sentence([Word(text, (("",) * phonemes,))]))


def _ready_phrase(*, action: str, is_intent: bool, wordings: list[Any]) -> Phrase:
    own = (_ready_wording(*one) for one in wordings)
    return Phrase("", (), action=action, wordings=(*own,), is_intent=is_intent)


class _CompiledCommands:
    """Remembers compiled commands, which take Brython seconds and are the same for every name."""

    def __init__(self) -> None:
        self._read, self._lay_out = wordings.commands, vars(grammar)["of_commands"]
        self._read_template, self._hash = templates.read, grammar.wordings_hash
        self._templates: dict[str, State] = {}
        self._commands: dict[str, list[Phrase]] = {}
        self._graphs: dict[int, bytes] = {}  # by the identity of the first command's wordings
        self._hashes: dict[int, int] = {}  # by the identity of a command's wordings

    def template(self, text: str, *rest: Any, **named: Any) -> State:
        """An edit leaves most wordings as they were. The lexicon and the lists never change."""
        key = repr([text, rest[1:2], named])  # with the number of pronunciations
        if key not in self._templates:
            self._templates[key] = self._read_template(text, *rest, **named)
        return self._templates[key]

    def commands(self, settings: Any, _: object) -> list[Phrase]:
        output, has_name = settings.hardware.output, bool(settings.names)
        key, ready = json.dumps([output, has_name, settings.edited]), FACTS["compiled"][output]
        if key in self._commands:
            return self._commands[key]
        if settings.edited or has_name != ready["has_name"]:
            found = self._read(settings)
        else:
            found = [_ready_phrase(**one) for one in ready["phrases"]]
            self._graphs[id(found[0].wordings)] = bytes.fromhex(ready["graph"])
            self._hashes.update(
                zip((id(one.wordings) for one in found), ready["hashes"], strict=True)
            )
        return self._commands.setdefault(key, found)

    def graph(self, commands: Sequence[Phrase], phonemes: Sequence[str]) -> bytes:
        key = id(commands[0].wordings)
        if key not in self._graphs:
            self._graphs[key] = self._lay_out(commands, phonemes)
        return self._graphs[key]

    def wordings_hash(self, own: Sequence[Wording]) -> int:
        return self._hashes[id(own)] if id(own) in self._hashes else self._hash(own)


def remember_compiled() -> None:
    """Put the memory in front of the command line's functions. Call it once."""
    compiled = _CompiledCommands()
    setattr(wordings, "commands", compiled.commands)  # noqa: B010 - mypy refuses the assignment
    setattr(templates, "read", compiled.template)  # noqa: B010
    setattr(grammar, "of_commands", compiled.graph)  # noqa: B010
    setattr(grammar, "wordings_hash", compiled.wordings_hash)  # noqa: B010


def _check_edited(action: str, texts: list[str]) -> None:
    """Make the checks that pydantic makes of `[commands]`."""
    if len(texts) > MAX_WORDINGS:
        raise InputError(f"commands.{action} has too many wordings. It takes {MAX_WORDINGS}.")
    for text in texts:
        try:
            one_wording(text)
        except ValueError as error:
            raise InputError(f"commands.{action} {names.quoted(text)}: {error}.") from error


def hardware(choices: Choices) -> dict[str, Any]:
    return dict(FACTS["boards"][choices["board"]]["hardware"][choices["output"]])


def lamp(choices: Choices, *, may_learn: bool = True) -> Lamp:
    edited = choices["commands"]
    for action, texts in edited.items():
        _check_edited(action, texts)
    given = {*FACTS["given"].get("commands", ()), *edited}
    fields = {
        "names": (choices["name"],) if choices["name"] else (),
        "sensitivity": choices["sensitivity"],
        "learn": may_learn and FACTS["settings"]["learn"],
        "commands": _Record(FACTS["settings"]["commands"] | edited, model_fields_set=given),
        "lists": {name: [*map(tuple, own)] for name, own in FACTS["settings"]["lists"].items()},
        "hardware": _nested(hardware(choices)),
    }
    settings: Any = _Record(
        FACTS["settings"] | fields,
        pronouncer=lambda: PRONOUNCER,
        has_lamp_commands=FACTS["has_lamp_commands"],
        edited=edited,
    )
    network: Any = _Record({"decoding": DESCRIPTION.decoding})
    return assemble(settings, Model(DESCRIPTION, network))
