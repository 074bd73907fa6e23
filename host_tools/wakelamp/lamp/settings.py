"""`lamp.toml`: what a maker may set, how it is read, and the file that `init` writes."""

import json
import re
import textwrap
import tomllib
from collections.abc import Iterator
from contextlib import suppress
from difflib import get_close_matches
from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import AfterValidator, BaseModel, BeforeValidator, Field, ValidationError
from pydantic_core import ErrorDetails

from wakelamp.errors import InputError, unknown_format
from wakelamp.lamp.commands import USUAL, AllCommands
from wakelamp.lamp.hardware import Hardware
from wakelamp.lamp.intents import Intents, Lists
from wakelamp.language.languages import ENGLISH, LANGUAGES
from wakelamp.language.pronounce import (
    MAX_PRONUNCIATIONS,
    Lexicon,
    Pronouncer,
    parse_phonemes,
    words,
)
from wakelamp.support.storage import write_all

FILE = Path("lamp.toml")
FORMAT = 3
MAX_NAMES = 3  # positions of the name switch
_MOST_SHOWN = 80  # characters of the file, in a message


def _by_word(table: dict[str, tuple[str, ...]]) -> dict[str, tuple[str, ...]]:
    by_word = {}
    for key, variants in table.items():
        if len(words(key)) != 1:
            raise ValueError(f"{key!r} must be one word. Give each word a line of its own")
        [word] = words(key)
        if word in by_word:
            raise ValueError(f"it has {word!r} twice. List a word's pronunciations on one line")
        by_word[word] = variants
    return by_word


def _phonemes(text: str) -> str:
    return " ".join(parse_phonemes(text))


def _language(text: str) -> str:
    """A region, as in "de-AT", changes nothing."""
    code = re.split("[-_]", text.strip().lower())[0]
    if code != ENGLISH and code not in LANGUAGES:
        known = ", ".join(f'"{code}" ({one.name})' for code, one in LANGUAGES.items())
        raise ValueError(
            f'{_shown(text)} is not one that a lamp reads. Use "en" (English), {known}'
        )
    return code


_Variants = Annotated[
    tuple[Annotated[str, AfterValidator(_phonemes)], ...],
    BeforeValidator(lambda value: [value] if isinstance(value, str) else value),
    Field(min_length=1, max_length=MAX_PRONUNCIATIONS),
]


class Settings(BaseModel, frozen=True, extra="forbid"):
    """The whole file. Every key may be left out."""

    format: Literal[1, 2, 3] = Field(default=3, description="The version of this file's layout.")
    language: Annotated[str, AfterValidator(_language)] = Field(
        default=ENGLISH,
        description='Of the names and the wordings: "en", "de", "es", "fr" or "it". English is\n'
        "heard best, and only English has numbers.",
    )
    names: tuple[str, ...] = Field(
        default=("Robert", "Lena", "Alice"),
        max_length=MAX_NAMES,
        description="One for each position of the name switch, each of two or more syllables.",
    )
    group: str = Field(
        default="",
        description='A second name that it always answers to, such as "All lamps".',
    )
    sensitivity: float = Field(
        default=0.5,
        ge=0,
        le=1,
        strict=True,
        description="From 0 to 1. At 0.5 it aims at one false switch a day, and each 0.1 more\n"
        "about doubles that, for fewer misses.",
    )
    learn: bool = Field(
        default=True,
        strict=True,
        description="Whether the lamp learns the voices that it obeys. false erases them too.",
    )
    model: str = Field(
        default="",
        description="A folder that `wakelamp train` wrote. Empty means the shipped model.",
    )
    commands: AllCommands = Field(
        default=AllCommands(),
        description="What may be said after the name: a wording or a template, or a list of\n"
        "those. [] leaves the command out.",
    )
    intents: Intents = Field(
        default={},
        description="Your own actions, each with a template or a list of them. Delete [commands]\n"
        "to have these alone, and then names may be []. For example:\n"
        'speed = "set the speed to {1..5:speed}"',
    )
    lists: Lists = Field(
        default={},
        description='What a template\'s {size} may be. For example:\nsize = ["small", "large"]',
    )
    pronunciations: Annotated[dict[str, _Variants], AfterValidator(_by_word)] = Field(
        default={},
        description="A word's ARPAbet phonemes, in place of the dictionary's. For example:\n"
        'Lena = ["L EY N AH", "L IY N AH"]',
    )
    hardware: Hardware = Hardware()

    @property
    def has_lamp_commands(self) -> bool:
        return not self.intents or "commands" in self.model_fields_set

    @property
    def lexicon(self) -> Lexicon:
        return {
            word: [*map(parse_phonemes, variants)] for word, variants in self.pronunciations.items()
        }

    def pronouncer(self) -> Pronouncer:
        return Pronouncer(self.lexicon, self.language)


def _key_paths(table: BaseModel) -> Iterator[tuple[str, ...]]:
    for key, value in table:
        yield (key,)
        if isinstance(value, BaseModel):
            yield from ((key, *path) for path in _key_paths(value))


def _advice(unknown: tuple[str, ...]) -> str:
    """Guess what a key was meant to be: it may be misspelt, or stand under the wrong heading."""
    known = list(_key_paths(Settings()))
    siblings = [path for path in known if path[:-1] == unknown[:-1]]
    by_key = {path[-1]: path for path in known + siblings}
    close = get_close_matches(unknown[-1].lower(), by_key, n=1)
    if not close:
        return f"The keys there are {', '.join(path[-1] for path in siblings)}"
    *table, key = by_key[close[0]]
    if (*table, key) in siblings:
        return f"Did you mean {key}?"
    place = f"under [{'.'.join(table)}]" if table else "above the first [heading]"
    return f"Did you mean {key}? It belongs {place}"


_HEADING = "must be a heading in square brackets, with its keys on the lines below"
_WRONG_SHAPE = {
    "tuple_type": "must be a list, in square brackets",
    "model_type": _HEADING,
    "dict_type": _HEADING,
    "too_short": "is empty. Give it an entry",
}


def _shown(value: object) -> str:
    text = repr(value)
    return text if len(text) <= _MOST_SHOWN else f"{text[:_MOST_SHOWN]}..."


def _explain(error: ErrorDetails) -> str:
    parts = error["loc"]
    key = "".join(f"[{part}]" if isinstance(part, int) else f".{part}" for part in parts)[1:]
    match error["type"]:
        case "extra_forbidden":
            return f"{key} is not a setting. {_advice(tuple(map(str, parts)))}"
        case "value_error":
            return f"{key}: {error['ctx']['error']}"
        case kind if kind in _WRONG_SHAPE:
            return f"{key} {_WRONG_SHAPE[kind]}"
        case "too_long":
            return f"{key} has too many entries. It takes at most {error['ctx']['max_length']}"
    return f"{key} is {_shown(error['input'])}. {error['msg'].replace('Input should', 'It should')}"


# A string or a comment, which is kept as it is, or else a space that TOML does not know.
_ODD_SPACE = re.compile(
    r"""("{3}(?:\\.|[^\\])*?"{3,5}|'{3}.*?'{3,5}|"(?:\\.|[^\\"\n])*"|'[^'\n]*'|#[^\n]*)"""
    r"|[^\S \t\n]|\u200b",
    re.DOTALL,
)


def _unpasted(text: str) -> str:
    """Undo the no-break spaces that a web page or a chat adds."""
    text = re.sub(r"\r\n?", "\n", text)
    return _ODD_SPACE.sub(lambda found: found[1] or " ", text)


def _unquoted(value: Any, default: object) -> Any:
    """Read a number in quotes as that number, wherever the default is one."""
    if isinstance(value, dict) and isinstance(default, BaseModel):
        return {key: _unquoted(one, dict(default).get(key)) for key, one in value.items()}
    if isinstance(value, str) and type(default) in (int, float):
        with suppress(tomllib.TOMLDecodeError):
            return tomllib.loads(f"number = {' '.join(value.split())}")["number"]
    return value


def _read_table(path: Path) -> dict[str, Any]:
    # Slow to import, and the default lamp has no file.
    from wakelamp.support.tables import read_text

    text = _unpasted(read_text(path))
    try:
        return dict(_unquoted(tomllib.loads(text), Settings()))
    except tomllib.TOMLDecodeError as error:
        # The line is shown with escapes, which bring curly quotes to light.
        place = re.search(r"at line (\d+)", str(error))
        line = text.split("\n")[int(place[1]) - 1] if place else text.rstrip().split("\n")[-1]
        raise InputError(
            f"{path}: is not valid TOML: {error}. Mend {line[:_MOST_SHOWN]!a}."
        ) from error


def _validated(table: dict[str, Any], path: Path) -> Settings:
    if not table:
        raise InputError(f"{path}: is empty. Delete it, and run `wakelamp init` for a new one.")
    if isinstance(version := table.get("format"), int) and version > FORMAT:
        raise unknown_format(path, version, FORMAT, "Update it, or run `wakelamp init` afresh.")
    # Format 1's `init` wrote these, and any words might follow them, as in "turn on the light".
    if version == 1 and table.get("commands") == {"on": "turn on", "off": "turn off"}:
        del table["commands"]
    # Format 2's `init` wrote each command's defaults out, which stand for today's.
    if version == 2 and isinstance(given := table.get("commands"), dict):
        table["commands"] = {
            key: own for key, own in given.items() if key not in USUAL or own != [*USUAL[key]]
        }
    if version == 1 and isinstance(table.setdefault("hardware", {}), dict):
        table["hardware"].setdefault("long_press", "off")  # its button did one thing
    return _checked(table, f"{path}: ")


def _checked(table: dict[str, Any], source: str) -> Settings:
    try:
        return Settings.model_validate(table)
    except ValidationError as error:
        sentence = _explain(error.errors()[0])
        raise InputError(f"{source}{sentence}{'' if sentence[-1] in '.?' else '.'}") from error


def changed(settings: Settings, changes: dict[str, Any]) -> Settings:
    """Return the settings with some keys replaced, which are checked as the file's are."""
    given = _checked(changes, "")
    return settings.model_copy(update={key: getattr(given, key) for key in changes})


def _model_folder(text: str, path: Path) -> str:
    if "\0" in text:
        raise InputError(f"{path}: model is {_shown(text)}, which no folder can be called.")
    try:
        return text and str(path.parent / Path(text).expanduser())
    except RuntimeError as error:
        raise InputError(
            f"{path}: model is {_shown(text)}, and that home folder is not known. Give a full path."
        ) from error


def read(path: Path) -> Settings:
    """The model's folder, which the file gives from its own, comes back from the current one."""
    try:
        settings = _validated(_read_table(path), path)
    except RecursionError as error:
        raise InputError(f"{path}: has a value that is nested too deeply. Mend it.") from error
    except ValueError as error:  # Python neither reads nor prints an integer of over 4,300 digits
        raise InputError(f"{path}: has a number with too many digits. Mend it.") from error
    return settings.model_copy(update={"model": _model_folder(settings.model, path)})


def load() -> Settings:
    """Read the current folder's file, or return the default lamp if there is none."""
    return read(FILE) if FILE.exists() or FILE.is_symlink() else Settings()


def load_for_synthesis() -> Settings:
    """As `load`, for a command that makes its own speech."""
    settings = load()
    if settings.language != ENGLISH:
        raise InputError(
            f'{FILE}: language is "{settings.language}", and the synthetic voices speak only '
            "English. Use this lamp's names as they are typed, or teach one by voice."
        )
    return settings


def _comment(description: str | None) -> list[str]:
    paragraphs = (description or "").splitlines()
    return [f"# {line}" for paragraph in paragraphs for line in textwrap.wrap(paragraph, 98)]


def _lines(table: BaseModel, prefix: str = "") -> Iterator[str]:
    """Yield a table's keys. Its own tables are its last fields, as TOML needs them to be."""
    for key, value in table:
        field = type(table).model_fields[key]
        comment = _comment(field.description)
        if field.examples:
            yield from (
                *[""][: len(comment)],
                *comment,
                f"# {key} = {json.dumps(field.examples[0])}",
            )
        elif isinstance(value, BaseModel):
            yield from ("", f"[{prefix}{key}]", *comment, *_lines(value, f"{prefix}{key}."))
        elif isinstance(value, dict):
            yield from ("", f"[{prefix}{key}]", *comment)
        else:
            # JSON spells strings, numbers, booleans and lists as TOML does.
            yield from ("", *comment, f"{key} = {json.dumps(value)}")


def write_default() -> None:
    """Write the default lamp, with each key explained. An existing file is left as it is."""
    heading = "# A Wakelamp lamp. After a change, run `wakelamp build`."
    if FILE.exists():
        raise InputError(f"{FILE}: exists already. Edit it, or move it away first.")
    write_all([(FILE, "\n".join([heading, *_lines(Settings()), ""]).encode())])
