import shutil
from pathlib import Path

import numpy as np
import pytest

from tests.support import examples
from wakelamp import audio
from wakelamp.errors import InputError
from wakelamp.recordings import dataset
from wakelamp.recordings.dataset import Notes
from wakelamp.recordings.labels import Label, read_audacity

SOUND = np.arange(16000, dtype=np.int16)
ON = Label(0.25, 0.75, "zoë turn on")


@pytest.mark.parametrize(
    "contents",
    [
        "0.250000\t0.750000\tzoë turn on\n".encode(),
        "0,250000\t0,750000\tZoë  turn on \r\n\\\t100,0\t4000,0\r\n\r\n".encode("utf-8-sig"),
        "0.25\t0.75\tZoë turn\ton\t\r\n\t\t\r\n".encode("cp1252"),
        '0,25;0,75;"Zoë turn on"\r\n'.encode("utf-16"),
        "0.25,0.75,zoë turn on".encode(),
        "0.25 0.75 zoë turn on".encode(),
        "# Exported on 4 June\nstart\tend\ttext\n0.25\t0.75\tzoë turn on".encode(),
    ],
)
def test_a_label_file_reads_the_same_however_it_was_saved(folder, contents):
    (folder / "x.txt").write_bytes(contents)
    assert read_audacity(folder / "x.txt") == (ON,)


def test_labels_may_be_points_and_have_no_words(folder):
    (folder / "x.txt").write_text("3\t3\tlena\n1.0\t2.0\t\n4.0\tlena turn on\n")
    expected = Label(1, 2, ""), Label(3, 3, "lena"), Label(4, 4, "lena turn on")
    assert read_audacity(folder / "x.txt") == expected


@pytest.mark.parametrize(
    ("line", "cause"),
    [("2\t1\ta", "from 2 to 1"), ("250\t750\ta", "lasts 1.00 s"), ("hello", "is not a label")],
)
def test_a_label_that_cannot_be_right_is_refused(folder, line, cause):
    audio.write(folder / "x.wav", SOUND)
    (folder / "x.txt").write_text(line)
    with pytest.raises(InputError, match=f"x.txt, line 1: .*{cause}"):
        dataset.load(folder)


def test_a_plain_folder_is_a_data_set_and_is_not_written_to(folder):
    shutil.copytree(examples.FOLDER, folder / "deep" / "er")
    audio.write(folder / "quiet.WAV", SOUND)
    (folder / "._quiet.WAV").write_bytes(b"\0\5\26\7")
    (folder / "README.txt").write_text("Recorded at home.")
    before = sorted(folder.rglob("*"))
    clips = {clip.id: clip for clip in dataset.load(folder).clips}
    assert clips["deep/er/robert.flac"].labels[0].text == "robert turn on"
    assert clips["deep/er/robert.flac"].duration_s == len(examples.samples("robert")) / 16000
    assert (clips["quiet.WAV"].labels, clips["quiet.WAV"].duration_s) == ((), 1)
    assert sorted(folder.rglob("*")) == before


def test_labels_with_no_recording_are_not_passed_over(folder):
    audio.write(folder / "x.wav", SOUND)
    (folder / "Labels 1.txt").write_text("0.2\t0.7\tlena turn on\n")
    with pytest.raises(InputError, match=r"Labels 1\.txt: holds labels"):
        dataset.load(folder)


def test_a_stored_clip_comes_back_whole_and_no_phrase_is_not_unlabelled(folder):
    notes = Notes(speaker="Zoë", tags=("=1+1",), split="dev", labels=(ON,))
    added = [
        dataset.add(folder, [SOUND], notes, "../a"),
        dataset.add(folder, [SOUND[1:]], Notes(labels=()), "b"),
        dataset.add(folder, [SOUND[2:]], Notes(), "c"),
    ]
    clips = dataset.load(folder).clips
    assert list(clips) == added
    assert [clip.labels for clip in clips] == [(ON,), (), None]
    assert np.array_equal(audio.read(clips[0].path), SOUND)


def test_a_clip_that_breaks_off_leaves_the_set_as_it_was(folder):
    def pieces():
        yield SOUND
        raise KeyboardInterrupt

    dataset.add(folder, [SOUND], Notes())
    before = sorted(folder.rglob("*"))
    with pytest.raises(KeyboardInterrupt):
        dataset.add(folder, pieces(), Notes())
    assert sorted(folder.rglob("*")) == before


@pytest.mark.parametrize("stored", [True, False])
def test_the_hash_follows_the_labels_and_not_the_folders_place(folder, stored):
    (folder / "a").mkdir()
    if stored:
        dataset.add(folder / "a", [SOUND], Notes())
    else:
        audio.write(folder / "a" / "x.wav", SOUND)
    first, copy = dataset.load(folder / "a"), dataset.load(shutil.copytree("a", folder / "b"))
    assert first.content_hash() == copy.content_hash()
    dataset.replace_labels({copy.clips[0]: [ON]}, dataset.history(copy))
    changed = dataset.load(folder / "b")
    assert changed.clips[0].labels == (ON,)
    assert changed.content_hash() != first.content_hash()


def test_a_newer_format_is_refused(folder):
    (folder / "dataset.json").write_text('{"format": 2}')
    with pytest.raises(InputError, match="format 2"):
        dataset.load(folder)


def test_a_label_file_with_other_capitals_is_not_passed_over(folder):
    audio.write(folder / "Take1.wav", SOUND)
    (folder / "take1.txt").write_text("0.2\t0.7\tlena turn on\n")
    with pytest.raises(InputError, match=r"take1\.txt: holds labels.*capitals"):
        dataset.load(folder)


def test_a_stored_sets_clips_are_never_taken_for_audio_with_no_phrase(folder):
    dataset.add(folder / "set", [SOUND], Notes(labels=(ON,)))
    for around_or_inside in folder, folder / "set/clips":
        with pytest.raises(InputError, match=r"belongs to the data set .*set\. Name the set"):
            dataset.load(around_or_inside)
    audio.write(folder / "x.wav", SOUND)
    assert [clip.id for clip in dataset.load(folder).clips] == ["x.wav"]


def test_one_file_with_its_labels_is_a_data_set_too():
    [clip] = dataset.load(examples.FOLDER / "lena.flac").clips
    assert [label.text for label in clip.labels] == ["lena turn on", "lena turn off"]


def test_a_stored_clip_that_was_cut_off_is_named(folder):
    clip = dataset.add(folder, [SOUND], Notes())
    clip.path.write_bytes(clip.path.read_bytes()[:20])
    with pytest.raises(InputError, match=f"{clip.path.name}: has been cut off or edited"):
        dataset.load(folder)


@pytest.mark.parametrize("name", ["dataset.json", "refusals.json", "clips/a.json"])
def test_a_file_of_endless_brackets_is_called_damaged(wakelamp, name):
    dataset.create(Path("set"))
    Path("set", name).write_text("[" * 100_000)
    assert "is damaged" in wakelamp("data", "summary", "set").refusal
