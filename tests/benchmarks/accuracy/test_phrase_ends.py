import numpy as np
import pytest

from benchmarks.accuracy import phrase_ends
from tests.benchmarks.conftest import write
from tests.support.voices import said, scene
from wakelamp.lamp import model


def test_a_recording_whose_end_cannot_be_known_is_left_out():
    word, click = said("alexa"), np.full(80, 0.2)
    known = phrase_ends.take(scene(0.5, word, 0.5)[0])
    assert known.end - known.start == pytest.approx(len(word), abs=800)
    assert phrase_ends.take(scene(0.5, word, 0.5, noise=0.02)[0]) is None
    assert phrase_ends.take(scene(0.5, word, 0.2, click, 0.5)[0]) is None


def test_an_end_counts_only_where_a_label_finds_it(data):
    for number, voice in enumerate(["slt", "rms"]):
        write(data.root / f"phrases/alexa/{number}.wav", np.pad(said("alexa", voice), 8000))
    results = phrase_ends.measure(model.load(), data)
    quiet = {
        one.phrase: (one.ends, one.within_tolerance) for one in results if one.scene == "quiet"
    }
    assert quiet == {"alexa": (2, 2), "jarvis": (2, 0)}  # the latter's files hold a tone
