"""The cache on disk: downloads, and results that are slow to compute.

A result's key is all that it depends on: the inputs, the settings, and the modules whose code
makes it. An entry is never updated. A change to any of these names another entry.
"""

import ast
import hashlib
import os
import threading
from collections.abc import Callable, Iterator, Mapping
from functools import cache
from pathlib import Path
from types import ModuleType
from typing import Any, BinaryIO

import numpy as np
from numpy.typing import NDArray
from platformdirs import user_cache_path

from wakelamp.support.storage import atomic

PARSING = threading.RLock()  # Python 3.11 fails if two threads parse source at once


def cache_folder(name: str) -> Path:
    """Return a folder under `WAKELAMP_CACHE` or the user's cache, made if it is missing."""
    folder = Path(os.environ.get("WAKELAMP_CACHE") or user_cache_path("wakelamp")) / name
    folder.mkdir(parents=True, exist_ok=True)
    return folder.resolve()


@cache
def _code(module: ModuleType) -> bytes:
    """Without comments, docstrings and layout, so that mending those costs no hours of work."""
    path = Path(str(module.__file__))
    if path.suffix != ".py":
        return path.read_bytes()
    with PARSING:
        tree = ast.parse(path.read_bytes())
    for node in ast.walk(tree):
        if isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant):
            node.value = ast.Constant("")
    return ast.unparse(tree).encode()


def _serialised(part: object) -> Iterator[bytes]:
    if isinstance(part, list | tuple | Mapping):
        yield f"{len(part)} items".encode()
        for item in part.items() if isinstance(part, Mapping) else part:
            yield from _serialised(item)
    elif isinstance(part, np.ndarray):
        yield from (f"{part.dtype}{part.shape}".encode(), part.tobytes())
    elif isinstance(part, ModuleType):
        yield _code(part)
    else:
        yield part if isinstance(part, bytes) else repr(part).encode()


def digest(*key: object) -> str:
    """Name a key. Modules count by their code, and arrays by their contents, also in lists,
    tuples and mappings. Anything else counts by its `repr`, which must show all of it.
    """
    total = hashlib.sha256()
    for data in _serialised(key):
        total.update(len(data).to_bytes(8))
        total.update(data)
    return total.hexdigest()[:24]


def cached_file(kind: str, key: object, write: Callable[[BinaryIO], object]) -> Path:
    """Return the file of a key, which `write` fills if it is missing."""
    path = cache_folder(kind) / digest(key)
    if not path.exists():
        with atomic(path) as file:
            write(file)
    return path


def cached_array(kind: str, key: object, compute: Callable[[], NDArray[Any]]) -> NDArray[Any]:
    array: NDArray[Any] = np.load(cached_file(kind, key, lambda file: np.save(file, compute())))
    return array
