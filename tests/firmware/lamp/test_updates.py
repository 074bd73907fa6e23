"""What an owner has stored, through `configure`, other firmware files and a restore."""

from dataclasses import replace

import numpy as np
import pytest

from benchmarks.chip import simulator
from benchmarks.chip.simulator import order, play, power_up, typed
from tests.support import released
from tests.support.released import TAUGHT
from tests.support.voices import spoken
from tests.support.watching import block_of, hiss, lesson, turned, upload
from wakelamp.lamp.definition import assemble, with_model
from wakelamp.lamp.settings import Settings

STATUS, RESTORE, START = typed(b"status\n"), typed(b"restore\n"), power_up()
WRITTEN = order("D", 8 * 4096)  # the pages of the settings and of the taught names
TEACH = lesson(*[TAUGHT] * 3)


def told(name, command="turn on"):
    return play(spoken(f"{name}, {command}"))


def flashed(lamp, *, release=0):
    """Each `release` has another program."""
    flash = simulator.linked(lamp)
    return simulator.flash(flash[:1023] + bytes([release]) + flash[1024:]) + START


def configured(lamp):
    return upload(block_of(lamp))


def old_storage(**which):
    pages = released.storage(**which)
    return order("R", len(pages), pages)


def names(result, event="status"):
    return [line["name"] for line in result.lines(event)]


def heard(result):
    return [line["phrase"] for line in result.lines("detection")]


def written(result):
    return [count for _, count in result.shown["written"]]


@pytest.fixture(scope="module")
def made(lamp):
    return lambda *names, **more: assemble(Settings(names=names, **more), lamp.model)


@pytest.fixture(scope="module")
def new_model(lamp):
    """The shipped encoder under another hash, with other offsets and its heads in reverse."""
    model, description = lamp.model, lamp.model.description
    offsets = description.decoding.offsets
    moved = offsets.model_copy(update={key: value - 0.75 for key, value in offsets})
    decoding = description.decoding.model_copy(update={"offsets": moved})
    changes = {"network_sha256": "f" * 64, "decoding": decoding}
    changes["phrases"] = description.phrases[::-1]

    def reversed_heads(layer):
        if layer.output != model.network.heads:
            return layer
        rows = {key: np.flip(getattr(layer, key), 0) for key in ("weights", "bias", "scales")}
        return replace(layer, **rows)

    layers = tuple(map(reversed_heads, model.network.layers))
    network = replace(model.network, layers=layers, decoding=decoding)
    return replace(model, description=description.model_copy(update=changes), network=network)


def test_a_taught_name_outlives_new_settings_an_update_and_a_new_model(run, made, new_model):
    first = made("Matilda")
    changes = [
        configured(made("Matilda", sensitivity=0.6)),
        flashed(made("Matilda", sensitivity=0.7)),
        flashed(first, release=1),
        flashed(with_model(first, new_model, Settings(names=("Matilda",))), release=1),
    ]
    result = run([START, TEACH, *(change + told(TAUGHT) for change in changes)], first)
    assert heard(result) == ["taught name turn on"] * len(changes)


def test_each_position_keeps_its_taught_name_until_that_position_is_renamed(run, made):
    taught = [TEACH, turned(1), lesson(*["Benjamin"] * 3), START, told("Benjamin"), turned(0)]
    renamed = [configured(made("Oscar", "Lena")), STATUS, configured(made("Matilda", "Lena"))]
    after = [STATUS, turned(1), told("Benjamin")]
    result = run([START, *taught, told(TAUGHT), *renamed, *after], made("Matilda", "Lena"))
    assert (heard(result), names(result)) == (["taught name turn on"] * 3, ["Oscar", "Matilda"])


def test_three_long_names_fit_side_by_side(run):
    lessons = [turned(position) + lesson(*["Princess Katarina"] * 3) for position in range(3)]
    result = run([START, *lessons, *(turned(position) + STATUS for position in range(3))])
    assert names(result) == ["taught name"] * 3


def test_a_file_of_free_phrases_neither_uses_a_taught_name_nor_removes_it(run, lamp):
    free = assemble(Settings(), lamp.model, ["smart mirror"])
    assert names(run([START, TEACH, flashed(free), flashed(lamp)]), "boot")[1:] == [
        "",
        "taught name",
    ]


@pytest.mark.parametrize("release", [0, 1])
def test_a_name_that_another_file_cleared_is_erased_and_never_returns(run, made, release):
    first = made("Matilda")
    owned = [configured(made("Lena")), configured(made("Oscar")), TEACH, WRITTEN]
    files = [flashed(made("Benjamin"), release=release), WRITTEN, flashed(first)]
    result = run([START, *owned, *files], first)
    assert names(result, "boot") == ["Matilda", "Benjamin", "Matilda"]
    assert [count > 0 for count in written(result)] == [True, False]


def test_a_restore_or_a_renaming_leaves_no_trace_of_what_it_replaced(run, made):
    last = [configured(made("Oscar")), WRITTEN]
    orders = [START, *last, configured(made("Lena")), TEACH, *last, TEACH, RESTORE, WRITTEN]
    alone, after_others, restored = written(run(orders, made("Matilda")))
    assert (after_others, restored) == (alone, 0)


def test_settings_outlive_an_update_and_give_way_to_the_makers_next_choice(run, made):
    update, changed = made("Matilda", commands={"on": "shine"}), made("Matilda", sensitivity=0.9)
    files = [flashed(update, release=1), START, flashed(changed, release=1)]
    result = run([START, configured(made("Oscar")), *files], made("Matilda"))
    assert names(result, "boot") == ["Matilda", "Oscar", "Oscar", "Matilda"]


def test_a_damaged_file_erases_nothing(run, made):
    first = made("Matilda")
    damaged = simulator.flash(simulator.linked(first)[:-8] + b"\xff" * 8) + START
    orders = [START, TEACH, damaged, flashed(first), configured(made("Oscar")), damaged]
    assert names(run([*orders, flashed(first)], first), "boot")[2::2] == ["taught name", "Oscar"]


@pytest.mark.parametrize("name", ["Lena", "Matilda"], ids=["tuned", "typed"])
def test_settings_score_under_a_new_model_as_if_they_were_made_for_it(run, lamp, new_model, name):
    settings = Settings(names=(name,), sensitivity=0.7)
    update = flashed(assemble(Settings(), new_model))

    def scores(*orders):
        return [line["score"] for line in run([*orders, told(name)]).lines("detection")]

    before = [START, configured(assemble(settings, lamp.model))]
    [kept] = scores(*before, update)
    assert [kept] == scores(update, configured(assemble(settings, new_model)), START)
    assert [kept] != scores(*before, START)


def test_a_power_cut_at_any_point_of_a_migration_loses_nothing(run):
    counted = run([old_storage(), order("P", 0), order("C", 0)])
    [(_, count)] = counted.shown["operations"]
    again = order("C", 0) + order("P", 0) + STATUS + WRITTEN
    cuts = [*range(1, count, 13), *range(count - 50, count + 1)]
    result = run(old_storage() + order("C", cut) + order("P", 0) + again for cut in cuts)
    found = [(line["name"], line["settings"], line["on"]) for line in result.lines("status")]
    assert found == [("taught name", "owner", True)] * len(cuts)
    assert len(set(written(result))) == 1  # and nothing is left of the old records


def test_a_name_that_was_taught_under_d6bdec7_is_heard_beside_a_command_taught_now(run):
    teach = typed(b"teach off\n") + play(spoken(*["ouse shall ten"] * 3))
    said = [told(TAUGHT, "ouse shall ten"), told("Benjamin", "ouse shall ten")]
    assert len(heard(run([old_storage(), START, teach, START, *said]))) == 1


def test_what_an_earlier_firmware_restored_stays_away_and_is_erased(run):
    result = run([old_storage(restored=True), WRITTEN, START, play(hiss(0.1)), WRITTEN, STATUS])
    assert names(result, "boot") + names(result) == ["Robert"] * 2
    assert [count > 0 for count in written(result)] == [True, False]


def test_settings_of_format_2_keep_their_names_wordings_and_sensitivity(run):
    stored = released.storage_format_2()
    wanted = {
        "could you switch the lamp on please": "on", "make it a bit darker": "dimmer",
        "night light": "night", "don't turn on the light": None, "lights out": "off",
    }  # fmt: skip
    said = play(spoken(*(f"Matilda, {text}" for text in wanted), "turn on the light Matilda"))
    result = run(
        [order("R", len(stored), stored), power_up(), power_up(), said, typed(b"counts\n")]
    )
    assert [line["settings"] for line in result.lines("boot")] == ["owner"] * 2
    actions = [line["action"] for line in result.lines("detection")]
    assert actions == [*filter(None, wanted.values()), "on"]
    assert result.lines("counts")[0]["sensitivity"] == 0.8
