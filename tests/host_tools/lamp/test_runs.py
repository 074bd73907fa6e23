from tests.support.model_folders import copy_model
from wakelamp.lamp.model import SHIPPED


def run_with(name, **training):
    copy_model(name, training=training)


def test_two_runs_are_compared_by_what_differs(wakelamp):
    run_with("a", tuning_steps=100, tuning_seed=7)
    run_with("b", tuning_steps=200, tuning_seed=7, recordings_sha256="ab" * 32)
    assert [line.split() for line in wakelamp("compare", "a", "b").output.splitlines()[:-1]] == [
        ["a", "b"],
        ["tuning", "steps", "100", "200"],
        ["recordings", "sha256", "-", "ab" * 6],
    ]
    records = wakelamp("compare", "a", "b", "--json").records
    differing = {one["name"]: (one["first"], one["second"]) for one in records if not one["same"]}
    assert differing == {"tuning_steps": (100, 200), "recordings_sha256": (None, "ab" * 32)}
    assert "the same model" in wakelamp("compare", "a", "a").output


def test_a_folder_that_is_no_model_is_refused(wakelamp):
    assert "`wakelamp train` wrote" in wakelamp("compare", SHIPPED, "absent").refusal
