from pathlib import Path

import numpy as np
import pytest

from tests.support import examples
from tests.support.model_folders import copy_model, deaf_model
from wakelamp import audio
from wakelamp.evaluation import decoding, gates
from wakelamp.evaluation.events import Command, Event, match
from wakelamp.evaluation.metrics import measure
from wakelamp.evaluation.testset import prepare
from wakelamp.lamp.definition import resolve
from wakelamp.recordings import dataset
from wakelamp.recordings.dataset import Notes
from wakelamp.recordings.labels import Label

ON, OFF = "1.49\t2.48\t", "4.73\t5.84\t"  # in the example of Robert
LABELS = (Label(1.49, 2.48, "robert turn on"), Label(4.73, 5.84, "robert turn off"))
SILENCE = np.zeros(96000, np.int16)


@pytest.fixture(autouse=True)
def _no_report(monkeypatch):
    """Drawing takes most of the time, and has tests of its own."""
    monkeypatch.setattr("wakelamp.evaluation.reporting.report.write", lambda *_: None)


@pytest.fixture
def evaluate(wakelamp):
    return lambda *options, folder="set": wakelamp("evaluate", folder, *options, "--json")


def outcome(run):
    last = run.records[-1]
    return run.status, last["passed"], last["recall"], last["false_switches"]


def store(name, samples, **notes):
    dataset.add(Path("set"), [samples], Notes(**{"labels": LABELS, **notes}), name)


def test_the_examples_are_heard_at_each_position_but_are_too_short_to_score_run(evaluate):
    run = evaluate(folder=examples.FOLDER)
    assert outcome(run) == (0, None, 1, 0)
    assert (run.records[-1]["commands"], run.records[-1]["false_switches_per_day"]) == (6, 0)


def test_with_a_switch_the_other_names_are_speech_to_stay_quiet_through(evaluate):
    run = evaluate("--switch", 1, folder=examples.FOLDER)
    assert (outcome(run), run.records[-1]["commands"]) == ((0, None, 1, 0), 2)
    assert '"alice turn on" (1)' in run.errors


@pytest.mark.parametrize(
    "lines",
    [
        [ON + "Robert, turn ON!", OFF + " robert  turn-off."],
        [ON + "Hey Robert, turn on", OFF + "Robert turn off the light"],
        ["2.48\t2.48\trobert turn on", "5.84\t5.84\trobert turn off"],
        ["1.49\t1.49\trobert turn on", "4.73\t4.73\trobert turn off"],
    ],
    ids=["spelling", "more words", "points at the ends", "points at the starts"],
)
def test_labels_count_however_they_were_typed(evaluate, labelled, lines):
    labelled("robert", *lines)
    assert outcome(evaluate()) == (0, None, 1, 0)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Robert, lights off", (0, None, 1, 0)),
        ("Robert, switch off please", (0, None, 1, 0)),
        ("Robert, turn off the TV", (1, False, 1, 1)),
    ],
)
def test_a_command_counts_in_any_wording_but_not_with_more_words(
    evaluate, labelled, text, expected
):
    labelled("robert", ON + "robert turn on", OFF + text)
    assert outcome(evaluate()) == expected


def test_a_label_with_no_words_is_the_only_phrase_or_else_refused(evaluate, labelled):
    labelled("robert", ON)
    assert evaluate("--phrase", "Robert turn on").records[-1]["recall"] == 1
    assert "at 2.48 s has no words" in evaluate().refusal


def test_a_model_that_never_fires_fails(evaluate):
    store("quiet", SILENCE)
    run = evaluate()
    assert outcome(run) == (1, False, 0, 0)
    assert run.records[-1]["merit"] == 0


def test_answering_other_words_is_a_false_switch_and_fails(evaluate, labelled):
    labelled("robert", ON + "robert turn on", OFF + "robert turned around")
    run = evaluate()
    assert outcome(run) == (1, False, 1, 1)
    seconds = len(examples.samples("robert")) / 16000
    assert run.records[-1]["false_switches_per_day"] == pytest.approx(86400 / seconds)
    assert run.records[-1]["merit"] == 0


def test_the_opposite_command_is_a_confusion(evaluate, labelled):
    labelled("robert", ON + "robert turn on", OFF + "robert turn on")
    last = evaluate().records[-1]
    assert last["confusions"] == [
        {"said": "robert turn on", "heard": "robert turn off", "count": 1}
    ]
    assert (last["recall"], last["precision"], last["false_switches"]) == (0.5, 0.5, 0)


def test_labels_that_hold_no_command_give_no_recall_and_a_hint(evaluate):
    store("quiet", SILENCE, labels=(Label(1, 2, "smart mirror"),))
    run = evaluate()
    assert outcome(run) == (0, None, None, 0)
    assert "check its labels, --phrase and --switch" in run.errors


def test_clips_that_were_trained_on_or_have_no_labels_are_left_out(evaluate):
    store("a", examples.samples("robert"), split="train")
    store("b", SILENCE, split="dev")
    store("c", examples.samples("robert"), split="dev", labels=None)
    run = evaluate()
    assert outcome(run) == (1, False, 0, 0)
    assert "no labels yet" in run.errors
    assert outcome(evaluate("--split", "all")) == (0, None, 0.5, 0)
    assert "has no test clips" in evaluate("--split", "test").refusal


def test_a_model_that_was_trained_on_the_very_clips_is_said_to_be(evaluate):
    store("a", SILENCE)
    copy_model("mine", training={"recordings_sha256": dataset.load(Path("set")).content_hash()})
    assert "was trained on these clips" in evaluate("--model", "mine").errors
    assert evaluate().errors == ""


def test_recall_is_given_by_slice_and_errors_can_be_weighted(evaluate):
    for name in "abc":
        store(name, examples.samples("robert"), tags=("noise=cafe",))
        store(name, SILENCE, tags=("Noise = Car", "child"), speaker="Bo")
    *records, last = evaluate("--weight", "noise=car=2", "--weight", "MISS=1,5").records
    slices = {
        (one["group"], one["name"]): (one["hits"], one["commands"], one["is_worse"])
        for one in records
        if one["event"] == "slice"
    }
    assert slices["noise", "cafe"] == (6, 6, False)
    assert (
        slices["noise", "car"] == slices["tag", "child"] == slices["speaker", "bo"] == (0, 6, True)
    )
    assert slices["phrase", "robert turn on"] == (3, 6, False)
    assert (last["recall"], last["weighted_recall"], last["merit"]) == (0.5, 0.25, 0.25)
    assert last["weighted_error"] == 0.75


@pytest.mark.parametrize(("clips", "within_noise"), [("a", True), ("abc", False)])
def test_two_models_differ_by_more_than_noise_only_on_enough_clips(evaluate, clips, within_noise):
    deaf_model("deaf")
    for name in clips:
        store(name, examples.samples("robert"))
    comparison = evaluate("--against", "deaf").records[-2]
    hits = comparison["hits"]
    assert (hits["first"], hits["second"], hits["within_noise"]) == (
        2 * len(clips),
        0,
        within_noise,
    )
    assert comparison["against"]["passed"] is False


def test_the_curve_is_what_the_lamp_does_at_other_sensitivities(lamp_toml):
    speech, rng = examples.samples("robert")[:112000], np.random.default_rng(0)
    noisy = [speech + rng.normal(0, level, len(speech)) for level in np.geomspace(500, 9000, 12)]
    labels = [Label(7 * n + a.start_s, 7 * n + a.end_s, a.text) for n in range(12) for a in LABELS]
    store("fading", audio.to_samples(np.concatenate(noisy) / 32768), labels=tuple(labels))

    def curve(sensitivity):
        lamp_toml(f"sensitivity = {sensitivity}")
        lamp = resolve(None, [])
        return decoding.decode(prepare(dataset.load(Path("set")), lamp), lamp).curve

    usual = curve(0.5)
    assert usual[-10].hits > usual[10].hits
    assert usual[4].hits == pytest.approx(curve(0)[0].hits, abs=1)


@pytest.mark.parametrize(
    ("count", "hours", "step_ms", "passed"),
    [
        (0, 71, 19, None),
        (0, 72, 19, True),
        (1, 100, 19, None),
        (1, 114, 19, True),
        (3, 72, 19, False),
        (0, 72, 102, False),
    ],
)
def test_a_model_passes_only_when_quiet_beyond_doubt_and_fast(count, hours, step_ms, passed):
    events = [Event(10 * index + 1, "on") for index in range(count + 1)]
    metrics = measure(match([Command(0, 1, "on")], events), hours)
    assert gates.passed(gates.check(metrics, step_ms)) is passed


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (["--weight", "cafe=2"], "nothing in these clips has that name"),
        (["--weight", "miss=-1"], "needs a name and a number"),
        (["--switch", 5], "no phrase is at that position"),
        (["--against", "nowhere"], "wakelamp train"),
        (["--report", "set/robert.flac"], "ends in .html"),
        (["--sheet", "errors.pdf"], "must end in .csv"),
    ],
)
def test_a_bad_option_is_refused(evaluate, labelled, options, cause):
    labelled("robert", ON + "robert turn on")
    assert cause in evaluate(*options).refusal


@pytest.mark.parametrize("is_stored", [False, True])
def test_the_model_does_not_choose_its_own_test_set(wakelamp, evaluate, is_stored):
    Path("plain").mkdir()
    speech = examples.samples("robert")[:56000] / 32768
    for name, noise in {"clear": 0, "buried": 2, "lost": 4}.items():
        hiss = np.random.default_rng(noise).normal(0, noise, len(speech))
        audio.write(Path(f"plain/{name}.wav"), audio.to_samples((speech + hiss) / (1 + 4 * noise)))
    folder = "set" if is_stored else "plain"
    wakelamp("data", "import", "plain", "set")
    wakelamp("label", folder)
    last = evaluate(folder=folder).records[-1]
    assert (last["recall"], last["merit"], last["unlabelled"]) == (None, None, 2)
    assert last["recall_bounds"] == pytest.approx([1 / 3, 1])
    assert "33.3% if each is a missed command" in wakelamp("evaluate", folder).output
    wakelamp("label", folder, "--no-phrase")
    last = evaluate(folder=folder).records[-1]
    assert (last["recall"], last["unlabelled"], last["hours"]) == (1, 0, 3 * 3.5 / 3600)


def test_no_diagnosis_leaves_out_what_could_not_be_labelled(wakelamp):
    store("a", examples.samples("robert"), split="dev")
    store("b", SILENCE, split="dev", labels=None, doubt="no phrase was found")
    assert "1 clips could not be labelled" in wakelamp("diagnose", "set").refusal
