"""The dictionary and the language model, made small for the page: see `static/words.js`."""

import gzip
import struct
from collections.abc import Iterable, Iterator
from os.path import commonprefix
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from wakelamp.language import cmudict, usage

# Of the model's two million pairs of words, those that backing off would get most wrong.
KEPT_PAIRS = 300_000

# pocketsphinx's logarithms are to the base 1.0001. The page's have these larger steps.
_BASE = 1.0001
WORD_STEP, PAIR_STEP = 4, 256

# pocketsphinx's file: this header, three tables of values, the words' rows, and their pairs.
_HEADER = struct.Struct("<19sB3I4x")
_TABLE_SIZE = 1 << 16
_ROW = np.dtype([("log", "<f4"), ("backoff", "<f4"), ("first_pair", "<u4")])


def _front_coded(texts: Iterable[str]) -> Iterator[str]:
    """Give how many of the last text's characters go, plus 128, and then the new ones."""
    last = ""
    for text in texts:
        shared = len(commonprefix([last, text]))  # noqa: RUF071 - these are no paths
        yield chr(0x80 + len(last) - shared) + text[shared:]
        last = text


def _parts(*parts: bytes) -> bytes:
    return gzip.compress(b"".join(struct.pack("<I", len(one)) + one for one in parts), 6, mtime=0)


def dictionary() -> bytes:
    """Return each entry's word, and then each one's pronunciation in `usage.SYMBOLS`."""
    rows = [(word, one) for word, entries in cmudict.entries() for one in entries]
    columns = (word for word, _ in rows), (usage.in_symbols(one.split()) for _, one in rows)
    return _parts(*("".join(_front_coded(column)).encode("latin-1") for column in columns))


def _bits(packed: bytes, starts: NDArray[np.int64], width: int) -> NDArray[np.int64]:
    words = np.ndarray(len(packed) - 7, "<i8", packed, strides=(1,))
    return np.asarray(words[starts >> 3] >> (starts & 7) & (1 << width) - 1)


class _Model:
    """pocketsphinx can look a pair up, but cannot list those that it has."""

    def __init__(self, file: bytes) -> None:
        *_, word_count, pair_count, triple_count = _HEADER.unpack_from(file)
        tables = np.frombuffer(file, "<f4", 3 * _TABLE_SIZE, _HEADER.size)
        self.rows = np.frombuffer(file, _ROW, word_count + 1, _HEADER.size + tables.nbytes)
        self.words = [one.decode() for one in file.rsplit(b"\0", word_count + 1)[1:-1]]
        self.seconds = np.repeat(np.arange(word_count), np.diff(self.rows["first_pair"]))
        # A pair has its first word, 16 bits each for a backoff and a value, and its first triple.
        word_bits = word_count.bit_length()
        pair_bits = word_bits + 32 + triple_count.bit_length()
        start = _HEADER.size + tables.nbytes + self.rows.nbytes
        packed = file[start : start + (pair_count + 1) * pair_bits // 8 + 8]
        starts = np.arange(len(self.seconds), dtype=np.int64) * pair_bits
        self.firsts = _bits(packed, starts, word_bits)
        self.logs = tables[_bits(packed, starts + word_bits + 16, 16)]


def _planes(values: NDArray[np.generic], kind: str) -> bytes:
    """All the lowest bytes come first, which compresses better."""
    return values.astype(kind).view(np.uint8).reshape(len(values), -1).T.tobytes()


def language_model() -> bytes:
    """Return the common words, their logarithms and backoffs, and some pairs and theirs."""
    model = _Model(Path(usage.model_path()).read_bytes())
    places = {word: at for at, word in enumerate(model.words)}
    common = np.array([places[word] for word in usage.common_words()])
    logs, backoffs = model.rows["log"], model.rows["backoff"]
    common = common[np.argsort(-logs[common], kind="stable")]
    ranks = np.full(len(model.words), -1, np.int64)
    ranks[common] = np.arange(len(common))

    firsts, seconds = model.firsts, model.seconds
    backed_off = _BASE ** (backoffs[firsts] + logs[seconds])
    errors = _BASE ** logs[firsts] * abs(_BASE**model.logs - backed_off)
    errors[(ranks[firsts] < 0) | (ranks[seconds] < 0)] = 0
    kept = np.argpartition(-errors, KEPT_PAIRS)[:KEPT_PAIRS]
    keys = ranks[firsts[kept]] * len(common) + ranks[seconds[kept]]
    order = np.argsort(keys)
    return _parts(
        " ".join(model.words[at] for at in common).encode(),
        _planes(np.rint(-logs[common] / WORD_STEP), "<i4"),
        _planes(np.rint(-backoffs[common] / WORD_STEP), "<i4"),
        _planes(np.diff(keys[order], prepend=0), "<i4"),
        _planes(np.rint(-model.logs[kept[order]] / PAIR_STEP), "<i4"),
    )
