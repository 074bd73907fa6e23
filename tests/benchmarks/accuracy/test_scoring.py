from dataclasses import dataclass, replace

import numpy as np
import pytest

from benchmarks.accuracy import real_phrases, report, scoring
from benchmarks.accuracy.scoring import PEAK
from benchmarks.data.streams import MAIN, Condition
from benchmarks.engines.listeners import Wakelamp
from benchmarks.engines.peers import PEERS

# In the fixture's clean streams, clips span 0 to 3 s and 3 to 6 s, and end at 1.7 s and 4.7 s.
SCRIPT = {
    ("phrases/jarvis", Condition.CLEAN): [(1.9, 9), (5.2, 6)],
    ("phrases/jarvis", Condition.NOISE): [(1.8, 9), (2.9, 8), (4.8, 5)],
    ("librispeech", Condition.BACKGROUND): [(1, 7), (3, 2)],
    ("phrases/alexa", Condition.FAR): [(2, 5)],
    ("words/on", Condition.CLEAN): [(2, 99)],
}


@dataclass
class Scripted:
    name = "scripted"
    phrases = ("jarvis",)

    def peaks(self, stream, _phrase):
        return np.array(SCRIPT.get((stream.folder, stream.condition), []), PEAK)

    def detections(self, stream, phrase):
        return scoring.above(4, self.peaks(stream, phrase))


@pytest.fixture
def result(data):
    return real_phrases.measure(Scripted(), "jarvis", data, MAIN)


def test_the_benchmarks_threshold_lets_one_false_alarm_through(result):
    assert (result.bar, result.equal.false_alarms) == (5, 1)
    # Two peaks in one clip do not make up for another clip, and a tie with the bar is a miss.
    assert list(result.equal.misses_percent.values()) == [0, 50, 100, 100]


def test_an_engines_own_threshold_is_reported_beside_it(result):
    assert (result.own.false_alarms, result.own.misses_percent[Condition.NOISE]) == (2, 0)


def test_the_curve_trades_false_alarms_for_misses(result):
    points = [(point.false_alarms, point.misses_percent[Condition.CLEAN]) for point in result.curve]
    assert points[:5] == [(0, 50), (1, 0), (2, 0), (3, 0), (3, 0)]


def test_delay_counts_from_the_end_of_the_speech(result):
    assert result.delay.p95_s == pytest.approx(0.2 + 0.95 * 0.3)
    assert result.delay.prompt_percent == 50


def test_a_mean_is_given_only_over_all_the_phrases(result):
    other = replace(result, phrase="alexa", equal=result.own)
    text = report.markdown([result, other, replace(other, engine="partial")], [])
    assert "| mean of 2 | scripted | 0.0 | 25.0 | 100.0 | 100.0 |" in text
    assert "mean of 2 | partial" not in text


def test_a_clip_that_also_fires_the_opposite_is_not_right(data):
    heard = {
        Condition.THEN_ON: ([2, 5], [6]),
        Condition.THEN_OFF: ([], [2]),
        Condition.CLEAN: ([], [4]),
    }

    class Contest(Wakelamp):
        def contest(self, stream, rivals):
            return dict(zip(rivals, map(np.array, heard[stream.condition]), strict=True))

    assert real_phrases.measure_spliced(Contest("x", None), data) == real_phrases.SplicedResult(
        "x", 50, 25, 50
    )


def test_a_peer_that_stays_above_its_threshold_fires_once(data):
    def run(_samples):
        for end, score in [(16000, 0.6), (17280, 0.9), (18560, 0.7), (64000, 0.3)]:
            yield end, "alexa", score

    peer = replace(PEERS["openwakeword"], package="numpy", run=run)
    stream = data.phrase("alexa", Condition.CLEAN)
    assert peer.detections(stream, "alexa").tolist() == [1]
    assert peer.peaks(stream, "alexa")["time_s"].tolist() == [1.08, 4]
