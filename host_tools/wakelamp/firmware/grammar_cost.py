"""What a lamp's wordings cost on the chip."""

from typing import NamedTuple

from wakelamp import grammar
from wakelamp.engine.binding import Engine
from wakelamp.engine.cost import MAX_STEP_MS
from wakelamp.firmware import settings_block
from wakelamp.lamp.definition import Lamp


class ChipCost(NamedTuple):
    nodes: int
    settings_bytes: int
    step_ms: float
    fits: bool

    def describe(self) -> str:
        return (
            f"The grammar has {self.nodes:,} nodes. On the chip it takes {self.settings_bytes:,} "
            f"of {settings_block.MAX_BYTES:,} bytes, and a step up to {self.step_ms:.1f} of "
            f"{MAX_STEP_MS} ms. It {'fits' if self.fits else 'does not fit'}."
        )


def chip_cost(lamp: Lamp) -> ChipCost:
    listed = grammar.phrase_list(lamp.phrases, lamp.model.network.decoding)
    size = settings_block.LIST_OFFSET + len(listed)
    fits = size <= settings_block.MAX_BYTES and lamp.step_ms <= MAX_STEP_MS
    return ChipCost(Engine(lamp.image).node_count, size, round(lamp.step_ms, 2), fits)
