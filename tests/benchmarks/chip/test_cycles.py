"""The expected counts are from the Cortex-M4's technical reference manual."""

import pytest

from benchmarks.chip.cycles import Instruction, straight_cycles


@pytest.mark.parametrize(
    ("listing", "cycles"),
    [
        (["smlad r9, r6, r2, r9", "and.w r6, r6, #16711935"], 2),
        (["ldmia.w r0!, {r6, r7, r8, lr}"], 5),
        (["vpush {d8-d9}", "push {r4, lr}"], 5 + 3),
        (["ldr r0, [r1]", "ldrsb.w r2, [r3]"], 3),
        (["ldr r0, [r1]", "adds r0, #1", "ldr r2, [r3]"], 5),
        (["ldrd r2, r3, [sp]", "vdiv.f32 s0, s1, s2"], 3 + 14),
    ],
)
def test_instructions_take_the_cycles_that_arm_gives(listing, cycles):
    assert straight_cycles([Instruction(*line.split(" ", 1)) for line in listing]) == cycles
