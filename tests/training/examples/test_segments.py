from dataclasses import replace

import numpy as np
import pytest

from tests.support import voices
from wakelamp.lamp import model
from wakelamp_training import sources
from wakelamp_training.corpora import speech
from wakelamp_training.corpora.utterance import Utterance
from wakelamp_training.examples.segments import cut as cut_at_pauses
from wakelamp_training.examples.segments import label_lag, segments
from wakelamp_training.features import clips, rendering
from wakelamp_training.models import networks, weights
from wakelamp_training.models.alignment import Alignment

pytestmark = pytest.mark.usefixtures("cache")
LISTEN = networks.Stack(weights.load(model.SHIPPED, "encoder")).listener()


def spoken(*parts, text=None):
    samples, _ = voices.scene(*(voices.said(one) if isinstance(one, str) else one for one in parts))
    clip = clips.from_power(rendering.trimmed(samples, np.random.default_rng(0), 1))
    return speech.labelled([clip], [text or " ".join(parts[::2])])[0]


def cut(*utterances):
    return segments(utterances, LISTEN)


def test_a_word_with_no_label_of_its_own_is_not_lost_at_a_cut():
    whole = spoken("on the sofa", 0.8, "a lamp")
    end = len(whole.clip) - rendering.TAIL_FRAMES
    middles = np.r_[np.linspace(15, 70, 8), np.linspace(end - 30, end - 5, 4)].astype(int)
    first, second = cut_at_pauses(whole, middles)
    assert f"{first.text} {second.text}" == whole.text
    assert first.labels + second.labels == whole.labels
    for piece, text in (first, "on the sofa"), (second, "a lamp"):
        assert len(piece.clip) == pytest.approx(len(spoken(text).clip), abs=10)


@pytest.mark.parametrize("lag", [5, 21])
def test_the_lag_of_an_encoders_labels_is_measured(lag):
    power, middles = np.full((1, 200, 40), 1e-9, np.float32), np.array([20, 45, 90, 120])
    power[0, middles] = 1
    assert label_lag([(speech.Spoken(clips.from_power(power)), Alignment(middles + lag, 0))]) == lag


def test_a_sentence_is_cut_at_its_pause():
    texts = "open the window", "good morning"
    pieces = cut(spoken(texts[0], 0.8, texts[1]))
    assert [word for piece in pieces for word in piece.text.split()] == " ".join(texts).split()
    assert len(pieces) == 2
    for piece, text in zip(pieces, texts, strict=True):
        assert len(piece.clip) == pytest.approx(len(spoken(text).clip), abs=10)


def test_a_short_pause_is_made_up_to_a_whole_tail():
    first, second = cut(spoken("good morning", 0.18, "open the window"))
    assert first.labels == spoken("good morning").labels
    assert (first.lost_frames, second.lost_frames) == (pytest.approx(10, abs=4), 0)


def test_a_models_wrong_transcript_is_dropped():
    source = Utterance("a.wav", "anna", "", sources.COMMON_VOICE, model_labelled=True)
    right, wrong = (spoken("open the window", text=one) for one in (None, "six fresh cheeses"))
    kept = cut(replace(right, source=source), replace(wrong, source=source))
    assert [one.text for one in kept] == ["open the window"]
