"""What synthetic voices say to lamps of ten names, and how it gets into the data folder."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path

from benchmarks.data import number_lines
from benchmarks.data.utterances import LEAD_S, TAIL_S, Clip
from wakelamp import audio
from wakelamp.engine.frontend import Samples
from wakelamp.language import pronounce

# Each lamp's name, and two that sound like it.
NAMES = {
    "Robert": ("Roger", "Rupert"),
    "Lena": ("Linda", "Nina"),
    "Alice": ("Alan", "Alex"),
    "Christopher": ("Christian", "Christina"),
    "Oscar": ("Oliver", "Austin"),
    "Mister Bright": ("Mister Brown", "Mister White"),
    "Jennifer": ("Jessica", "Jenny"),
    "Matilda": ("Melinda", "Matthew"),
    "Gordon": ("Jordan", "Gloria"),
    "Sophie": ("Sonia", "Toby"),
}
FREE_PHRASES = "good morning", "good morning kitchen"  # one lamp listens for both
VOICES = 6  # higher numbers are blends of two, at other speeds
_OWN_TAKES = 60
_EVERYDAY_NAMES = 2  # that each everyday wording is said to

PLAIN, OTHER_WORDS, LIKE_NAME = "Plain command", "Name with other words", "Like name"
IN_CONTEXT, NO_NAME, NESTED = "Command in context", "No name", "Phrase that begins another"
EVERYDAY, OTHER_ASSISTANT, OWN = "Everyday wording", "Another assistant", "The lamp's own command"

Say = Callable[[str, int], Samples]  # takes the text and the voice's number


@dataclass(frozen=True)
class Line:
    group: str
    parts: tuple[str, ...]  # each is synthesised alone
    wanted: tuple[str, ...] = ()
    pause_s: float = LEAD_S + TAIL_S  # between the parts' speech

    @property
    def text(self) -> str:
        return f" ({self.pause_s:.2g} s) ".join(self.parts)


_PLAIN = {
    "NAME, turn on": "on",
    "NAME, turn off": "off",
    "NAME turn on the light": "on",
    "NAME turn off the lights": "off",
    "NAME, lights on": "on",
    "NAME, switch off": "off",
    "NAME, turn it off": "off",
    "hey NAME, turn on": "on",
    "NAME turn on please": "on",
    "NAME, brighter": "brighter",
    "NAME, dimmer": "dimmer",
}
_OTHER_WORDS = (
    "NAME", "NAME, turn around", "NAME, hang on", "NAME, come on", "NAME, turn up",
    "NAME turned off the road", "NAME, turn off the TV", "NAME turned on the radio",
    "NAME, don't turn on", "NAME, don't turn off the light", "come on, NAME",
)  # fmt: skip
_LIKE_NAMES = "LIKE1, turn on", "LIKE1 turn off", "LIKE2 turn on", "LIKE2, turn off"
_OTHER_ASSISTANTS = "Alexa, turn on the light", "hey Google, turn off the lights"
# A language model wrote these with no sight of the lamp's templates.
_EVERYDAY = Path(__file__).with_name("everyday.tsv").read_text(encoding="utf-8").splitlines()
_ASIDE = "no, I mean that one"

LINES = (
    *(Line(PLAIN, (text,), (action,)) for text, action in _PLAIN.items()),
    Line(IN_CONTEXT, ("NAME", "turn on"), ("on",), 0.7),
    Line(IN_CONTEXT, ("NAME", "turn off the light"), ("off",), 2.8),
    Line(IN_CONTEXT, ("NAME, turn off", _ASIDE), ("off",), 1),
    Line(IN_CONTEXT, (_ASIDE, "NAME, turn on"), ("on",)),
    Line(IN_CONTEXT, ("NAME turn off NAME turn on",), ("off", "on")),
    *(Line(OTHER_WORDS, (text,)) for text in _OTHER_WORDS),
    *(Line(LIKE_NAME, (text,)) for text in _LIKE_NAMES),
    *(Line(NO_NAME, (text,)) for text in ("turn on", "turn on the office lights")),
    *(Line(OTHER_ASSISTANT, (text,)) for text in _OTHER_ASSISTANTS),
    *(
        Line(EVERYDAY, (f"{text}.",), (action,))
        for action, text in (x.split("\t") for x in _EVERYDAY)
    ),
    Line(OWN, ("Robert, turn off",), ("off",)),
    *(Line(NESTED, (text,), (text,)) for text in FREE_PHRASES),
)
_NAMED = [*dict.fromkeys(p for line in LINES for p in line.parts if re.search("NAME|LIKE", p))]


def _readings(name: str | None) -> Iterator[tuple[Line, list[str], int]]:
    """Yield each line with its texts and a voice. Synthesis is slow, so what holds a name has one
    voice, which moves on with the name and with the sentence. The rest has them all."""
    for line in LINES:
        if (line.group == NESTED) != (name is None):
            continue
        if line.group == OWN:
            yield from ((line, [*line.parts], at) for at in range(_OWN_TAKES * (name == "Robert")))
            continue
        named = [part for part in line.parts if part in _NAMED]
        if name and named:
            first, second = NAMES[name]
            texts = [
                part.replace("NAME", name).replace("LIKE1", first).replace("LIKE2", second)
                for part in line.parts
            ]
            turn = [*NAMES].index(name) + _NAMED.index(named[0])
            if line.group != EVERYDAY or turn % (len(NAMES) // _EVERYDAY_NAMES) == 0:
                yield line, texts, turn % VOICES
        else:
            yield from ((line, [*line.parts], voice) for voice in range(VOICES))


def take_path(root: Path, text: str, voice: int) -> Path:
    return root / "synthetic" / f"{re.sub(r'[^a-z]', '-', text.lower())}-{voice}.wav"


def clips(root: Path, name: str | None) -> list[Clip]:
    """Return what is played to the lamp of a name, or with None to that of the free phrases."""
    found = []
    for line, texts, voice in _readings(name):
        silence_s = max(0, line.pause_s - LEAD_S - TAIL_S)
        takes = tuple(take_path(root, text, voice) for text in texts)
        found.append(Clip(line.text, takes, line.wanted, (silence_s, silence_s)))
    return found


def record(root: Path, say: Say) -> Iterator[Path]:
    """Write each take that is missing, and yield its path."""
    readings = (one for name in (*NAMES, None) for one in _readings(name))
    takes = [(text, voice) for _, texts, voice in readings for text in texts]
    for text, voice in (*((one.text, one.voice) for one in number_lines.LINES), *takes):
        if not (path := take_path(root, text, voice)).exists():
            path.parent.mkdir(exist_ok=True)
            audio.write(partial := path.with_suffix(".partial"), say(text, voice))
            yield partial.replace(path)


def record_with_kokoro(root: Path) -> Iterator[Path]:
    """Record with the voices that training never hears."""
    from wakelamp_training.synthesis.prompts import Prompt
    from wakelamp_training.synthesis.voices import RESERVED, Kokoro

    kokoro = Kokoro(reserved=True)

    def say(text: str, voice: int) -> Samples:
        first, turn = RESERVED[voice % VOICES], voice // VOICES
        accent = "en-gb-x-rp" if first.startswith("b") else "en-us"
        ipa = ", ".join(pronounce.ipa(text.lower().rstrip(".").split(", "), accent))
        blend = (
            {first: 0.6, RESERVED[(voice + turn % 5 + 1) % VOICES]: 0.4} if turn else {first: 1.0}
        )
        return kokoro.say_as(Prompt(text, f"{ipa}."), blend, (1, 0.9, 1.1)[turn % 3])

    return record(root, say)
