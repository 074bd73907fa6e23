"""Tells when the names of folders cannot be trusted to be those of speakers."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterator

from wakelamp.errors import InputError
from wakelamp.recordings.dataset import identity

Folders = tuple[str, ...]  # those that a file lies in, from the outermost

# A folder with such a word is named for a time, a place, a device or what is said.
_NOT_A_PERSON = re.compile(
    r"(?<![^\W\d])(days?|tag|jour|week|sess(ions?)?|takes?|round|batch|part|run|visit|morning"
    r"|evening|(mon|tues|wednes|thurs|fri|satur|sun)day|train(ing)?|test(ing)?|valid(ation)?|old"
    r"|new|copy|living|\w*room|kitchen|office|home|car|near|far|quiet|noisy|clean|mic(rophone)?"
    r"|i?phone|android|laptop|lamp|turn|on|off|positives?|negatives?|commands?|clips|recordings"
    r"|audio|wavs?|raw|(fe)?male(?! ?\d)|men|women|adults|children|kids)(?![^\W\d])"
    r"|\d{4}[ .]\d\d?(?!\d)|\d\d?[ .]\d\d?[ .]\d\d|20\d\d[01]\d[0-3]\d"
)


def _doubts(trees: Collection[Folders], *, is_background: bool) -> Iterator[str]:
    firsts = {identity(folders[0]): folders[0] for folders in trees}
    for name, shown in firsts.items():
        if not is_background and _NOT_A_PERSON.search(name):
            yield f'"{shown}" does not look like a person'
        if (bare := re.sub(r"[ (]*\d+\)?$", "", name)) != name and bare in firsts:
            yield f'"{firsts[bare]}" and "{shown}" may be one person'
    holders = defaultdict(set)
    for first, *deeper in trees:
        for name in deeper:
            holders[name].add(first)
    for name, among in holders.items():
        first = min(among)
        # LibriSpeech numbers its speakers, and their chapters, and no two share a chapter.
        is_chapter = (first + name).isdecimal() and len(among) == 1
        rest, count = _NOT_A_PERSON.subn("", identity(name))
        if not is_chapter and (not count or any(map(str.isalpha, rest))):
            yield f'in {first}/{name}, the speaker may be "{first}" or "{name}"'


def check_speakers(trees: Collection[Folders], *, is_background: bool) -> None:
    """Refuse to take each file's outermost folder for its speaker, where that may be wrong."""
    if doubt := next(_doubts(sorted(set(trees)), is_background=is_background), None):
        raise InputError(
            f"The folders may not name the speakers: {doubt}. Say which do, with --speaker-level 1 "
            "for the outermost, 2 for those in them, and so on. Or use --table, --speaker or "
            "--no-speaker-folders."
        )
