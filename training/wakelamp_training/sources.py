"""Who made the data and the voices, and on what terms. All of them allow commercial use."""

from pathlib import Path

from pydantic import TypeAdapter, ValidationError

from wakelamp.errors import InputError
from wakelamp.lamp.model import Credit

CREDITS_FILE = "credits.json"
CREDITS = TypeAdapter(list[Credit])

LIBRISPEECH = Credit(
    title="LibriSpeech, with the labelled part of Libri-light",
    makers="V. Panayotov, G. Chen, D. Povey, S. Khudanpur; J. Kahn and others; LibriVox readers",
    licence="CC BY 4.0",
    url="https://www.openslr.org/12",
)
COMMON_VOICE = Credit(
    title="Common Voice",
    makers="Mozilla and its contributors",
    licence="CC0 1.0",
    url="https://commonvoice.mozilla.org",
)
SPEECHOCEAN = Credit(
    title="speechocean762",
    makers="J. Zhang and others, for SpeechOcean and Xiaomi",
    licence="CC BY 4.0",
    url="https://www.openslr.org/101",
)
SPEECH_COMMANDS = Credit(
    title="Speech Commands",
    makers="P. Warden, Google",
    licence="CC BY 4.0",
    url="https://arxiv.org/abs/1804.03209",
)
AN4 = Credit(
    title="AN4",
    makers="Carnegie Mellon University",
    licence="CMU's BSD-like licence",
    url="https://github.com/cmusphinx/an4",
)
ARCTIC = Credit(
    title="CMU Arctic",
    makers="J. Kominek and A. W. Black, Carnegie Mellon University",
    licence="CMU's BSD-like licence",
    url="http://festvox.org/cmu_arctic",
)
KATHLEEN = Credit(
    title="Kathleen",
    makers="Rhasspy",
    licence="CC0 1.0",
    url="https://github.com/rhasspy/dataset-voice-kathleen",
)
VCC = Credit(
    title="The Voice Conversion Challenge 2016",
    makers="T. Toda and others, from G. J. Mysore's DAPS recordings",
    licence="CC BY 4.0",
    url="https://doi.org/10.7488/ds/1575",
)
KOKORO = Credit(
    title="Kokoro-82M voices",
    makers="hexgrad",
    licence="Apache-2.0",
    url="https://huggingface.co/hexgrad/Kokoro-82M",
)
PIPER = Credit(
    title="Piper voices ljspeech and john",
    makers="B. Beattie, from LJ Speech (K. Ito) and LibriVox",
    licence="public domain",
    url="https://huggingface.co/rhasspy/piper-voices",
)
FLITE = Credit(
    title="Flite voices",
    makers="Carnegie Mellon University",
    licence="CMU's BSD-like licence",
    url="http://cmuflite.org",
)
CMUDICT = Credit(
    title="The CMU Pronouncing Dictionary",
    makers="Carnegie Mellon University",
    licence="BSD-2-Clause",
    url="https://github.com/cmusphinx/cmudict",
)


def of_folder(folder: Path, kind: str) -> list[Credit]:
    """A user's own audio is on the terms that its `credits.json` gives, if it has one."""
    path = folder / CREDITS_FILE
    if not path.exists():
        title = f"{kind}: {folder.resolve().name}"
        return [Credit(title=title, makers="unknown", licence="unknown", url="")]
    try:
        return CREDITS.validate_json(path.read_text(encoding="utf-8-sig"))
    except (ValidationError, UnicodeError) as error:
        raise InputError(
            f"{path} must be a JSON list of objects with title, makers, licence and url."
        ) from error
