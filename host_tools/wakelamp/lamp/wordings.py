"""Reads `[commands]` into phrases that have no name yet. They are the same for every name."""

from collections.abc import Sequence
from dataclasses import replace

from wakelamp.errors import InputError
from wakelamp.lamp import names
from wakelamp.lamp.commands import DIMMER_ONLY
from wakelamp.lamp.settings import FILE, Settings
from wakelamp.language import templates, word_graph
from wakelamp.language.phrases import Phrase, Wording, labels
from wakelamp.language.pronounce import Lexicon, pronunciations
from wakelamp.language.word_graph import State
from wakelamp.support.text import plain

# Logs of how many times less often something is said, so that a doubtful "turn it off" is not taken
# for "turn it up", nor "turn on the light" for "the lamp out". The larger counts, and a
# maker's own wordings have none.
_COMMAND_RARITY = 2.0  # of the defaults of any command but on and off
_TEMPLATE_RARITY = 3.0  # of a sentence that is not among a command's usual ones
_PRONUNCIATIONS = 2  # of a word in a default wording. The search's accents cover the rest.


def _example(graph: State) -> str:
    return " ".join(word.text for word in word_graph.example(graph))


def _wording(text: str, graph: State, lexicon: Lexicon) -> Wording:
    said = _example(graph) if templates.is_template(text) else text
    return Wording(plain(said), pronunciations(said, lexicon), graph)


def typed_words(text: str) -> list[str]:
    """Return a plain wording whole, since its words may be read by their neighbours."""
    if not templates.is_template(text):
        return [text]
    return [word.text for word in word_graph.vocabulary(templates.spellings(text))]


def _common_sentence(first: Wording, second: Wording) -> str | None:
    if {*map(labels, first.pronunciations)} & {*map(labels, second.pronunciations)}:
        return first.text
    return _example(word_graph.shared(first.graph, second.graph)) or None


def _given(settings: Settings) -> dict[str, list[Wording]]:
    """Return the maker's own wordings, checked."""
    found: dict[str, list[Wording]] = {}
    labelled: list[tuple[str, str, Wording]] = []
    for key, texts in settings.commands:
        for text in texts if key in settings.commands.model_fields_set else ():
            label = f"commands.{key} {names.quoted(text)}"
            for part in typed_words(text):
                names.check_pronounceable(f"{FILE}: {label}", part, settings.lexicon)
            wording = _wording(text, templates.read(text, settings.lexicon), settings.lexicon)
            for other_key, other_label, other in labelled:
                if other_key != key and (common := _common_sentence(wording, other)):
                    both = f' Both take "{common}".' * templates.is_template(label + other_label)
                    raise InputError(
                        f"{FILE}: {label} sounds the same as {other_label}.{both} Change one."
                    )
            labelled.append((key, label, wording))
            found.setdefault(key, []).append(wording)
    return found


def _defaults(texts: Sequence[str], taken: Sequence[Wording], lexicon: Lexicon) -> list[Wording]:
    """Return what is left of each wording beside those that are taken."""
    others = word_graph.union((wording.graph, 0) for wording in taken)
    sounds = {labels(said) for wording in taken for said in wording.pronunciations}
    kept = []
    for text in texts:
        graph = word_graph.without(templates.read(text, lexicon, _PRONUNCIATIONS), [others])
        wording = _wording(text, graph, lexicon)
        if graph.arcs and templates.is_template(text):
            kept.append(replace(wording, rarity=_TEMPLATE_RARITY))
        elif graph.arcs and sounds.isdisjoint(map(labels, wording.pronunciations)):
            kept.append(wording)
    return kept


def commands(settings: Settings) -> list[Phrase]:
    """A default wording gives way to the maker's own, and to the default of a later key."""
    found = {
        key: Phrase("", (), action=key, wordings=(*own,)) for key, own in _given(settings).items()
    }
    for key, texts in reversed([*settings.commands]):
        suits = key not in DIMMER_ONLY or settings.hardware.output == "pwm"
        if suits and key not in settings.commands.model_fields_set:
            taken = [wording for command in found.values() for wording in command.wordings]
            own = Phrase("", (), action=key, wordings=(*_defaults(texts, taken, settings.lexicon),))
            found[key] = own if key in ("on", "off") else replace(own, rarity=_COMMAND_RARITY)
    kept = [found[key] for key, _ in settings.commands if key in found and found[key].wordings]
    if not kept:
        raise InputError(f"{FILE}: [commands] has 0 wordings. Give a command one.")
    return kept
