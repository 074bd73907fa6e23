"""Spreads work that leaves Python (the engine, decoders, voices) over the cores."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import Executor, Future, ProcessPoolExecutor, ThreadPoolExecutor
from multiprocessing import get_context
from typing import Any, TypeVar

from wakelamp_training.progress import track
from wakelamp_training.runtime import cores

T = TypeVar("T")
R = TypeVar("R")

_installed: list[Callable[..., Any]] = []  # in a worker process, the function that it runs


def each(function: Callable[[T], R], items: Sequence[T], title: str) -> list[R]:
    """Like `map`, with progress. An error or Ctrl-C drops the work that has not begun."""
    pool = ThreadPoolExecutor(cores())
    try:
        return list(track(pool.map(function, items), title, len(items)))
    finally:
        pool.shutdown(cancel_futures=True)


def _install(function: Callable[..., Any]) -> None:
    _installed.append(function)


def _call_installed(*arguments: object) -> Any:
    return _installed[0](*arguments)


def ahead(
    function: Callable[..., R], calls: Iterable[Sequence[object]], processes: int = 0
) -> Iterator[R]:
    """Like `starmap`, with a few results made before they are asked for.

    One thread makes them. A GPU needs them faster than that, so it needs `processes`.
    """
    pool: Executor = ThreadPoolExecutor(1)
    if processes:
        pool = ProcessPoolExecutor(processes, get_context("spawn"), _install, (function,))
    waiting: deque[Future[R]] = deque()
    try:
        for arguments in calls:
            waiting.append(pool.submit(_call_installed if processes else function, *arguments))
            if len(waiting) > 2 * max(processes, 1):
                yield waiting.popleft().result()
        yield from (one.result() for one in waiting)
    finally:
        pool.shutdown(cancel_futures=True)


def in_groups(items: Sequence[T], size: int) -> list[Sequence[T]]:
    return [items[at : at + size] for at in range(0, len(items), size)]
