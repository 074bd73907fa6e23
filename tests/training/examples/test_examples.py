"""What the head is shown: prompts, near misses, splices and scenes."""

import numpy as np
import pytest

from tests.support.noises import synthetic_noise
from wakelamp.engine.binding import Engine
from wakelamp.image import pack
from wakelamp.lamp import definition, model
from wakelamp.lamp.settings import Settings
from wakelamp.language import pronounce
from wakelamp.language.phrases import labels
from wakelamp_training.augment import scenes
from wakelamp_training.corpora import recordings, speech
from wakelamp_training.examples import labelling
from wakelamp_training.examples.recorded_examples import Finder
from wakelamp_training.examples.training_set import ExampleBuilder, by_name
from wakelamp_training.features import clips, rendering
from wakelamp_training.models.alignment import Aligner
from wakelamp_training.synthesis import prompts
from wakelamp_training.synthesis.near_misses import NearMisses
from wakelamp_training.synthesis.scripts import Quota, ScriptWriter

LAMP = [phrase.sentences[0] for phrase in definition.wanted_phrases(Settings())[:6]]


@pytest.fixture(scope="module")
def aligner():
    return Aligner(model.load().network)


@pytest.mark.parametrize(
    ("text", "differs"),
    [
        ("roger turn on", True),
        ("alan turn on", True),
        ("robert turned around", True),
        ("robert don't turn on", True),
        ("robert turn", True),
        ("robert turn up", True),
        ("robert turn down", True),
        ("robert churn on", False),
        ("robert turn off", False),
        ("lena turn on", False),
        ("hey robert turn on the light", False),
        ("rupert turn on", False),  # as some accents say "Robert"
    ],
)
def test_a_near_miss_is_never_a_way_to_say_a_phrase(text, differs):
    assert NearMisses(LAMP[0], LAMP, {}, ["the"]).differs(tuple(text.split())) == differs


def test_a_name_and_the_names_like_it_are_said_before_commands():
    robert = definition.wanted_phrases(Settings())[:1]
    scripts = ScriptWriter(robert, {}).write(Quota(10, 10, 0), 0)
    assert {script.words == ("robert",) for script in scripts if script.phrase is None} == {False}
    assert {script.words for script in scripts if script.phrase == 0} == {("robert",)}
    assert {f"robert {' '.join(script.after)}" for script in scripts} <= {*robert[0].texts}


def test_voices_say_a_name_as_its_owner_spells_it_out():
    lexicon = {"lena": [("L", "EY", "N", "AH")]}
    for seed in range(8):
        asked = prompts.prompt(["lena"], lexicon, np.random.default_rng(seed))
        assert pronounce.from_ipa(asked.ipa) == ("L", "EY", "N", "AH")
        assert asked.text is None


@pytest.mark.usefixtures("cache")
def test_a_splice_says_words_that_the_corpus_never_had_together(corpus, aligner):
    spoken = speech.load(corpus).training
    splicer = labelling.splicer(spoken, aligner.listen([one.clip for one in spoken]), aligner)
    said, other = definition.wanted_phrases(Settings(), ["the garden window", "the lamp burning"])
    clip = splicer.say(labels(said.pronunciations[0]), np.random.default_rng(0))
    scores = Engine(pack(aligner.network, [said, other])).fits(aligner.outputs([clip.power()])[0])
    assert scores[:, 0].max() > scores[:, 1].max() + 10
    assert splicer.say(labels(("ZH", "OY")), np.random.default_rng(0)) is None


@pytest.mark.usefixtures("cache")
def test_speech_that_says_the_phrase_is_no_negative(corpus, aligner):
    phrases = definition.wanted_phrases(Settings(), ["garden wall"])
    spoken = speech.load(corpus).training
    kept = ExampleBuilder(spoken, {}, aligner, 0).build(phrases, Quota(2, 2, 2)).speech
    assert len(kept) == len(spoken) - 3
    assert not any("garden" in one.text for one in kept)


def test_a_scene_tells_where_the_phrase_ends():
    power = np.full((2, 100, 40), 1e-9, np.float32)
    power[:, 69:72] = 1
    example = labelling.Example(clips.from_power(power), phrase=0, end=70, gap=30)
    hush = speech.Spoken(clips.from_power(np.zeros((2, 100, 40), np.float32)))
    maker = scenes.SceneMaker.for_phrases(synthetic_noise(), [hush])
    for seed in range(60):
        scene, end = maker.scene(example, np.random.default_rng(seed), noise_probability=0)
        assert abs(int(scene.sum(axis=1).argmax()) - end) <= 4


@pytest.mark.parametrize(
    ("text", "words"),
    [("lena turn on", ("L EY N AH", "T ER N", "AA N")), ("turn on the light lena", ())],
)
def test_a_recording_has_the_makers_phonemes_and_no_words_that_were_cut_off(said, text, words):
    settings = Settings(names=("Lena",), pronunciations={"lena": "L EY N AH"})
    sound = rendering.trimmed(said(text.replace("lena", "layna")), np.random.default_rng(0), 1)
    part = recordings.Part(clips.from_power(sound), None, 0, True, 0, text)
    names, network = by_name(definition.wanted_phrases(settings)), model.load().network
    [example] = Finder(names, settings.lexicon, Aligner(network)).positives([part])
    assert tuple(map(" ".join, example.words)) == words
