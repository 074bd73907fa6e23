"""The Cortex-M4's assembly, at shapes and shifts that the shipped network does not have."""

import struct

import numpy as np
import pytest
from unicorn import UC_ARCH_ARM, UC_MODE_THUMB, Uc, arm_const

from wakelamp.firmware import blocks, uf2

RAM, ROOM, STACK, RETURN = 0x20000000, 0x4000, 0x20030000, 0xFF000
TILE_SCALES = np.dtype([("biases", "<i4", 4), ("fractions", "<i4", 4), ("shifts", "u1", 4)])


@pytest.fixture(scope="module")
def call(built):
    """Calls a function of the image. It takes arrays by their addresses, and may change them."""
    core, symbols = Uc(UC_ARCH_ARM, UC_MODE_THUMB), built().symbols
    core.ctl_set_cpu_model(arm_const.UC_CPU_ARM_CORTEX_M4)
    core.mem_map(0, 0x100000)
    core.mem_map(RAM, 0x40000)
    flash = uf2.unpack(built().firmware.uf2.read_bytes())
    core.mem_write(blocks.linked_header(flash).address, flash)

    def run(function, *arguments):
        words, arrays = [], {}
        for one in arguments:
            if isinstance(one, np.ndarray):
                words.append(RAM + ROOM * len(arrays))
                arrays[words[-1]] = one
                core.mem_write(words[-1], one.tobytes())
            else:
                words.append(one % 2**32)
        for number, word in enumerate(words[:4]):
            core.reg_write(arm_const.UC_ARM_REG_R0 + number, word)
        core.mem_write(STACK, struct.pack(f"<{len(words[4:])}I", *words[4:]))
        core.reg_write(arm_const.UC_ARM_REG_SP, STACK)
        core.reg_write(arm_const.UC_ARM_REG_LR, RETURN | 1)
        core.emu_start(symbols[function][0] | 1, RETURN)
        for address, array in arrays.items():
            array.flat = np.frombuffer(core.mem_read(address, array.nbytes), array.dtype)

    return run


def tflite_outputs(values, fractions, shift, zero):
    """SaturatingRoundingDoublingHighMul, and then RoundingDivideByPOT."""
    products = (values * (fractions // 2 + 2**31) + 2**30) >> 31
    rounded = np.sign(products) * ((np.abs(products) + 2**shift // 2) >> shift)
    return np.clip(rounded + zero, -128, 127)


def scales_for(biases, fractions, shift):
    scales = np.zeros(len(biases) // 4, TILE_SCALES)
    scales["biases"], scales["fractions"] = biases.reshape(-1, 4), fractions.reshape(-1, 4)
    scales["shifts"] = shift
    return scales


@pytest.mark.parametrize("shift", [0, 1, 2, 7, 22, 31])
def test_requantisation_rounds_as_tflite_does(call, shift):
    rng, count = np.random.default_rng(shift), 1024
    # With a fraction of a half, every other one of these is a tie.
    values = np.clip(rng.integers(-300, 300, count) << shift, 1 - 2**30, 2**30 - 1)
    fractions = np.where(np.arange(count) % 3, -(2**31), 2 * rng.integers(-(2**30), 0, count))
    sums, outputs = rng.integers(-1000, 1000, count), np.zeros(count, np.int8)
    scales = scales_for(values - sums, fractions, shift)
    call("requantise", (256 * sums).astype("<i4"), scales, count, -5, outputs)
    assert outputs.tolist() == tflite_outputs(values, fractions, shift, -5).tolist()


@pytest.mark.parametrize("depth", range(16, 192, 16))
def test_a_dense_layer_may_enter_its_loop_at_any_place(call, depth):
    rng = np.random.default_rng(depth)
    weights, inputs = rng.integers(-127, 128, (12, depth)), rng.integers(-128, 128, depth)
    stored = (weights + np.resize([128, 0], depth)).astype(np.int8)
    tiled = stored.reshape(3, 4, -1, 4).swapaxes(1, 2).copy()
    fractions, outputs = np.full(12, -(2**30)), np.zeros(12, np.int8)
    scales = scales_for(127 * weights[:, 1::2].sum(axis=1), fractions, 10)
    call("dense_outputs", tiled, inputs.astype(np.int8), depth, 12, scales, 3, outputs)
    assert outputs.tolist() == tflite_outputs(weights @ inputs, fractions, 10, 3).tolist()


@pytest.mark.parametrize("taps", [*range(1, 10), 14, 32])
def test_a_depthwise_layer_may_leave_its_loop_at_any_place(call, taps):
    rng = np.random.default_rng(taps)
    weights, rows = (rng.integers(-128, 128, (count, 12), np.int8) for count in (taps, taps + 1))
    history, sums = rows[:-1].copy(), np.zeros(12, "<i4")
    call("depthwise", weights, rows[-1], history, taps, 12, sums)
    assert history.tolist() == rows[1:].tolist()
    assert sums.tolist() == (256 * weights.astype(int) * rows[1:]).sum(axis=0).tolist()
