import numpy as np
import pytest

from tests.support import examples, intents, voices
from wakelamp.display.overview import Maxima, Overview
from wakelamp.engine.frontend import mel_power
from wakelamp.lamp.definition import resolve


def test_a_long_stream_keeps_few_rows_and_every_peak_in_its_place():
    rows = np.random.default_rng(0).random((100_000, 2), np.float32)
    maxima = Maxima(2)
    for piece in np.split(rows, [0, 1, 777, 50_001, 50_002]):
        maxima.extend(piece)
    np.testing.assert_array_equal(maxima.rows, rows.reshape(-1, 32, 2).max(axis=1))


def test_of_hundreds_of_intents_the_plot_names_those_that_were_heard(lamp_toml):
    lamp_toml(intents.HOUSE)
    overview = Overview(resolve(), 0)
    list(overview.hear([voices.spoken("matilda paint the garden gate")]))
    _, below = overview.figure("house").axes
    *named, rest = (text.get_text() for text in below.get_legend().texts)
    assert "matilda: paint_garden_gate" in named
    assert rest == f"{300 - len(named)} other phrases"
    assert len(below.lines) < 10


def test_the_plot_shows_the_sound_and_the_chosen_names_scores_on_one_time_axis():
    samples, overview = examples.samples("lena"), Overview(resolve(None, []), 1)
    list(overview.hear(np.array_split(samples, 7)))
    above, below = overview.figure("lena").axes
    decibels = 10 * np.log10(mel_power(samples).T + 1e-12)
    drawn = above.images[0].get_array()[:, : decibels.shape[1]]
    np.testing.assert_allclose(drawn[:, 2:], decibels[:, 2:])  # the first windows start early
    assert [text.get_text() for text in below.get_legend().texts] == [
        "lena turn on",
        "lena turn off",
        "lena brighter",
        "lena dimmer",
    ]
    for line, end_s in zip(below.lines, examples.phrase_ends_s("lena"), strict=False):
        assert line.get_xdata()[line.get_ydata().argmax()] == pytest.approx(end_s, abs=0.5)
