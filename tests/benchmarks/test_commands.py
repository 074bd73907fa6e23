"""The whole benchmark, with the shipped model, on a data folder of tones and one example."""

import json
from pathlib import Path
from xml.etree import ElementTree as ET

import pytest

from benchmarks.accuracy import false_switches
from benchmarks.cli import application
from tests.benchmarks.conftest import LENA
from wakelamp import audio
from wakelamp.commands import run
from wakelamp.lamp import streaming
from wakelamp.lamp.definition import resolve
from wakelamp.lamp.model import SHIPPED


@pytest.fixture
def benchmark(data, capsys, monkeypatch):
    monkeypatch.setattr(false_switches, "TYPED_NAMES", ("Lena", "Thomas"))

    def call(command, *options):
        status = run(application, [command, str(data.root), *options, "--json"], "benchmarks")
        output, errors = capsys.readouterr()
        return status, [json.loads(line) for line in output.splitlines()], errors

    return call


def test_a_command_hidden_in_the_background_is_counted_at_its_position(data, benchmark):
    audio.write(data.root / "background/music/1.wav", audio.read(LENA))
    status, [*found, robert, lena, alice, typed, everyone], _ = benchmark("false-switches")
    assert status == 0
    assert [robert["count"], lena["count"], alice["count"]] == [0, 2, 0]
    assert [typed["count"], everyone["count"]] == [2, 4]
    # 4 s each of speech and music, ten words of 1 s, and four clips of 1 s in three conditions.
    assert lena["hours"] * 3600 == pytest.approx(30 + len(audio.read(LENA)) / 16000)
    expected = streaming.detections(streaming.hear(resolve(None, []), LENA, 1))
    for switch, heard in zip([one for one in found if not one["is_typed"]], expected, strict=True):
        assert switch["file"] == "background/music/1.wav"
        assert switch["time_s"] == pytest.approx(heard.time_s, abs=0.2)


def test_tones_are_no_commands_and_fire_nothing(benchmark):
    status, records, progress = benchmark("commands")
    titles = ["Odessa and Accents", "Odessa", "Accents", "Words"]
    assert (status, [one["title"] for one in records]) == (0, titles)
    for one in records:
        assert one["commands"]["right_percent"] == one["must_do_nothing"]["wrong_percent"] == 0
    assert progress.count("network: ") == 12  # three sets in four conditions


def test_accuracy_writes_its_tables_and_curves(benchmark):
    options = "--out", "out", "--engine", "typed", "--phrase", "jarvis", "--phrase", "spliced"
    status, [jarvis, spliced], _ = benchmark("accuracy", *options)
    assert status == 0
    assert set(jarvis["default"]["misses_percent"].values()) == {100}  # a tone is not "jarvis"
    assert spliced["right_percent"] == 0
    assert "| jarvis | Wakelamp, typed | 100.0 |" in Path("out/accuracy.md").read_text()
    assert "jarvis, after speech" in ET.parse("out/curves.svg").getroot().itertext()  # noqa: S314


def test_the_network_hears_each_stream_once_whatever_the_phrases(benchmark):
    options = "--out", "out", "--engine", "typed", "--condition", "hum"
    _, [alexa, *_], progress = benchmark("accuracy", *options)
    assert [*alexa["mean_misses_percent"]] == ["clean", "noise", "far", "after speech", "hum"]
    # Read speech, eight words, two phrases in five conditions, and two spliced streams.
    assert progress.count("network: ") == 21
    assert benchmark("accuracy", *options)[2] == ""
    assert benchmark("false-switches")[2].count("network: ") == 3  # "on", "off" and the music


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (["--engine", "siri"], "is not one of: typed"),
        (["--condition", "rain"], "is not one of: -6 dBFS"),
        (["--engine", "tuned"], "Is --tuned missing?"),
        (["--tuned", str(SHIPPED)], "is tuned for none of alexa, jarvis"),
    ],
)
def test_a_run_that_would_measure_nothing_is_refused(benchmark, options, cause):
    status, records, errors = benchmark("accuracy", "--out", "out", *options)
    assert (status, records) == (2, [])
    assert cause in errors
