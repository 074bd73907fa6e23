"""Finds a sentence that sounds like another, which is another command or fills a slot otherwise."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import combinations, groupby
from typing import NamedTuple

from wakelamp.language import slots, word_graph
from wakelamp.language.word_graph import Slot, State, Value, Word

_MOST_STEPS = 2_000_000


class Reading(NamedTuple):
    wording: int  # its index
    words: tuple[Word, ...]

    @property
    def text(self) -> str:
        return " ".join(word.text for word in self.words)

    @property
    def slots(self) -> dict[str, Value]:
        return slots.values(word.slot for word in self.words)


class _Place(NamedTuple):
    """Where one reading of some sounds has come to."""

    wording: int
    sounds: tuple[str, ...]  # that are left of its latest word
    state: State  # after that word
    filled: tuple[Slot, ...]  # but for those that every other reading begins with too


_Places = dict[_Place, tuple[Word, ...]]  # each with the words that led to it


def _with_next_words(
    place: _Place, said: tuple[Word, ...], last: str, alike: Mapping[str, str]
) -> Iterator[tuple[_Place, tuple[Word, ...]]]:
    """A doubled phoneme is spoken once, even between two words."""
    yield place, said
    for word, target in () if place.sounds else place.state.arcs:
        filled = (*place.filled, word.slot) if word.slot else place.filled
        for one in word.pronunciations:
            _, *sounds = (sound for sound, _ in groupby([last, *(alike.get(x, x) for x in one)]))
            following = _Place(place.wording, (*sounds,), target, filled)
            yield from _with_next_words(following, (*said, word), last, alike)


def _without_common_slots(places: _Places) -> _Places:
    columns = zip(*(place.filled for place in places), strict=False)
    count = 0
    for count, column in enumerate([*columns, ()]):  # noqa: B007
        if len({*column}) != 1:
            break
    return {place._replace(filled=place.filled[count:]): said for place, said in places.items()}


def find(
    wordings: Sequence[tuple[str, State]], alike: Mapping[str, str]
) -> tuple[Reading, Reading] | None:
    """Each wording is its command's key and its graph. `alike` has a stand-in for each phoneme
    that counts as another. Raises ValueError if the wordings overlap in too many ways.

    It follows all readings of the same sounds together, so it never lists the sentences.
    """
    has_slots = [any(word.slot for word in word_graph.vocabulary(graph)) for _, graph in wordings]
    start = {_Place(at, (), graph, ()): () for at, (_, graph) in enumerate(wordings)}
    waiting: list[tuple[str, _Places]] = [("", dict(start))]
    seen, steps = set(), 0
    for last, reached in waiting:
        places = dict(
            one for at, said in reached.items() for one in _with_next_words(at, said, last, alike)
        )
        if (steps := steps + len(places)) > _MOST_STEPS:
            raise ValueError("they overlap in too many ways to be checked")
        whole = [one for one in places if not one.sounds and one.state.command is not None]
        for first, second in combinations(whole, 2):
            meanings = [
                (wordings[one.wording][0], slots.values(one.filled)) for one in (first, second)
            ]
            if meanings[0] != meanings[1]:
                return Reading(first.wording, places[first]), Reading(
                    second.wording, places[second]
                )
        by_sound: dict[str, _Places] = {}
        for place, said in places.items():
            if place.sounds:
                by_sound.setdefault(place.sounds[0], {})[
                    place._replace(sounds=place.sounds[1:])
                ] = said
        for sound, following in by_sound.items():
            own = {place.wording for place in following}
            if len({wordings[at][0] for at in own}) > 1 or any(has_slots[at] for at in own):
                kept = _without_common_slots(following)
                if (key := (sound, frozenset(kept))) not in seen:
                    seen.add(key)
                    waiting.append((sound, kept))
    return None
