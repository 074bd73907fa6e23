import shutil
from pathlib import Path

import numpy as np
import pytest

from tests.support.examples import FOLDER as EXAMPLES
from tests.support.model_folders import copy_model
from wakelamp import audio
from wakelamp.lamp import model

ROBERT = EXAMPLES / "robert.flac"
NAMES = ["robert", "lena", "alice"]


def labels(name):
    """Return the end and the text of each phrase in an example."""
    lines = (EXAMPLES / f"{name}.txt").read_text(encoding="utf-8").splitlines()
    return [(float(end), text.lower()) for _, end, text in (line.split("\t") for line in lines)]


def phrases(run):
    assert run.status == 0
    return [record["phrase"] for record in run.records]


@pytest.mark.parametrize(("switch", "name"), [*enumerate(NAMES)])
def test_each_switch_position_hears_its_own_name_only_and_promptly(wakelamp, switch, name):
    files = [EXAMPLES / f"{name}.flac" for name in NAMES]
    records = wakelamp("detect", *files, "--switch", switch, "--json").records
    for record, (end_s, text) in zip(records, labels(name), strict=True):
        assert list(record) == ["event", "file", "time_s", "phrase", "score", "action", "slots"]
        assert (record["event"], record["file"]) == ("detection", str(files[switch]))
        assert (record["phrase"], record["action"]) == (text, text.split()[-1])
        assert record["time_s"] == pytest.approx(end_s, abs=0.5)


def test_a_phrase_at_a_files_very_end_is_heard(wakelamp):
    first = wakelamp("detect", ROBERT, "--json").records[0]
    # The decision waits 90 ms for a competitor, so this file ends before it is made.
    audio.write(Path("cut.wav"), audio.read(ROBERT)[: round((first["time_s"] - 0.06) * 16000)])
    assert phrases(wakelamp("detect", "cut.wav", "--json")) == ["robert turn on"]


def test_a_typed_name_is_heard(wakelamp, lamp_toml):
    lamp_toml('names = ["Oscar", "Leenuh"]\n[pronunciations]\nLeenuh = "L IY N AH"')
    run = wakelamp("detect", EXAMPLES / "lena.flac", "--switch", 1, "--json")
    assert phrases(run) == ["leenuh turn on", "leenuh turn off"]


def test_a_detection_and_its_peak_name_the_wording_that_was_heard(wakelamp, lamp_toml):
    lamp_toml('[commands]\ndimmer = ["go to sleep", "turn off"]\noff = []')
    for options in [], ["--peaks"]:
        records = wakelamp("detect", ROBERT, "--json", *options).records
        best = max((one for one in records if one["action"] == "dimmer"), key=lambda x: x["score"])
        assert best["phrase"] == "robert turn off"


def test_peaks_hold_the_detections_whatever_the_threshold(wakelamp):
    detections = wakelamp("detect", ROBERT, "--json").records
    peaks = wakelamp("detect", ROBERT, "--peaks", "--json").records
    assert {peak["event"] for peak in peaks} == {"peak"}
    assert {peak["phrase"].split()[0] for peak in peaks} == {"robert"}
    assert len(detections) == 2
    decoding = model.load().description.decoding.model_dump() | {"offsets": {"command": 15}}
    strict = ["--model", copy_model("strict", decoding=decoding), "--peaks", "--json"]
    assert min(peak["score"] for peak in wakelamp("detect", ROBERT, *strict).records) < 0
    for detection in detections:
        candidates = (peak for peak in peaks if peak["phrase"] == detection["phrase"])
        best = max(candidates, key=lambda peak: peak["score"])
        assert best["score"] >= detection["score"]
        assert best["time_s"] == pytest.approx(detection["time_s"], abs=0.5)


@pytest.mark.parametrize("length", [1, 32000])
def test_silence_is_a_success_with_no_output(wakelamp, length):
    audio.write(Path("quiet.wav"), np.zeros(length, np.int16))
    assert phrases(wakelamp("detect", "quiet.wav", "--json")) == []


def test_a_bad_file_gets_one_line_and_the_others_are_still_heard(wakelamp):
    Path("two\nlines.wav").touch()
    run = wakelamp("detect", "two\nlines.wav", ROBERT, "--json")
    assert (run.status, len(run.records)) == (2, 2)
    assert run.errors == "two\\nlines.wav: is empty. Copy or record it again.\n"


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (["--switch", 3], "Use 0 (Robert), 1 (Lena), 2 (Alice)"),
        (["--switch", -1], "no phrase is at that position"),
        (["--switch", 1, "--phrase", "alexa"], "Leave --switch out"),
        (["--phrase", ""], "has no words"),
        (["--phrase", "hello " * 11], "too long"),
        ([f"--phrase=lamp {number}" for number in range(201)], "takes 200"),
    ],
)
def test_options_with_which_nothing_could_be_heard_are_refused(wakelamp, options, cause):
    assert cause in wakelamp("detect", ROBERT, *options).refusal


def test_a_folder_gives_its_audio_at_any_depth_and_nothing_else(wakelamp):
    Path("takes/day 2").mkdir(parents=True)
    for name in ("takes/day 2/B.FLAC", "takes/a.flac"):
        shutil.copy(ROBERT, name)
    for name in ("takes/._a.flac", "takes/a.txt", "takes/Thumbs.db"):
        Path(name).write_text("no audio")
    run = wakelamp("detect", "takes", "--json")
    assert (run.status, run.errors) == (0, "")
    files = [record["file"] for record in run.records]
    assert files == 2 * ["takes/a.flac"] + 2 * ["takes/day 2/B.FLAC"]


def test_a_folder_with_no_audio_gets_one_line_and_the_rest_is_still_heard(wakelamp):
    Path("empty").mkdir()
    run = wakelamp("detect", "empty", ROBERT, "--json")
    assert (run.status, len(run.records)) == (2, 2)
    assert run.errors.startswith("empty: holds no audio")


def test_plotting_changes_no_result_and_gives_each_file_a_picture(wakelamp):
    shutil.copy(ROBERT, odd := "$\\frac{$.flac")
    plain = wakelamp("detect", ROBERT, odd, "--json")
    assert wakelamp("detect", ROBERT, odd, "--json", "--plot", "out/p.png").output == plain.output
    pictures = sorted(Path("out").glob("*.png"))
    assert [path.name for path in pictures] == ["p-1-robert.png", "p-2-$\\frac{$.png"]
    assert all(path.read_bytes().startswith(b"\x89PNG") for path in pictures)


def test_a_plot_never_takes_the_place_of_a_recording(wakelamp):
    shutil.copy(ROBERT, "a.flac")
    assert "no name for a picture" in wakelamp("detect", "--plot", "a.flac", ROBERT).refusal
    assert Path("a.flac").read_bytes() == ROBERT.read_bytes()


def test_feedback_reports_the_name_by_the_word_that_the_serial_log_uses(wakelamp):
    records = wakelamp("detect", ROBERT, "--feedback", "--json").records
    assert [record["event"] for record in records[:2]] == ["heard_name", "detection"]
