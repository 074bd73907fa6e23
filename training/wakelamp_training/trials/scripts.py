"""Writes what spliced and synthetic voices say to a lamp: commands, and things that are none."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import Enum, auto
from functools import cache
from itertools import chain, permutations

import numpy as np

from wakelamp.lamp.commands import LISTS, USUAL, AllCommands
from wakelamp.language import pronounce, sentences, templates, word_graph
from wakelamp.language.numbers import cardinal
from wakelamp.language.word_graph import State
from wakelamp_training.sampling import pick
from wakelamp_training.synthesis.near_misses import Words
from wakelamp_training.synthesis.scripts import NOT_COMMANDS, OPENERS

ACTIONS = "on", "off", "brighter", "dimmer", "timer", "level"
LONG_NAME_SHARE = 0.15  # that have two words
_ACTION_SHARES = 0.33, 0.33, 0.09, 0.09, 0.07, 0.09
# "Fifteen" and "fifty" differ by little more than their stress, if a nasal follows.
LIKE_NUMBERS = {
    cardinal(one): cardinal(other)
    for digit in range(3, 10)
    for one, other in permutations((10 + digit, 10 * digit))
}
_BEFORE_NUMBERS = (
    "", "in", "for", "after", "to", "about", "wait", "off in", "timer for", "make it", "add",
)  # fmt: skip
_UNITS = *["minutes"] * 8, "percent", "percent", "seconds", "degrees", "more", "metres", "now", ""
_OBJECTS = (
    "radio", "oven", "water", "heating", "phone", "laptop", "alarm", "fan", "tap", "stove",
    "kettle", "computer", "telly", "television", "news", "engine", "heater", "shower", "gas",
    "game", "camera", "printer", "screen", "sound", "speaker", "timer", "car", "road", "coat",
    "volume", "temperature", "speed", "heat", "time", "music", "door", "window", "blinds", "price",
)  # fmt: skip
# With another word in the place of one of these, a sentence is no command, however well the rest
# fits. Each must be seen so, or the verifier learns that a wording is right whenever it comes up.
_KEYWORDS = {
    *("light", "lights", "lamp", "brightness", "percent", "minute", "minutes", "hour", "timer"),
    *("brighter", "brighten", "bright", "dimmer", "darker", "dim", "lower"),
}


class Topic(Enum):
    COMMAND = auto()
    NAME_ALONE = auto()
    NEGATION = auto()  # "don't turn on"
    OTHER_OBJECT = auto()  # "turn on the radio"
    NEAR_COMMAND = auto()  # "come on"
    ANY_WORDS = auto()  # real speech, of which some words stand in for a name


_TOPIC_SHARES = 0.62, 0.06, 0.06, 0.15, 0.11, 0


@dataclass(frozen=True)
class Script:
    words: Words
    name: range = range(0)  # of the words
    wording: range = range(0)  # or what stands in its place
    topic: Topic = Topic.ANY_WORDS
    action: str | None = None  # that a lamp of that name should take


@cache
def _default_templates() -> dict[str, list[State]]:
    return {
        key: [templates.read(text, lists=LISTS) for text in texts]
        for key, texts in AllCommands()
        if key in ACTIONS
    }


@cache
def default_wordings() -> dict[str, State]:
    return {
        key: word_graph.union((graph, 0) for graph in graphs)
        for key, graphs in _default_templates().items()
    }


def action_of(said: Words) -> str | None:
    """Return the default command that has exactly this wording."""
    for action, graph in default_wordings().items():
        if any(len(walk) == len(said) for walk in word_graph.walks(graph, said, pronounce.words)):
            return action
    return None


@cache
def near_commands() -> list[Words]:
    """None is what an accent makes of a command, as "turned on" is of "turn on"."""
    texts = (text.replace("_", word) for text in NOT_COMMANDS for word in ("on", "off"))
    said = dict.fromkeys(tuple(text.split()) for text in texts)
    inflected = {"turned", "turns", "turning", "switched"}
    return [
        one
        for one in said
        if not action_of(one) and (one[0] not in inflected or not action_of(("turn", *one[1:])))
    ]


def _walk(graph: State, rng: np.random.Generator, stopping: float) -> Words:
    """Return a sentence at random. Earlier choices are likelier, as templates list them first."""
    said: list[str] = []
    while graph.arcs and (graph.command is None or not said or rng.random() > stopping):
        word, graph = graph.arcs[int(len(graph.arcs) * rng.random() ** 1.3)]
        said.append(word.text)
    return (*said,)


def _wording(action: str, rng: np.random.Generator) -> Words:
    if action in USUAL and rng.random() < 0.5:
        usual = USUAL[action]
        return (*usual[int(len(usual) * rng.random() ** 2)].split(),)
    return _walk(default_wordings()[action], rng, 0.5)


def _not_a_wording(topic: Topic, action: str, rng: np.random.Generator) -> Words:
    if topic is Topic.NEGATION:
        negation = "don't" if rng.random() < 0.7 else pick(("do not", "never", "didn't"), rng)
        return *negation.split(), *_wording(action, rng)
    if topic is Topic.NEAR_COMMAND:
        if rng.random() < 0.5:
            return pick(near_commands(), rng)
        return _walk(sentences.graph(sentences.FILLERS), rng, 1)
    return _with_other_keyword(rng)


def _with_other_keyword(rng: np.random.Generator) -> Words:
    """Every template is drawn as often, since other sentences stray into the rare ones too."""
    while True:
        graph = pick([*chain(*_default_templates().values())], rng)
        said = tuple(word for word in _walk(graph, rng, 0.5) if word != "night")
        places = [at for at, word in enumerate(said) if word in _KEYWORDS]
        if places and (places[-1] or len(said) > 1):
            at, other = pick(places, rng), pick(_OBJECTS if rng.random() < 0.7 else names(), rng)
            changed = *said[:at], other, *said[at + 1 :]
            if not (action_of(changed) or action_of(changed[1:])):
                return changed


@cache
def names() -> Sequence[str]:
    """The dictionary's words that are as long as a name."""
    entries = pronounce.dictionary().items()
    return [word for word, said in entries if word.isalpha() and 4 <= len(said[0].split()) <= 8]


def any_name(rng: np.random.Generator, long_share: float = LONG_NAME_SHARE) -> Words:
    return tuple(pick(names(), rng) for _ in range(1 + (rng.random() < long_share)))


def _script(rng: np.random.Generator) -> Script:
    def perhaps(texts: tuple[str, ...], chance: float) -> Words:
        return _walk(sentences.graph(texts), rng, 0.75) if rng.random() < chance else ()

    name, topic = any_name(rng), [*Topic][rng.choice(len(Topic), p=_TOPIC_SHARES)]
    action = ACTIONS[rng.choice(len(ACTIONS), p=_ACTION_SHARES)]
    greeting = pick(OPENERS, rng).split() if rng.random() < 0.1 else []
    if topic is Topic.NAME_ALONE:
        return Script(
            (*greeting, *name), range(len(greeting), len(greeting) + len(name)), topic=topic
        )
    is_command = topic is Topic.COMMAND
    said = _wording(action, rng) if is_command else _not_a_wording(topic, action, rng)
    opener = perhaps(sentences.OPENERS, 0.25 if is_command else 0.08)
    is_name_last = rng.random() < 0.14 and len(said) > 1 and action in USUAL
    if is_command and len(said) > 2 and rng.random() < 0.03:
        at = int(rng.integers(1, len(said)))
        said = *said[:at], pick(("uh", "um"), rng), *said[at:]
    if is_name_last:
        first, before = len(opener), (*opener, *said, *perhaps(sentences.SHORT_CLOSERS, 0.2))
        after = perhaps(sentences.SHORT_CLOSERS, 0.1)
    else:
        first, before = len(greeting) + len(name) + len(opener), (*greeting,)
        is_chained = is_command and rng.random() < 0.08
        second = *name, *_wording(pick(ACTIONS, rng), rng)
        after = *opener, *said, *(second if is_chained else perhaps(sentences.CLOSERS, 0.2))
    spans = range(len(before), len(before) + len(name)), range(first, first + len(said))
    return Script((*before, *name, *after), *spans, topic, action if is_command else None)


def scripts(count: int, *seed: int) -> list[Script]:
    """A longer list begins with the shorter one, so its clips are found in the cache."""
    return [_script(np.random.default_rng([*seed, number])) for number in range(count)]


def _number_script(rng: np.random.Generator) -> Script:
    number = pick([*LIKE_NUMBERS], rng) if rng.random() < 0.85 else cardinal(pick(range(100), rng))
    said = f"{pick(_BEFORE_NUMBERS, rng)} {number} {pick(_UNITS, rng)}"
    return Script((*said.split(),))


def number_scripts(count: int, *seed: int) -> list[Script]:
    """Short phrases, most with a number that is easily taken for another."""
    return [_number_script(np.random.default_rng([*seed, number])) for number in range(count)]
