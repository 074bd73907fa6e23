"""Spreads work that leaves Python (the engine, decoders, voices) over the cores."""

from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

from wakelamp_training.progress import track
from wakelamp_training.runtime import cores

T = TypeVar("T")
R = TypeVar("R")


def each(function: Callable[[T], R], items: Sequence[T], title: str) -> list[R]:
    """Like `map`, with progress. An error or Ctrl-C drops the work that has not begun."""
    pool = ThreadPoolExecutor(cores())
    try:
        return list(track(pool.map(function, items), title, len(items)))
    finally:
        pool.shutdown(cancel_futures=True)


def in_groups(items: Sequence[T], size: int) -> list[Sequence[T]]:
    return [items[at : at + size] for at in range(0, len(items), size)]
