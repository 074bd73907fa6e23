import os
import subprocess
from dataclasses import replace
from pathlib import Path

from benchmarks.chip.simulator import ENGINE, SANITIZED, compile_program
from tests.support.random_models import random_model
from wakelamp.lamp.definition import assemble
from wakelamp.lamp.settings import Settings
from wakelamp.language.phrases import Head

ROUNDS = int(os.environ.get("FUZZ_ROUNDS", "3000"))


def test_the_engine_stays_in_bounds_on_any_model_that_passes_its_check(tmp_path):
    sources = [*ENGINE, Path(__file__).with_name("fuzz_model.c")]
    program = compile_program(sources, tmp_path / "fuzz", SANITIZED)
    settings = Settings(names=["Lena"], commands={"on": ["on", "up"], "off": "off", "dimmer": []})
    lamp = assemble(settings, random_model(10, 5, blocks=1, front=3, evidence=True))
    tuned = tuple(replace(phrase, head=Head(1), threshold=-1) for phrase in lamp.phrases)
    image = replace(lamp, phrases=tuned).image
    output = subprocess.check_output([program, "1", str(ROUNDS)], input=image)
    accepted, verified = map(int, output.split())
    assert 0.1 * ROUNDS < accepted < 0.9 * ROUNDS  # so both the check and the engine were tried
    assert verified > accepted / 4
