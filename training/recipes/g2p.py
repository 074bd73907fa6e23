"""Trains the model that pronounces unknown words: `python training/recipes/g2p.py OUT.bin`.

It takes about nine minutes on one core. `host_tools/extension/g2p.h` describes the model, and
`python -m benchmarks.pronunciation` scores it on the words that are held out here.
"""

import re
import string
import sys
from collections import Counter, defaultdict
from collections.abc import Iterator
from functools import partial
from itertools import count
from pathlib import Path
from typing import Any

import keras
import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray
from wakelamp._engine import ffi, lib

from wakelamp.language import cmudict
from wakelamp.language.phrases import PHONEMES

Table = NDArray[np.int64]  # a row for each of some words of one length

ALPHABET = f"{string.ascii_lowercase}'"
BASE = len(PHONEMES) + 1  # a letter's sound is 0, a phoneme's label, or BASE * first + second
ALIGNMENT_ROUNDS = 6
PAIR_PENALTY = 0.3  # or else two phonemes and a silent letter would pay better than one each
TILT = 0.99  # breaks ties: of a doubled letter, the first has the sound
EPOCHS, BATCH_LETTERS, LEARNING_RATE, WEIGHT_DECAY, DROPOUT = 18, 1400, 4e-3, 0.1, 0.1
NORMALISING_WEIGHT = 0.1
RANDOM = np.random.default_rng(0)


def training_words() -> list[tuple[Table, Table]]:
    """Return letters and phonemes, in groups of the same two lengths."""
    groups = defaultdict(list)
    for word, variants in cmudict.entries():
        if re.fullmatch(f"[{ALPHABET}]+", word) and not cmudict.is_held_out(word):
            for said in map(str.split, variants):
                if len(said) <= 2 * len(word):
                    letters = [ALPHABET.index(letter) + 1 for letter in word]
                    sounds = [PHONEMES.index(phoneme) + 1 for phoneme in said]
                    groups[len(word), len(said)].append(letters + sounds)
    tables = ((np.array(rows), length) for (length, _), rows in groups.items())
    return [(table[:, :length], table[:, length:]) for table, length in tables]


def posteriors(
    odds: Any, letters: Table, phonemes: Table, join: np.ufunc = np.add
) -> Iterator[list[tuple[Table, Any]]]:
    """Forward-backward. For each letter, yield its possible sounds and their probabilities.

    Joining paths by their maximum makes the likeliest those of the one best path.
    """
    rows, length = phonemes.shape
    silent = np.zeros((rows, length + 1), int)
    sounds = list(enumerate([silent, phonemes, BASE * phonemes[:, :-1] + phonemes[:, 1:]]))
    forward, backward = np.zeros((2, letters.shape[1] + 1, rows, length + 1))
    forward[0, :, 0] = backward[-1, :, -1] = 1
    moves = [
        (
            at,
            size,
            slice(length + 1 - size),
            odds[letter[:, np.newaxis], sound] * TILT ** (at * size),
        )
        for at, letter in enumerate(letters.T)
        for size, sound in sounds
    ]
    for at, size, start, chance in moves:
        after = forward[at + 1, :, size:]
        join(after, forward[at, :, start] * chance, out=after)
    for at, size, start, chance in reversed(moves):
        before = backward[at, :, start]
        join(before, backward[at + 1, :, size:] * chance, out=before)
    total = forward[-1, :, -1:]
    for first in range(0, len(moves), len(sounds)):
        yield [
            (sounds[size][1], forward[at, :, start] * chance * backward[at + 1, :, size:] / total)
            for at, size, start, chance in moves[first : first + len(sounds)]
        ]


def aligned(words: list[tuple[Table, Table]]) -> Iterator[tuple[Table, Table]]:
    """Yield letters and each one's likeliest sound, by expectation-maximisation."""
    odds = np.ones((lib.WL_G2P_LETTERS, BASE**2))
    for _ in range(ALIGNMENT_ROUNDS):
        counts = np.full_like(odds, 1e-3)
        for letters, phonemes in words:
            for letter, choices in zip(letters.T, posteriors(odds, letters, phonemes), strict=True):
                for sounds, chances in choices:
                    np.add.at(counts, (letter[:, np.newaxis], sounds), chances)
        odds = counts / counts.sum(axis=1, keepdims=True)
        odds[:, BASE:] *= PAIR_PENALTY
    for letters, phonemes in words:
        columns = []
        for choices in posteriors(odds, letters, phonemes, np.maximum):
            sounds, chances = map(np.hstack, zip(*choices, strict=True))
            columns.append(sounds[np.arange(len(sounds)), chances.argmax(axis=1)])
        chosen = np.stack(columns, axis=1)
        is_whole = (chosen > 0).sum(axis=1) + (chosen >= BASE).sum(axis=1) == phonemes.shape[1]
        yield letters[is_whole], chosen[is_whole]


def batches(words: list[tuple[Table, Table]], sounds: list[int]) -> Iterator[Any]:
    """Yield an epoch: words of one length, the labels after each letter, and its own label."""
    label_of = np.zeros(BASE**2, int)
    label_of[sounds] = np.arange(len(sounds)) + 1
    parts = []
    for length in {letters.shape[1] for letters, _ in words}:
        alike = (
            np.stack([one, label_of[said]], 1) for one, said in words if one.shape[1] == length
        )
        pairs = np.concatenate([*alike])
        pairs = RANDOM.permutation(pairs[pairs.all(axis=(1, 2))])
        parts += np.array_split(pairs, len(pairs) * length // BATCH_LETTERS + 1)
    for at in RANDOM.permutation(len(parts)):
        letters, labels = parts[at].swapaxes(0, 1)
        padded = np.pad(labels[:, 1:], [(0, 0), (0, lib.WL_G2P_HISTORY)])
        if labels.size > BATCH_LETTERS // 10:
            yield (letters, sliding_window_view(padded, lib.WL_G2P_HISTORY, axis=1)), labels


def loss(labels: Any, scores: Any) -> Any:
    """Cross-entropy, and a pull towards scores that need no softmax."""
    entropy = keras.ops.sparse_categorical_crossentropy(labels, scores, from_logits=True)
    return entropy + NORMALISING_WEIGHT * keras.ops.logsumexp(scores, axis=-1) ** 2


def with_neighbours(rows: Any) -> Any:
    padded = keras.ops.pad(rows, [(0, 0), (1, 1), (0, 0)])
    return keras.ops.concatenate([padded[:, :-2], rows, padded[:, 2:]], axis=-1)


def network() -> keras.Model:
    layers = keras.layers
    letters = keras.Input((None,), dtype="int32")
    history = keras.Input((None, lib.WL_G2P_HISTORY), dtype="int32")
    codes = partial(
        layers.Embedding, embeddings_initializer=keras.initializers.RandomNormal(0, 0.3)
    )
    rows = codes(lib.WL_G2P_LETTERS, lib.WL_G2P_CHANNELS, name="letter_codes")(letters)
    for layer in range(lib.WL_G2P_CONVOLUTIONS):
        dense = layers.Dense(lib.WL_G2P_CHANNELS, "relu", name=f"convolution{layer}")
        rows += layers.Dropout(DROPOUT)(dense(with_neighbours(rows)))
    maxima = 0 * rows + keras.ops.max(rows, axis=1, keepdims=True)
    after = codes(lib.WL_G2P_LABELS, lib.WL_G2P_CODE_SIZE, name="label_codes")(history)
    inputs = layers.Concatenate()([rows, maxima, layers.Reshape((-1, lib.WL_G2P_CHANNELS))(after)])
    hidden = layers.Dense(lib.WL_G2P_WIDTH, "relu", name="hidden")(inputs)
    scores = layers.Dense(lib.WL_G2P_LABELS, name="output")(layers.Dropout(DROPOUT)(hidden))
    return keras.Model([letters, history], scores)


def trained(words: list[tuple[Table, Table]], sounds: list[int]) -> keras.Model:
    steps = sum(1 for _ in batches(words, sounds))
    rate = keras.optimizers.schedules.PolynomialDecay(LEARNING_RATE, EPOCHS * steps, 0)
    optimiser = keras.optimizers.Muon(
        rate,
        weight_decay=WEIGHT_DECAY,
        adam_weight_decay=WEIGHT_DECAY,
        exclude_layers=["codes", "hidden", "output"],
    )
    model = network()
    model.compile(optimiser, loss)
    stream = (batch for _ in count() for batch in batches(words, sounds))
    model.fit(stream, epochs=EPOCHS, steps_per_epoch=steps, verbose=2, shuffle=False)
    return model


def fixed(values: Any, one: int = lib.WL_G2P_ONE) -> Any:
    return np.rint(values * one).astype(int).tolist()


def units(layer: keras.Layer) -> list[Any]:
    weights, biases = layer.get_weights()
    scales = np.abs(weights).max(axis=0).clip(1e-9) / 127
    parts = fixed(scales, lib.WL_G2P_SCALE_ONE), fixed(biases), fixed((weights / scales).T, 1)
    return [*zip(*parts, strict=True)]


def packed(model: keras.Model, sounds: list[int]) -> bytes:
    """Return a `wl_g2p_model`."""
    fields = {
        name: fixed(model.get_layer(name).get_weights()[0])
        for name in ("letter_codes", "label_codes")
    }
    fields["phonemes"] = [divmod(sound, BASE) for sound in [0, *sounds]]
    layers = (model.get_layer(f"convolution{at}") for at in range(lib.WL_G2P_CONVOLUTIONS))
    fields["convolutions"] = [*map(units, layers)]
    fields |= {name: units(model.get_layer(name)) for name in ("hidden", "output")}
    return bytes(ffi.buffer(ffi.new("wl_g2p_model *", fields)))


def main(out: Path) -> None:
    keras.utils.set_random_seed(0)
    words = [*aligned(training_words())]
    uses = Counter(np.concatenate([said.ravel() for _, said in words]).tolist())
    sounds = [sound for sound, _ in uses.most_common(lib.WL_G2P_LABELS - 1)]
    out.write_bytes(packed(trained(words, sounds), sounds))


if __name__ == "__main__":
    main(Path(sys.argv[1]))
