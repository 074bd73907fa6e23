"""One rule for every command that writes: it replaces only its own files, whole or not at all."""

import resource
import shutil
from contextlib import contextmanager
from pathlib import Path

import pytest

from tests.support import examples

LENA = examples.FOLDER / "lena.flac"
OUTPUTS = {
    "out/CREDITS.txt": ["build", "--out", "out"],
    "out/exported_model.c": ["export", "--out", "out"],
    "out/index.html": ["evaluate", LENA, "--report", "out/index.html"],
    "out/photo.png": ["detect", LENA, "--plot", "out/photo.png"],
}


def files():
    return {path: path.read_bytes() for path in Path().rglob("*") if path.is_file()}


@pytest.mark.parametrize("name", [*OUTPUTS])
def test_a_users_own_file_is_never_replaced(wakelamp, name):
    Path("out").mkdir()
    Path(name).write_text("Mine, about Wakelamp")
    assert "out" in wakelamp(*OUTPUTS[name]).refusal
    assert files() == {Path(name): b"Mine, about Wakelamp"}


@pytest.mark.parametrize("name", [*OUTPUTS][1:])
def test_an_earlier_result_is_replaced_unless_it_was_edited(wakelamp, name):
    assert [wakelamp(*OUTPUTS[name]).status for _ in range(2)] == [0, 0]
    Path(name).write_bytes(edited := Path(name).read_bytes() + b"My remarks")
    assert f"{name}: exists, and is not as Wakelamp wrote it" in wakelamp(*OUTPUTS[name]).refusal
    assert Path(name).read_bytes() == edited


@pytest.mark.parametrize("name", [*OUTPUTS][1:3])
def test_a_result_that_has_no_stamp_is_still_recognised(wakelamp, name):
    wakelamp(*OUTPUTS[name])
    shutil.rmtree("out/.wakelamp")
    assert wakelamp(*OUTPUTS[name]).status == 0


@contextmanager
def full_disk(room_bytes):
    """The system itself refuses the write, as it does for a quota."""
    before = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (room_bytes, before[1]))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, before)


@pytest.mark.parametrize(
    "command",
    [
        ["init"],
        ["label", "set", "--export", "labels.xlsx"],
        ["label", "set", "--export", "labels"],
        ["data", "import", examples.FOLDER / "alice.flac", "set"],
        ["data", "split", "set", "--shares", "1,0,0,0"],
        *[*OUTPUTS.values()][1:],
    ],
    ids=lambda command: f"{command[0]} {Path(command[-1]).name}",
)
def test_a_full_disk_gets_one_line_and_leaves_nothing_half_written(wakelamp, command):
    wakelamp("data", "import", LENA, "set")
    wakelamp("data", "import", examples.FOLDER / "robert.flac", "set", "--tag", "long " * 200)
    before = files()
    with full_disk(1000):
        run = wakelamp(*command)
    [line] = run.errors.splitlines()
    assert (run.status, files()) == (2, before)
    assert line.endswith(": File too large. Free some space, and run the command again.")
