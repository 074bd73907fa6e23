import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from tests.support import examples
from tests.support.compilers import WARNINGS
from tests.support.model_folders import deaf_model
from wakelamp.engine.binding import Engine
from wakelamp.firmware.build import SOURCES
from wakelamp.lamp import model
from wakelamp.lamp.definition import resolve
from wakelamp.support import storage

EXAMPLE = examples.FOLDER / "detect.c"
FIRST_EXPORT = Path(__file__).parents[1] / "released/export-0.1"


def contents(folder):
    return {path.name: path.read_bytes() for path in Path(folder).glob("[!.]*")}


def printed(records):
    return [f"{record['time_s']:.2f} s  {record['phrase']}" for record in records]


@pytest.mark.parametrize("language", ["c", "c++"])
def test_the_example_builds_from_the_export_alone_and_hears_what_detect_does(
    wakelamp, lamp_toml, language
):
    lamp_toml('names = ["Robért */ \\"\\""]')
    assert wakelamp("export").status == 0
    sources = [*Path("build/engine").glob("*.c"), "-x", language, EXAMPLE]
    subprocess.run(["cc", *WARNINGS, "-Ibuild/engine", *sources, "-o", "detect"], check=True)
    output = subprocess.check_output(["./detect"], input=examples.samples("robert").tobytes())
    records = wakelamp("detect", examples.FOLDER / "robert.flac", "--json").records
    assert len(records) == 2
    assert output.decode().splitlines() == printed(records)
    cut = examples.samples("robert")[: round((records[0]["time_s"] - 0.06) * 16000)]
    [line] = subprocess.check_output(["./detect"], input=cut.tobytes()).decode().splitlines()
    assert line.endswith(records[0]["phrase"])
    assert len(EXAMPLE.read_text().splitlines()) < 40


def test_platformio_builds_the_librarys_sketch_which_then_switches_its_led(wakelamp, folder):
    """On this computer, with a stand-in for the Arduino core and its microphone."""
    assert wakelamp("export", "--library", "--out", "lib/Wakelamp").status == 0
    shutil.copytree(Path(__file__).with_name("arduino"), folder, dirs_exist_ok=True)
    shutil.copy("lib/Wakelamp/examples/Lamp/Lamp.ino", "src/Lamp.cpp")
    shutil.copytree(SOURCES / "platform/scons", "scons")
    variables = os.environ | {
        "PLATFORMIO_SETTING_ENABLE_TELEMETRY": "no",
        "PLATFORMIO_DISABLE_UPGRADE_CHECK": "true",
    }
    subprocess.run([sys.executable, "-m", "platformio", "run", "-s"], env=variables, check=True)
    heard = examples.samples("robert").tobytes()
    output = subprocess.check_output([".pio/build/host/program"], input=heard).decode()
    assert output.splitlines() == ["robert turn on", "LED 1", "robert turn off", "LED 0"]


def test_the_library_has_arduinos_layout_and_hides_the_engines_common_names(wakelamp):
    assert [wakelamp("export", "--library").status for _ in range(2)] == [0, 0]
    library = Path("build/Wakelamp")
    lines = (library / "library.properties").read_text().splitlines()
    properties = dict(line.split("=", 1) for line in lines)
    assert properties.keys() >= {"name", "version", "author", "maintainer", "sentence", "url"}
    on_path = {path.name for path in library.glob("src/*.[ch]")}
    assert on_path == set(properties["includes"].split(",")) == {"wakelamp.h", "exported_model.h"}
    assert "holds other files" in wakelamp("export", "--out", library).refusal


def test_a_program_for_the_layer_below_compiles(wakelamp):
    assert wakelamp("export").status == 0
    program = """
        #include "engine.h"
        #include "exported_model.h"
        int lit(wl_engine *engine, const int16_t *hop) {
            wl_engine_select(engine, 1);
            const wl_event event = wl_engine_feed(engine, hop);
            const wl_phrase *phrase = &wl_model_phrases(engine->model)[event.phrase];
            return event.kind == WL_EVENT_DETECTION && phrase->action == 1 &&
                   phrase->text[0] && phrase->position == 1 && WL_EXPORTED_MEMORY_BYTES &&
                   wl_engine_score(engine, event.phrase) > phrase->threshold;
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
    for path in FIRST_EXPORT.iterdir():  # one source that has changed since, and one that has gone
        shutil.copy(path, Path("again", path.stem))
    assert [wakelamp("export", "--out", out).status for out in ("again", "fresh")] == [0, 0]
    assert contents("again") == contents("fresh")


def test_an_export_never_replaces_the_users_own_files(wakelamp):
    Path("src").mkdir()
    Path("src/model.h").write_text("mine")
    assert "holds other files" in wakelamp("export", "--out", "src").refusal
    assert Path("src/model.h").read_text() == "mine"


@pytest.mark.parametrize("has_stamps", [True, False])
def test_the_users_own_source_outlives_the_next_export(wakelamp, has_stamps):
    assert wakelamp("export", "--out", "out").status == 0
    if not has_stamps:
        shutil.rmtree("out/.wakelamp")
    Path("out/matcher.c").write_text("mine")
    assert wakelamp("export", "--out", "out").status == 0
    assert Path("out/matcher.c").read_text() == "mine"


def test_the_users_own_source_is_not_replaced_by_a_new_one_of_that_name(wakelamp):
    assert wakelamp("export", "--out", "out").status == 0
    shutil.rmtree("out/.wakelamp")
    Path("out/wakelamp.c").write_text("mine")  # version 0.1 had no such file
    assert "wakelamp.c: exists, and is not as" in wakelamp("export", "--out", "out").refusal
    assert Path("out/wakelamp.c").read_text() == "mine"


@pytest.mark.parametrize(("options", "inner"), [([], "."), (["--library"], "src/wakelamp_engine")])
def test_a_source_that_the_engine_has_lost_is_removed_unless_it_was_edited(
    wakelamp, options, inner
):
    command = ["export", "--out", "out", *options]
    assert wakelamp(*command).status == 0
    retired, edited = Path("out", inner, "retired.c"), Path("out", inner, "edited.c")
    storage.write_outputs({retired: b"ours", edited: b"ours"})
    edited.write_text("mine")
    assert wakelamp(*command).status == 0
    assert (retired.exists(), edited.read_text()) == (False, "mine")
