import csv
from pathlib import Path

import numpy as np
import pytest
import xlsxwriter

from tests.support import examples
from wakelamp.recordings import dataset
from wakelamp.recordings.dataset import Notes
from wakelamp.recordings.labels import Label
from wakelamp.support import tables

ON, OFF = "1.49\t2.48\t", "4.73\t5.84\t"  # in the example of Robert


@pytest.fixture
def export(wakelamp, monkeypatch):
    """Evaluate the folder `set`, and return the rows of its sheet."""
    monkeypatch.setattr("wakelamp.evaluation.reporting.report.write", lambda *_: None)

    def run(*options):
        wakelamp("evaluate", "set", "--sheet", "errors.csv", *options)
        with Path("errors.csv").open(encoding="utf-8-sig", newline="") as file:
            return list(csv.DictReader(file))

    return run


def save(rows, name="filled.csv", encoding="utf-8-sig", separator=","):
    """As Excel does: with numbers as numbers, or else with the decimal mark of its country."""
    headings = list({heading: 0 for row in rows for heading in row})
    grid = [headings, *([row.get(heading, "") for heading in headings] for row in rows)]
    if name.endswith(".xlsx"):
        with xlsxwriter.Workbook(name, {"strings_to_numbers": True}) as workbook:
            sheet = workbook.add_worksheet()
            for index, row in enumerate(grid, 2):
                sheet.write_row(index, 1, [cell == "x" or cell for cell in row])
        return name
    if separator == ";":
        grid = [[c.replace(".", ",") if tables.number(c) else c for c in row] for row in grid]
    with Path(name).open("w", encoding=encoding, newline="") as file:
        csv.writer(file, delimiter=separator).writerows([*grid, [""] * len(headings)])
    return name


def gains(run):
    causes = (one for one in run.records if one["event"] == "cause")
    return [(one["cause"], one["errors"], round(one["gain"], 2)) for one in causes]


def store_misses(count, **notes):
    labels = tuple(Label(index / 10, index / 10 + 0.5, "robert turn on") for index in range(count))
    silence = np.zeros(1600 * count + 8000, np.int16)
    dataset.add(Path("set"), [silence], Notes(labels=labels, **notes))


@pytest.mark.parametrize(
    "saved",
    [
        {},
        {"encoding": "cp1252", "separator": ";"},
        {"name": "filled.txt", "encoding": "utf-16", "separator": "\t"},
        {"name": "filled.xlsx"},
    ],
    ids=["CSV UTF-8", "CSV in Europe", "Unicode text", "workbook with tick boxes"],
)
def test_causes_are_ranked_by_their_gain_however_the_sheet_was_saved(wakelamp, export, saved):
    store_misses(5)
    rows = export()
    for row in rows[:3]:
        row["Café"] = "x"
    rows[0] |= {"accent": "Yes", "child": "0", "Comments": "loud; then, quiet"}
    rows[3]["mislabelled"] = "1"
    run = wakelamp("causes", save(rows[::-1], **saved), "--correct", "set", "--json")
    assert gains(run) == [("café", 3, 60), ("accent", 1, 20), ("mislabelled", 1, 20), (None, 1, 20)]
    [clip] = dataset.load(Path("set")).clips
    assert [label.start_s for label in clip.labels] == [0, 0.1, 0.2, 0.4]


def test_a_sample_of_the_errors_stands_for_them_all(wakelamp, export, monkeypatch):
    monkeypatch.setattr("wakelamp.evaluation.analysis.examples.MOST", 6)
    store_misses(20)
    dataset.add(Path("set"), [examples.samples("robert")], Notes(labels=()))
    rows = [row | {"accent": "x"} for row in export()]
    per_day = 2 * 86400 / sum(clip.duration_s for clip in dataset.load(Path("set")).clips)
    assert gains(wakelamp("causes", save(rows), "--json")) == [
        ("accent", 4, 100),
        ("accent", 2, pytest.approx(per_day, rel=1e-4)),
    ]


def test_correcting_every_kind_of_wrong_label_leaves_no_error(wakelamp, export, labelled):
    labelled("robert", ON + "Hey Robert, turn off!", OFF + "robert trun off")
    labelled("lena", "0\t0.1\tlena turn off", "4.43\t5.46\tlena turn off")
    rows = [row | {"mislabelled": "x"} for row in export()]
    assert [row["error"] for row in rows] == ["miss", "false switch", "confusion", "false switch"]
    assert "Add --correct" in wakelamp("causes", save(rows)).errors
    for corrections in (4, 0):
        run = wakelamp("causes", "filled.csv", "--correct", "set", "--json")
        assert sum(record["event"] == "correction" for record in run.records) == corrections
    last = wakelamp("evaluate", "set", "--json").records[-1]
    assert (last["commands"], last["recall"], last["precision"]) == (4, 1, 1)


def test_a_label_of_the_wrong_name_is_renamed_and_not_removed(wakelamp, export, labelled):
    labelled("robert", ON + "lena turn on", OFF + "robert turn off")
    wakelamp("causes", save([row | {"mislabelled": "x"} for row in export()]), "--correct", "set")
    assert dataset.load(Path("set")).clips[0].labels[0] == Label(1.49, 2.48, "robert turn on")


def test_a_label_takes_the_words_that_were_really_said(wakelamp, export):
    store_misses(1)
    [row] = export()
    filled = save([row | {"mislabelled": "x", "really said": "Roger turn on"}])
    wakelamp("causes", filled, "--correct", "set")
    assert dataset.load(Path("set")).clips[0].labels == (Label(0, 0.5, "roger turn on"),)


def test_a_tag_is_no_formula(export):
    store_misses(1, tags=("=1+1", "<b>"))
    assert export()[0]["tags"] == "'=1+1; <b>"


def test_a_sheet_that_may_be_filled_in_is_never_overwritten(wakelamp, labelled):
    labelled("robert")
    Path("errors.csv").write_text("an hour's work")
    assert "Name a new file" in wakelamp("evaluate", "set", "--sheet", "errors.csv").refusal
    assert Path("errors.csv").read_text() == "an hour's work"


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"accent": "maybe"}, 'row 3: "accent" holds "maybe"'),
        ({"really said": "hello"}, 'no mark under "mislabelled"'),
        ({"mislabelled": "x", "clip": "other"}, 'has no clip "other"'),
        ({"mislabelled": "x", "clip": ""}, 'has no clip ""'),
        ({"said": ""}, "are both empty"),
        ({"worth": "a lot"}, '"worth" was changed'),
        ({"format": "errors 2"}, "Export the sheet again"),
    ],
)
def test_one_bad_row_is_named_and_no_label_changes(wakelamp, export, change, cause):
    store_misses(2)
    first, second = export()
    filled = save([first | {"mislabelled": "x"}, second | change])
    assert cause in wakelamp("causes", filled, "--correct", "set").refusal
    assert len(dataset.load(Path("set")).clips[0].labels) == 2


def test_an_old_sheet_does_not_undo_a_later_correction(wakelamp, export, labelled):
    labelled("robert", ON + "robert turn on")
    filled = save([row | {"mislabelled": "x"} for row in export()])
    wakelamp("causes", filled, "--correct", "set")
    assert len(dataset.load(Path("set")).clips[0].labels) == 2
    labelled("robert", ON + "robert turn on")
    wakelamp("causes", filled, "--correct", "set")
    assert len(dataset.load(Path("set")).clips[0].labels) == 1
