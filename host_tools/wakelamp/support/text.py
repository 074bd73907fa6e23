"""Users' text: its one spelling, and how it is shown."""

import unicodedata
from collections.abc import Sequence


def plain(text: str) -> str:
    """Return words as labels and detections spell them: in lower case, with single spaces."""
    return " ".join(unicodedata.normalize("NFC", text).lower().split())


def one_line(text: str) -> str:
    """Escape line breaks, terminal codes and undecodable bytes, which file names may hold."""
    return "".join(letter if letter.isprintable() else ascii(letter)[1:-1] for letter in text)


def encodable(text: str) -> str:
    """Escape the bytes of a file's name that are not UTF-8, as an old archive leaves them."""
    return text.encode(errors="backslashreplace").decode()


def listing(items: Sequence[str], most: int) -> str:
    """Join the first few, and count the rest."""
    more = f" and {len(items) - most} more" if len(items) > most else ""
    return ", ".join(items[:most]) + more
