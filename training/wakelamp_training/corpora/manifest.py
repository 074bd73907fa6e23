"""Lists the real speech under a folder. Each corpus's recipe runs once, and the list is kept."""

import lzma
from collections.abc import Sequence
from pathlib import Path

from pydantic import TypeAdapter

from wakelamp.audio.folders import files_under
from wakelamp.errors import InputError
from wakelamp.support.cache import cached_file
from wakelamp_training import sources
from wakelamp_training.corpora import (
    an4,
    arctic,
    common_voice,
    librispeech,
    speech_commands,
    speechocean,
    utterance,
    vcc,
)
from wakelamp_training.corpora.utterance import Utterance
from wakelamp_training.progress import say

# For each corpus, the names of the utterances in the shipped model's speech: see recipes/pin.py.
PINNED = Path(__file__).with_name("pinned")
_RECIPES = librispeech, common_voice, speechocean, speech_commands, an4, arctic, vcc
_MANIFEST = TypeAdapter(list[Utterance])


def find(folder: Path) -> list[Utterance]:
    """Return the manifest of every known corpus under a folder."""
    files = files_under(folder.absolute())
    stamps = [f"{path} {path.stat().st_mtime_ns}" for path in files]
    key = _RECIPES, utterance, sources, utterance.TRANSCRIPTS.read_bytes(), repr(stamps)

    def listed() -> bytes:
        return _MANIFEST.dump_json([one for recipe in _RECIPES for one in recipe.utterances(files)])

    path = cached_file("manifests", key, lambda file: file.write(listed()))
    if not (found := _MANIFEST.validate_json(path.read_bytes())):
        raise InputError(
            f"{folder} holds no speech. Give a folder with LibriSpeech's layout somewhere under "
            "it: SPEAKER/CHAPTER/SPEAKER-CHAPTER-0000.flac, beside a .trans.txt file."
        )
    return found


def pinned(utterances: Sequence[Utterance]) -> list[Utterance]:
    """Keep those that their corpus's pinned manifest lists, and say how many of each are there."""
    present, wanted = {(one.corpus, one.name) for one in utterances}, set[tuple[str, str]]()
    for path in sorted(PINNED.glob("*.xz")):
        own = {(path.stem, name) for name in lzma.decompress(path.read_bytes()).decode().split()}
        say(f"{path.stem}: {len(own & present):,} of the {len(own):,} pinned utterances.")
        wanted |= own
    if not wanted & present:
        raise InputError("None of this speech is in a pinned manifest. Leave out --pinned.")
    return [one for one in utterances if (one.corpus, one.name) in wanted]
