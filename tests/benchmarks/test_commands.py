"""The whole benchmark, with the shipped model, on a data folder of tones."""

import json
from pathlib import Path
from xml.etree import ElementTree as ET

import pytest

from benchmarks.cli import application
from wakelamp.commands import run
from wakelamp.model import SHIPPED


@pytest.fixture
def benchmark(data, capsys):
    def call(command, *options):
        status = run(application, [command, str(data.root), *options, "--json"], "benchmarks")
        output, errors = capsys.readouterr()
        return status, [json.loads(line) for line in output.splitlines()], errors

    return call


def test_accuracy_writes_its_tables_and_curves(benchmark):
    options = "--out", "out", "--engine", "typed", "--phrase", "jarvis", "--phrase", "spliced"
    status, [jarvis, spliced], _ = benchmark("accuracy", *options)
    assert status == 0
    assert set(jarvis["own"]["misses_percent"].values()) == {100}  # a tone is not "jarvis"
    assert spliced["right_percent"] == 0
    assert "| jarvis | Wakelamp, typed | 100.0 |" in Path("out/accuracy.md").read_text()
    assert "jarvis, after speech" in ET.parse("out/curves.svg").getroot().itertext()  # noqa: S314


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (["--engine", "siri"], "is not one of: typed"),
        (["--engine", "tuned"], "Is --tuned missing?"),
        (["--tuned", str(SHIPPED)], "is tuned for none of alexa, jarvis"),
    ],
)
def test_a_run_that_would_measure_nothing_is_refused(benchmark, options, cause):
    status, records, errors = benchmark("accuracy", "--out", "out", *options)
    assert (status, records) == (2, [])
    assert cause in errors
