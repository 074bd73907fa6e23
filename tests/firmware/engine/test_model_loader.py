import os
import subprocess
from pathlib import Path

from benchmarks.chip.simulator import ENGINE, SANITIZED, compile_program
from tests.support.random_models import random_model
from wakelamp.lamp.definition import assemble
from wakelamp.lamp.settings import Settings

ROUNDS = int(os.environ.get("FUZZ_ROUNDS", "3000"))


def test_the_engine_stays_in_bounds_on_any_model_that_passes_its_check(tmp_path):
    sources = [*ENGINE, Path(__file__).with_name("fuzz_model.c")]
    program = compile_program(sources, tmp_path / "fuzz", SANITIZED)
    image = assemble(Settings(), random_model(width=10, head_width=5, blocks=1, front=3)).image
    accepted = int(subprocess.check_output([program, "1", str(ROUNDS)], input=image))
    assert 0.1 * ROUNDS < accepted < 0.9 * ROUNDS  # so both the check and the engine were tried
