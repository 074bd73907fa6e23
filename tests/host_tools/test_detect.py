from pathlib import Path

import numpy as np
import pytest

from wakelamp import audio

EXAMPLES = Path(__file__).parents[2] / "examples"
ROBERT = EXAMPLES / "robert.flac"


def phrases(run):
    assert run.status == 0
    return [record["phrase"] for record in run.records]


def test_a_phrase_at_a_files_very_end_is_heard(wakelamp):
    first = wakelamp("detect", ROBERT, "--json").records[0]
    # The decision waits 90 ms for a rival, so this file ends before it is made.
    audio.write(Path("cut.wav"), audio.read(ROBERT)[: round((first["time_s"] - 0.06) * 16000)])
    assert phrases(wakelamp("detect", "cut.wav", "--json")) == ["robert turn on"]


def test_a_typed_name_is_heard(wakelamp, lamp_toml):
    lamp_toml('names = ["Oscar", "Leenuh"]\n[pronunciations]\nLeenuh = "L IY N AH"')
    run = wakelamp("detect", EXAMPLES / "lena.flac", "--switch", 1, "--json")
    assert phrases(run) == ["leenuh turn on", "leenuh turn off"]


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
        ([f"--phrase=lamp {number}" for number in range(17)], "takes 16"),
    ],
)
def test_options_with_which_nothing_could_be_heard_are_refused(wakelamp, options, cause):
    assert cause in wakelamp("detect", ROBERT, *options).refusal
