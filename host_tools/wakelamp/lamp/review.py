"""What a maker should know of a name before building: how it is said, and how well it should do."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Literal

from wakelamp.errors import InputError
from wakelamp.lamp import names
from wakelamp.language import pronounce
from wakelamp.language.languages import ENGLISH
from wakelamp.language.neighbours import neighbours
from wakelamp.language.phrases import Pronunciation
from wakelamp.language.pronounce import Pronouncer, Spoken, joined
from wakelamp.language.respelling import respell

Grade = Literal["good", "fair", "weak", "refused"]

# A rule of thumb: none of these is fitted to measured misses or false switches.
GOOD_PHONEMES = 6
GOOD_SYLLABLES = 3  # with these, one phoneme fewer will do
FAIR_PHONEMES = 4
GOOD_PER_MILLION = 50  # uses of the name, or of what is one phoneme from it, in a million words
FAIR_PER_MILLION = 500

_LISTED = 6
_RAREST_LISTED_PER_MILLION = 0.2
_GREETINGS = ("Hey", "Hello")


@dataclass(frozen=True)
class Review:
    name: str
    grade: Grade = "refused"
    refusal: str | None = None
    variants: tuple[Spoken, ...] = ()  # none if it cannot be pronounced
    guesses: tuple[str, ...] = ()  # its words whose reading is one
    near_per_million: float | None = None
    sounds_like: tuple[str, ...] = ()
    better: str | None = None


def grade(usual: Pronunciation, near_per_million: float) -> Grade:
    """Long names that ordinary English seldom comes near do best."""
    if len(usual) < FAIR_PHONEMES or near_per_million > FAIR_PER_MILLION:
        return "weak"
    is_long = len(usual) + (pronounce.syllables(usual) >= GOOD_SYLLABLES) >= GOOD_PHONEMES
    return "good" if is_long and near_per_million <= GOOD_PER_MILLION else "fair"


def _review(name: str, pronouncer: Pronouncer, others: Sequence[str]) -> Review:
    label, found = names.quoted(name), Review(name)
    try:
        said = names.pronounced(label, name, pronouncer)
        is_english = pronouncer.language == ENGLISH
        near = neighbours(said.pronunciations) if is_english else {}
        own_words = pronounce.keys(name)
        common = (text for text, uses in near.items() if uses >= _RAREST_LISTED_PER_MILLION)
        found = Review(
            name,
            variants=said.variants,
            guesses=tuple(said.guesses),
            near_per_million=round(sum(near.values()), 1) if is_english else None,
            sounds_like=tuple(text for text in common if set(text.split()) - own_words)[:_LISTED],
        )
        names.check_long_enough(label, said, pronouncer)
        for other in others:
            names.check_apart(label, said, names.quoted(other), pronouncer.pronounce(other))
    except InputError as error:
        return replace(found, refusal=str(error))
    # Only English has a list of common words, and without one no name can be called good.
    uses = sum(near.values()) if is_english else FAIR_PER_MILLION
    return replace(found, grade=grade(said.pronunciations[0], uses))


def _better(found: Review, pronouncer: Pronouncer, others: Sequence[str]) -> str | None:
    if found.grade in ("good", "fair") or not found.variants:
        return None
    if pronounce.words(found.name)[0].title() in _GREETINGS:
        return None
    longer = (names.greeted(greeting, found.name) for greeting in _GREETINGS)
    return next(
        (one for one in longer if _review(one, pronouncer, others).grade in ("good", "fair")), None
    )


def review(texts: Sequence[str], pronouncer: Pronouncer, *, share_a_lamp: bool) -> list[Review]:
    """Review each name. Those that share a lamp must also differ from one another."""
    reviews: list[Review] = []
    for name in texts:
        others = [one.name for one in reviews if share_a_lamp and not one.refusal]
        found = _review(name, pronouncer, others)
        reviews.append(replace(found, better=_better(found, pronouncer, others)))
    return reviews


def reason(found: Review) -> str:
    """Say why a name has its grade."""
    if found.refusal:
        return found.refusal
    usual = joined(found.variants[0])
    size = f"{len(usual)} sounds in {pronounce.syllables(usual)} syllables"
    if found.near_per_million is None:
        return f"{size}; words that come close are known only in English"
    return f"{size}; {found.near_per_million:,.0f} in a million spoken words sound like it"


def record(found: Review) -> dict[str, object]:
    """Return a review as `names --json` prints it."""
    said = [
        {"phonemes": " ".join(joined(one)), "respelling": respell(one)} for one in found.variants
    ]
    fields = {key: value for key, value in vars(found).items() if key != "variants"}
    return fields | {"pronunciations": said}
