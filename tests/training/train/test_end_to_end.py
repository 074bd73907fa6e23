import shutil
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

from wakelamp import audio
from wakelamp.cli import main
from wakelamp.engine.binding import Engine
from wakelamp.lamp import definition, model
from wakelamp.lamp.settings import Settings
from wakelamp.recordings import dataset
from wakelamp.renode.emulator import emulate
from wakelamp_training.augment.noise import Noise
from wakelamp_training.corpora import recordings, speech
from wakelamp_training.models import networks
from wakelamp_training.synthesis.scripts import Quota
from wakelamp_training.synthesis.voices import Flite
from wakelamp_training.train import loop, pretraining, recipe


def test_a_tiny_model_trained_from_nothing_runs_in_the_firmware(
    corpus, recorded, tmp_path, monkeypatch
):
    with monkeypatch.context() as patch:
        patch.setenv("WAKELAMP_CACHE", str(tmp_path / "cache"))
        heard, noise = speech.load(corpus), Noise()
        tiny = networks.Shape(channels=64, blocks=2, taps=7)
        pretraining.pretrain(tmp_path / "base", heard, noise, loop.Schedule(60, 30), start=tiny)
        phrases = definition.wanted_phrases(Settings(), ["garden window"])
        few = Quota(20, 10, 10)
        effort = recipe.Effort(60, [(Flite, few)], few, few, few, lookalikes=10)
        out = tmp_path / "tuned"
        own = recordings.load(recorded, [], phrases)
        recipe.tune(out, phrases, heard, noise, effort, lexicon={}, base=tmp_path / "base", own=own)

    tuned = definition.assemble_tuned(Settings(), model.load(out))
    assert tuned.model.network.macs_per_step < 51000
    card = (out / "README.md").read_text(encoding="utf-8")
    assert "LibriSpeech" in card
    assert "tuned on 19 recorded phrases" in card
    assert "No person was recorded" not in card
    record = tuned.model.description.training
    assert record["recordings_sha256"] == dataset.load(recorded).content_hash()
    assert record["tuning_steps"] == 60
    assert record["tuning_loss_misses"] > 0

    # So little training hears nothing well. A threshold under its best score makes it speak up.
    example = Path(__file__).parents[2] / "examples/robert.flac"
    best = float(Engine(tuned.image).feed(audio.read(example)).scores.max())
    eager = replace(tuned, phrases=(replace(tuned.phrases[0], threshold=best - 0.1),))
    first = Engine(eager.image).feed(np.pad(audio.read(example), (0, 8000))).detections[0]
    events = list(emulate(eager, audio.blocks(example)))
    assert (events[0]["line"]["event"], events[0]["line"]["model"]) == ("boot", "ok")
    chip = next(one for one in events if one["event"] == "detection")
    assert (chip["phrase"], chip["time_s"], chip["score"]) == (
        "garden window",
        first.time_s,
        first.score,
    )


@pytest.fixture
def refusal(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)

    def run(*arguments):
        assert main(list(map(str, arguments))) == 2
        [line] = capsys.readouterr().err.splitlines()
        return line

    return run


@pytest.mark.parametrize("command", ["train", "pretrain"])
def test_training_never_writes_over_a_folder_unasked(refusal, command):
    Path("mine").mkdir()
    Path("mine/README.md").write_text("notes")
    assert "not empty" in refusal(command, "--out", "mine")
    assert "is a file" in refusal(command, "--out", "mine/README.md")
    assert Path("mine/README.md").read_text() == "notes"


def test_a_corpus_that_is_missing_or_empty_is_refused(refusal):
    assert "does not exist" in refusal("train", "--out", "new", "--corpus", "absent")
    Path("empty").mkdir()
    assert "holds no speech" in refusal("train", "--out", "new", "--corpus", "empty")


def test_damaged_float_weights_are_refused_before_any_work(refusal, corpus):
    shutil.copytree(model.SHIPPED, "base")
    Path("base/weights.npz").write_bytes(Path("base/weights.npz").read_bytes()[:5000])
    line = refusal("train", "--out", "new", "--base", "base", "--corpus", corpus)
    assert "weights.npz is missing or damaged" in line
