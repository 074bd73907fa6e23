"""Fetches Renode from conda-forge into the cache, the first time that it is needed."""

import asyncio
import logging
from pathlib import Path
from tempfile import TemporaryDirectory

from wakelamp.errors import InputError
from wakelamp.support.cache import cache_folder

VERSION = "1.16.1"

_log = logging.getLogger(__name__)


async def _install(prefix: Path, downloads: Path) -> None:
    from rattler import Gateway, VirtualPackage, install, solve

    packages = await solve(
        ["conda-forge"],
        [f"renode-cli=={VERSION}"],
        gateway=Gateway(cache_dir=downloads / "index"),
        virtual_packages=VirtualPackage.detect(),
    )
    await install(packages, prefix, cache_dir=downloads / "packages", show_progress=False)


def folder() -> Path:
    return cache_folder("renode") / VERSION


def installed() -> Path:
    """Return Renode's folder. One that exists is whole: it is put in place by a rename."""
    prefix = folder()
    if prefix.exists():
        return prefix
    _log.warning("Fetching the Renode emulator (300 MB) into %s. This happens once.", prefix)
    with TemporaryDirectory(dir=prefix.parent) as scratch:
        unfinished = Path(scratch, "prefix")
        try:
            asyncio.run(_install(unfinished, Path(scratch)))
        except Exception as error:  # rattler's errors share no other base
            cause = str(error).strip().partition("\n")[0]
            raise InputError(
                f"Renode {VERSION} could not be fetched from conda-forge ({cause}). "
                "Check the network and the free disk space, and try again."
            ) from error
        if not prefix.exists():  # another run may have been quicker
            unfinished.rename(prefix)
    return prefix
