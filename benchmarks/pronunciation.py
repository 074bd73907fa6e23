"""`python -m benchmarks.pronunciation`: guesses at held-out CMUdict words, beside espeak-ng's."""

import sys
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Annotated

import typer
from rapidfuzz.distance import Levenshtein

from wakelamp.commands import emit, new_application, options, run
from wakelamp.language import cmudict, g2p
from wakelamp.language.phrases import Pronunciation
from wakelamp.language.pronounce import from_ipa, ipa

application = new_application()


@dataclass(frozen=True)
class Errors:
    """Shares, against whichever of a word's pronunciations is nearest. Stress does not count."""

    word_error: float
    phoneme_error: float


def held_out_words() -> list[str]:
    return [word for word, _ in cmudict.entries() if word.isalpha() and cmudict.is_held_out(word)]


def names_among(words: Sequence[str], word_list: Path) -> list[str]:
    """CMUdict has no capitals. A name is a word that the list has only with a first capital."""
    listed = set(word_list.read_text(encoding="utf-8").split())
    return [word for word in words if word.title() in listed and word not in listed]


def errors(words: Sequence[str], guesses: Sequence[Pronunciation]) -> Errors:
    nearest = [
        min((Levenshtein.distance(guess, said), len(said)) for said in map(str.split, entries))
        for entries, guess in zip(map(cmudict.look_up, words), guesses, strict=True)
    ]
    edits, lengths = zip(*nearest, strict=True)
    return Errors(sum(map(bool, edits)) / len(words), sum(edits) / sum(lengths))


def compare(words: list[str], model: Path = g2p.MODEL) -> dict[str, Errors]:
    return {
        "Wakelamp": errors(words, [g2p.guess(word, model) for word in words]),
        "espeak-ng": errors(words, [*map(from_ipa, ipa(words))]),
    }


@application.command()
def main(
    word_list: Annotated[
        Path, typer.Argument(metavar="WORDS", help="English words, with capitals.")
    ],
    *,
    model: Annotated[Path, typer.Option(help="What training/recipes/g2p.py wrote.")] = g2p.MODEL,
    as_json: options.Json = False,
) -> None:
    """Measure word and phoneme error on the words that training left out."""
    words = held_out_words()
    for kind, chosen in {"names": names_among(words, word_list), "words": words}.items():
        for engine, found in compare(chosen, model).items():
            line = (
                f"{engine}, {len(chosen):,} {kind}: {found.word_error:.1%} of words wrong, "
                f"{found.phoneme_error:.1%} of phonemes"
            )
            record = {"engine": engine, "kind": kind, "count": len(chosen), **asdict(found)}
            emit(record, line, as_json=as_json)


if __name__ == "__main__":
    sys.exit(run(application, sys.argv[1:], "python -m benchmarks.pronunciation"))
