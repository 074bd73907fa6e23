import json
import os
import shutil
import struct
import subprocess
import sys
from dataclasses import replace
from pathlib import Path
from random import Random

import pytest

from tests.support.random_models import random_model
from tests.support.stand_ins import decode_uf2
from wakelamp.cli import main
from wakelamp.errors import InputError
from wakelamp.firmware import blocks, uf2
from wakelamp.firmware import build as builder
from wakelamp.firmware.build import SOURCES, build
from wakelamp.lamp import model
from wakelamp.lamp.definition import assemble
from wakelamp.lamp.hardware import Hardware
from wakelamp.lamp.settings import Settings
from wakelamp.language.phrases import PHONEMES, Phrase
from wakelamp.support import storage
from wakelamp.support.chip import CHIP

ROOT = Path(__file__).parents[3]


def test_the_uf2_file_puts_the_program_where_the_bootloader_allows(built, tmp_path):
    firmware, binary = built().firmware, tmp_path / "flash.bin"
    subprocess.run(["arm-none-eabi-objcopy", "-Obinary", firmware.elf, binary], check=True)
    file, flash = firmware.uf2.read_bytes(), b""
    for number, start in enumerate(range(0, len(file), 512)):
        block = file[start : start + 512]
        assert (block[:8], block[-4:]) == (b"UF2\nWQ]\x9e", b"0o\xb1\n")
        header = 0x2000, 0x27000 + 256 * number, 256, number, len(file) // 512, 0xADA52840
        assert struct.unpack_from("<6I", block, 8) == header
        flash += block[32:288]
    assert flash[: firmware.flash_bytes] == binary.read_bytes()
    assert built().symbols["VECTORS"][0] == 0x27000


def test_build_writes_to_the_users_folder_with_the_models_credits(tmp_path, monkeypatch, capsys):
    folder = tmp_path / "my lämps; $HOME"
    folder.mkdir()
    monkeypatch.chdir(folder)
    sources = {path for path in SOURCES.rglob("*") if "__pycache__" not in path.parts}
    assert main(["build", "--phrase", "smart mirror", "--json"]) == 0
    record = json.loads(capsys.readouterr().out)
    assert record["uf2"] == str(folder / "build/firmware/lamp.uf2")
    assert b"smart mirror\0" in Path(record["elf"]).read_bytes()
    assert "“smart mirror”" in Path(record["leaflet"]).read_text(encoding="utf-8")
    assert record["macs_per_s"] == round(model.load().network.macs_per_step / 0.03)
    notices, works = Path(record["credits"]).read_text(), model.load().description.credits
    assert works
    assert all(work.makers in notices and work.licence in notices for work in works)
    assert {path for path in SOURCES.rglob("*") if "__pycache__" not in path.parts} == sources


def test_plain_platformio_builds_and_uploads_the_projects_lamp_with_no_network(
    tmp_path, computer, emulated
):
    shutil.copytree(ROOT / "firmware", tmp_path / "firmware")
    shutil.copy(ROOT / "platformio.ini", tmp_path)
    (tmp_path / "lamp.toml").write_text('format = 1\nnames = ["Matilda"]\n')
    # A proxy that is not a URL fails any request before it leaves the process.
    offline = dict.fromkeys(["http_proxy", "https_proxy"], "none://") | {"no_proxy": ""}
    board = computer.plug_in("bootloader", emulated)
    flags = {"PLATFORMIO_UPLOAD_FLAGS": f"--port {board.device} --timeout 120"}
    command = [sys.executable, "-m", "platformio", "run", "-t", "upload", "--upload-port"]
    variables = os.environ | offline | flags
    output = subprocess.check_output([*command, board.drive], cwd=tmp_path, env=variables)
    assert b"It answers to Matilda." in output
    assert board.flashes == [decode_uf2((tmp_path / ".pio/build/lamp/firmware.uf2").read_bytes())]


@pytest.mark.parametrize(
    ("width", "blocks", "numbers"),
    [
        (256, 11, r"takes [\d,]+ bytes of flash, and the board has (69|70)\d,\d+"),
        (96, 52, r"a step could take the board up to [23]\d\.\d ms, and it has 28\.5"),
        (64, 110, "over 65,536 bytes of RAM"),
    ],
)
def test_a_model_that_does_not_fit_fails_with_the_numbers(tmp_path, width, blocks, numbers):
    lamp = assemble(Settings(), random_model(width, 16, blocks))
    with pytest.raises(InputError, match=numbers):
        build(lamp, tmp_path / "out")
    assert not (tmp_path / "out").exists()


def test_a_grammar_that_is_too_slow_or_too_large_fails_though_its_network_fits(tmp_path):
    lamp, rng = assemble(Settings(), random_model(128, 16, 31), ["alexa"]), Random(0)
    assert lamp.step_ms < 28.5
    for count, cause in (80, "a step could take"), (330, r"needs [\d,]+ bytes of RAM"):
        ways = tuple(tuple(rng.sample(PHONEMES, 24)) for _ in range(count))
        with pytest.raises(InputError, match=cause):
            build(replace(lamp, phrases=(Phrase("alexa", ways),)), tmp_path)


def test_a_name_without_a_switch_pin_is_refused(tmp_path):
    lamp = assemble(Settings(hardware=Hardware(switch_pins=("D1", "D2"))), model.load())
    with pytest.raises(InputError, match=r"3 names need as many hardware\.switch_pins"):
        build(lamp, tmp_path)


def test_a_ready_file_takes_another_lamp_with_no_compiler(built, tmp_path, monkeypatch, capsys):
    hardware = Hardware(output="pwm", relay_pin="D4")
    compiled = built(hardware, names=("Matilda",)).firmware.uf2
    ready = str(built().firmware.uf2)
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PATH", "")
    Path("lamp.toml").write_text(
        'names = ["Matilda"]\n[hardware]\noutput = "pwm"\nrelay_pin = "D4"'
    )
    for source in ready, "build/firmware/lamp.uf2":
        assert main(["build", "--firmware", source, "--json"]) == 0
        record = json.loads(capsys.readouterr().out)
        assert (Path(record["uf2"]).read_bytes(), record["elf"]) == (compiled.read_bytes(), None)
        assert not Path("build/firmware/lamp.elf").exists()
        storage.write_outputs({Path("build/firmware/lamp.elf"): b"of the build before"})
    Path("build/firmware/lamp.elf").write_text("the user's own")
    assert main(["build", "--firmware", ready]) == 0
    assert Path("build/firmware/lamp.elf").read_text() == "the user's own"

    Path("lamp.toml").write_text('[hardware]\nboard = "nano-33-ble-sense"')
    Path("old.uf2").write_bytes(uf2.pack(b"model_hash\0" * 100))
    for source, cause in (ready, 'for the board "xiao-'), ("old.uf2", "another version"):
        assert main(["build", "--firmware", source]) == 2
        assert cause in capsys.readouterr().err


def test_an_image_may_reach_the_end_of_the_application_area_and_no_further(built):
    lamp, flash = built().lamp, uf2.unpack(built().firmware.uf2.read_bytes())
    header = blocks.linked_header(flash)
    assert header.engine_bytes == CHIP.engine_ram_bytes

    def linked(size):
        grown = header._replace(program_bytes=header.program_bytes + size - header.flash_bytes)
        return blocks.link((flash[:256] + grown.pack()).ljust(size), lamp)

    assert len(linked(0xE4000 - 0x27000)) == 0xE4000 - 0x27000
    with pytest.raises(InputError, match="does not fit"):
        linked(0xEA004 - 0x27000)


def test_a_wheels_own_programs_stand_in_for_a_compiler(built, tmp_path, monkeypatch):
    made = built()
    monkeypatch.setattr(builder, "STOCK", tmp_path / "stock")
    monkeypatch.setattr(builder, "BOARDS", {"xiao": made.lamp.hardware.facts})
    builder.write_stock(builder.STOCK)
    monkeypatch.setenv("PATH", "")
    assert build(made.lamp, tmp_path).uf2.read_bytes() == made.firmware.uf2.read_bytes()


def test_a_missing_compiler_is_named(built, tmp_path, monkeypatch):
    lamp = built().lamp
    monkeypatch.setenv("PATH", str(tmp_path))
    with pytest.raises(InputError, match="apt install gcc-arm-none-eabi"):
        build(lamp, tmp_path)
