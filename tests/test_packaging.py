"""A newcomer's install: a wheel, built from the source distribution, in a new environment."""

import json
import os
import shutil
import subprocess
import sys
import tomllib
from itertools import chain
from pathlib import Path

import pytest
from packaging.requirements import Requirement

from tests.support import examples
from wakelamp import audio
from wakelamp.web.page import STATIC

ROOT = Path(__file__).parents[1]
UV = [sys.executable, "-m", "uv", "--quiet"]
# With no `egg-info` or compiled engine of the checkout's, which would hide what the manifest lacks.
UNTRACKED = shutil.ignore_patterns(".*", "*.egg-info", "*.so", "*.wasm", "__pycache__")


@pytest.fixture(scope="module")
def environment(tmp_path_factory):
    source, dist, venv = map(tmp_path_factory.mktemp, ["source", "dist", "venv"])
    for name in ("firmware", "host_tools", "training"):
        shutil.copytree(ROOT / name, source / name, ignore=UNTRACKED)
    for name in ("LICENSE", "MANIFEST.in", "README.md", "pyproject.toml", "setup.py"):
        shutil.copy(ROOT / name, source)
    subprocess.run([*UV, "build", source, "--out-dir", dist], check=True)
    subprocess.run([*UV, "venv", "--python", sys.executable, venv], check=True)
    install = ["pip", "install", "--python", venv, "--constraint", ROOT / "constraints.txt"]
    subprocess.run([*UV, *install, *dist.glob("*.whl")], check=True)
    return venv


@pytest.fixture
def wakelamp(environment, tmp_path):
    return lambda *arguments: subprocess.run(
        [environment / "bin/wakelamp", *arguments], cwd=tmp_path, capture_output=True, check=False
    )


def records(run):
    assert run.returncode == 0, run.stderr.decode()
    return [json.loads(line) for line in run.stdout.splitlines()]


def installed_files(environment):
    paths = environment.glob("lib/*/site-packages/wakelamp*/**/*.*")
    return {path: path.read_bytes() for path in paths if path.suffix != ".pyc" and path.is_file()}


def test_a_new_name_is_built_and_heard_with_no_tensorflow(environment, wakelamp, tmp_path):
    before = installed_files(environment)
    end_s, _ = examples.phrase_ends_s("lena")
    audio.write(tmp_path / "on.wav", examples.samples("lena")[: round((end_s + 0.2) * 16000)])
    records(wakelamp("init", "--json"))
    settings = tmp_path / "lamp.toml"
    settings.write_text(settings.read_text().replace('"Robert", "Lena", "Alice"', '"Leena"'))

    [built] = records(wakelamp("build", "--json"))
    [heard] = records(wakelamp("detect", "on.wav", "--json"))
    emulated = records(wakelamp("emulate", "on.wav", "--json"))

    assert Path(built["uf2"]) == tmp_path / "build/firmware/lamp.uf2"
    assert heard["phrase"] == "leena turn on"
    assert heard in emulated
    assert [record["on"] for record in emulated if record["event"] == "relay"] == [True]
    assert before
    assert installed_files(environment) == before
    assert not [*environment.glob("lib/*/site-packages/tensorflow*")]


def test_the_whole_page_is_installed(environment, tmp_path):
    """With no compiler on the path, which would only add the firmware."""
    command = [environment / "bin/wakelamp", "web", "--out", "site"]
    subprocess.run(command, cwd=tmp_path, env=os.environ | {"PATH": ""}, check=True)
    assert (tmp_path / "site/index.html").stat().st_size > (STATIC / "index.html").stat().st_size
    for path in (path for path in STATIC.iterdir() if path.suffix != ".html"):  # those are joined
        assert (tmp_path / "site" / path.name).read_bytes() == path.read_bytes(), path.name


def test_training_names_the_install_command_for_this_environment(environment, wakelamp):
    run = wakelamp("train", "--out", "model")
    assert run.returncode == 2
    assert f'{environment}/bin/python -m pip install "wakelamp[train]"' in run.stderr.decode()


def test_every_dependency_is_pinned_to_a_version_that_it_allows():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
    lines = (ROOT / "constraints.txt").read_text().splitlines()
    pins = [line.split()[0].split("==") for line in lines if not line.startswith("#")]
    wanted = chain(project["dependencies"], *project["optional-dependencies"].values())
    for requirement in map(Requirement, wanted):
        versions = [version for name, version in pins if name == requirement.name.lower()]
        assert versions, f"Run `make lock` for {requirement}"
        assert all(map(requirement.specifier.contains, versions))
