"""Fetches a program from conda-forge into a folder of its own."""

import asyncio
from pathlib import Path
from tempfile import TemporaryDirectory

import rattler
from rattler.package_streaming import download_and_extract

from wakelamp.errors import InputError

# What the solver may take another computer to have.
_PRESENT = {
    "linux": {"__unix": "0", "__linux": "6", "__glibc": "2.28"},
    "osx": {"__unix": "0", "__osx": "14"},
    "win": {"__win": "10"},
}


def _present(system: str | None) -> list[rattler.GenericVirtualPackage]:
    if system is None:
        return [package.into_generic() for package in rattler.VirtualPackage.detect()]
    return [
        rattler.GenericVirtualPackage(
            rattler.PackageName(name), rattler.Version(number), rattler.BuildString("0")
        )
        for name, number in _PRESENT[system.partition("-")[0]].items()
    ]


async def _install(name: str, version: str, system: str | None, into: Path, prefix: Path) -> None:
    """`into` is where the files go, and `prefix` is where they will be used."""
    subdir = rattler.Subdir(system) if system else rattler.Subdir.current()
    packages = await rattler.solve(
        ["conda-forge"],
        [f"{name}=={version}"],
        rattler.Gateway(cache_dir=into.with_name("index")),
        [subdir, "noarch"],
        virtual_packages=_present(system),
    )
    if system and system.startswith("osx"):  # installing would need Apple's codesign
        [wanted] = (one for one in packages if one.name.normalized == name)
        await download_and_extract(rattler.Client(), wanted.url, into, wanted.sha256)
    else:
        await rattler.install(
            packages,
            into,
            cache_dir=into.with_name("packages"),
            platform=subdir,
            show_progress=False,
            alternative_target_prefix=prefix,
        )


def fetch(name: str, version: str, prefix: Path, system: str | None = None) -> None:
    """Install a package with its dependencies. `prefix` appears only once it is whole.

    `system` is conda's name for another kind of computer, such as "win-64". For another Mac, the
    package is only unpacked, without its dependencies.
    """
    with TemporaryDirectory(dir=prefix.parent) as scratch:
        unfinished = Path(scratch, "prefix")
        try:
            asyncio.run(_install(name, version, system, unfinished, prefix))
        except Exception as error:  # rattler's errors share no other base
            cause = str(error).strip().partition("\n")[0]
            raise InputError(
                f"{name} {version} could not be fetched from conda-forge ({cause}). "
                "Check the network and the free disk space, and try again."
            ) from error
        if not prefix.exists():  # another run may have been quicker
            unfinished.rename(prefix)
