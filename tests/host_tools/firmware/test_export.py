import shutil
import subprocess
from pathlib import Path

from tests.support import examples
from tests.support.model_folders import deaf_model
from wakelamp.engine.binding import Engine
from wakelamp.firmware.build import SOURCES
from wakelamp.lamp import model
from wakelamp.lamp.definition import resolve

EXAMPLE = examples.FOLDER / "detect.c"


def contents(folder):
    return {path.name: path.read_bytes() for path in Path(folder).glob("[!.]*")}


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


def test_a_program_for_version_0_1_still_compiles(wakelamp):
    assert wakelamp("export").status == 0
    program = """
        #include "engine.h"
        #include "exported_model.h"
        int lit(wl_engine *engine, const int16_t *hop) {
            wl_engine_select(engine, 1);
            const wl_event event = wl_engine_feed(engine, hop);
            const wl_phrase *phrase = &wl_model_phrases(engine->model)[event.phrase];
            return event.kind == WL_EVENT_DETECTION && phrase->action == WL_ACTION_ON &&
                   phrase->text[0] && phrase->position == 1 && WL_EXPORTED_MEMORY_BYTES &&
                   engine->scores[event.phrase] > phrase->threshold + event.score / WL_SCORE_ONE;
        }
    """
    command = ["cc", "-fsyntax-only", "-Wall", "-Werror", "-Ibuild/engine", "-xc", "-"]
    subprocess.run(command, input=program, text=True, check=True)


def test_the_model_file_runs_and_comes_with_its_sizes_and_every_credit(wakelamp):
    [record] = wakelamp("export", "--phrase", "lena turn on", "--out", "mine", "--json").records
    image = Path("mine/exported_model.bin").read_bytes()
    engine, shipped = Engine(image), model.load()
    assert (record["model_bytes"], record["memory_bytes"]) == (len(image), engine.memory_bytes)
    assert record["macs_per_s"] == round(shipped.network.macs_per_step / 0.03)
    assert engine.feed(examples.samples("lena")).detections
    notices = Path("mine/CREDITS.txt").read_text(encoding="utf-8")
    assert "LibriSpeech" in notices
    assert all(credit.title in notices for credit in shipped.description.credits)


def test_the_export_is_the_lamps_own_model_with_its_thresholds_and_actions(wakelamp, lamp_toml):
    lamp_toml('names = ["Lena", "Oscar"]\nsensitivity = 0.8')
    assert wakelamp("export").status == 0
    assert Path("build/engine/exported_model.bin").read_bytes() == resolve().image


def test_a_model_that_is_named_is_the_one_exported(wakelamp, folder):
    assert wakelamp("export", "--model", deaf_model(folder / "deaf")).status == 0
    engine = Engine(Path("build/engine/exported_model.bin").read_bytes())
    assert engine.feed(examples.samples("robert")).detections == []


def test_an_export_has_every_source_of_the_engine_whatever_the_processor(wakelamp):
    assert wakelamp("export").status == 0
    assert contents("build/engine").items() >= contents(SOURCES / "engine").items()


def test_an_export_replaces_all_of_one_by_version_0_1(wakelamp):
    assert wakelamp("export", "--phrase", "smart mirror", "--out", "again").status == 0
    shutil.rmtree("again/.wakelamp")  # that version kept no stamps
    for name in "engine.c", "sums_avx2.c", "matcher.c", "matcher.h":
        Path("again", name).write_text("from version 0.1")
    assert [wakelamp("export", "--out", out).status for out in ("again", "fresh")] == [0, 0]
    assert contents("again") == contents("fresh")


def test_an_export_never_replaces_the_users_own_files(wakelamp):
    Path("src").mkdir()
    Path("src/model.h").write_text("mine")
    assert "holds other files" in wakelamp("export", "--out", "src").refusal
    assert Path("src/model.h").read_text() == "mine"
