"""The shipped model, on synthetic voices. Training never heard those of the examples."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from wakelamp import audio
from wakelamp.engine.binding import Engine
from wakelamp.lamp import definition
from wakelamp.lamp.settings import Settings

NAMES = ["robert", "lena", "alice"]


@pytest.fixture(scope="module")
def default(shipped):
    return definition.assemble(Settings(), shipped)


@pytest.fixture(scope="module")
def heard(default):
    image = default.image

    def texts(samples, position=0):
        detections = Engine(image, position).feed(samples).detections
        return [default.phrases[detection.phrase].text for detection in detections]

    return texts


@pytest.mark.parametrize(("position", "name"), list(enumerate(NAMES)))
def test_each_switch_position_hears_its_own_name_alone(heard, speech, position, name):
    assert heard(speech, position) == [f"{name} turn on", f"{name} turn off"]


@pytest.mark.parametrize("peak_dbfs", [-6, -21, -36])
@pytest.mark.parametrize("offset", [0, 0.2])
def test_level_and_offset_change_no_event(heard, example, peak_dbfs, offset):
    samples = example("robert")
    scaled = samples * (10 ** (peak_dbfs / 20) / np.abs(samples).max()) + offset
    assert heard(audio.to_samples(scaled)) == ["robert turn on", "robert turn off"]


def test_digital_silence_around_a_phrase_changes_no_event(heard, example):
    gated = np.where(np.abs(example("robert")) < 60, 0, example("robert")).astype(np.int16)
    assert heard(np.pad(gated, 80000)) == ["robert turn on", "robert turn off"]


@pytest.mark.parametrize(("start_s", "end_s"), [(0, 1.95), (0, 2.2), (1.95, 3.5), (5.2, 7)])
def test_part_of_a_phrase_does_nothing(heard, example, start_s, end_s):
    part = example("robert")[round(start_s * 16000) : round(end_s * 16000)]
    assert heard(np.pad(part, 16000)) == []


@pytest.mark.parametrize("position", range(3))
def test_a_microphones_start_up_thump_does_nothing(heard, position):
    times = np.arange(48000) / 16000
    thump = np.exp(-times * 8) * np.cos(times * 90) + np.random.default_rng(0).normal(
        0, 1e-3, 48000
    )
    assert heard(audio.to_samples(thump), position) == []


@settings(max_examples=10, derandomize=True, deadline=None)
@given(cuts=st.lists(st.integers(0, 100000), max_size=8))
def test_where_a_stream_is_cut_changes_nothing(default, example, cuts):
    samples = example("robert")
    whole, engine = Engine(default.image).feed(samples), Engine(default.image)
    pieces = [engine.feed(piece) for piece in np.split(samples, sorted(cuts))]
    assert [found for piece in pieces for found in piece.detections] == whole.detections
    assert np.array_equal(np.concatenate([piece.scores for piece in pieces]), whole.scores)
