"""The expected counts are from the Cortex-M4's technical reference manual."""

import pytest

from benchmarks.chip.cycles import Cache, Instruction, float_stalls, straight_cycles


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


@pytest.mark.parametrize(
    ("listing", "stalls"),
    [
        (["vmul.f32 s1, s2, s3", "vadd.f32 s4, s1, s5"], 1),
        (["vmul.f32 s1, s2, s3", "vstr s1, [r0]"], 1),
        (["vmul.f32 s1, s2, s3", "vadd.f32 s1, s11, s5"], 0),
        (["vmul.f32 s1, s2, s3", "adds r0, #1", "vadd.f32 s4, s1, s5"], 0),
    ],
)
def test_a_float_that_the_next_instruction_uses_costs_a_cycle_more(listing, stalls):
    assert float_stalls([Instruction(*line.split(" ", 1)) for line in listing]) == stalls


@pytest.mark.parametrize(("loop_bytes", "misses"), [(2048, 256), (4096, 3 * 512)])
def test_only_a_loop_that_outgrows_the_cache_misses_at_every_round(loop_bytes, misses):
    cache = Cache()
    for _ in range(3):
        cache.fetch(0x27000, loop_bytes)
    assert cache.misses == misses
