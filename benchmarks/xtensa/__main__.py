"""`python -m benchmarks.xtensa`: the instructions that one step of the network takes."""

import re
import sys
from collections import Counter
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from benchmarks.xtensa.program import compile_network, run_network
from wakelamp.commands import emit, new_application, options, run
from wakelamp.engine import frontend
from wakelamp.lamp.definition import resolve

application = new_application()


def _executed(log: str) -> Counter[str]:
    """Count by function. QEMU lists each block of code once, and then names it at every run."""
    lengths = {}
    for block in re.findall(r"^IN:.*\n((?:0x.*\n)+)", log, re.MULTILINE):
        lengths[int(block.partition(":")[0], 16)] = block.count("\n")
    counts: Counter[str] = Counter()
    for address, function in re.findall(r"^Trace .*\[\w+/(\w+)/.*\] ?(.*)", log, re.MULTILINE):
        counts[function] += lengths[int(address, 16)]
    return counts


def step_instructions(image: bytes) -> Counter[str]:
    """Run no step and then one, so that the start-up can be taken off."""
    noise = np.random.default_rng(0).integers(-1000, 1000, frontend.SAMPLE_RATE, np.int16)
    inputs = frontend.network_inputs(frontend.mel_power(noise))
    with TemporaryDirectory() as scratch:
        program, log = compile_network(Path(scratch, "network")), Path(scratch, "log")
        counts = []
        for steps in 0, 1:
            run_network(
                program, image, inputs[:steps], ["-d", "in_asm,exec,nochain", "-D", str(log)]
            )
            counts.append(_executed(log.read_text()))
    return counts[1] - counts[0]


@application.command()
def main(*, model: options.Model = None, as_json: options.Json = False) -> None:
    """Count the network's instructions under QEMU, in all and in each function."""
    lamp = resolve(model)
    counts, macs = step_instructions(lamp.image), lamp.model.network.macs_per_step
    for function, count in [("network", counts.total()), *counts.most_common()]:
        record = {"function": function, "instructions": count, "per_mac": count / macs}
        line = f"{function}: {count:,} instructions, {count / macs:.2f} a multiply-accumulate"
        emit(record, line, as_json=as_json)


if __name__ == "__main__":
    sys.exit(run(application, sys.argv[1:] or ["--"], "python -m benchmarks.xtensa"))
