"""What a lamp costs on the chip, reckoned from its network's layers and its grammar's size."""

from wakelamp._engine import lib
from wakelamp.engine.frontend import STEP_S, tables
from wakelamp.engine.layers import Addition, Layer, Network, Window, padded
from wakelamp.support.chip import CHIP

MAX_STEP_MS = 28.5  # 95% of the 30 that there are, by the pessimistic estimate

# Cycles. `python -m benchmarks.chip speed` sets their sum beside a trace.
_DENSE_MAC = 1.235
_DENSE_INPUT = 5.3
_DEPTHWISE_MAC = 4.0
_OUTPUT = 17.0
_ADDED = 17.5
_KEPT = 1.5  # a byte of a window
_FLASH_BYTE = CHIP.most_wait_states / 4
_STALLED = 1.06  # times all other cycles, for cache misses, slow branches and the FPU's stalls
_FRONT_END = 152_000  # a step, with the drivers and the history
_PATH = 400.0  # that lives, at every step
_VERIFIED_PHONEME = 5300
_SEARCH = 12_000  # a step's prices, and tracing a candidate back

_SCALE_BYTES = 9  # for each channel
_NODE_BYTES = 16  # itself, its arcs and its place
_PATH_BYTES = 85  # with a junction's, at two steps, and their links
_VERIFIER_BYTES = (
    lib.WL_ROW_SIZE * lib.WL_PHONEME_CHANNELS + lib.WL_SENTENCE_SIZE * lib.WL_SENTENCE_CHANNELS
)


def macs_per_s(network: Network) -> int:
    return round(network.macs_per_step / STEP_S)


def _cost(layer: Layer) -> tuple[float, int]:
    """Return a layer's cycles with no waiting, and the bytes of its constants."""
    if isinstance(layer, Window):
        return _KEPT * layer.output.size, 0
    if isinstance(layer, Addition):
        return _ADDED * layer.output.size, 0
    channels = padded(len(layer.bias), lib.WL_TILE_CHANNELS)
    if layer.depthwise:
        depth = len(layer.weights)
        cycles = channels * (_DEPTHWISE_MAC * depth + _OUTPUT)
    else:
        depth = padded(layer.weights.shape[1], lib.WL_DEPTH_UNIT)
        cycles = layer.positions * (
            channels * (_DENSE_MAC * depth + _OUTPUT) + _DENSE_INPUT * depth
        )
    return cycles, channels * (depth + _SCALE_BYTES)


def _decoder_bytes(network: Network, nodes: int, history_steps: int) -> int:
    outputs = sum(one.size for one in (network.logits, network.heads, network.evidence) if one)
    search_bytes = nodes * _NODE_BYTES + network.decoding.most_paths * _PATH_BYTES
    return int(_VERIFIER_BYTES + search_bytes + history_steps * (outputs + 1))


def chip_step_ms(
    network: Network, nodes: int, history_steps: int = lib.WL_USUAL_HISTORY_STEPS
) -> float:
    """Return a pessimistic time for the whole firmware's worst step, when the verifier runs."""
    cycles, stored_bytes = map(sum, zip(*map(_cost, network.layers), strict=True))
    paths = min(nodes, network.decoding.most_paths)
    cycles += _PATH * paths + _VERIFIED_PHONEME * lib.WL_PHONEMES_A_STEP + _SEARCH
    ram_bytes = len(tables()) + _decoder_bytes(network, nodes, history_steps)
    ram_bytes += sum(layer.output.size for layer in network.layers)
    ram_bytes += sum(layer.weights.size for layer in network.weighted if layer.depthwise)
    in_flash = max(0, stored_bytes + ram_bytes - CHIP.engine_ram_bytes)
    return float(1000 * (_STALLED * (cycles + _FRONT_END) + _FLASH_BYTE * in_flash) / CHIP.cpu_hz)
