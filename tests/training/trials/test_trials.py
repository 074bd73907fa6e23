from dataclasses import replace

import numpy as np
import pytest
import tensorflow as tf

from tests.support import examples
from tests.support.noises import synthetic_noise
from wakelamp.engine import frontend
from wakelamp.engine import verifier as in_engine
from wakelamp.engine.binding import LEAST_SCORE, Engine
from wakelamp.engine.decoding import Decoding
from wakelamp.engine.layers import read_network
from wakelamp.image import pack
from wakelamp.lamp import definition, model
from wakelamp.lamp.settings import Settings
from wakelamp.language.phrases import PHONEMES, labels
from wakelamp.recordings.labels import phrase_of
from wakelamp_training import parallel
from wakelamp_training.augment.scenes import SceneMaker, excerpts
from wakelamp_training.calibration import offsets
from wakelamp_training.corpora import speech
from wakelamp_training.examples import accents
from wakelamp_training.examples.segments import segments
from wakelamp_training.features import clips
from wakelamp_training.models import export, networks, verifier, weights
from wakelamp_training.models.alignment import Aligner
from wakelamp_training.synthesis.accents import accented
from wakelamp_training.synthesis.voices import Flite
from wakelamp_training.train import verifying
from wakelamp_training.trials import lamps, runner, scripts
from wakelamp_training.trials.candidates import Collector
from wakelamp_training.trials.costs import Kind
from wakelamp_training.trials.sources import Quotas, gather
from wakelamp_training.trials.utterances import variants


@pytest.fixture(scope="module")
def spoken(corpus):
    return segments(
        speech.load(corpus).training,
        networks.Stack(weights.load(model.SHIPPED, "encoder")).listener(),
    )


@pytest.mark.parametrize(
    ("first", "second", "differ"),
    [("robert", "roger", True), ("on", "off", True), ("robert", "rupert", False)],
)
def test_what_an_accent_would_do_is_no_wrong_text(first, second, differ):
    assert lamps.differs(variants((first,)), variants((second,))) == differ


def test_a_script_has_an_action_only_if_the_lamp_would_take_its_words_for_that():
    commands = definition.wanted_phrases(Settings(names=["Oscar"], hardware={"output": "pwm"}))
    agreed = []
    for script in scripts.scripts(400, 0):
        words = [*script.words]
        words[script.name.start : script.name.stop] = ["oscar"]
        found = phrase_of(" ".join(words), commands)
        action = None if found is None else commands[found].action
        if script.action == "on" and action == "night":
            continue  # a dimmer has a night light
        if script.name.start > script.wording.start and script.action in ("brighter", "dimmer"):
            continue  # only their usual wordings may come before the name
        if script.action and not (
            {"uh", "um"} & {*words} or words.count(script.words[script.name.start])
        ):
            agreed.append(action == script.action)
        elif not script.action and script.name.start < script.wording.start:
            assert action is None, words
    assert len(agreed) > 150
    assert all(agreed)


def test_an_accent_is_learnt_from_speakers_who_have_it(spoken):
    """Where the text has B and the voice says D, the speakers must be utterance B as D."""
    meant, heard = (labels((phoneme,)) for phoneme in ("B", "D"))
    retyped = [replace(one, labels=one.labels.replace(heard, meant)) for one in spoken]
    aligner = Aligner(model.load().network)
    plain, learnt = (accents.estimate(own, aligner) for own in (spoken, retyped))
    assert learnt[heard[0], meant[0]] < plain[heard[0], meant[0]] - 1.5
    rng = np.random.default_rng(0)
    said = [accented(("B", "IY"), learnt, rng, 1)[0] for _ in range(60)]
    assert max(PHONEMES, key=said.count) == "D"


def test_the_shipped_verifier_tells_the_kinds_of_trial_apart(spoken):
    network = model.load().network
    cases = gather(spoken, Aligner(network), Quotas(spliced=0, voices=[(Flite, 60)]), 0)
    playing = runner.Runner(
        cases, spoken, SceneMaker.for_phrases(synthetic_noise(), spoken), network
    )
    config = verifying.VerifierConfig(development_mixes=[runner.Mix(200, 0)])
    outcomes = verifying.develop(playing, config, 0)
    rates = {kind: outcomes.rate(kind)[offsets.SHIFTS == 0] for kind in Kind}
    assert min(rates[Kind.PHRASE], rates[Kind.COMMAND]) > 0.5
    assert max(rates[Kind.OTHER_NAME], rates[Kind.OTHER_WORDS], rates[Kind.OTHER_COMMAND]) < 0.15


def test_trials_give_the_same_outcomes_on_any_number_of_cores(spoken, monkeypatch):
    network = model.load().network
    cases = gather(spoken, Aligner(network), Quotas(spliced=0, voices=[(Flite, 10)]), 0)
    maker = SceneMaker.for_phrases(synthetic_noise(), spoken)
    config = verifying.VerifierConfig(development_mixes=[runner.Mix(15, 0)] * 6)

    def outcomes(cores):
        monkeypatch.setattr(parallel, "cores", lambda: cores)
        return verifying.develop(runner.Runner(cases, spoken, maker, network), config, 0)

    one, three = outcomes(1), outcomes(3)
    assert sum(count for (_, group), count in one.tried.items() if not group) > 6 * 15
    np.testing.assert_equal(dict(one.acted), dict(three.acted))


def test_a_long_background_is_drawn_from_as_often_as_its_length_deserves():
    music, sentence = (clips.from_power(np.ones((2, n, 40), np.float32)) for n in (7000, 300))
    assert [*map(len, excerpts([music, sentence]))] == [700] * 10 + [300]


@pytest.mark.parametrize("texts", [(), ("robert turn on", "turn off")], ids=["commands", "free"])
def test_the_engine_scores_candidates_as_both_stages_of_training_do(texts):
    encoder = networks.Stack(weights.load(model.SHIPPED, "encoder"))
    samples = examples.samples("robert")
    inputs = frontend.network_inputs(frontend.mel_power(np.r_[samples, samples[250:] // 4]))
    embeddings = encoder(inputs * np.float32(networks.INPUT_SCALE))[0].numpy()
    first = verifier.EvidenceLearner(embeddings, seed=1)
    first.named["output.kernel"].assign(first.named["output.kernel"] * 4)
    flatbuffer = export.to_tflite(encoder, networks.idle_head(encoder), inputs, first.evidence())
    network = read_network(flatbuffer, Decoding(beam=30))
    second = verifier.Verifier((network.evidence.scale, network.evidence.zero))
    for name, variable in second.named.items():
        variable.assign(first.named[name])
    phrases = [one for one in definition.wanted_phrases(Settings(), texts) if one.position == 0]
    engine = Engine(
        pack(replace(network, verifier=in_engine.untrained(40) | second.arrays()), phrases)
    )
    outputs = engine.network_outputs(inputs)
    scores = [one.score for one in engine.decode(outputs).scored]

    found, collector = Engine(pack(network, phrases)).align(outputs), Collector()
    collector.keep(found, ((at, Kind.COMMAND, 1) for at in range(len(found.alignments))))
    batch = tuple(map(tf.constant, (*verifying.inputs_of(collector.candidates()), embeddings)))
    assert len(scores) > 5
    assert np.ptp(scores) > 1
    for learner in first, second:
        in_training = verifier.scores(learner(batch), tf.constant(bool(texts))).numpy()
        assert scores == pytest.approx(in_training[: len(scores)].clip(LEAST_SCORE), abs=0.35)
