import subprocess
from pathlib import Path

from tests.support import examples
from wakelamp.engine.binding import Engine

EXAMPLE = examples.FOLDER / "detect.c"


def test_the_c_example_builds_from_the_export_alone_and_hears_what_detect_does(wakelamp, lamp_toml):
    lamp_toml('names = ["Robért */ \\"\\""]')
    assert wakelamp("export").status == 0
    sources = [EXAMPLE, *Path("build/engine").glob("*.c")]
    flags = ["-O1", "-ffp-contract=off", "-Wall", "-Wextra", "-Werror", "-Ibuild/engine"]
    subprocess.run(["cc", *flags, *sources, "-o", "detect"], check=True)
    output = subprocess.check_output(["./detect"], input=examples.samples("robert").tobytes())
    records = wakelamp("detect", examples.FOLDER / "robert.flac", "--json").records
    assert len(records) == 2
    assert output.decode().splitlines() == [f"{r['time_s']:.2f} s  {r['phrase']}" for r in records]
    assert len(EXAMPLE.read_text().splitlines()) < 40


def test_the_model_file_runs_and_comes_with_its_credits(wakelamp):
    [record] = wakelamp("export", "--phrase", "lena turn on", "--out", "mine", "--json").records
    image = Path("mine/exported_model.bin").read_bytes()
    engine = Engine(image)
    assert (record["model_bytes"], record["memory_bytes"]) == (len(image), engine.memory_bytes)
    assert engine.feed(examples.samples("lena")).detections
    assert "LibriSpeech" in Path("mine/CREDITS.txt").read_text()


def test_an_export_replaces_an_earlier_one_but_never_the_users_own_files(wakelamp):
    Path("src").mkdir()
    Path("src/model.h").write_text("mine")
    assert "holds other files" in wakelamp("export", "--out", "src").refusal
    assert Path("src/model.h").read_text() == "mine"
    assert [wakelamp("export").status for _ in range(2)] == [0, 0]
