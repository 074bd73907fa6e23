"""Assigns whole speakers to train, train-dev, dev and test, and finds what leaks between them."""

import hashlib
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

from wakelamp.errors import InputError
from wakelamp.recordings import dataset, duplicates
from wakelamp.recordings.dataset import SPLITS, Clip, Dataset, Split, identity
from wakelamp.support.storage import write_all
from wakelamp.support.text import plain

Shares = Mapping[Split, float]
SHARES: Shares = dict(zip(SPLITS, (55, 15, 15, 15), strict=True))

_TESTING = ("dev", "test")
_TAG_WEIGHT = 0.1  # beside the number of phrases and the hours of background, which come first

_Group = list[Clip]
_Amounts = defaultdict[str, float]


def _groups(clips: Sequence[Clip]) -> list[_Group]:
    """Return each speaker's clips. A clip with no speaker is a group by itself."""
    groups = defaultdict(list)
    for clip in clips:
        groups[(identity(clip.speaker), "") if clip.speaker else ("", clip.id)].append(clip)
    return list(groups.values())


def leaks(clips: Sequence[Clip]) -> Iterator[str]:
    """Yield a sentence for each speaker, and each recording, that is in two splits."""
    placed = [clip for clip in clips if clip.split]
    for group in _groups(placed):
        splits = [split for split in SPLITS if any(clip.split == split for clip in group)]
        if len(splits) > 1:
            yield (
                f'The speaker "{group[0].speaker}" is in {" and ".join(splits)}. '
                "Run `wakelamp data split --again`."
            )
    index = duplicates.Index(len(placed))
    for clip in placed:
        for copy in index.copies(clip):
            if copy.split != clip.split:
                yield (
                    f"{copy.id} in {copy.split} and {clip.id} in {clip.split} are one recording. "
                    "Remove one with `wakelamp data remove --clip`."
                )
        index.add(clip)


def _attributes(clip: Clip) -> set[str]:
    return {plain(attribute) for attribute in (*clip.tags, clip.microphone) if attribute}


def _has_phrases(group: _Group) -> bool:
    return any(clip.labels != () for clip in group)


def _amounts(group: _Group) -> _Amounts:
    """How much the clips hold of each thing that the splits should share out alike."""
    amounts: _Amounts = defaultdict(float)
    for clip in group:
        if clip.labels == ():
            amounts["background"] += clip.duration_s
        else:
            amounts["phrases"] += 1
            for attribute in _attributes(clip):
                amounts[f"attribute {attribute}"] += 1
    return amounts


def _assign(groups: list[_Group], shares: Shares, seed: int) -> Iterator[tuple[_Group, Split]]:
    """Put each group that has no split where it upsets the shares least, the largest first."""
    totals = _amounts([clip for group in groups for clip in group])
    held: dict[Split, _Amounts] = {split: defaultdict(float) for split in SPLITS}
    waiting = []
    for group in groups:
        split = next((clip.split for clip in group if clip.split), None)
        parts = {key: amount / (totals[key] or 1) for key, amount in _amounts(group).items()}
        # Clips of one size come in an order that only the seed and their sound decide.
        first = min(clip.sha256 or "" for clip in group)
        order = hashlib.sha256(f"{seed} {first}".encode()).digest()
        size = parts.get("phrases", parts.get("background", 0))
        waiting.append(((not split, "phrases" not in parts, -size, order), group, split, parts))
    waiting.sort(key=lambda entry: entry[0])
    left = sum("phrases" in parts for *_, parts in waiting)
    for _, group, fixed, parts in waiting:
        choices = list(shares)
        if "phrases" in parts:
            empty = [split for split in shares if not held[split]["phrases"]]
            choices, left = (empty if len(empty) >= left else choices), left - 1
        split = fixed or min(choices, key=lambda one: _imbalance(held[one], parts) / shares[one])
        for key, part in parts.items():
            held[split][key] += part
        yield group, split


def _imbalance(held: _Amounts, parts: Mapping[str, float]) -> float:
    """How much the sum of a split's squared parts would grow. It is least when all are even."""
    return sum(
        part * (2 * held[key] + part) * (_TAG_WEIGHT if key.startswith("attribute") else 1)
        for key, part in parts.items()
    )


def _pools(
    data: Dataset, groups: list[_Group], shares: Shares, target: str | None
) -> list[tuple[list[_Group], Shares]]:
    """Return the speakers that are assigned together, and the splits that they are assigned to."""
    if target is None:
        return [(groups, shares)]
    kinds = defaultdict(list)
    for group in groups:
        is_target = any(plain(target) in _attributes(clip) for clip in group)
        kind = "target" if is_target else "others" if _has_phrases(group) else "background"
        kinds[kind].append(group)
    if not kinds["target"]:
        raise InputError(
            f'--target "{target}": no clip of {data.folder} has that tag or microphone. '
            "`wakelamp data summary` lists them."
        )
    testing = {split: share for split, share in shares.items() if split in _TESTING}
    training = {split: share for split, share in shares.items() if split not in _TESTING}
    return [(kinds["target"], testing), (kinds["others"], training), (kinds["background"], shares)]


def _check_enough(data: Dataset, groups: list[_Group], shares: Shares) -> None:
    speaking = sum(map(_has_phrases, groups))
    if 0 < speaking < len(shares) or (groups and not shares):
        raise InputError(
            f"{data.folder}: has too few speakers ({speaking}) for {', '.join(shares) or 'these'}, "
            "since no voice may be in two splits. Record more people, or leave a split out with a "
            "0 in --shares."
        )


def split(data: Dataset, shares: Shares, seed: int, target: str | None, *, again: bool) -> Dataset:
    """Give every clip a split. A speaker who has one keeps it, unless this is to begin `again`."""
    cleared = [replace(clip, split=None) if again else clip for clip in data.clips]
    wanted = {split: share for split, share in shares.items() if share}
    assigned: dict[str, Clip] = {}
    for groups, among in _pools(data, _groups(cleared), wanted, target):
        _check_enough(data, groups, among)
        for group, chosen in _assign(groups, among, seed):
            assigned |= {clip.id: replace(clip, split=clip.split or chosen) for clip in group}
    clips = tuple(assigned[clip.id] for clip in data.clips)
    if leak := next(leaks(clips), None):
        raise InputError(f"{data.folder}: was not split. {leak}")
    moving = [(old, new) for old, new in zip(data.clips, clips, strict=True) if old != new]
    # In two passes, so that a kill cannot leave a speaker in an old split and in a new one.
    unsplit = [replace(old, split=None) for old, _ in moving if old.split]
    write_all(map(dataset.notes_file, [*unsplit, *(new for _, new in moving)]))
    return replace(data, clips=clips)
