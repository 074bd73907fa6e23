import os
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest

from tests.conftest import wait_for
from tests.support import examples
from tests.support.voices import said, save, scene
from wakelamp.recordings import dataset
from wakelamp.recordings.dataset import SPLITS, Notes
from wakelamp.recordings.labels import Label

SET = Path("set")
PHONES = {
    "x.wav": ["-ar", "48000", "-ac", "2", "-c:a", "pcm_s24le"],
    "x.flac": ["-ar", "8000"],
    "x.MP3": ["-ar", "44100", "-b:a", "32k", "-write_xing", "0"],
    "x.m4a": ["-ar", "44100", "-b:a", "32k", "-af", "volume=0.3"],
    "x.ogg": ["-c:a", "libopus", "-b:a", "24k", "-af", "adelay=700"],
}


def clips():
    return dataset.load(SET).clips


def hiss(seed, seconds=0.3):
    return scene(seconds, noise=0.05, seed=seed)[0]


def fill(speakers, each=1, first_seed=0, **notes):
    for index, speaker in enumerate(speaker for speaker in speakers for _ in range(each)):
        dataset.add(SET, [hiss(first_seed + index)], Notes(speaker=speaker, **notes))


def test_phone_recordings_are_imported_with_their_speakers_and_labels(wakelamp, folder):
    for index, (name, options) in enumerate(PHONES.items()):
        save(f"in/Speaker {index}/{name}", scene(1, said(f"number {index}"), 1)[0], *options)
    (folder / "in/Speaker 0/x.txt").write_text("1\t1,5\tNumber 0\n")
    (folder / "in/Speaker 0/broken.m4a").write_text("not audio")
    run = wakelamp("data", "import", "in", SET, "--tag", "=1+1", "--consent", "form 7")
    assert run.status == 2
    assert "broken.m4a: is not audio" in run.errors
    found = {clip.speaker: clip for clip in clips()}
    assert sorted(found) == [f"Speaker {index}" for index in range(5)]
    assert {(clip.tags, clip.consent) for clip in clips()} == {(("=1+1",), "yes: form 7")}
    assert found["Speaker 0"].labels == (Label(1, 1.5, "number 0"),)
    assert found["Speaker 1"].labels is None
    assert found["Speaker 0"].duration_s == pytest.approx(2 + len(said("number 0")) / 16000)


@pytest.mark.parametrize("name", PHONES)
def test_a_recording_in_another_container_cannot_be_on_both_sides(wakelamp, name):
    save("a.wav", examples.samples("lena"))
    save(name, examples.samples("lena"), *PHONES[name])
    wakelamp("data", "import", "a.wav", SET, "--split", "train")
    run = wakelamp("data", "import", name, SET, "--split", "test")
    assert (run.status, len(clips())) == (2, 1)
    assert "a.wav, which is in train" in run.errors
    assert (wakelamp("data", "import", name, SET).status, len(clips())) == (0, 1)


def test_recordings_that_are_nearly_alike_are_all_kept(wakelamp):
    for text in "robert turn on", "robert turn off", "robert turn on the light":
        save(f"in/{text}.wav", scene(1, said(text), 1)[0])
    shared = hiss(9, 40)
    for seed, word in enumerate(["hello", "goodbye"]):
        save(f"in/hiss {seed}.wav", hiss(seed, 10))
        save(f"in/long {seed}.wav", np.concatenate([shared, scene(said(word))[0]]))
    assert wakelamp("data", "import", "in", SET).status == 0
    assert len(clips()) == 7


def test_one_recording_under_two_names_of_speakers_is_refused(wakelamp):
    save("in/anna/1.wav", hiss(0))
    save("in/bob/1.wav", hiss(0))
    run = wakelamp("data", "import", "in", SET)
    assert (run.status, len(clips())) == (2, 1)
    assert 'whose speaker is "anna" and not "bob"' in run.errors


def test_a_speaker_cannot_be_imported_to_a_second_side(wakelamp):
    fill(["Anna Lee"], split="train")
    save("in/anna_lee./1.wav", hiss(5))
    assert "is in train" in wakelamp("data", "import", "in", SET, "--split", "test").refusal
    wakelamp("data", "import", "in", SET)
    assert [(clip.speaker, clip.split) for clip in clips()] == [("Anna Lee", "train")] * 2


def test_a_table_names_speakers_and_tags_even_after_the_import(wakelamp, folder):
    for seed, name in enumerate(["day 1/A.wav", "007.wav", "c.wav"]):
        save(f"in/{name}", hiss(seed))
    wakelamp("data", "import", "in/day 1", "in/007.wav", SET)
    rows = ["File;Speaker;Noise;Tags;Consent", "DAY 1\\a.wav;Zoë;café;<b>, far;Yes", "7;Bob;;;yes"]
    (folder / "t.csv").write_bytes("\r\n".join([*rows, "c.wav;Eve;;;No"]).encode("cp1252"))
    assert wakelamp("data", "import", "in", SET, "--table", "t.csv").status == 0
    assert {clip.speaker: clip.tags for clip in clips()} == {
        "Zoë": ("<b>", "far", "noise=café"),
        "Bob": (),
    }


def test_a_row_for_no_recording_is_refused_before_anything_is_copied(wakelamp, folder):
    save("in/a.wav", hiss(0))
    (folder / "t.csv").write_text("file,speaker\nb.wav,Bob\n")
    assert (
        "row 2: no recording" in wakelamp("data", "import", "in", SET, "--table", "t.csv").refusal
    )
    assert not SET.exists()


def test_a_folder_of_other_files_is_not_turned_into_a_set(wakelamp):
    save("in/a.wav", hiss(0))
    save("music/b.wav", hiss(1))
    assert "holds other files" in wakelamp("data", "import", "in", "music").refusal


def test_a_split_keeps_speakers_whole_and_makes_dev_like_test(wakelamp):
    fill([f"adult {index}" for index in range(14)], each=2)
    fill([f"child {index}" for index in range(6)], each=2, first_seed=100, tags=("child",))
    fill([None] * 8, first_seed=200, labels=())
    [summary] = wakelamp("data", "split", SET, "--json").records
    splits = summary["splits"]
    assert [len(splits[side]["speakers"]) for side in SPLITS] == [11, 3, 3, 3]
    assert splits["dev"]["tags"] == splits["test"]["tags"] == {"child": 2}
    assert all(part["no_phrase_hours"] for part in splits.values())
    assert wakelamp("data", "check", SET).status == 0


def test_dev_and_test_can_be_the_speakers_that_matter(wakelamp):
    fill("abcde", microphone="phone")
    fill("vwxy", first_seed=10, microphone="Lamp")
    wakelamp("data", "split", SET, "--target", "lamp")
    assert Counter((clip.microphone, clip.split) for clip in clips()) == {
        ("phone", "train"): 4,
        ("phone", "train-dev"): 1,
        ("Lamp", "dev"): 2,
        ("Lamp", "test"): 2,
    }


def test_a_set_that_grows_keeps_its_splits_until_it_is_dealt_again(wakelamp):
    fill("abcdefgh")
    wakelamp("data", "split", SET)
    before = {(clip.speaker, clip.split) for clip in clips()}
    fill("ABCDijkl", first_seed=20)
    wakelamp("data", "split", SET, "--seed", "1")
    assert {(x.speaker.lower(), x.split) for x in clips() if x.speaker.lower() < "i"} == before
    wakelamp("data", "split", SET, "--seed", "1", "--again")
    assert not before <= {(clip.speaker, clip.split) for clip in clips()}


def test_a_set_with_no_speakers_is_split_and_said_to_overlap(wakelamp):
    fill([None] * 20)
    assert "speakers may overlap" in wakelamp("data", "split", SET).errors
    assert Counter(clip.split for clip in clips()) == dict(zip(SPLITS, [11, 3, 3, 3], strict=True))


def test_too_few_speakers_are_not_spread_over_the_splits(wakelamp):
    fill("abc", each=4)
    assert "too few speakers (3)" in wakelamp("data", "split", SET).refusal
    wakelamp("data", "split", SET, "--shares", "80,0,10,10")
    assert {clip.split for clip in clips()} == {"train", "dev", "test"}


@pytest.mark.parametrize("leak", ["speaker", "recording"])
def test_a_leak_that_was_made_by_hand_fails_the_check_and_the_split(wakelamp, leak):
    fill("abcd", split="train")
    if leak == "speaker":
        dataset.add(SET, [hiss(9)], Notes(speaker="A", split="test"))
    else:
        dataset.add(SET, [hiss(0) // 2], Notes(speaker="e", split="test"))
    run = wakelamp("data", "check", SET)
    assert run.status == 1
    assert leak in run.output
    assert leak in wakelamp("data", "split", SET).refusal


def test_nothing_is_left_of_a_speaker_who_withdraws(wakelamp, folder):
    fill(["Bob"])
    before = {path: path.read_bytes() for path in SET.glob("clips/*")}
    fill(["Anna"], each=3, first_seed=5)
    [hers, opened, _] = [clip for clip in clips() if clip.speaker == "Anna"]
    opened.path.with_suffix(".txt").write_text("0.1\t0.2\tsaved from Audacity\n")
    hers.path.with_suffix(".json").rename(folder / "set/clips" / f".{hers.id}.json.{'0' * 32}")
    assert 'Did you mean "Anna"' in wakelamp("data", "remove", SET, "--speaker", "Ana").refusal
    assert wakelamp("data", "remove", SET, "--speaker", "anna").status == 0
    assert {path: path.read_bytes() for path in SET.glob("clips/*")} == before
    left = b"".join(path.read_bytes() for path in SET.rglob("*.json")).lower()
    assert b"anna" not in left
    assert opened.sha256.encode() not in left


def test_a_plain_folder_has_a_summary_too(wakelamp):
    [summary] = wakelamp("data", "summary", examples.FOLDER, "--json").records
    assert (summary["clips"], summary["labels"]["lena turn off"]) == (3, 1)


def test_a_set_inside_the_folder_is_not_imported_into_itself(wakelamp):
    save("Anna/1.wav", hiss(0))
    for _ in range(2):
        assert wakelamp("data", "import", ".", SET).status == 0
    assert [clip.speaker for clip in clips()] == ["Anna"]


def test_a_recording_is_not_taken_for_the_set_that_was_left_out(wakelamp):
    save("a.wav", hiss(0))
    save("b.wav", hiss(1))
    assert (
        "b.wav: is a file. Name a data set" in wakelamp("data", "import", "a.wav", "b.wav").refusal
    )


def test_a_file_that_a_user_put_among_the_clips_outlasts_a_removal(wakelamp):
    fill(["Anna"])
    save("set/clips/mine.wav", hiss(1))
    wakelamp("data", "remove", SET, "--speaker", "Anna")
    assert [path.name for path in (SET / "clips").iterdir()] == ["mine.wav"]


def tree(*names):
    for seed, name in enumerate(names):
        save(f"in/{name}", hiss(seed))


@pytest.mark.parametrize(
    "folders",
    [
        ["day1/anna", "day1/ben", "day2/anna"],
        ["2026-06-04/anna", "2026-06-05/ben"],
        ["london/anna", "leeds/ben"],
        ["london/anna_phone", "leeds/ben_phone"],
        ["upload/anna", "upload/ben"],
        ["1/01", "2/01"],
        ["session 1", "session 2"],
        ["anna_kitchen", "anna_car"],
        ["anna", "Anna (2)"],
    ],
    ids=lambda folders: folders[0],
)
def test_folders_that_may_not_be_speakers_stop_the_import(wakelamp, folders):
    tree(*(f"{name}/x.wav" for name in folders))
    assert "--speaker-level" in wakelamp("data", "import", "in", SET).refusal
    assert not SET.exists()


@pytest.mark.parametrize(
    ("folders", "options", "speakers"),
    [
        (["day1/anna", "day1/ben", "day2/Anna"], ["--speaker-level", 2], {"anna": 2, "ben": 1}),
        (["anna/day1", "anna/day2", "june/day1"], [], {"anna": 2, "june": 1}),
        (["1995/1826", "1995/1836", "2094/142345"], [], {"1995": 2, "2094": 1}),
    ],
)
def test_speakers_are_taken_from_the_right_folders(wakelamp, folders, options, speakers):
    tree(*(f"{name}/x.wav" for name in folders))
    wakelamp("data", "import", "in", SET, *options)
    assert Counter(clip.speaker for clip in clips()) == speakers


def test_a_set_that_took_days_for_speakers_is_mended_by_importing_again(wakelamp):
    tree("day1/anna/x.wav", "day2/anna/x.wav")
    wakelamp("data", "import", "in", SET, "--speaker-level", 1)
    wakelamp("data", "split", SET, "--shares", "1,0,0,1")
    assert (
        "where its speaker is" in wakelamp("data", "import", "in", SET, "--speaker-level", 2).errors
    )
    assert len({(clip.speaker, clip.split) for clip in clips()}) == 1


@pytest.mark.parametrize("heading", ["Speaker name", "Participant ID", "Name"])
def test_a_speaker_column_is_known_by_its_usual_headings(wakelamp, heading):
    tree("a.wav")
    Path("t.csv").write_text(f"file,{heading}\na.wav,Anna\n")
    wakelamp("data", "import", "in", SET, "--table", "t.csv")
    assert [(clip.speaker, clip.tags) for clip in clips()] == [("Anna", ())]


@pytest.mark.parametrize("before", [["old.csv"], []], ids=["seen before", "saved earlier"])
def test_an_older_table_undoes_no_correction(wakelamp, before):
    tree("ana/a.wav")
    headings = "file,speaker,microphone,consent,noise\n"
    Path("old.csv").write_text(headings + "a.wav,Ana,phone,yes (form 1),cafe")
    Path("new.csv").write_text(headings + "a.wav,Anna,lamp,yes (form 2),car")
    os.utime("new.csv", (2e9, 2e9))
    os.utime("old.csv", (1e9, 1e9))
    for name in [*before, "new.csv"]:
        wakelamp("data", "import", "in", SET, "--table", name)
    if before:
        os.utime("old.csv", (2.1e9, 2.1e9))
    run = wakelamp("data", "import", "in", SET, "--table", "old.csv")
    assert 'keeps its newer microphone "lamp"' in run.errors
    wakelamp("data", "import", "in", SET)
    notes = [(x.speaker, x.microphone, x.consent, x.tags) for x in clips()]
    assert notes == [("Anna", "lamp", "yes: form 2", ("noise=car",))]
    wakelamp("data", "import", "in", SET, "--table", "old.csv", "--overwrite")
    assert clips()[0].microphone == "phone"


def test_a_second_command_waits_for_the_first_and_keeps_its_work(started):
    fill("abcd")
    with dataset.editing(SET) as first:
        second = started("data", "split", str(SET))
        assert b"another command is changing it" in second.stderr.readline()
        dataset.replace_labels(
            {x: [Label(0, 0.1, "a")] for x in first.clips}, dataset.history(first)
        )
    assert second.wait(60) == 0
    assert {(x.labels, x.split) for x in clips()} == {((Label(0, 0.1, "a"),), x) for x in SPLITS}


@pytest.mark.parametrize(
    "command",
    [
        ["label", SET],
        ["label", SET, "--no-phrase"],
        ["data", "import", "in", SET],
        ["data", "remove", SET, "--speaker", "a"],
        ["data", "consent", SET, "--speaker", "a"],
    ],
    ids=lambda command: " ".join(map(str, command)),
)
def test_every_command_that_changes_a_set_waits_its_turn(wakelamp, caplog, command):
    fill("a")
    tree("x.wav")
    with ThreadPoolExecutor() as pool:
        with dataset.editing(SET) as before:
            second = pool.submit(wakelamp, *command)
            wait_for(lambda: "Waiting" in caplog.text or second.done(), "it to wait")
            assert (second.done(), dataset.load(SET)) == (False, before)
        assert second.result().status == 0
