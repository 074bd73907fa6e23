"""Wakelamp, an offline voice switch for lamps. These names are its API: see docs/product.md."""

from importlib import import_module
from typing import TYPE_CHECKING

from wakelamp.errors import InputError

if TYPE_CHECKING:
    from wakelamp.detector import Detector, Event, load

__all__ = ["Detector", "Event", "InputError", "load"]

if not TYPE_CHECKING:  # or else a type checker would accept any name

    def __getattr__(name: str) -> object:
        """Import the engine on first use, so that `wakelamp --help` does not wait for NumPy."""
        if name not in __all__:
            raise AttributeError(f"module 'wakelamp' has no attribute {name!r}")
        return getattr(import_module("wakelamp.detector"), name)
