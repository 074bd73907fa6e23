from dataclasses import replace
from types import SimpleNamespace

import numpy as np
import pytest

from benchmarks.accuracy import real_phrases, report
from benchmarks.accuracy.scoring import Peaks
from benchmarks.data.conditions import Condition
from benchmarks.data.streams import MAIN
from benchmarks.engines.detectors import Wakelamp
from benchmarks.engines.peers import PEERS

# In the fixture's clean streams, clips span 0 to 3 s and 3 to 6 s, and end at 1.7 s and 4.7 s.
SCRIPT = {
    ("jarvis", Condition.CLEAN): [(1.9, 9), (5.3, 6)],
    ("jarvis", Condition.NOISE): [(1.7, 9), (2.9, 8), (4.8, 5)],
    ("2", Condition.BACKGROUND): [(1, 7), (1.5, 6.5), (3, 2)],  # the second is no peak
    ("alexa", Condition.FAR): [(2, 5)],
    ("on", Condition.CLEAN): [(2, 99)],
}


class Scripted:
    name, phrases, step_s = "scripted", ("jarvis",), 0.1

    def scores(self, stream, _phrase):
        scores = np.full(60, -np.inf, np.float32)
        for time_s, score in SCRIPT.get((stream.files[0].parent.name, stream.condition), []):
            scores[round(time_s * 10) - 1] = score
        return scores

    def detections(self, stream, phrase):
        return Peaks.of(self.scores(stream, phrase), self.step_s).above(4)


@pytest.fixture
def result(data):
    return real_phrases.measure(Scripted(), "jarvis", data, MAIN)


def test_the_benchmarks_threshold_lets_one_false_alarm_through(result):
    assert (result.threshold, result.benchmark.false_alarms) == (5, 1)
    # Two peaks in one clip do not make up for another clip, and a tie with the threshold is a miss.
    assert list(result.benchmark.misses_percent.values()) == [0, 50, 100, 100]


def test_an_engines_default_threshold_is_reported_beside_it(result):
    assert (result.default.false_alarms, result.default.misses_percent[Condition.NOISE]) == (2, 0)


def test_the_curve_trades_false_alarms_for_misses(result):
    points = [(point.false_alarms, point.misses_percent[Condition.CLEAN]) for point in result.curve]
    assert points[:5] == [(0, 50), (1, 0), (2, 0), (3, 0), (3, 0)]


def test_the_steadier_figure_is_the_mean_over_zero_to_five_false_alarms(result):
    assert result.mean_misses_percent[Condition.CLEAN] == pytest.approx(50 / 6)
    assert result.mean_misses_percent[Condition.NOISE] == pytest.approx((50 + 50) / 6)
    steadier = report.markdown([result], []).partition("zero to five")[2]
    assert "| jarvis | scripted | 8.3 | 16.7 | 100.0 | 100.0 |" in steadier


def test_delay_counts_from_the_end_of_the_speech(result):
    assert result.delay.p95_s == pytest.approx(0.2 + 0.95 * 0.4)
    assert result.delay.median_s == pytest.approx(0.4)
    assert result.delay.prompt_percent == 50


def test_a_mean_is_given_only_over_all_the_phrases(result):
    other = replace(result, phrase="alexa", benchmark=result.default)
    text = report.markdown([result, other, replace(other, engine="partial")], [])
    assert "| mean of 2 | scripted | 0.0 | 25.0 | 100.0 | 100.0 |" in text
    assert "mean of 2 | partial" not in text


def test_a_clip_that_also_fires_the_opposite_is_not_right(data):
    heard = {
        Condition.THEN_ON: ([2, 5], [6]),
        Condition.THEN_OFF: ([], [2]),
        Condition.CLEAN: ([], [4]),
    }

    class Competing(Wakelamp):
        def decide(self, stream, competitors):
            return dict(zip(competitors, map(np.array, heard[stream.condition]), strict=True))

    assert real_phrases.measure_spliced(Competing(None, "x"), data) == real_phrases.SplicedResult(
        "x", 50, 25, 50
    )


def test_a_peer_that_stays_above_its_threshold_fires_once(data):
    def run(_samples):
        for end, score in [(16000, 0.6), (17280, 0.9), (18560, 0.7), (64000, 0.3)]:
            yield end, "alexa", score

    peer = replace(PEERS["openwakeword"], package="numpy", module=SimpleNamespace(scores=run))
    stream = data.phrase("alexa", Condition.CLEAN)
    assert peer.detections(stream, "alexa").tolist() == [1]
    assert Peaks.of(peer.scores(stream, "alexa"), peer.step_s).times_s.tolist() == [1.08, 4]
