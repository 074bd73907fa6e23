"""Reads the sheet that describes recordings, and overlooks nothing in it that bears on consent."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass, field
from pathlib import Path, PurePosixPath

from wakelamp.errors import InputError
from wakelamp.recordings import consent
from wakelamp.recordings.dataset import SPLITS
from wakelamp.support import tables
from wakelamp.support.text import plain

_OWN_COLUMNS = ("file", "speaker", "microphone", "said", "split")
_SPEAKER = re.compile(
    r"((speaker|participant|talker|person|subject|volunteer|sprecher|locuteur)(_s)?_?)?"
    r"(name|(?<=.)(id|code|number|no))?|who"
)
# A heading in which a yes surely means consent has one of these words, and no others but fillers.
_CONSENT = re.compile(
    "consent(ed|s|ement|imiento|imento)?|consenso|permission|agree[ds]?|opt(ed)?in"
    "|einwilligung|zustimmung|einverständnis|toestemming"
)
_FILLERS = re.compile(
    r"\b(y(es)? (or )?no?|ja? n(ein)?|true false|has|have|is|did|the|gave|gives?|given|granted"
    r"|obtained|received|informed|speaker|participant|s|status|to|use|record(ing)?)\b"
)
_REFERENCES = re.compile(r"\b(form|ref|reference|date|id|number)\b")
_REFUSAL = re.compile(
    r"withdr|opt(ed|s)?.?out|refus|declin|revok|asked.to|widerr|abgelehnt"
    r"|(\bnot|\bdont|n\Wt).(to.)?(be.)?(use|agree|want|keep|includ)",
    re.IGNORECASE,
)
_MENTION = re.compile(f"consen|permiss|einwillig|zustimm|{_REFUSAL.pattern}", re.IGNORECASE)
_TOPIC = re.compile(
    r"agree|einverst|opt(ed)?.?in|gdpr|dsgvo|rgpd|privacy|releas|waiver|au?th?ori[sz]|approv|allow"
    rf"|permit|exclu|delet|remov|\buse\b|usable|\bsigned|\bshare|{_MENTION.pattern}",
    re.IGNORECASE,
)
# Columns in which a no is known to describe the sound or the speaker.
_ATTRIBUTE = re.compile(
    r"child|adult|native|accent|male|lang|nois|music|whisper|far\b|clipp|quiet|loud|echo|reverb"
    r"|background|outdoor|indoor|hesita|mask|\btv\b|tags"
)


@dataclass
class Description:
    """What the rows of one file say."""

    cells: dict[str, str] = field(default_factory=dict)  # of `_OWN_COLUMNS`
    tags: list[str] = field(default_factory=list)
    answers: list[str] = field(default_factory=list)  # its consent cells, as they were typed
    references: list[str] = field(default_factory=list)  # such as a consent form's number


def _spelling(name: str) -> str:
    """A table may have a file's path or its name alone, in any case, and with either slash."""
    path = PurePosixPath(plain(name).replace("\\", "/")).as_posix()
    return path.lstrip("0") if path.isdecimal() else path  # a spreadsheet turns 007 into 7


def _spellings(path: Path) -> set[str]:
    parts = path.absolute().parts
    endings = [path.as_posix(), *("/".join(parts[at:]) for at in range(len(parts)))]
    endings += [ending.removesuffix(path.suffix) for ending in endings]
    return {_spelling(ending.replace("//", "/")) for ending in endings}


def _roles(table: tables.Table, unrelated: Collection[str]) -> dict[str, str]:
    """Return what each column holds: one of `_OWN_COLUMNS`, "consent", "reference" or "tag"."""
    roles = {}
    for column in table.headings:
        words = _FILLERS.sub("", column.replace("_", " "))
        roles[column] = column if column in _OWN_COLUMNS else "tag"
        subject = _REFERENCES.sub("", words).replace(" ", "")
        if column not in unrelated and _CONSENT.fullmatch(subject):
            roles[column] = "reference" if _REFERENCES.search(words) else "consent"
    if "consent" not in roles.values():  # "Consent form" alone must hold the answers
        roles = {key: "consent" if role == "reference" else role for key, role in roles.items()}
    names = sorted(filter(_SPEAKER.fullmatch, roles), key="name".__eq__)
    return roles | {names[0]: "speaker"} if names and "speaker" not in roles else roles


def _says_no(cells: Collection[str]) -> bool:
    return any(tables.boolean(cell) is False and cell != "0" for cell in cells) or (
        "0" in cells and {*cells} <= {"0", "1"}
    )


def _unread_consent(table: tables.Table, roles: dict[str, str]) -> Iterator[tuple[str, str]]:
    """Yield the kind and the name of each part that may hold a refusal which no row would give."""
    has_answers = "consent" in roles.values()
    if (_REFUSAL if has_answers else _TOPIC).search(table.tab):
        yield "tab", table.tab
    if _says_no(table.stray) or any(map(_MENTION.search, table.stray)):
        yield ("text under no heading", "unheaded") if roles else ("tab", table.tab)
    if any(map((_REFUSAL if has_answers else _MENTION).search, table.title)):
        yield "text above the headings", "title"
    for column in (column for column, role in roles.items() if role == "tag"):
        cells, heading = {row.text(column) for row in table.rows} - {""}, column.replace("_", " ")
        may_answer = not has_answers and not _ATTRIBUTE.search(heading) and _says_no(cells)
        if may_answer or (cells and _TOPIC.search(heading)) or any(map(_MENTION.search, cells)):
            yield "column", table.headings[column]


def _may_be_an_answer(reference: str) -> bool:
    """Words in a column of references may take the yes back, as "not signed" does."""
    has_words = any(map(str.isalpha, reference)) and not consent.is_reference(reference)
    return has_words or consent.of_cell(reference) == consent.NO


def _enter(row: tables.Row, role: str, column: str, heading: str, found: Description) -> None:
    cell = row.text(column)
    if role == "consent" or (role == "reference" and _may_be_an_answer(cell)):
        found.answers.append(cell)
    elif not cell or role == "file":
        return
    elif role == "reference":
        found.references.append(cell)
    elif column == "tags":
        found.tags[:0] = [tag.strip() for tag in re.split("[;,]", cell) if tag.strip()]
    elif role == "tag":
        found.tags.append(f"{plain(heading)}={cell}")
    elif role == "split" and tables.key(cell).replace("_", "-") not in SPLITS:
        raise InputError(f'{row.place}: split is "{cell}". Use {", ".join(SPLITS)}.')
    elif plain(found.cells.setdefault(role, cell)) != plain(cell):
        raise InputError(f"{row.place}: an earlier row gives this file another {role}. Keep one.")


def read(path: Path, files: Iterable[Path], unrelated: Iterable[str]) -> dict[Path, Description]:
    """Describe the files that have rows, on any tab. The `unrelated` parts are not on consent."""
    named, passed = defaultdict(list), {*map(tables.key, unrelated)}
    for file in files:
        for spelling in _spellings(file):
            named[spelling].append(file)
    described: dict[Path, Description] = defaultdict(Description)
    for table in tables.read_tabs(path, ["file"]):
        roles = _roles(table, passed)
        for kind, name in _unread_consent(table, roles):
            if tables.key(name) not in passed:
                part = f'{kind} "{name}"' if kind in {"tab", "column"} else kind
                raise InputError(
                    f"{path}: the {part} may say who does not consent. Give each file's answer, "
                    f'yes or no, in a column headed "consent". If that part refuses nothing more, '
                    f'add --not-consent "{name}".'
                )
        for row in table.rows:
            name = row.text("file")
            if len(found := named[_spelling(name)]) != 1:
                cause = "several recordings have" if found else "no recording has"
                raise InputError(
                    f'{row.place}: {cause} the name "{name}". Give its path within the folder.'
                )
            for column, role in roles.items():
                _enter(row, role, column, table.headings[column], described[found[0]])
    return dict(described)
