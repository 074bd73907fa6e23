"""Estimates the engine's cycles on the real chip, which Renode does not model.

Unicorn runs the built image's engine. Each instruction is priced by the Cortex-M4's timings, and
each word that is read from flash by the nRF52840's wait states. No board has confirmed the result,
so there are two estimates. The usual one takes two wait states, and all code to be in the cache.
The pessimistic one takes three, which is the most that Nordic gives for the sibling nRF52832, and
adds the slowest branches, the cache's misses and the stalls of the floating-point unit.
"""

import re
import struct
import subprocess
from collections import Counter
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path

from unicorn import UC_ARCH_ARM, UC_HOOK_BLOCK, UC_MODE_THUMB, Uc, arm_const

from wakelamp.engine.frontend import HOP, STEP_FRAMES, Samples
from wakelamp.firmware import blocks, uf2
from wakelamp.firmware.build import Firmware
from wakelamp.firmware.settings_block import LIST_OFFSET
from wakelamp.image import HEADER_BYTES
from wakelamp.support.chip import CHIP

# The cache is taken to be direct-mapped, with short lines, and each word of a line that is missed
# waits as long as a word of data.
CACHE_LINE_BYTES = 8
REFILL_CYCLES, MOST_REFILL_CYCLES = 2, 3  # of the pipeline, after a branch that is taken

_RAM = CHIP.ram_start
_CYCLE_COUNTER = 0xE0001000  # profile.c reads it
# Below the firmware's variables, which start at 0x20008000.
_STACK_END, _SAMPLES, _ENGINE = _RAM + 0xFF8, _RAM + 0x1000, _RAM + 0x2000
# The model is served from here, to count its reads. Unicorn's own hook on reads upsets IT blocks.
_MODEL = 0x10000000
_SIZE_OFFSET = 8  # of a model's size_bytes
_RETURN = 0xFF000  # an address in flash that holds none of the firmware
_ARGUMENTS = [getattr(arm_const, f"UC_ARM_REG_R{number}") for number in range(4)]

_SINGLE_TRANSFER = re.compile(r"v?(ldr|str)(?!d)")
_FLOAT_ARITHMETIC = re.compile(r"v(add|sub|n?mul|div|sqrt|cvt|n?ml[as]|fn?m[as])")
_SLOW = {"ldrd": 3, "strd": 3, "mla": 2, "mls": 2, "sdiv": 7, "udiv": 7, "vdiv": 14, "vsqrt": 14}


@dataclass(frozen=True)
class Instruction:
    name: str
    operands: str


@dataclass(frozen=True)
class Trace:
    """Counts for one step."""

    instructions: float
    cycles: float  # with the waits
    flash_waits: float
    pessimistic_cycles: float


def _listed_words(operands: str) -> int:
    """Count a list such as {r4, r5} or {d8-d9}."""
    words = 0
    for item in operands.partition("{")[2].rstrip("}").split(", "):
        ends = [int(number) for number in re.findall(r"\d+", item)] or [0]
        words += (ends[-1] - ends[0] + 1) * (2 if item.startswith("d") else 1)
    return words


def straight_cycles(instructions: list[Instruction]) -> int:
    """Price a run with no branch taken and no waits, as Arm's technical reference manual does."""
    cycles, after_load = 0, False
    for one in instructions:
        if re.match(r"v?(ldm|stm|push|pop)", one.name):
            cycles += 1 + _listed_words(one.operands)
        elif _SINGLE_TRANSFER.match(one.name):
            cycles += 1 if after_load else 2  # neighbours overlap
        else:
            cycles += next((slow for name, slow in _SLOW.items() if one.name.startswith(name)), 1)
        after_load = one.name.startswith("ldr") and not one.name.startswith("ldrd")
    return cycles


def float_stalls(instructions: list[Instruction]) -> int:
    """Count the cycles lost where an instruction uses the float that the one before computed."""
    return sum(
        before.operands.partition(",")[0] in re.findall(r"s\d+", one.operands)[_writes_first(one) :]
        for before, one in pairwise(instructions)
        if _FLOAT_ARITHMETIC.match(before.name)
    )


def _writes_first(instruction: Instruction) -> bool:
    """Whether its first operand is a float register that it only writes."""
    return instruction.operands.startswith("s") and not instruction.name.startswith(
        ("vstr", "vcmp")
    )


class Cache:
    """Counts the lines of code that must be fetched from flash."""

    def __init__(self) -> None:
        self.misses = 0
        self._lines = [-1] * (CHIP.cache_bytes // CACHE_LINE_BYTES)

    def fetch(self, address: int, size: int) -> None:
        for line in range(address // CACHE_LINE_BYTES, -(-(address + size) // CACHE_LINE_BYTES)):
            place = line % len(self._lines)
            self.misses += self._lines[place] != line
            self._lines[place] = line


def _disassembled(elf: Path) -> dict[int, Instruction]:
    listing = subprocess.check_output(["arm-none-eabi-objdump", "-d", elf], text=True)
    rows = re.findall(r"^ *(\w+):\t[\w ]+\t(\S+)\t?([^\t\n]*)", listing, re.MULTILINE)
    return {int(address, 16): Instruction(name, operands) for address, name, operands in rows}


def _symbols(elf: Path) -> dict[str, tuple[int, int]]:
    """Return each name's address and size."""
    table = subprocess.check_output(["arm-none-eabi-nm", "-S", elf], text=True)
    rows = [row for row in map(str.split, table.splitlines()) if len(row) == 4]
    return {name: (int(address, 16), int(size, 16)) for address, size, _, name in rows}


class _Chip:
    """The processor and its memory, with an engine that has started."""

    def __init__(self, elf: Path, file: bytes) -> None:
        self.blocks: Counter[tuple[int, int]] = Counter()  # by address and size
        self.branches = self.flash_words = self._next = 0
        self.cache = Cache()
        self._symbols = _symbols(elf)
        self._core = core = Uc(UC_ARCH_ARM, UC_MODE_THUMB)
        core.ctl_set_cpu_model(arm_const.UC_CPU_ARM_CORTEX_M4)
        for start, size in (0, CHIP.flash_bytes), (_RAM, CHIP.ram_bytes), (_CYCLE_COUNTER, 0x1000):
            core.mem_map(start, size)
        flash = uf2.unpack(file)
        header = blocks.linked_header(flash)
        core.mem_write(header.address, flash)
        self._model = flash[header.program_bytes :]
        core.mmio_map(_MODEL, CHIP.flash_bytes, self._read_model, None, None, None)
        self._start_engine(header)
        self.flash_words = 0
        core.hook_add(UC_HOOK_BLOCK, self._on_block)
        core.ctl_flush_tb()  # what is already translated has no hook

    def _start_engine(self, header: blocks.Header) -> None:
        """As the lamp does, at the first position of its name switch."""
        memory, size = self._symbols["memory"]
        phrases = bytearray(self._model[:HEADER_BYTES])
        struct.pack_into("<I", phrases, _SIZE_OFFSET, len(phrases))
        self._core.mem_write(memory, bytes(phrases))
        listed = header.address + header.program_bytes + header.model_bytes + LIST_OFFSET
        first_position = _SAMPLES  # zeros, so far
        arguments = listed, header.settings_bytes - LIST_OFFSET, first_position
        self._call("wl_phrases_compile", memory, size, *arguments)
        [used] = struct.unpack("<I", self._core.mem_read(memory + _SIZE_OFFSET, 4))
        self._call("wl_engine_init_apart", _ENGINE, _MODEL, memory, memory + used, size - used)

    def _on_block(self, _core: Uc, address: int, size: int, _data: None) -> None:
        self.blocks[address, size] += 1
        self.branches += address != self._next
        self._next = address + size
        self.cache.fetch(address, size)

    def _read_model(self, _core: Uc, offset: int, size: int, _data: None) -> int:
        self.flash_words += -(-size // 4)
        return int.from_bytes(self._model[offset : offset + size], "little")

    def _call(self, function: str, *arguments: int) -> None:
        for register, value in zip(_ARGUMENTS, arguments, strict=False):
            self._core.reg_write(register, value)
        self._core.mem_write(_STACK_END, struct.pack("<I", arguments[-1]))  # if it is a fifth
        self._core.reg_write(arm_const.UC_ARM_REG_SP, _STACK_END)
        self._core.reg_write(arm_const.UC_ARM_REG_LR, _RETURN | 1)
        self._core.emu_start(self._symbols[function][0] | 1, _RETURN)

    def feed(self, hop: Samples) -> None:
        self._core.mem_write(_SAMPLES, hop.astype("<i2").tobytes())
        event = _SAMPLES + hop.nbytes  # a returned struct goes where the first argument points
        self._call("wl_engine_feed", event, _ENGINE, _SAMPLES)


def trace(firmware: Firmware, samples: Samples) -> Trace:
    """Return the mean over the whole steps in `samples`."""
    elf, file = firmware.uf2.with_suffix(".elf"), firmware.uf2.read_bytes()
    chip, code = _Chip(elf, file), _disassembled(elf)
    steps = len(samples) // (STEP_FRAMES * HOP)
    for hop in samples[: steps * STEP_FRAMES * HOP].reshape(-1, HOP):
        chip.feed(hop)
    instructions, cycles, flash_words = 0, REFILL_CYCLES * chip.branches, chip.flash_words
    stalls = 0
    for (start, size), count in chip.blocks.items():
        block = [code[address] for address in range(start, start + size) if address in code]
        instructions += count * len(block)
        cycles += count * straight_cycles(block)
        stalls += count * float_stalls(block)
        flash_words += count * sum("[pc" in one.operands for one in block)  # constants in the code
    waits = CHIP.wait_states * flash_words
    most = cycles + stalls + (MOST_REFILL_CYCLES - REFILL_CYCLES) * chip.branches
    most += CHIP.most_wait_states * (flash_words + chip.cache.misses * CACHE_LINE_BYTES // 4)
    return Trace(instructions / steps, (cycles + waits) / steps, waits / steps, most / steps)
