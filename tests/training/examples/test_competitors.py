from itertools import product
from random import Random

import numpy as np

from wakelamp.lamp import definition
from wakelamp.lamp.settings import Settings
from wakelamp.recordings import sentences
from wakelamp_training.corpora.speech import Spoken
from wakelamp_training.examples.competitors import Competitors
from wakelamp_training.trials.utterances import usual, usual_labels

AMOUNTS, KINDS = ("bit", "lot", "little bit"), ("milk", "skim milk")
ORDERS = [f"tea with a {amount} of {kind}" for amount, kind in product(AMOUNTS, KINDS)]


def labels_of(*texts):
    return {usual_labels((*text.split(),)) for text in texts}


def competitors(text, own, others=""):
    known = Competitors([usual(one.split()) for one in own], usual(others.split()))
    spoken = Spoken(None, text, *labels_of(text), usual(text.split()))
    rngs = map(np.random.default_rng, range(20))
    return {one for rng in rngs for one in known.added_to(spoken, rng).competitors}


def test_a_sentence_competes_with_those_that_swap_add_or_drop_words_in_one_place():
    found = competitors("tea with a little bit of milk", ORDERS)
    assert found >= labels_of(
        "tea with a bit of milk", "tea with a lot of milk", "tea with a little bit of skim milk"
    )
    assert not found & labels_of("tea with a little bit of milk", "tea with a lot of skim milk")


def test_real_speech_competes_with_the_grammars_choices_too():
    assert competitors("she had a lot of time", ORDERS) >= labels_of("she had a bit of time")


def test_a_name_competes_with_like_words_and_never_with_its_own_sound():
    assert competitors("mary", ["mary"], "merry marie carry window") == labels_of("marie", "carry")


def test_a_word_that_is_like_no_own_one_has_no_competitors():
    assert competitors("a long window", ["mary"], "a long window widow") == set()


def test_short_sentences_of_a_template_are_drawn_though_nearly_all_are_long():
    lists = {name: [f"{word} {name}" for word in ("red", "blue", "dark", "pale")] for name in "abc"}
    wanted = Settings(names=[], intents={"paint": "paint it [{a}] [{b}] [{c}]"}, lists=lists)
    [phrase], rng = definition.wanted_phrases(wanted, []), Random(0)
    drawn = [sentences.draw(phrase, phrase.wordings[0], rng) for _ in range(1000)]
    assert sum(len(one.split()) <= 4 for one in drawn) > 140  # 13 of the 125 sentences are
