import shutil
from dataclasses import replace
from functools import partial
from pathlib import Path
from unittest.mock import Mock

import numpy as np
import pytest

from tests.support import intents, voices
from tests.support.noises import synthetic_noise
from wakelamp.cli import main
from wakelamp.engine import frontend
from wakelamp.engine.binding import Engine
from wakelamp.engine.frontend import STEP_S
from wakelamp.image import pack
from wakelamp.lamp import definition, model
from wakelamp.lamp.settings import Settings
from wakelamp.recordings import dataset
from wakelamp.renode.emulator import emulate
from wakelamp_training.augment.scenes import Batches
from wakelamp_training.corpora import recordings, speech
from wakelamp_training.features import clips
from wakelamp_training.models import networks
from wakelamp_training.models.alignment import Aligner
from wakelamp_training.synthesis.scripts import Quota
from wakelamp_training.synthesis.voices import Flite
from wakelamp_training.train import loop, pretraining, recipe, stages, verifying
from wakelamp_training.trials.runner import Mix
from wakelamp_training.trials.sources import Quotas
from wakelamp_training.trials.utterances import usual_labels


@pytest.mark.usefixtures("cache")
def test_an_encoder_trained_from_nothing_learns_and_goes_on_learning(corpus, tmp_path, monkeypatch):
    monkeypatch.setattr(pretraining, "Batches", partial(Batches, easy_steps=10**6))
    monkeypatch.setattr(pretraining, "BATCH_FRAMES", 600)
    monkeypatch.setattr(pretraining, "_FIRST_STEPS", 500)
    monkeypatch.setattr(pretraining, "_MOST_COMMAND_STEPS", 3)
    monkeypatch.setattr(model, "SHIPPED", tmp_path / "absent")
    monkeypatch.setattr(model.load, "__defaults__", ())
    heard, noise = speech.load(corpus), synthetic_noise()
    tiny = networks.Shape(channels=48, blocks=2, taps=7, hidden=48, front=(8, 8))
    few = Quotas(spliced=10, voices=[(Flite, 10)])
    mix = Mix(cases=20, background_frames=1000)

    def config(schedule, steps, **more):
        trials = verifying.VerifierConfig(steps, [mix] * 4, 2, [mix, replace(mix, free_share=1)], 2)
        return pretraining.PretrainingConfig(
            schedule, trials, few, few, few, stream_frames=600, **more
        )

    first = config(loop.Schedule(500, 300, warm_up_steps=10), 100)
    run = partial(pretraining.pretrain, tmp_path / "first", heard, noise, first, start=tiny)
    with pytest.raises(stages.StoppedError):
        run(last_stage=stages.Stage.VERIFIER)
    with monkeypatch.context() as patch:  # the run resumes, and trains nothing twice
        patch.delattr(loop.backend, "training_step")
        assert run().training["encoder_start"] == "random weights"
    assert not (tmp_path / "first" / "stages").exists()
    second = config(loop.Schedule(3, 3), 1, for_commands=True)
    background = [one.clip for one in heard.held_out]
    pretraining.pretrain(
        tmp_path / "second", heard, noise, second, start=tmp_path / "first", background=background
    )

    second = model.load(tmp_path / "second")
    record = second.description.training
    commands = record["encoder_command"].split("; then ")
    assert ["--for-commands" in one for one in commands] == [False, True]
    assert record["encoder_loss_competitors"] > 0
    earlier = model.load(tmp_path / "first").description
    assert earlier.network_sha256 in record["encoder_start"]
    assert second.description.verifier_sha256 == earlier.verifier_sha256
    assert second.description.network_sha256 != earlier.network_sha256
    phrases = definition.wanted_phrases(Settings(), ["garden wall", "answered the letter"])
    for right, text in enumerate(["a robin sat on the garden wall", "nobody answered the letter"]):
        samples, _ = voices.scene(1, voices.said(text), 1)
        engine = Engine(pack(second.network, phrases))
        best = engine.feed(samples).scores.max(axis=0)
        assert best[right] > best[1 - right] + 1  # after only 100 steps of the verifier
        outputs = engine.network_outputs(frontend.network_inputs(frontend.mel_power(samples)))
        fits = engine.fits(outputs).max(axis=0)
        assert fits[right] > fits[1 - right] + 3  # by the encoder alone


@pytest.mark.usefixtures("cache")
def test_with_no_steps_only_the_verifier_changes_and_it_hears_the_background(
    corpus, tmp_path, monkeypatch
):
    developed = Mock(wraps=verifying.develop)
    monkeypatch.setattr(verifying, "develop", developed)
    music = clips.from_power(np.ones((2, 36_000, frontend.BANDS), np.float32))  # six minutes
    mix, few = Mix(cases=10, background_frames=500), Quotas(spliced=10, voices=[(Flite, 5)])
    trials = verifying.VerifierConfig(2, [mix], 2, [replace(mix, free_share=1)], 1)
    config = pretraining.PretrainingConfig(loop.Schedule(0, 1), trials, few, few)
    made = pretraining.pretrain(
        tmp_path / "out",
        speech.load(corpus),
        synthetic_noise(),
        config,
        start=model.SHIPPED,
        background=[music] * 3,
    )
    shipped = model.load().description
    assert (made.network_sha256, made.phrases) == (shipped.network_sha256, shipped.phrases)
    assert made.verifier_sha256 != shipped.verifier_sha256
    assert model.load(tmp_path / "out").description == made
    assert made.training["verifier_background_hours"] == 0.3
    assert sum(map(len, developed.call_args.args[0].background)) == 3 * len(music)


def test_a_tuned_lamp_obeys_its_phrase_alone_in_the_firmware(
    corpus, recorded, tmp_path, monkeypatch
):
    with monkeypatch.context() as patch:
        patch.setenv("WAKELAMP_CACHE", str(tmp_path / "cache"))
        patch.setattr(recipe, "_RANGE_SCENES", (0, 1))
        phrases = definition.wanted_phrases(Settings(), ["garden window"])
        few = Quota(20, 10, 10)
        config = recipe.TuningConfig(100, [(Flite, few)], few, few, few, lookalikes=10)
        own = recordings.load(recorded, [], phrases)
        recipe.tune(
            tmp_path, phrases, speech.load(corpus), synthetic_noise(), config, lexicon={}, own=own
        )

    tuned = definition.assemble_tuned(Settings(), model.load(tmp_path))
    card = (tmp_path / "README.md").read_text(encoding="utf-8")
    assert "LibriSpeech" in card
    assert "tuned on 19 recorded phrases" in card
    assert "No person was recorded" not in card
    record = tuned.model.description.training
    assert record["recordings_sha256"] == dataset.load(recorded).content_hash()
    assert record["tuning_steps"] == 100

    texts = "garden wall", "garden window", "nobody answered"
    samples, ends = voices.scene(*(part for text in texts for part in (1, voices.said(text))), 1)
    heard = Engine(tuned.image).feed(samples)
    [only] = heard.detections
    assert only.time_s == pytest.approx(ends[1] + 0.3, abs=0.25)

    # The head has learnt something: it fires for the phrase, and not for its near miss.
    network = tuned.model.network
    outputs = Aligner(network).outputs([frontend.mel_power(samples)])[0]
    head = (outputs[:, network.logits.size].astype(int) - network.heads.zero) * network.heads.scale
    split = round((ends[0] + 1) / STEP_S)
    assert head[split:].max() > head[:split].max() + 2

    [chip] = (one for one in emulate(tuned, [samples]) if one["event"] == "detection")
    assert (chip["phrase"], chip["time_s"], chip["score"]) == (texts[1], only.time_s, only.score)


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


def test_intents_with_no_name_leave_only_the_encoder_to_tune(refusal):
    Path("lamp.toml").write_text(intents.NAMELESS_FAN)
    assert "leaves nothing to tune" in refusal("train", "--out", "new", "--encoder-steps", 0)
    assert "trains a name" in refusal("train", "--out", "new", "--negatives", ".")
    assert not Path("new").exists()


@pytest.mark.usefixtures("cache")
def test_an_encoder_is_tuned_for_intents_and_their_recordings(
    corpus, recorded, tmp_path, monkeypatch
):
    monkeypatch.setattr(recipe, "Batches", partial(Batches, frames=900))
    monkeypatch.setattr(recipe, "_RANGE_SCENES", (0, 0))
    settings = Settings(names=(), intents={"look": "garden (window|door)"})
    phrases, few = definition.wanted_phrases(settings), Quota(0, 0, 0)
    config = recipe.TuningConfig(0, [], few, few, few, 0, encoder_steps=100, sentences=[(Flite, 4)])
    own = recordings.load(recorded, [], phrases)
    out, real = tmp_path / "out", speech.load(corpus)
    made = recipe.tune(out, phrases, real, synthetic_noise(), config, lexicon={}, own=own)
    assert (made.phrases, made.verifier_sha256) == ([], model.load().description.verifier_sha256)
    assert made.training["encoder_recordings_sha256"] == dataset.load(recorded).content_hash()

    def cost(folder):
        aligner, said = Aligner(model.load(folder).network), usual_labels(("garden", "window"))
        far = [one.clip.power(2) for one in own.held_out if one.phrase == 0]
        return sum(aligner.align(outputs, said).cost for outputs in aligner.outputs(far))

    assert cost(out) < 0.8 * cost(model.SHIPPED)
    samples, _ = voices.scene(1, voices.said("garden door"), 2)
    [heard] = Engine(definition.assemble(settings, model.load(out)).image).feed(samples).detections
    assert heard.text == "garden door"


@pytest.mark.usefixtures("cache")
def test_a_name_is_tuned_beside_a_group_and_a_million_sentences(corpus, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("lamp.toml").write_text(f'group = "Everybody"\n{intents.CAFE}')
    few = Quota(4, 2, 2)
    config = recipe.TuningConfig(2, [(Flite, few)], few, few, few, lookalikes=2)
    config = replace(config, encoder_steps=2, sentences=[(Flite, 2), (None, 2)])
    monkeypatch.setattr(recipe, "TuningConfig", lambda *_, **__: config)
    monkeypatch.setattr(recipe, "_RANGE_SCENES", (0,))
    assert main(["train", "--out", "tuned", "--corpus", str(corpus)]) == 0
    [order] = definition.resolve(Path("tuned")).phrases
    assert (order.action, order.group.text, order.head.index) == ("order", "everybody", 0)


def test_a_corpus_that_is_missing_or_empty_is_refused(refusal):
    assert "does not exist" in refusal("train", "--out", "new", "--corpus", "absent")
    Path("empty").mkdir()
    assert "holds no speech" in refusal("train", "--out", "new", "--corpus", "empty")


def test_pretraining_checks_its_options_before_any_work(refusal):
    assert "Add --base" in refusal("pretrain", "--out", "new", "--for-commands")
    assert "has a size" in refusal(
        "pretrain", "--out", "new", "--base", model.SHIPPED, "--blocks", 2
    )
    assert "no room" in refusal("pretrain", "--out", "new", "--channels", 1024)
    Path("empty").mkdir()
    assert "holds no audio" in refusal("pretrain", "--out", "new", "--background", "empty")


def test_damaged_float_weights_are_refused_before_any_work(refusal, corpus):
    shutil.copytree(model.SHIPPED, "base")
    Path("base/weights.npz").write_bytes(Path("base/weights.npz").read_bytes()[:5000])
    line = refusal("train", "--out", "new", "--base", "base", "--corpus", corpus)
    assert "weights.npz is missing or damaged" in line
