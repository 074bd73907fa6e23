"""An encoder's figures on the development set: its loss, phoneme errors and typed misses."""

from collections.abc import Callable, Mapping, Sequence
from itertools import chain, groupby
from pathlib import Path

import numpy as np
from keras import ops
from numpy.typing import NDArray
from rapidfuzz.distance import Levenshtein

from benchmarks.development.conditions import DevelopmentSet
from wakelamp.engine.binding import Engine
from wakelamp.engine.layers import search_only
from wakelamp.image import pack
from wakelamp.lamp import model
from wakelamp.language.phrases import Phrase, labels
from wakelamp_training import parallel
from wakelamp_training.augment.streams import Stream
from wakelamp_training.corpora.speech import Spoken
from wakelamp_training.models import weights
from wakelamp_training.models.ctc import phoneme_loss
from wakelamp_training.models.networks import Stack

Logits = NDArray[np.float32]  # [step, label] over a condition's stream
Encoder = Callable[[NDArray[np.int8]], Logits]
_LOGIT_SCALE = 0.15  # in nats a step of int8
_PHRASE_LABELS = range(6, 11)
_PHRASES_AT_ONCE = 24
_MOST_PHRASES = 320
_FALSE_ALARMS = 3  # misses are the mean at each count below this, which is steadier than at one


def in_float(stack: Stack) -> Encoder:
    listen = stack.listener()
    return lambda inputs: listen(inputs)[1]


def encoder_in(folder: Path) -> Encoder:
    """A model's runs as int8 in the engine. A run that has not ended has only float weights."""
    if not (folder / model.DESCRIPTION_FILE).exists():
        return in_float(Stack(weights.load(folder, "encoder")))
    network = model.load(folder).network
    engine, logits = Engine(pack(network, [])), network.logits
    return lambda inputs: (
        engine.network_outputs(inputs)[:, : logits.size] * np.float32(logits.scale)
    )


def loss(stream: Stream, logits: Logits) -> float:
    """In nats a phoneme."""
    return float(phoneme_loss(*map(ops.convert_to_tensor, (logits, *stream.targets()))))


def phoneme_errors(stream: Stream, logits: Logits) -> float:
    """The edits from the likeliest labels to the right ones, in percent of those."""
    spans, said = stream.targets()
    best = logits.argmax(axis=1).tolist()
    heard = (bytes(label for label, _ in groupby(best[a:b]) if label) for a, b, _ in spans)
    right = map(bytes, np.split(said, np.cumsum(spans[:-1, 2])))
    return 100 * sum(map(Levenshtein.distance, heard, right)) / len(said)


def _phrases(utterances: Sequence[Spoken]) -> list[Phrase]:
    """The last words of each utterance that has enough."""
    found = {}
    for spoken in utterances:
        for count in range(1, len(spoken.words) + 1):
            phonemes = tuple(chain(*spoken.words[-count:]))
            if len(labels(phonemes)) in _PHRASE_LABELS:
                found[phonemes] = Phrase("", (phonemes,))
                break
    return list(found.values())[:: len(found) // _MOST_PHRASES + 1]


def _rounded(logits: Logits) -> NDArray[np.int8]:
    """Float logits as the search takes them. Only each one's distance from the best matters."""
    steps = np.rint((logits - logits.max(axis=1, keepdims=True)) / _LOGIT_SCALE)
    rounded: NDArray[np.int8] = np.maximum(steps + 127, -128).astype(np.int8)
    return rounded


def typed_misses(development: DevelopmentSet, logits: Mapping[str, Logits]) -> dict[str, float]:
    """In percent. A phrase's false alarms are the utterances without it, in any condition.

    It goes by the search's fit alone, so that an encoder needs no verifier to be judged.
    """
    network = search_only(_LOGIT_SCALE)
    outputs = {name: _rounded(values) for name, values in logits.items()}
    starts = next(iter(development.streams.values())).starts
    missed = []
    for group in parallel.in_groups(_phrases(development.utterances), _PHRASES_AT_ONCE):
        engine = Engine(pack(network, group))
        best = [np.maximum.reduceat(engine.fits(rows), starts) for rows in outputs.values()]
        for phrase, scores in zip(group, np.transpose(best), strict=True):
            wanted = labels(phrase.pronunciations[0])
            says = np.array([wanted in (one.labels or b"") for one in development.utterances])
            thresholds = np.sort(scores[~says].max(axis=1))[-_FALSE_ALARMS:]
            missed.append((scores[says] <= thresholds[:, None, None]).mean(axis=(0, 1)))
    return dict(zip(outputs, (100 * np.mean(missed, axis=0)).tolist(), strict=True))


def figures(development: DevelopmentSet, encoder: Encoder) -> dict[str, list[float]]:
    """Return each figure in each condition."""
    streams = development.streams
    logits = {name: encoder(stream.inputs()) for name, stream in streams.items()}
    return {
        "loss": [loss(streams[name], logits[name]) for name in streams],
        "phoneme errors": [phoneme_errors(streams[name], logits[name]) for name in streams],
        "typed misses": list(typed_misses(development, logits).values()),
    }
