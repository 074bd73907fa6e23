"""Fetches Renode into the cache, the first time that it is needed."""

import logging
from pathlib import Path

from wakelamp.support.cache import cache_folder

VERSION = "1.16.1"

_log = logging.getLogger(__name__)


def folder() -> Path:
    return cache_folder("renode") / VERSION


def installed() -> Path:
    """Return Renode's folder. One that exists is whole."""
    prefix = folder()
    if not prefix.exists():
        from wakelamp.support import conda  # slow to import

        _log.warning("Fetching the Renode emulator (300 MB) into %s. This happens once.", prefix)
        conda.fetch("renode-cli", VERSION, prefix)
    return prefix
