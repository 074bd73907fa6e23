"""Fetches Python for any system from conda-forge: for its headers, and to test with."""

import asyncio
from pathlib import Path
from tempfile import TemporaryDirectory

from rattler import (
    BuildString,
    Client,
    Gateway,
    GenericVirtualPackage,
    PackageName,
    Subdir,
    Version,
    install,
    solve,
)
from rattler.package_streaming import download_and_extract

from wakelamp.support.cache import cache_folder

OLDEST = "3.11.15"  # that the wheels serve

# What the solver may take each system to have.
_PRESENT = {
    "linux": {"__unix": "0", "__linux": "6", "__glibc": "2.28"},
    "osx": {"__unix": "0", "__osx": "14"},
    "win": {"__win": "10"},
}


async def _fetch(system: str, version: str, scratch: Path, prefix: Path) -> None:
    present = [
        GenericVirtualPackage(PackageName(name), Version(number), BuildString("0"))
        for name, number in _PRESENT[system.partition("-")[0]].items()
    ]
    gateway, subdir = Gateway(cache_dir=prefix.parent / "index"), Subdir(system)
    specs = [f"python=={version}"]
    packages = await solve(
        ["conda-forge"], specs, gateway, [subdir, "noarch"], virtual_packages=present
    )
    if system.startswith("osx"):  # installing would need Apple's codesign, and it cannot run here
        [python] = (one for one in packages if one.name.normalized == "python")
        await download_and_extract(Client(), python.url, scratch / "prefix", python.sha256)
    else:
        await install(
            packages,
            scratch / "prefix",
            cache_dir=scratch / "packages",
            platform=subdir,
            show_progress=False,
            alternative_target_prefix=prefix,
        )
    (scratch / "prefix").rename(prefix)


def python_folder(system: str, version: str = OLDEST) -> Path:
    """`system` is conda's name for it, such as "win-64"."""
    prefix = cache_folder("pythons") / f"{system}-{version}"
    if not prefix.exists():
        with TemporaryDirectory(dir=prefix.parent) as scratch:
            asyncio.run(_fetch(system, version, Path(scratch), prefix))
    return prefix
