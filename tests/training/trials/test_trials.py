from dataclasses import replace

import numpy as np
import pytest

from tests.support import examples
from wakelamp.engine import frontend
from wakelamp.engine.binding import LEAST_SCORE, SCORE_ONE, Engine
from wakelamp.engine.decoding import Decoding
from wakelamp.engine.layers import read_network, search_only
from wakelamp.image import pack
from wakelamp.lamp import definition, model
from wakelamp.lamp.settings import Settings
from wakelamp_training.augment.noise import Noise
from wakelamp_training.corpora import speech
from wakelamp_training.examples.segments import segments
from wakelamp_training.features import clips
from wakelamp_training.models import export, networks, weights
from wakelamp_training.models.alignment import Aligner
from wakelamp_training.models.verifier import Verifier
from wakelamp_training.synthesis.voices import Flite
from wakelamp_training.train import verifying
from wakelamp_training.trials import edits, running
from wakelamp_training.trials.cases import Kind
from wakelamp_training.trials.gathering import Quotas, gather
from wakelamp_training.trials.sayings import variants


@pytest.fixture(scope="module")
def encoder():
    return networks.Stack(weights.load(model.SHIPPED, "encoder"))


@pytest.mark.parametrize(
    ("first", "second", "differ"),
    [("robert", "roger", True), ("on", "off", True), ("robert", "rupert", False)],
)
def test_what_an_accent_would_do_is_no_wrong_text(first, second, differ):
    assert edits.differs(variants((first,)), variants((second,))) == differ


@pytest.mark.usefixtures("cache")
def test_the_shipped_verifier_tells_the_kinds_of_trial_apart(corpus, encoder):
    shipped = model.load().network
    aligner = Aligner(shipped)
    spoken = segments(speech.load(corpus).training, aligner)
    cases = gather(spoken, aligner, Quotas(spliced=0, voices=[(Flite, 40)]), 0)
    mix = running.Mix(cases=150, speech_frames=2000, passes=2, false_candidates=40)
    [trials] = verifying.run_trials(encoder, (cases, spoken), Noise(), [mix], 0)
    verifier = Verifier(np.array([[-1] * 160, [1] * 160]))
    evidence = weights.load(model.SHIPPED, "evidence")
    for name, array in {**shipped.verifier, "evidence.kernel": evidence["kernel"]}.items():
        verifier.named[name].assign(array)
    centred = trials.embeddings + np.linalg.lstsq(evidence["kernel"].T, evidence["bias"])[0]
    scored = verifying.score(verifier, [replace(trials, embeddings=centred)])
    rates = scored.rates(shipped.decoding.offsets)
    assert min(rates[Kind.PHRASE], rates[Kind.COMMAND]) > 0.4
    assert max(rates[Kind.OTHER_NAME], rates[Kind.OTHER_WORDS], rates[Kind.OTHER_COMMAND]) < 0.15


def test_a_long_background_is_drawn_from_as_often_as_its_length_deserves():
    music, sentence = (clips.from_power(np.ones((2, n, 40), np.float32)) for n in (7000, 300))
    assert [*map(len, running.excerpts([music, sentence]))] == [700] * 10 + [300]


@pytest.mark.parametrize("allowance", [2, 50])
def test_the_engine_scores_candidates_as_training_does(encoder, allowance):
    samples = examples.samples("robert")
    inputs = frontend.network_inputs(frontend.mel_power(np.r_[samples, samples[250:] // 4]))
    embeddings = encoder(inputs * np.float32(networks.INPUT_SCALE))[0].numpy()
    verifier, decoding = Verifier(embeddings, seed=1), Decoding(beam=50)
    verifier.named["exit.kernel"].assign(verifier.named["exit.kernel"] * 4)
    verifier.named["exit.bias"].assign([0, 0, allowance])
    flatbuffer = export.to_tflite(encoder, networks.idle_head(encoder), inputs, verifier.evidence())
    network = replace(read_network(flatbuffer, decoding), verifier=verifier.arrays())
    phrases = definition.wanted_phrases(Settings())[:4]
    engine = Engine(pack(network, phrases))
    outputs = engine.network_outputs(inputs)
    candidates = engine.decode(outputs).candidates
    in_engine = candidates["score"][candidates["wording"] != 255] / SCORE_ONE

    found = Engine(pack(search_only(network.logits.scale, decoding), phrases)).align(
        outputs[:, [*range(40), -1]]
    )
    collector = running.Collector()
    collector.keep(found, ((at, Kind.COMMAND, 1) for at in range(len(found.alignments))))
    scored = verifying.score(verifier, [collector.trials(embeddings)])
    in_training = np.minimum(scored.names, scored.commands).clip(LEAST_SCORE)
    assert len(in_engine) > 5
    assert in_training.std() > 0.5
    assert in_engine == pytest.approx(in_training[: len(in_engine)], abs=0.35)
