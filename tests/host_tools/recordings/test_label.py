import os
import shutil
from pathlib import Path

import numpy as np
import pytest

from tests.support import examples
from tests.support.voices import said, save, scene
from wakelamp.recordings import dataset
from wakelamp.recordings.dataset import Notes
from wakelamp.recordings.labels import Label, read_audacity
from wakelamp.support import tables

SET = Path("set")
CHAT = "we walked along the beach before dinner"


def stored(name):
    [clip] = [clip for clip in dataset.load(SET).clips if clip.id.startswith(name)]
    return clip


def ends(labels):
    return [label.end_s for label in labels]


def test_the_examples_get_the_labels_that_they_were_made_with(wakelamp, folder):
    for name in examples.NAMES:
        shutil.copy(examples.FOLDER / f"{name}.flac", folder)
    assert wakelamp("label", ".").status == 0
    for name in examples.NAMES:
        found = read_audacity(folder / f"{name}.txt")
        known = read_audacity(examples.FOLDER / f"{name}.txt")
        assert [label.text for label in found] == [label.text for label in known]
        assert ends(found) == pytest.approx(ends(known), abs=0.1)
        starts = [[label.start_s for label in labels] for labels in (found, known)]
        assert starts[0] == pytest.approx(starts[1], abs=0.2)


@pytest.mark.parametrize("noise", [0, 0.0005, 0.01])
def test_each_take_of_any_phrase_is_found_among_other_speech(wakelamp, noise):
    takes = [said("magic window", voice) for voice in ("slt", "rms", "awb")]
    parts = [0.5, said(CHAT), 0.4, takes[0], 0.3, said(CHAT, "rms"), 1, takes[1], 0.5, takes[2], 1]
    samples, known = scene(*parts, noise=noise)
    save("x.wav", samples)
    [clip, _] = wakelamp("label", "x.wav", "--phrase", "Magic Window", "--json").records
    assert {label["text"] for label in clip["labels"]} == {"magic window"}
    found = [label["end_s"] for label in clip["labels"]]
    assert found == pytest.approx([known[1], *known[3:]], abs=0.1)


def test_a_label_has_the_wording_that_was_said_and_ends_with_it(wakelamp):
    texts = ["lena turn on the lamp", "robert lights on", "alice make it brighter"]
    samples, known = scene(*(part for text in texts for part in (1, said(text))), 1)
    dataset.add(SET, [samples], Notes(), "unasked")
    dataset.add(SET, [samples[1:]], Notes(said=tuple(texts)), "asked")
    wakelamp("label", SET)
    for clip in stored("unasked"), stored("asked"):
        assert [label.text for label in clip.labels] == texts
        assert ends(clip.labels) == pytest.approx(known, abs=0.1)


def test_a_take_is_found_with_no_pause_on_either_side(wakelamp):
    samples, known = scene(0.5, said(CHAT), said("magic window", "rms"), said(CHAT), 1)
    save("x.wav", samples)
    wakelamp("label", "x.wav", "--phrase", "magic window")
    assert ends(read_audacity(Path("x.txt"))) == pytest.approx([known[1]], abs=0.1)


def test_a_clip_with_no_phrase_is_listed_and_is_not_taken_for_background(wakelamp):
    for name, parts in {"chat": [1, said(CHAT), 1], "hiss": [3], "tiny": [0.001]}.items():
        dataset.add(SET, [scene(*parts)[0]], Notes(), name)
    lines = wakelamp("label", SET).output.splitlines()
    assert [line.split(": ")[1] for line in lines[:3]] == [
        "no phrase was found.",
        "it is silent.",
        "it is silent.",
    ]
    assert [clip.labels for clip in dataset.load(SET).clips] == [None] * 3


def test_a_near_miss_is_labelled_as_what_was_asked_for(wakelamp):
    samples, known = scene(1, said("robert turned around"), 1)
    dataset.add(SET, [samples], Notes(said=("robert turned around",)), "near")
    wakelamp("label", SET)
    [label] = stored("near").labels
    assert (label.text, label.end_s) == ("robert turned around", pytest.approx(known[0], abs=0.1))


def test_a_speaker_who_said_something_else_or_was_cut_off_is_doubted(wakelamp):
    both, (on_s, _) = examples.samples("robert"), examples.phrase_ends_s("robert")
    asked = Notes(said=("robert turn on",))
    dataset.add(SET, [both[:56000]], asked, "right")
    dataset.add(SET, [both[56000:]], asked, "opposite")
    dataset.add(SET, [both[: round((on_s - 0.1) * 16000)]], asked, "cut")
    wakelamp("label", SET)
    assert stored("right").doubt is None
    assert 'sounds like "robert turn off"' in stored("opposite").doubt
    assert "the clip stops" in stored("cut").doubt


def test_a_persons_labels_are_never_replaced(wakelamp, folder):
    own = (Label(0.1, 0.2, "mine"),)
    dataset.add(SET, [examples.samples("lena")], Notes(labels=own), "own")
    save("plain/x.wav", examples.samples("lena"))
    (folder / "plain" / "x.txt").write_text("0.1\t0.2\tmine\n")
    assert "Labelled before: 1." in wakelamp("label", SET, "--again").output
    wakelamp("label", "plain")
    assert stored("own").labels == read_audacity(folder / "plain" / "x.txt") == own


def test_a_bad_file_costs_the_others_no_labels(wakelamp, folder):
    (folder / "a.wav").write_text("not audio")
    save("b.wav", examples.samples("lena"))
    run = wakelamp("label", ".")
    assert (run.status, len(read_audacity(folder / "b.txt"))) == (2, 2)
    assert "a.wav: is not audio" in run.errors


@pytest.fixture
def three_clips():
    sound = np.arange(48000, dtype=np.int16)
    two = (Label(0.5, 1.25, "=1+1"), Label(2, 2, "zoë <b>"))
    dataset.add(SET, [sound], Notes(labels=two, automatic=True, doubt="check it"), "doubtful")
    dataset.add(SET, [sound[1:]], Notes(labels=()), "background")
    dataset.add(SET, [sound[2:]], Notes(said=("lena",)), "waiting")
    return dataset.load(SET)


@pytest.mark.parametrize("target", ["out.csv", "out.xlsx", "audacity"])
def test_labels_that_go_out_and_come_back_are_the_same(wakelamp, three_clips, target):
    wakelamp("label", SET, "--export", target)
    assert wakelamp("label", SET, "--import", target).status == 0
    assert dataset.load(SET).content_hash() == three_clips.content_hash()
    assert "may hold your corrections" in wakelamp("label", SET, "--export", target).refusal


@pytest.mark.usefixtures("three_clips")
def test_a_sheet_from_a_german_excel_corrects_the_labels(wakelamp, folder):
    rows = [
        "Meine Etiketten;;;",
        "Clip;Start (s);End (s);Text",
        f"{stored('doubtful').id};;;(None)",
        f"{stored('waiting').id};0,5;1,25;",
        ";;;",
    ]
    (folder / "x.csv").write_bytes("\r\n".join(rows).encode("cp1252"))
    wakelamp("label", SET, "--import", "x.csv")
    assert (stored("doubtful").labels, stored("doubtful").doubt) == ((), None)
    assert stored("waiting").labels == (Label(0.5, 1.25, "lena"),)


@pytest.mark.usefixtures("three_clips")
def test_only_the_doubtful_clips_go_to_audacity_and_come_back_checked(wakelamp, folder):
    wakelamp("label", SET, "--export", "check", "--doubtful")
    text, sound = sorted((folder / "check").glob("[!.]*"))
    assert sound.read_bytes() == stored("doubtful").path.read_bytes()
    text.write_bytes(b"0,500000\t1,500000\tLena turn on\r\n\\\t100,0\t4000,0\r\n")
    wakelamp("label", SET, "--import", "check")
    clip = stored("doubtful")
    assert (clip.labels, clip.doubt) == ((Label(0.5, 1.5, "lena turn on"),), None)


@pytest.mark.parametrize(
    ("row", "cause"),
    [
        (["nobody", 1, 2, "a"], "no clip"),
        ([None, 1, 2000, "a"], "lasts"),
        ([None, 1, "", "a"], "end_s"),
    ],
)
def test_a_sheet_with_one_bad_row_changes_nothing(wakelamp, three_clips, folder, row, cause):
    rows = [[stored("background").id, 1, 2, "a"], [row[0] or stored("waiting").id, *row[1:]]]
    tables.write(folder / "x.csv", ["clip", "start_s", "end_s", "text"], rows)
    line = wakelamp("label", SET, "--import", "x.csv").refusal
    assert "row 3" in line
    assert cause in line
    assert dataset.load(SET) == three_clips


@pytest.mark.parametrize("sheet", ["out.csv", "out.xlsx"])
def test_a_file_whose_name_is_not_utf_8_is_labelled_through_a_sheet(wakelamp, folder, sheet):
    name = os.fsdecode("café".encode("cp1252"))
    (folder / "plain").mkdir()
    shutil.copy(examples.FOLDER / "lena.flac", folder / f"plain/{name}.flac")
    labels = Path(shutil.copy(examples.FOLDER / "lena.txt", folder / f"plain/{name}.txt"))
    wakelamp("label", "plain", "--export", sheet)
    labels.unlink()
    wakelamp("label", "plain", "--import", sheet)
    assert read_audacity(labels) == read_audacity(examples.FOLDER / "lena.txt")


def edit(target, name, text):
    """Change the words of a clip's labels in an export, as a person would."""
    clip = stored(name).id
    if target.endswith(".csv"):
        table = tables.read(Path(target), ["clip"])
        new = {"start_s": "1", "end_s": "2", "text": text}
        rows = [row.cells | (new if row.text("clip") == clip else {}) for row in table.rows]
        tables.write(Path(target), [*table.headings], [[*row.values()] for row in rows])
    else:
        Path(target, f"{clip}.txt").write_text(f"1\t2\t{text}\n")


@pytest.mark.usefixtures("three_clips")
@pytest.mark.parametrize(("first", "second"), [("a.csv", "b.csv"), ("a", "b"), ("a", "b.csv")])
def test_two_exports_keep_each_others_corrections_and_a_conflict_is_named(wakelamp, first, second):
    def texts():
        return [stored(name).labels[0].text for name in ("doubtful", "background")]

    for target in first, second:
        wakelamp("label", SET, "--export", target)
    edit(first, "doubtful", "one")
    edit(second, "background", "two")
    assert [wakelamp("label", SET, "--import", x).status for x in (first, second, first)] == [0] * 3
    assert texts() == ["one", "two"]
    edit(first, "doubtful", "one again")
    wakelamp("label", SET, "--import", first)
    edit(second, "doubtful", "other")
    assert stored("doubtful").id in wakelamp("label", SET, "--import", second).refusal
    assert texts() == ["one again", "two"]
    wakelamp("label", SET, "--import", second, "--overwrite")
    wakelamp("label", SET, "--import", first)
    assert texts() == ["other", "two"]


@pytest.mark.usefixtures("three_clips")
def test_a_sheet_with_no_versions_undoes_no_correction(wakelamp):
    clip = stored("background").id
    for name, text in ("old.csv", "(none)"), ("new.csv", "lena"), ("old.csv", "(none)"):
        Path(name).write_text(f"clip,start_s,end_s,text\n{clip},1,2,{text}\n")
        assert wakelamp("label", SET, "--import", name).status == 0
    assert stored("background").labels == (Label(1, 2, "lena"),)


def test_recordings_of_one_name_keep_their_own_labels(wakelamp):
    save("in/x.wav", examples.samples("lena"))
    save("in/x.m4a", examples.samples("robert"))
    wakelamp("label", "in")
    wakelamp("label", "in", "--export", "out")
    wakelamp("data", "import", "in", SET)
    for folder in "in", "out", SET:
        clips = dataset.load(Path(folder)).clips
        found = {Path(clip.source or clip.id).name: clip.labels[0].text for clip in clips}
        assert found == {"x.wav": "lena turn on", "x.m4a": "robert turn on"}
    Path("in/x.wav.txt").rename("in/x.txt")
    for command in ["label", "in"], ["evaluate", "in"], ["data", "import", "in/x.m4a", "new"]:
        assert "x.txt: may hold the labels of" in wakelamp(*command).refusal
