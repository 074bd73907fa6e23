"""Lets a maker hear the phonemes that a lamp listens for."""

import subprocess
from collections.abc import Iterable, Iterator
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory

from wakelamp import audio
from wakelamp.audio import speak
from wakelamp.engine.frontend import SAMPLE_RATE, Samples
from wakelamp.errors import InputError
from wakelamp.language.phrases import Pronunciation
from wakelamp.language.pronounce import (
    OFTEN_UNSTRESSED,
    VOWELS,
    Pronouncer,
    Spoken,
    word_pronunciations,
)
from wakelamp.support import programs
from wakelamp.support.storage import write_outputs

MAX_LETTERS = 1000
_PAUSE = "pau pau"


def _phones(word: Pronunciation) -> Iterator[str]:
    """Say AH as in "cut" where it must take the stress, and otherwise as in "sofa"."""
    has_stress = bool(VOWELS.intersection(word) - OFTEN_UNSTRESSED)
    for phoneme in word:
        yield "ax" if phoneme == "AH" and has_stress else phoneme.lower()
        has_stress |= phoneme in VOWELS


@cache
def _for_flite(word: str | Pronunciation) -> str | Pronunciation:
    """A word stays spelt if flite reads it rightly, since only its dictionary knows the stress."""
    if not isinstance(word, str):
        return word
    known = word_pronunciations(word)
    read = tuple("AH" if phone == "ax" else phone.upper() for phone in speak.phones(word))
    return word if read in known else known[0]


def _entry(word: str | Pronunciation) -> tuple[str, str]:
    """Return a spelling for flite, and any entry that its dictionary needs for that."""
    if isinstance(word, str):
        return word, ""
    phones = [*_phones(word)]
    spelling = f"zaza{'a'.join(phones)}"
    stressed = (
        "ax0" if phone == "ax" else phone + "1" * (phone.upper() in VOWELS) for phone in phones
    )
    return spelling, f"{spelling} : {' '.join(stressed)}\n"


def say(sentence: str, pronouncer: Pronouncer, voice: str = speak.VOICES[0]) -> Samples:
    """Speak a sentence with its names, numbers and initials read as a lamp reads them."""
    if len(sentence) > MAX_LETTERS:
        raise InputError(f"A sentence may have at most {MAX_LETTERS} letters. Split it up.")
    text, entries, rest = "", "", sentence
    for typed, words in pronouncer.read_aloud(sentence):
        reading = [_for_flite(word) for word in words if word]
        before, found, after = rest.partition(typed)
        if found and reading != [typed.lower()]:
            made = [*map(_entry, reading)]
            found = f" {' '.join(spelling for spelling, _ in made)}"
            entries += "".join(entry for _, entry in made)
        if found:
            text, rest = text + before + found.lower(), after  # flite spells out "Dmitri"
    return speak.say(text + rest, entries, voice)


def audition(variants: Iterable[Spoken], out: Path | None, *, play: bool) -> None:
    """Say each in turn, into a WAV file or through the loudspeaker."""
    programs.require(programs.FLITE)
    said = (" ".join(phone for word in one for phone in _phones(word)) for one in variants)
    phones = f"pau {f' {_PAUSE} '.join(said)} pau"
    with TemporaryDirectory(prefix="wakelamp-") as scratch:
        path = Path(scratch, "said.wav")
        command = ["flite", "-voice", "rms", "-p", phones, "-o", str(path)]
        subprocess.run(command, check=True, capture_output=True)
        if out:
            write_outputs({out: path.read_bytes()})
        if play:
            _play(audio.read(path), "--play", "Write a file with --out names.wav, and play that.")


def _play(samples: Samples, label: str, advice: str) -> None:
    try:
        import sounddevice  # it loads PortAudio, and opens every device once
    except OSError as error:
        raise InputError(f"{label} needs PortAudio, which is not installed. {advice}") from error
    try:
        sounddevice.play(samples, SAMPLE_RATE, blocking=True)
    except sounddevice.PortAudioError as error:
        raise InputError(f"{label}: no loudspeaker could be opened ({error}). {advice}") from error


def play_command(samples: Samples) -> None:
    _play(samples, "Playing the command", "Run `wakelamp doctor`, and check the loudspeaker.")
