import json
from itertools import pairwise

import numpy as np
import pytest

from tests.support import intents
from wakelamp import audio
from wakelamp.cli import main
from wakelamp.lamp import definition, matching, model
from wakelamp.lamp.settings import Settings
from wakelamp.recordings import dataset
from wakelamp.recordings.labels import phrase_of
from wakelamp_training.corpora import recordings
from wakelamp_training.models import model_folder
from wakelamp_training.soundtracks import mixing

ARGUMENTS = ["synthesise", "--voice", "flite", "--phrase", "Garden window"]


@pytest.fixture(autouse=True)
def _folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture(scope="module")
def made(tmp_path_factory):
    out = tmp_path_factory.mktemp("synthesised")
    assert main([*ARGUMENTS, "--out", str(out), "--clips", "4"]) == 0
    return dataset.load(out)


def test_clips_last_ten_seconds_and_the_label_is_one_just_after_each_command(made):
    targets = np.load(made.folder / "targets.npz")
    assert len(list(made.folder.glob("plots/*.png"))) == len(made.clips) == 4
    for clip, ones in zip(made.clips, targets["ones"], strict=True):
        assert clip.duration_s == 10
        assert all(second.start_s - first.end_s > 1 for first, second in pairwise(clip.labels))
        ends = [label.end_s for label in clip.labels if label.text == "garden window"]
        rises = np.flatnonzero(np.diff(ones[:, 0].astype(int)) == 1) + 1
        assert rises * 0.03 == pytest.approx(ends, abs=0.03)
        assert ones.sum() == 12 * len(ends)
        assert len(clip.labels) > len(ends)
    assert targets["ones"].sum() == 4 * 12


@pytest.mark.parametrize("text", [intents.NAMED_FAN, intents.NAMELESS_FAN], ids=["named", "not"])
def test_intents_are_said_with_many_values_and_each_has_its_own_target(tmp_path, monkeypatch, text):
    (tmp_path / "lamp.toml").write_text(text)
    monkeypatch.setattr("wakelamp_training.soundtracks.clip_set._PLOTS", 1)
    assert main(["synthesise", "--voice", "flite", "--out", "set", "--clips", "8"]) == 0
    lamp, targets = definition.resolve(), np.load("set/targets.npz")
    speeds = set()
    for clip, ones in zip(dataset.load(tmp_path / "set").clips, targets["ones"], strict=True):
        for label in clip.labels:
            titles = targets["phrases"][ones[int(label.end_s / 0.03)]]
            if len(titles):
                action, slots = matching.match(lamp, label.text)
                assert [title.split(": ")[-1] for title in titles] == [action]
                speeds.add(slots.get("speed"))
            else:
                assert phrase_of(label.text, lamp.phrases) is None
    assert len(speeds - {None}) > 1


def test_a_label_lies_where_its_words_do():
    tone = np.pad(8000 * np.sin(np.arange(32000)), 5000).astype(np.int16)
    speech, labels = mixing.lay_out([("tone", tone)] * 5, np.random.default_rng(0))
    edges = np.flatnonzero(np.diff(np.convolve(np.abs(speech), np.ones(9), "same") > 0.01)) / 16000
    assert len(labels) in (2, 3)
    assert [at for one in labels for at in (one.start_s, one.end_s)] == pytest.approx(
        edges, abs=0.03
    )


def test_a_seed_gives_the_same_clips(made, tmp_path):
    hashes = []
    for seed in "01":
        main([*ARGUMENTS, "--out", seed, "--clips", "4", "--seed", seed])
        hashes.append(dataset.load(tmp_path / seed).content_hash())
    assert hashes[0] == made.content_hash() != hashes[1]


def test_looped_and_copied_noise_counts_once(tmp_path, capsys):
    (tmp_path / "noise").mkdir()
    for name in ("fan.wav", "fan copy.WAV"):
        sound = np.random.default_rng(0).normal(0, 0.1, round(3.6 * 16000))
        audio.write(tmp_path / "noise" / name, audio.to_samples(sound))
    assert main([*ARGUMENTS, "--out", "set", "--clips", "2", "--noise", "noise", "--json"]) == 0
    report = json.loads(capsys.readouterr().out)
    assert (report["distinct_noise_hours"], report["voices"]) == (0.001, 2)
    assert report["noise_repeats"] == pytest.approx(20 / 3.6, abs=0.1)


@pytest.mark.usefixtures("cache")
def test_a_model_card_takes_no_synthetic_voice_for_a_person(made):
    own = recordings.load(made.folder, [], definition.wanted_phrases(Settings(), ["garden window"]))
    assert own.figures["recorded_phrases_trained_on"] == 4
    assert [credit.title for credit in own.credits] == ["Flite voices"]
    description = model.load().description.model_copy(update={"training": own.figures})
    assert "No person was recorded" in model_folder.card(description)


def test_bad_input_is_refused_before_anything_is_written(made, tmp_path, capsys):
    assert main([*ARGUMENTS, "--out", str(made.folder)]) == 2
    assert main([*ARGUMENTS, "--out", "new", "--noise", "absent"]) == 2
    assert "is not empty" in capsys.readouterr().err
    assert not (tmp_path / "new").exists()
