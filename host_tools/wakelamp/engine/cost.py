"""What a network costs on the chip, reckoned from its multiply-accumulates (MACs)."""

from wakelamp.engine.frontend import STEP_S
from wakelamp.engine.layers import Network

# As `python -m benchmarks.chip speed` measures them, at the two cycles an instruction it assumes.
_INSTRUCTIONS_PER_MAC = 1.43
_OTHER_INSTRUCTIONS = 124_000  # a step, outside the network
_INSTRUCTIONS_PER_MS = 64_000 / 2
MAX_MACS_PER_S = 18_000_000  # a step of 28 ms, of the 30 that there are


def macs_per_s(network: Network) -> int:
    return round(network.macs_per_step / STEP_S)


def chip_step_ms(macs_per_step: int) -> float:
    return (_INSTRUCTIONS_PER_MAC * macs_per_step + _OTHER_INSTRUCTIONS) / _INSTRUCTIONS_PER_MS
