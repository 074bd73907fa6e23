from pathlib import Path

import numpy as np
import pytest

from tests.support import examples
from wakelamp.recordings import dataset
from wakelamp.recordings.dataset import Notes
from wakelamp.recordings.labels import read_audacity


def options(*errors):
    levels = ["train", "train-dev", "dev", "test"]
    return [f"--{level}={error}" for level, error in zip(levels, errors, strict=False) if error]


@pytest.mark.parametrize("extra", [[], ["--human", "0.2%"], ["--commands", 2000]])
@pytest.mark.parametrize(
    ("errors", "causes"),
    [
        ((1, 9, 10), ["variance"]),
        ((1, 1.5, 10), ["data mismatch"]),
        ((10, 11, 12), ["avoidable bias"]),
        ((10, 11, 20), ["avoidable bias", "data mismatch"]),
        (("1%", "1,5 %", "40/2000", 9), ["overfitting to dev"]),
        ((1, None, 10), ["variance or data mismatch"]),
    ],
)
def test_the_largest_gap_is_named(wakelamp, errors, causes, extra):
    assert wakelamp("diagnose", *options(*errors), *extra, "--json").records[-1]["causes"] == causes


def test_error_that_people_make_too_is_no_bias(wakelamp):
    output = wakelamp("diagnose", "--human", 9.5, *options(10, 14, 15)).output
    assert "Diagnosis: variance.\nRecord more speakers" in output


def test_a_gap_within_the_noise_is_no_diagnosis(wakelamp):
    output = wakelamp("diagnose", *options("1/80", "3/20", "3/20"), "--human", 1).output
    assert "Diagnosis: variance" in output
    output = wakelamp("diagnose", *options("2/80", "2/20", "2/20")).output
    assert "It may be variance, but that gap is within the noise" in output
    assert "Diagnosis" not in output


def test_the_errors_of_a_split_set_are_measured(wakelamp):
    labels, speech = read_audacity(examples.FOLDER / "robert.txt"), examples.samples("robert")
    for split, samples in [
        ("train", speech),
        ("train-dev", speech),
        ("dev", np.zeros_like(speech)),
    ]:
        for name in "ab":
            dataset.add(Path("set"), [samples], Notes(split=split, labels=labels), split + name)
    records = wakelamp("diagnose", "set", "--json").records
    assert [record["error"] for record in records[:4]] == [0, 0, 0, 1]
    assert records[-1]["causes"] == ["data mismatch"]


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ([], "nothing to diagnose"),
        ([examples.FOLDER], "wakelamp data split"),
        *((["--dev", text], "is no error rate") for text in ["101", "-1", "nan", "3/0", "low"]),
    ],
)
def test_input_that_holds_no_errors_is_refused(wakelamp, arguments, cause):
    assert cause in wakelamp("diagnose", *arguments).refusal
