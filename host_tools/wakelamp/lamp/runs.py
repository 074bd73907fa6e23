"""Sets the records of two training runs side by side."""

from collections.abc import Iterator
from dataclasses import dataclass

from wakelamp.lamp.model import Description

Value = str | int | float | None
_HASH_DIGITS = 12
_WIDEST = 30  # longer values get lines of their own


@dataclass(frozen=True)
class Row:
    name: str
    first: Value
    second: Value


def _facts(description: Description) -> dict[str, Value]:
    return {
        **description.training,
        **{f"threshold: {phrase.text}": phrase.threshold for phrase in description.phrases},
        **{f"said as: {one.text}": ", ".join(one.pronunciations) for one in description.phrases},
        **{f"offset: {kind}": offset for kind, offset in description.decoding.offsets},
        "network_sha256": description.network_sha256,
        "verifier_sha256": description.verifier_sha256,
    }


def side_by_side(first: Description, second: Description) -> list[Row]:
    """Return every setting, hash and metric that either run has."""
    ours, theirs = _facts(first), _facts(second)
    return [Row(name, ours.get(name), theirs.get(name)) for name in ours | theirs]


def _shown(name: str, value: Value) -> str:
    if value is None:
        return "-"
    return str(value)[:_HASH_DIGITS] if name.endswith("sha256") else str(value)


def lines(rows: list[Row], first: str, second: str) -> Iterator[str]:
    """A table of what differs, and a count of what does not."""
    differing = [row for row in rows if row.first != row.second]
    if not differing:
        yield f"{first} and {second} are the same model, with the same record."
        return
    width = max(len(row.name) for row in differing) + 2
    for row in [Row("", first, second), *differing]:
        name = row.name.replace("_", " ").ljust(width)
        left, right = _shown(row.name, row.first), _shown(row.name, row.second)
        if len(left) <= _WIDEST:
            yield f"{name}{left:<{_WIDEST}}  {right}"
        else:
            yield from (name + left, " " * (width + _WIDEST + 2) + right)
    yield f"{len(rows) - len(differing)} other entries are the same."
