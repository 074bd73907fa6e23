"""Templates, against hassil's own expansion of them."""

import hassil
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from wakelamp.language import templates, word_graph
from wakelamp.language.pronounce import Pronouncer, parse_phonemes

WORDS = st.sampled_from(["on", "off ", " the", " light", "s", "lamp"])
TEMPLATES = st.recursive(
    WORDS,
    lambda inner: st.builds(
        str.format,
        st.sampled_from(["({}|{})", "[{}] {}", " ({};{}) ", "{}{}", "[{}|{}]"]),
        inner,
        inner,
    ),
    max_leaves=7,
)


def sentences(graph):
    longer = (f"{word.text} {rest}" for word, to in graph.arcs for rest in sentences(to))
    return {*map(str.strip, longer)} | ({""} if graph.command is not None else set())


@settings(max_examples=150, derandomize=True, deadline=None)
@given(TEMPLATES)
def test_a_graph_has_the_sentences_that_hassil_finds(text):
    text = " ".join(f"({text}) now".split())
    expanded = hassil.sample_expression(hassil.parse_sentence(text).expression)
    assert sentences(templates.spellings(text)) == {" ".join(one.split()) for one in expanded}


def test_a_template_of_a_million_sentences_has_a_state_for_each_word():
    assert len(templates.read("(red|green|blue|pink) " * 10).in_order) == 11


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("turn (on", "do not pair up"),
        ("turn on]", "do not pair up"),
        ("turn [] on", "are empty"),
        ("set it to {1..x}", "is no range"),
        ("<verb> on", "a lamp has none"),
        ("(" + ";".join("abcdefghijklmnop") + ")", "too many ways"),
        ("[a]" * 100, "too many"),
        ("(" * 190 + "on" + ")" * 190 + " (" * 330, "1000 letters"),
    ],
    ids=lambda text: text[:16],
)
def test_a_template_that_cannot_work_is_refused_with_the_cause(text, cause):
    with pytest.raises(ValueError, match=cause):
        templates.spellings(text)


def test_the_makers_pronunciations_are_all_kept_however_few_others_are():
    own = {"lamp": [*map(parse_phonemes, ["L AE M P", "L AA M P", "L EH M P"])]}
    words = word_graph.vocabulary(templates.read("[the] lamp", Pronouncer(own), most=1))
    assert [len(word.pronunciations) for word in words] == [3, 1]


def test_a_plain_wording_is_read_whole_if_its_words_depend_on_each_other():
    assert [word.text for word in word_graph.example(templates.read("Malcolm X"))] == ["malcolm x"]
    assert len(word_graph.example(templates.read("lights, on"))) == 2


def test_sentences_are_taken_from_a_graph_by_their_sound():
    graph, other = templates.read("light[s] (on|off)"), templates.read("lites off")
    assert sentences(word_graph.without(graph, [other])) == {"light on", "light off", "lights on"}
