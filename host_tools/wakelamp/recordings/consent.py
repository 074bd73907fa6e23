"""What counts as consent. No list of refusals can be complete, so only a clear yes does."""

import re
from collections.abc import Iterable, Iterator, Sequence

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
_MARKS = " ,;:/().#-"
# A reference is made of numbers, such as 7 or AB-12, and of these words. Any other word might take
# the yes back.
_REFERENCE = re.compile(
    r"(?>\b(?:(?:(?!n[oa])[a-z]{1,2}-?)?\d+(?:st|nd|rd|th|t\d+|[a-z])?|no(?=\.? ?\d)|nr|number"
    r"|ref|reference|id|form|consent|signed|written|verbal(?:ly)?|oral(?:ly)?|e-?mail|phone|paper"
    r"|online|person|writing|on|in|by|via|jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|may"
    r"|june?|july?|aug(?:ust)?|sep(?:tember)?|oct(?:ober)?|nov(?:ember)?|dec(?:ember)?)"
    rf"\b[{_MARKS}]*)+"
)
_NO_AFTER_A_NUMBER = re.compile(rf"\d[{_MARKS}]*no\b")  # there it does not stand for "number"
_DATE = re.compile(r"^\d{4}-\d\d-\d\d: ")  # which `record` puts in front of what it stores
_WORDLESS = {"x", BLANK}


def is_reference(text: str) -> bool:
    spelt = plain(text).lstrip(_MARKS)
    return bool(_REFERENCE.fullmatch(spelt)) and not _NO_AFTER_A_NUMBER.search(spelt)


def _word(text: str) -> bool | None:
    word = plain(text).rstrip(".!")
    return True if word in _AGREES else False if word in _REFUSES else tables.boolean(word)


def _wildcards(text: str, patterns: Iterable[str]) -> Iterator[tuple[str, ...]]:
    """For each pattern that fits the text, yield what its stars stand for."""
    for pattern in patterns:
        spelt = "(.*)".join(map(re.escape, plain(pattern or BLANK).split("*")))
        if found := re.fullmatch(spelt, plain(text) or BLANK):
            yield found.groups()


def _is_declared_yes(text: str, patterns: Iterable[str]) -> bool:
    """Here a star stands for a reference alone, so that "form *" is not "form 9 - withdrawn"."""
    return any(all(map(is_reference, filter(None, parts))) for parts in _wildcards(text, patterns))


def with_reference(text: str | None) -> str:
    """Return a yes, beside this text if that is plainly a reference."""
    return f"{YES}: {text}" if text and is_reference(text) else YES


def of_cell(text: str, yes: Iterable[str] = (), no: Iterable[str] = ()) -> str | None:
    """Return an answer as it is stored, or None if it is unclear. The user declared `yes`, `no`."""
    if _word(text) is False or [*_wildcards(text, no)]:
        return NO
    if _word(text):
        return YES
    parts = re.fullmatch(r"([^\W\d]+)[\s,;:.(\N{EN DASH}-]+(.+?)\)?", text.strip())
    if parts and _word(parts[1]) and is_reference(parts[2]):
        return with_reference(parts[2])
    return f"{YES}: {text or BLANK}" if _is_declared_yes(text, yes) else None


def of_option(text: str) -> str:
    """--consent says how the speaker agreed, so there a reference alone is a yes."""
    text = text.strip()
    if answer := of_cell(text, yes=[text] if is_reference(text) else []):
        return answer
    if text.lower().startswith(f"{YES}:"):
        return f"{YES}: {text[len(YES) + 1 :].strip()}"
    raise InputError(
        f'--consent "{text}": is not a clear yes or no. If they agreed, give "{YES}: {text}".'
    )


def of_stored(stored: str, yes: Sequence[str]) -> str | None:
    """Return the yes that replaces an unclear stored consent, if `yes` declares it to be one."""
    undated = _DATE.sub("", stored)
    words = undated.removeprefix(f"{YES}: ")
    if _word(words) is False or not any(_is_declared_yes(text, yes) for text in (words, stored)):
        return None
    return f"{stored.removesuffix(undated)}{YES}: {words or BLANK}"


def is_yes(stored: str, *, is_confirmed: bool) -> bool:
    """Whether a stored consent is a clear yes.

    An earlier import let a star stand for any words, and stored "yes: form 9 - withdrawn". So words
    after "yes:" count only if they are confirmed, or were typed for `record`, which takes no star.
    """
    text = _DATE.sub("", stored)
    is_recorded = text != stored
    if text.startswith(f"{YES}: "):
        words = plain(text.removeprefix(f"{YES}: "))
        return is_confirmed or is_recorded or is_reference(words) or words in _WORDLESS
    if text == STATEMENT or (is_recorded and is_reference(text)):
        return True
    return of_cell(text) not in (None, NO)
