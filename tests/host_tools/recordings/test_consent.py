"""Only a clear yes is consent, no refusal is overlooked, and a withdrawal lasts."""

import json
import shutil
from dataclasses import replace
from pathlib import Path

import pytest
import xlsxwriter

from tests.support import examples
from tests.support.voices import save, scene
from wakelamp.recordings import dataset
from wakelamp.recordings.labels import Label

SET = Path("set")
RELEASED = Path(__file__).parents[1] / "released" / "dataset-format-1"
FILES = "anna/1.wav", "ben/1.wav", "ben/2.wav"
HEADINGS = ["file", "speaker", "consent"]


@pytest.fixture
def take_in(wakelamp):
    for seed, name in enumerate(FILES):
        save(f"in/{name}", scene(0.3, noise=0.05, seed=seed)[0])
    return lambda *options, source="in": wakelamp("data", "import", source, SET, *options)


def stored():
    return sorted((clip.speaker, clip.consent) for clip in dataset.load(SET).clips)


def workbook(merged=(), **tabs):
    with xlsxwriter.Workbook("t.xlsx") as book:
        for name, rows in tabs.items():
            sheet = book.add_worksheet(name)
            for place in merged:
                sheet.merge_range(place, "")
            for index, row in enumerate(rows):
                sheet.write_row(index, 0, row)
    return "--table", "t.xlsx"


def sheet(bens, heading="consent", annas="yes"):
    return workbook(files=[["file", heading], *zip(FILES, [annas, bens, bens], strict=True)])


@pytest.mark.parametrize("cell", ["no", "NO.", "Non", " nein ", "opted out", "✗", False, 0])
def test_a_clear_no_leaves_the_clips_out(take_in, cell):
    assert take_in(*sheet(cell)).status == 0
    assert stored() == [("anna", "yes")]


@pytest.mark.parametrize(
    ("cell", "kept"),
    [
        ("Y", "yes"),
        ("Oui.", "yes"),
        (True, "yes"),
        ("✔️", "yes"),
        ("Yes (form 7)", "yes: form 7"),
        ("agreed by email on 4 June", "yes: by email on 4 June"),
    ],
)
def test_a_clear_yes_is_stored_with_its_reference(take_in, cell, kept):
    take_in(*sheet(cell))
    assert stored() == [("anna", "yes"), ("ben", kept), ("ben", kept)]


@pytest.mark.parametrize(
    "cell",
    [
        *("declined on 4 June", "ask again", "-", "", "x", "form 7", "1 June", "yes?", "y/n", 2),
        *("yes, but withdrew", "yes until 2025", "yes - testing only", "not agreed", "いいえ"),
    ],
)
def test_any_other_answer_stops_the_import_and_is_listed(take_in, cell):
    line = take_in(*sheet(cell), "--consent", "yes").refusal
    assert f'"{cell or "(blank)"}" (2)' in line
    assert "--yes VALUE or --no VALUE" in line
    assert not SET.exists()


def test_the_user_declares_what_an_answer_means(take_in):
    take_in(*sheet("Ask again", annas="Form 7"), "--yes", "form *", "--no", "ask again")
    assert stored() == [("anna", "yes: Form 7")]


TAKEN_BACK = "form 9 - withdrawn", "form not signed", "form 9 pending", "form 9: no 4 June"


@pytest.mark.parametrize("pattern", ["form *", "form*", "*"])
@pytest.mark.parametrize("cell", TAKEN_BACK)
def test_a_pattern_matches_a_reference_and_no_further_words(take_in, cell, pattern):
    line = take_in(*sheet(cell, annas="form 7"), "--yes", pattern).refusal
    assert f': "{cell}" (2). ' in line
    assert not SET.exists()


@pytest.mark.parametrize(
    ("cell", "pattern"),
    [
        ("Form AB-12, signed 4 June", "form *"),
        ("Formular 7", "formular *"),
        ("STUDY2025/7", "study*"),
        ("told me over lunch", "told me over lunch"),
        ("x", "x"),
    ],
)
def test_a_declared_yes_is_used_and_passes_the_check(wakelamp, take_in, cell, pattern):
    take_in(*sheet(cell), "--yes", pattern)
    assert stored() == [("anna", "yes"), *[("ben", f"yes: {cell}")] * 2]
    assert wakelamp("data", "check", SET).status == 0


def test_the_options_own_words_are_used_and_pass_the_check(wakelamp, take_in):
    take_in("--consent", "yes: their parents agreed")
    assert {consent for _, consent in stored()} == {"yes: their parents agreed"}
    assert wakelamp("data", "check", SET).status == 0


def test_a_pattern_for_no_matches_any_words(take_in):
    take_in(*sheet("form 9 - withdrawn", annas="form 7"), "--yes", "form *", "--no", "*withdr*")
    assert stored() == [("anna", "yes: form 7")]


def test_words_in_the_column_of_references_are_not_taken_for_one(take_in):
    rows = zip(FILES, ["yes"] * 3, ["AB-12", "-", "not signed"], strict=True)
    table = workbook(files=[["file", "consent", "consent form"], *rows])
    assert ': "not signed" (1). ' in take_in(*table).refusal


def test_a_file_with_no_row_has_given_no_answer(take_in):
    assert "(blank)" in take_in(*workbook(a=[["file", "consent"], [FILES[0], "yes"]])).refusal


def test_the_option_takes_a_reference_and_no_refusal(take_in):
    assert "not a clear yes" in take_in("--consent", "declined on 4 June").refusal
    take_in("--consent", "signed form")
    assert {consent for _, consent in stored()} == {"yes: signed form"}


@pytest.mark.parametrize(
    "heading",
    ["Has consented", "CONSENT (y/n)", "Consent given?", "Opt-in", "Einwilligung", "Consent form"],
)
def test_a_consent_column_is_known_by_its_usual_headings(take_in, heading):
    take_in(*sheet("no", heading))
    assert stored() == [("anna", "yes")]


@pytest.mark.parametrize(
    ("heading", "annas", "bens"),
    [
        ("Consent withdrawn", "no", "yes"),
        ("No consent", "", "x"),
        ("Do not use", "", "x"),
        ("OK?", "yes", "no"),
        ("Darf verwendet werden", 1, 0),
        ("Notes", "", "withdrew on 4 June"),
        ("", "yes", "no"),
    ],
)
def test_another_column_that_may_hold_a_refusal_stops_the_import(take_in, heading, annas, bens):
    table = sheet(bens, heading, annas)
    assert f'--not-consent "{heading or "unheaded"}"' in take_in(*table).refusal
    assert not SET.exists()
    assert take_in(*table, "--not-consent", heading or "unheaded").status == 0


def test_a_column_that_describes_the_speaker_is_still_a_tag(take_in):
    take_in(*sheet("no", "Child"))
    assert {clip.tags for clip in dataset.load(SET).clips} == {("child=yes",), ("child=no",)}


def test_a_merged_cell_answers_for_all_its_rows(take_in):
    rows = [HEADINGS, [FILES[0], "Al", "no"], [FILES[1], "Bo", "yes"], [FILES[2]]]
    take_in(*workbook(["B3:B4", "C3:C4"], a=rows))
    assert stored() == [("Bo", "yes")] * 2


def test_a_no_that_was_merged_before_the_sheet_became_csv_covers_its_speaker(take_in):
    Path("t.csv").write_text("file,consent\nanna/1.wav,yes\nben/1.wav,no\nben/2.wav,\n")
    take_in("--table", "t.csv")
    assert stored() == [("anna", "yes")]


def test_consent_on_a_second_tab_is_read_or_named(take_in):
    files = [["file", "microphone", "room"], *([name, "phone", "hall"] for name in FILES)]
    people = [["who", "answer"], ["anna", "yes"], ["ben", "no"]]
    assert 'the tab "people"' in take_in(*workbook(files=files, people=people)).refusal
    answers = [["file", "consent"], *zip(FILES, ["yes", "no", "no"], strict=True)]
    take_in(*workbook(files=files, answers=answers))
    assert [(x.speaker, x.microphone) for x in dataset.load(SET).clips] == [("anna", "phone")]


def test_a_no_outlasts_an_older_sheet_and_an_import_with_none(take_in):
    take_in(*sheet("no"))
    take_in(*sheet("yes"))
    save("in/ben/3.wav", scene(0.3, noise=0.05, seed=9)[0])
    take_in()
    assert stored() == [("anna", "yes")]


def test_a_later_no_sets_the_clips_aside_and_loses_no_labels(wakelamp, take_in):
    Path("in/ben/1.txt").write_text("0.1\t0.2\tlena\n")
    take_in(*sheet("yes"))
    run = take_in(*sheet("withdrawn"))
    assert (run.status, stored()) == (2, [("anna", "yes")])
    assert f"remove --clip {dataset.load(SET).set_aside[0].id}" in run.errors
    assert wakelamp("data", "check", SET).status == 1
    wakelamp("data", "consent", SET, "--speaker", "Ben")
    assert sum(bool(clip.labels) for clip in dataset.load(SET).clips) == 1


def test_a_withdrawal_lasts_until_it_is_lifted(wakelamp, take_in):
    take_in()
    wakelamp("data", "remove", SET, "--speaker", "ben")
    shutil.copytree("in/ben", "other/benjamin")
    save("in/Ben/new.wav", scene(0.3, noise=0.05, seed=9)[0])
    assert "wakelamp data consent" in take_in("--consent", "yes").errors
    take_in(source="other")
    assert stored() == [("anna", "yes")]
    assert not [path for path in SET.rglob("*.json") if b"ben" in path.read_bytes().lower()]
    wakelamp("data", "consent", SET, "--speaker", "BEN")
    take_in()
    assert len(stored()) == 4


def test_a_removed_clip_stays_out_until_it_is_let_in(wakelamp, take_in):
    take_in(source="in/anna")
    wakelamp("data", "remove", SET, "--clip", dataset.load(SET).clips[0].id)
    take_in(source="in/anna")
    assert not stored()
    wakelamp("data", "consent", SET, "--file", "in/anna/1.wav")
    take_in(source="in/anna")
    assert len(stored()) == 1


@pytest.mark.parametrize("is_relative", [False, True])
def test_the_originals_are_found_from_any_folder(
    wakelamp, take_in, folder, monkeypatch, is_relative
):
    shutil.copy("in/anna/1.wav", "in/anna/again.wav")
    take_in()
    if is_relative:  # as version 0.1 stored it
        [path] = [x for x in SET.glob("clips/*.json") if b"anna" in x.read_bytes()]
        path.write_text(json.dumps(json.loads(path.read_text()) | {"source": "in/anna/1.wav"}))
    monkeypatch.chdir("in/ben")
    [record] = wakelamp("data", "remove", "../../set", "--speaker", "anna", "--json").records
    assert record["originals"] == [str(folder / "in/anna" / x) for x in ("1.wav", "again.wav")]


def test_a_set_from_version_0_1_opens_whole_and_its_unclear_consent_is_listed(wakelamp):
    """Version 0.1 wrote the set, and what `data list` and `data summary` gave for it."""
    shutil.copytree(RELEASED, SET)
    *clips, summary = map(json.loads, RELEASED.with_suffix(".jsonl").read_text().splitlines())
    listed = wakelamp("data", "list", SET, "--json").records
    assert [{key: new[key] for key in clips[0]} for new in listed] == clips
    assert wakelamp("data", "summary", SET, "--json").records[0]["hash"] == summary["hash"]

    def unclear():
        records = wakelamp("data", "check", SET, "--json").records
        return sorted(x["consent"] for x in records if x["event"] == "consent"), records[-1][
            "passed"
        ]

    assert unclear() == (["form 7", "opted out"], False)
    wakelamp("data", "consent", SET, "--yes", "form *")
    wakelamp("data", "remove", SET, "--speaker", "Ben")
    assert unclear() == ([], True)


def earlier_set(*bens):
    """Write a set as earlier versions did. Anna has agreed, and Ben has a clip for each consent."""
    samples = examples.samples("robert")
    labels = tuple(
        Label(end - 1, end, "robert turn on") for end in examples.phrase_ends_s("robert")
    )
    for number, consent in enumerate(["yes: form 7", *bens]):
        notes = dataset.Notes(speaker="Ben" if number else "Anna", consent=consent, labels=labels)
        clip = dataset.add(SET, [samples[number:]], notes, notes.speaker)
        record = {key: value for key, value in clip.record().items() if key != "consent_confirmed"}
        clip.path.with_suffix(".json").write_text(json.dumps(record))


def checked(wakelamp):
    run = wakelamp("data", "check", SET, "--json")
    return run.status, [x["consent"] for x in run.records if x["event"] == "consent"]


@pytest.mark.parametrize("cell", TAKEN_BACK)
def test_the_check_catches_what_a_pattern_let_in_before(wakelamp, cell):
    earlier_set(f"yes: {cell}")
    wakelamp("data", "consent", SET, "--yes", "form *")
    assert checked(wakelamp) == (1, [f"yes: {cell}"])
    assert stored() == [("Anna", "yes: form 7")]


@pytest.mark.parametrize(
    "consent", ["yes: x", "yes: (blank)", "2026-12-01: yes: told me", "2026-12-01: signed form"]
)
def test_an_earlier_yes_that_no_pattern_can_have_spoilt_stands(wakelamp, consent):
    earlier_set(consent)
    assert (checked(wakelamp), len(stored())) == ((0, []), 2)


@pytest.mark.parametrize("option", [("--yes", "told me"), ("--speaker", "ben")])
@pytest.mark.parametrize("consent", ["yes: told me", "told me", "2026-12-01: told me"])
def test_earlier_words_count_once_they_are_confirmed(wakelamp, consent, option):
    earlier_set(consent)
    assert checked(wakelamp) == (1, [consent])
    wakelamp("data", "consent", SET, *option)
    assert (checked(wakelamp), len(stored())) == ((0, []), 2)


def test_importing_the_sheet_again_confirms_its_declared_words(take_in):
    options = *sheet("told me"), "--yes", "told me"
    take_in(*options)
    for clip in dataset.load(SET).clips:
        dataset.save(replace(clip, consent_confirmed=False))
    assert len(stored()) == 1
    take_in(*options)
    assert len(stored()) == 3


@pytest.mark.parametrize(
    "command",
    [
        ["evaluate", SET],
        ["label", SET],
        ["label", SET, "--export", "out"],
        ["label", SET, "--export", "out.csv"],
        ["data", "split", SET, "--shares", "1,0,0,0"],
        ["detect", SET],
    ],
    ids=lambda command: " ".join(map(str, command)),
)
def test_no_command_uses_a_clip_without_a_clear_yes_and_each_counts_them(
    wakelamp, caplog, folder, command
):
    earlier_set("No - withdrew by phone", "pending", None)
    bens = {path: path.read_bytes() for path in SET.glob("clips/ben*")}
    run = wakelamp(*command, "--json")
    assert (run.errors + caplog.text).count("as they have no clear yes: 3.") == 1
    made = [
        path for path in folder.rglob("*") if path.is_file() and folder / SET not in path.parents
    ]
    texts = [run.output, *(path.name + path.read_text(errors="replace") for path in made)]
    assert not [text for text in texts if "ben_x" in text]
    if "split" not in command:  # which ends with a summary of the whole set
        assert all(record.get("clips", 1) == 1 for record in run.records)
    assert {path: path.read_bytes() for path in bens} == bens
    listed = wakelamp("data", "list", SET, "--json").records
    assert [record["used"] for record in listed] == [True, False, False, False]


def test_a_set_with_nothing_left_to_evaluate_names_consent_as_the_cause(wakelamp):
    earlier_set("pending")
    wakelamp("data", "remove", SET, "--speaker", "anna")
    assert "no clear yes: 1." in wakelamp("evaluate", SET).refusal


def test_a_stored_clip_cannot_shed_its_consent_by_being_imported_again(wakelamp):
    earlier_set("pending")
    assert (
        "belongs to the data set"
        in wakelamp("data", "import", *SET.glob("*/b*.wav"), "new").refusal
    )
