"""The Python API, as docs/product.md gives it."""

import re
import shutil
from concurrent.futures import ThreadPoolExecutor
from itertools import cycle
from pathlib import Path

import numpy as np
import pytest
import soxr

import wakelamp as api
from tests.support import examples
from wakelamp.engine.listener import rounded
from wakelamp.lamp.model import SHIPPED

ROOT = Path(__file__).parents[2]
ROBERT = examples.FOLDER / "robert.flac"


def fed(detector, samples):
    pieces = np.array_split(samples, 97)
    return [event for piece in pieces for event in detector.feed(piece)] + detector.finish()


def test_the_documented_example_runs(folder, capsys):
    shutil.copytree(examples.FOLDER, folder / "examples")
    page = (ROOT / "docs/product.md").read_text(encoding="utf-8")
    exec(re.search(r"```python\n(.*?)```", page, re.DOTALL)[1], {})  # noqa: S102
    assert re.findall(r"(\w+) at [\d.]+ s", capsys.readouterr().out) == ["on", "off"]


def test_samples_give_the_events_that_the_command_prints(wakelamp):
    records = wakelamp("detect", ROBERT, "--json").records
    expected = [
        api.Event(record["time_s"], record["phrase"], record["score"], action)
        for record, action in zip(records, ["on", "off"], strict=True)
    ]
    detector, samples = api.load(), examples.samples("robert")
    assert fed(detector, samples) == expected
    assert fed(detector, np.stack([samples / 32768] * 2, axis=1)) == expected


@pytest.mark.parametrize("length", [1, 159, 512, 50_000])
def test_every_form_of_block_gives_the_events_of_the_file(length):
    detector, samples = api.load(), examples.samples("robert")
    forms = cycle(
        [
            lambda block: block,
            lambda block: np.repeat(block, 2)[::2],  # not side by side in memory
            lambda block: np.frombuffer(block.tobytes(), np.int16),  # read-only
            lambda block: block[:, np.newaxis],
            lambda block: block / 32768,
            lambda block: np.stack([block] * 2, axis=1),
        ]
    )
    blocks = np.split(samples, [0, *range(length, len(samples), length)])
    events = [event for block in blocks for event in detector.feed(next(forms)(block))]
    assert len(events) == 2
    assert events == [*detector.detect(ROBERT)]


def test_floats_are_rounded_as_numpy_rounds_them():
    signal = np.arange(-(2**17), 2**17 + 1, dtype=np.float32) / 2**17  # with ties, and both ends
    assert np.array_equal(rounded(signal), np.rint(signal * 32768).clip(max=32767))
    for outside in 1.0001, -1.0001, np.inf, np.nan:
        assert rounded(np.append(signal, outside)) is None


def test_scores_are_those_of_the_latest_samples():
    detector = api.load()
    first, _ = detector.feed(examples.samples("robert"))
    detector.feed(np.zeros(0, np.int16))
    assert detector.scores[first.phrase] >= first.score
    detector.feed(np.zeros(480, np.int16))
    assert detector.scores[first.phrase] < detector.thresholds[first.phrase]


def test_another_rate_is_resampled():
    samples = soxr.resample(examples.samples("alice"), 16000, 44100)
    detector = api.load(switch=2, sample_rate=44100)
    events = fed(detector, samples)
    assert fed(detector, samples) == events
    assert [event.action for event in events] == ["on", "off"]
    assert [event.time_s for event in events] == pytest.approx(
        examples.phrase_ends_s("alice"), abs=0.5
    )


def test_finishing_decides_a_phrase_at_the_very_end():
    detector = api.load()
    first = next(detector.detect(ROBERT))
    assert detector.feed(examples.samples("robert")[: round((first.time_s - 0.06) * 16000)]) == []
    assert [event.phrase for event in detector.finish()] == ["robert turn on"]


def test_a_given_phrase_has_scores_and_no_action():
    detector = api.load(phrases="Lena turn off")
    assert {event.action for event in detector.feed(examples.samples("lena"))} == {None}
    assert detector.scores["lena turn off"] > detector.thresholds["lena turn off"]


def test_a_settings_file_is_read_only_if_named_and_finds_its_model_from_there(folder, lamp_toml):
    lamp_toml("not TOML")
    shutil.copytree(SHIPPED, folder / "desk/tuned")
    (folder / "desk/my.toml").write_text('names = ["Oscar"]\nmodel = "tuned"')
    assert {"robert turn on", "robert lights off"} < api.load().thresholds.keys()
    assert {text.split()[0] for text in api.load(settings="desk/my.toml").thresholds} == {"oscar"}
    with pytest.raises(api.InputError, match=r"missing\.toml: No such file"):
        api.load(settings="missing.toml")


@pytest.mark.parametrize(
    ("samples", "cause"),
    [
        (bytes(320), "frombuffer"),
        (np.zeros(160, np.int32), "int32"),
        (np.zeros((2, 1600), np.int16), r"shape \(2, 1600\)"),
        (np.full(160, 9000.0), "outside -1 to 1"),
        (np.full(160, np.nan), "outside -1 to 1"),
    ],
)
def test_samples_that_would_be_misheard_are_refused(samples, cause):
    with pytest.raises(api.InputError, match=cause):
        api.load().feed(samples)


def test_a_rate_in_kilohertz_is_refused():
    with pytest.raises(api.InputError, match="in hertz"):
        api.load(sample_rate=48)


@pytest.mark.parametrize("rate", [16000, 48000])
def test_threads_that_share_a_detector_take_turns(rate):
    samples = soxr.resample(examples.samples("robert"), 16000, rate)
    alone, shared = api.load(sample_rate=rate), api.load(sample_rate=rate)
    expected = [event for _ in range(12) for event in alone.feed(samples)]
    with ThreadPoolExecutor(4) as pool:
        events = [event for some in pool.map(shared.feed, [samples] * 12) for event in some]
    assert expected
    assert sorted(events, key=lambda event: event.time_s) == expected


@pytest.mark.parametrize(
    ("arguments", "start"),
    [
        ({"switch": 7}, "switch 7: "),
        ({"switch": "1"}, "switch '1': "),
        ({"switch": 1, "phrases": "smart mirror"}, "switch 1: "),
        ({"phrases": "..."}, 'phrases "..." '),
        ({"phrases": ["right on", "write on"]}, 'phrases "write on" '),
        ({"phrases": ["smart mirror"] * 999}, "phrases "),
        ({"settings": "my.toml"}, 'my.toml: names[0] "Al" '),
    ],
)
def test_an_error_names_the_argument_and_no_option_of_the_command_line(arguments, start):
    Path("my.toml").write_text('names = ["Al"]')
    with pytest.raises(api.InputError, match=f"^{re.escape(start)}") as raised:
        api.load(**arguments)
    assert "--" not in str(raised.value)


def test_a_warning_names_the_argument_too(caplog):
    api.load(phrases="hey zorblatt")
    assert caplog.messages[0].startswith('phrases "hey zorblatt": ')
