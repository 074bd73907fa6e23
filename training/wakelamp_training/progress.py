"""Progress on standard error: a bar on a terminal, and a line now and then in a log."""

import sys
from collections.abc import Iterable
from typing import TypeVar

from tqdm import tqdm

T = TypeVar("T")


def track(items: Iterable[T], title: str, total: int, done: int = 0) -> Iterable[T]:
    interval_s = 0.2 if sys.stderr.isatty() else 30
    return tqdm(items, title, total, initial=done, mininterval=interval_s, maxinterval=60)


def say(line: str) -> None:
    tqdm.write(line, sys.stderr)
