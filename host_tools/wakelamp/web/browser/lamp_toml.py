"""Writes the `lamp.toml` from which `wakelamp build` makes the lamp that the page shows."""

import json
from typing import Any

_HEADING = "# A Wakelamp lamp. Run `wakelamp build` in the folder that holds this file."


def _quoted(value: object) -> str:
    """JSON spells strings, numbers and booleans as TOML does."""
    return json.dumps(value, ensure_ascii=False)


def _line(key: str, value: object) -> str:
    name = key if key.isascii() and key.isidentifier() else _quoted(key)
    if isinstance(value, dict):
        return f"{name} = {{ {', '.join(_line(*pair) for pair in value.items())} }}"
    if isinstance(value, list) and len(value) > 1:
        return f"{name} = [\n" + "".join(f"    {_quoted(one)},\n" for one in value) + "]"
    return f"{name} = {_quoted(value)}"


def _entries(pairs: list[Any]) -> object:
    """A list's entries are their own values. A table gives each wording one."""
    is_plain = all(wording == value for wording, value in pairs)
    return [wording for wording, _ in pairs] if is_plain else dict(pairs)


def text(given: dict[str, Any], choices: dict[str, Any], hardware: dict[str, Any]) -> str:
    """`given` is what the page's own lamp.toml sets, and the visitor's choices replace that."""
    settings = {"format": given["format"], "names": [], "sensitivity": 0} | given
    settings |= {
        "names": [choices["name"]] if choices["name"] else [],
        "sensitivity": choices["sensitivity"],
        "commands": given.get("commands", {}) | choices["commands"],
        "lists": {name: _entries(pairs) for name, pairs in given.get("lists", {}).items()},
        "hardware": {key: hardware[key] for key in hardware["given"]},
    }
    lines = [_HEADING, *(_line(*pair) for pair in settings.items() if type(pair[1]) is not dict)]
    for heading, table in settings.items():
        # An empty [commands] beside [intents] still asks for the lamp's own commands.
        if type(table) is dict and (table or heading in given):
            lines += ["", f"[{heading}]", *(_line(*pair) for pair in table.items())]
    return "\n".join([*lines, ""])
