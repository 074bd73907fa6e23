"""What training keeps of a speaker, and what `data remove` does about it."""

import json
from pathlib import Path
from unittest.mock import Mock

import pytest

from tests.support.model_folders import copy_model
from tests.support.noises import synthetic_noise
from wakelamp.cli import main
from wakelamp.lamp import definition
from wakelamp.lamp.settings import Settings
from wakelamp.recordings import dataset
from wakelamp_training.corpora import recordings, speech
from wakelamp_training.models import model_folder
from wakelamp_training.synthesis.scripts import Quota
from wakelamp_training.synthesis.voices import Flite
from wakelamp_training.train import loop, pretraining, recipe
from wakelamp_training.train.stages import StoppedError

pytestmark = pytest.mark.usefixtures("cache")

PHRASES = definition.wanted_phrases(Settings(), ["garden window"])
SET = Path("set")


@pytest.fixture
def remove(recorded, tmp_path, monkeypatch, capsys):
    """Makes a set of three speakers, of whom Cleo is in dev, and removes one at each call."""
    monkeypatch.chdir(tmp_path)
    speakers = ("Anna", "train"), ("Ben", "train"), ("Cleo", "dev")
    for path, (name, split) in zip(sorted(recorded.glob("*0.wav")), speakers, strict=False):
        assert main(["data", "import", str(path), "set", "--speaker", name, "--split", split]) == 0

    def run(name):
        capsys.readouterr()
        assert main(["data", "remove", "set", "--speaker", name, "--json"]) == 0
        return json.loads(capsys.readouterr().out)

    return run


def cached(cache):
    return {path.relative_to(cache) for path in cache.rglob("*") if path.is_file()}


def test_a_removed_speaker_leaves_the_cache_of_a_run_that_was_stopped(
    remove, corpus, cache, monkeypatch
):
    def stop(*_, **__):
        raise KeyboardInterrupt

    def tune(own):
        few = Quota(4, 2, 2)
        config = recipe.TuningConfig(
            2, [(Flite, few)], few, few, few, lookalikes=2, encoder_steps=1
        )
        with pytest.raises(KeyboardInterrupt):
            recipe.tune(Path("out"), PHRASES, real, synthetic_noise(), config, lexicon={}, own=own)

    monkeypatch.setattr(model_folder, "write", stop)  # the last step
    monkeypatch.setattr(recipe, "_RANGE_SCENES", (0,))
    real = speech.load(corpus)
    tune(recordings.NONE)
    without_them = cached(cache)
    tune(recordings.load(SET, [], PHRASES))
    assert remove("Cleo")["unfinished"] == []
    assert cached(cache) > without_them
    assert remove("Anna")["unfinished"] == [str(Path("out").resolve())]
    assert cached(cache) == without_them


def test_a_removal_names_the_models_that_heard_the_speaker(remove, tmp_path):
    own = recordings.load(SET, [], PHRASES)
    for number, name in enumerate(["far/away/model", "trained-again"]):
        own.note_run(Path(name), Path(f"c0ffee{number}"))
    for name in "far/away/model", "a-copy":
        copy_model(name, training=dict(own.figures))
    copy_model("trained-again")
    expected = [str(tmp_path / name) for name in ("a-copy", "far/away/model")]
    assert [remove(name)["models"] for name in ("Cleo", "Anna", "Ben")] == [[], expected, expected]


def test_a_removal_names_a_model_whose_base_had_its_encoder_tuned_on_the_speaker(remove, tmp_path):
    own = recordings.load(SET, [], PHRASES)
    own.note_run(Path("base"), Path("c0ffee"))
    hashes = f"{'0' * 64} {own.figures['recordings_sha256']}"
    copy_model("derived", training={"encoder_recordings_sha256": hashes})
    assert remove("Anna")["models"] == [str(tmp_path / "derived")]


def test_a_removal_follows_the_speaker_into_runs_that_went_on_from_a_tuned_encoder(
    remove, corpus, cache, tmp_path, monkeypatch
):
    own, real, noise = recordings.load(SET, [], PHRASES), speech.load(corpus), synthetic_noise()
    own.note_run(Path("base"), Path("c0ffee"))
    copy_model("base", training={"encoder_recordings_sha256": own.figures["recordings_sha256"]})
    few, base = Quota(4, 2, 2), Path("base")
    config = recipe.TuningConfig(1, [(Flite, few)], few, few, few, lookalikes=2)
    monkeypatch.setattr(recipe.cluster, "only_the_leader", Mock(side_effect=KeyboardInterrupt))
    with pytest.raises(KeyboardInterrupt):
        recipe.tune(Path("far/tuned"), PHRASES, real, noise, config, lexicon={}, base=base)
    longer = pretraining.PretrainingConfig(loop.Schedule(1, 1))
    with pytest.raises(StoppedError):
        pretraining.pretrain(Path("far/longer"), real, noise, longer, start=base, last_stage=1)

    assert remove("Cleo")["unfinished"] == []
    assert any((cache / "checkpoints").iterdir())
    removed = remove("Anna")
    assert removed["unfinished"] == [str(tmp_path / "far/tuned")]
    assert removed["models"] == [str(tmp_path / name) for name in ("base", "far/longer")]
    assert not any((cache / "checkpoints").iterdir())


def test_a_model_from_before_runs_were_noted_is_found_beside_the_set(remove, tmp_path):
    heard = tuple(clip for clip in dataset.load(SET).clips if clip.split == "train")
    copy_model("old", training={"recordings_sha256": dataset.Dataset(SET, heard).content_hash()})
    assert [remove(name)["models"] for name in ("Cleo", "Anna")] == [[], [str(tmp_path / "old")]]
