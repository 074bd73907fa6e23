"""The wheels of `make wheels`, each run as far as this machine can, and an install from git."""

import json
import os
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest

from tests.support import examples
from wakelamp.cli import main
from wheels.building import build
from wheels.extension import ROOT, TARGETS, ZIG
from wheels.pythons import python_folder

UV = [sys.executable, "-m", "uv", "--quiet"]
PINS = ["--constraint", ROOT / "constraints.txt"]
# A name that the dictionary lacks, so that the guess at it must be the same too.
SETTINGS = 'names = ["Leenah"]'
DETECT = ["detect", "--json", "--peaks", "lena.flac"]
RENAME = ["build", "--firmware", "compiled/lamp.uf2"]
UV_PLATFORMS = {
    "linux-64": "x86_64-manylinux_2_28",
    "linux-aarch64": "aarch64-manylinux_2_28",
    "win-64": "x86_64-pc-windows-msvc",
    "osx-arm64": "aarch64-apple-darwin",
    "osx-64": "x86_64-apple-darwin",
}


@pytest.fixture(scope="module")
def wheels(tmp_path_factory):
    built = build(TARGETS, tmp_path_factory.mktemp("dist"))
    return {target.system: wheel for target, wheel in zip(TARGETS, built, strict=True)}


@pytest.fixture(autouse=True)
def hosts_peaks(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("MACOSX_DEPLOYMENT_TARGET", "14.0")
    Path("lamp.toml").write_text(SETTINGS)
    Path("lena.flac").write_bytes((examples.FOLDER / "lena.flac").read_bytes())
    assert main(DETECT) == 0
    peaks = records(capsys.readouterr().out)
    assert len(peaks) >= 2
    return peaks


def records(output):
    return [*map(json.loads, output.splitlines())]


def output_of(*command, **variables):
    """With pipes for all three streams, which Wine needs."""
    done = subprocess.run(
        command, input="", capture_output=True, text=True, env=os.environ | variables, check=False
    )
    assert done.returncode == 0, done.stderr
    return done.stdout


def install(wheels, system, *options):
    """Into the folder `site`, with nothing to compile. docopt has no wheel, and is plain Python."""
    platform = ["--python-platform", UV_PLATFORMS[system], "--python-version", "3.11"]
    binaries = ["--only-binary", ":all:", "--no-binary", "docopt"]
    command = ["pip", "install", "--target", "site", *PINS, *platform, *binaries, *options]
    output_of(*UV, *command, "--python", sys.executable, wheels[system])


def environment_with(requirement):
    output_of(*UV, "venv", "--python", sys.executable, "venv")
    output_of(*UV, "pip", "install", "--python", "venv", *PINS, requirement)
    return Path("venv/bin/wakelamp").resolve()


def uf2_of(*command, **variables):
    [built] = records(output_of(*command, "--json", **variables))
    return Path(built["uf2"]).read_bytes()


def page_of(wakelamp):
    output_of(wakelamp, "web", "--out", "page", PATH="")
    return {path.name for path in Path("page").iterdir()}


@pytest.fixture
def compiled_uf2(capsys):
    """What the checkout builds with its compiler, in the folder `compiled`."""
    assert main(["build", "--out", "compiled"]) == 0
    capsys.readouterr()
    return Path("compiled/lamp.uf2").read_bytes()


def test_the_x86_wheel_makes_a_named_lamp_with_no_other_program(wheels, hosts_peaks, compiled_uf2):
    wakelamp = environment_with(wheels["linux-64"])
    assert records(output_of(wakelamp, *DETECT, PATH="")) == hosts_peaks
    assert uf2_of(wakelamp, "build", PATH="") == compiled_uf2
    assert uf2_of(wakelamp, *RENAME, PATH="") == compiled_uf2
    assert {"engine.wasm", "program-27000.bin"} <= page_of(wakelamp)


def test_an_install_from_git_works_outside_the_checkout(hosts_peaks, compiled_uf2):
    """It installs the latest commit, so commit first."""
    wakelamp = environment_with(f"git+{ROOT.as_uri()}")
    assert records(output_of(wakelamp, *DETECT, PATH="")) == hosts_peaks
    assert uf2_of(wakelamp, *RENAME, PATH="") == compiled_uf2
    assert "engine.wasm" in page_of(wakelamp)


def test_the_arm_wheel_gives_the_hosts_scores_under_qemu(wheels, hosts_peaks):
    install(wheels, "linux-aarch64")
    raspberry_pi = ["qemu-aarch64", "-cpu", "cortex-a72", "-L", "/usr/aarch64-linux-gnu"]
    python = python_folder("linux-aarch64") / "bin/python3.11"
    output = output_of(*raspberry_pi, python, "-m", "wakelamp", *DETECT, PYTHONPATH="site")
    assert records(output) == hosts_peaks


def test_the_windows_wheel_gives_the_hosts_scores_under_wine(wheels, hosts_peaks, tmp_path):
    install(wheels, "win-64")
    lacking = Path(__file__).with_name("bcryptprimitives.c")
    output_of(
        *ZIG, "-target", "x86_64-windows-gnu", "-shared", lacking, "-o", "bcryptprimitives.dll"
    )
    python = python_folder("win-64") / "python.exe"
    variables = {
        "WINEPREFIX": str(tmp_path / "wine"),
        "WINEDEBUG": "-all",
        "WINEDLLOVERRIDES": "ucrtbase=n,b;mscoree=;mshtml=",
        "PYTHONPATH": "site",
    }
    system = tmp_path / "wine/drive_c/windows/system32"
    system.mkdir(parents=True)
    Path("bcryptprimitives.dll").rename(system / "bcryptprimitives.dll")
    output = output_of("wine", python, "-m", "wakelamp", *DETECT, **variables)
    assert records(output) == hosts_peaks


@pytest.mark.parametrize(("system", "processor"), [("osx-arm64", 0x100000C), ("osx-64", 0x1000007)])
def test_a_macos_wheel_installs_and_holds_an_extension_for_its_processor(wheels, system, processor):
    install(wheels, system, "--dry-run")
    extension = zipfile.Path(wheels[system], "wakelamp/_engine.abi3.so").read_bytes()
    assert extension[:8] == bytes.fromhex("cffaedfe") + processor.to_bytes(4, "little")  # Mach-O
    assert b"PyInit__engine" in extension
