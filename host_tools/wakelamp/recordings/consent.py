"""What counts as consent. No list of refusals can be complete, so only a clear yes does."""

import re
from collections.abc import Iterable

from wakelamp.errors import InputError
from wakelamp.support import tables
from wakelamp.support.text import plain

YES, NO = "yes", "no"  # as they are stored. A reference follows a yes: "yes: form 7".
STATEMENT = "My voice may be recorded, kept, and used to train and test a voice switch."
BLANK = "(blank)"  # how a user names an empty cell

_AGREES = {"agree", "agreed", "agrees", "consented", "consents", "given", "granted", "opted in"}
_REFUSES = {
    "declined",
    "denied",
    "none",
    "opted out",
    "refused",
    "revoked",
    "withdrawn",
    "withdrew",
}
# A reference is made of numbers and of these words. Any other word might take the yes back.
_REFERENCE = re.compile(
    r"(?:\b(?:[a-z]?\d+(?:st|nd|rd|th|[a-z])?|no(?=\.? ?\d)|nr|number|ref|reference|id|form"
    r"|consent|signed|written|verbal(?:ly)?|oral(?:ly)?|e-?mail|phone|paper|online|person|writing"
    r"|on|in|by|via|jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|may|june?|july?|aug(?:ust)?"
    r"|sep(?:tember)?|oct(?:ober)?|nov(?:ember)?|dec(?:ember)?)\b[ ,;:/().#-]*)+"
)


def _is_reference(text: str) -> bool:
    return bool(_REFERENCE.fullmatch(plain(text).lstrip("#")))


def _word(text: str) -> bool | None:
    word = plain(text).rstrip(".!")
    return True if word in _AGREES else False if word in _REFUSES else tables.boolean(word)


def _matches(text: str, patterns: Iterable[str]) -> bool:
    """In a pattern, * stands for any text."""
    spelt = (".*".join(map(re.escape, plain(pattern or BLANK).split("*"))) for pattern in patterns)
    return any(re.fullmatch(pattern, plain(text) or BLANK) for pattern in spelt)


def with_reference(text: str | None) -> str:
    """Return a yes, beside this text if that is plainly a reference."""
    return f"{YES}: {text}" if text and _is_reference(text) else YES


def of_cell(text: str, yes: Iterable[str] = (), no: Iterable[str] = ()) -> str | None:
    """Return an answer as it is stored, or None if it is unclear. The user declared `yes`, `no`."""
    if _word(text) is False or _matches(text, no):
        return NO
    if _word(text):
        return YES
    parts = re.fullmatch(r"([^\W\d]+)[\s,;:.(\N{EN DASH}-]+(.+?)\)?", text.strip())
    if parts and _word(parts[1]) and _is_reference(parts[2]):
        return with_reference(parts[2])
    return f"{YES}: {text or BLANK}" if _matches(text, yes) else None


def of_option(text: str) -> str:
    """--consent says how the speaker agreed, so there a reference alone is a yes."""
    text = text.strip()
    if answer := of_cell(text, yes=[text] if _is_reference(text) else []):
        return answer
    if text.lower().startswith(f"{YES}:"):
        return f"{YES}: {text[len(YES) + 1 :].strip()}"
    raise InputError(
        f'--consent "{text}": is not a clear yes or no. If they agreed, give "{YES}: {text}".'
    )


def is_yes(stored: str | None) -> bool:
    """`record` puts the date in front."""
    text = re.sub(r"^\d{4}-\d\d-\d\d: ", "", stored or "")
    return text == STATEMENT or text.startswith(f"{YES}: ") or of_cell(text) not in (None, NO)
