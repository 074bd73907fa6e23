"""What a lamp's wordings cost on the chip."""

from typing import NamedTuple

from wakelamp import grammar
from wakelamp.engine.binding import Engine
from wakelamp.engine.cost import MAX_STEP_MS
from wakelamp.errors import InputError
from wakelamp.firmware import blocks, settings_block
from wakelamp.image import pack
from wakelamp.lamp.definition import Lamp
from wakelamp.support.chip import CHIP


class ChipCost(NamedTuple):
    nodes: int
    settings_bytes: int
    step_ms: float
    fits: bool
    fault: str | None  # what a build would say, if it does not fit

    def describe(self) -> str:
        return (
            f"The grammar has {self.nodes:,} nodes. On the chip it takes {self.settings_bytes:,} "
            f"of {settings_block.MAX_BYTES:,} bytes, and a step up to {self.step_ms:.1f} of "
            f"{MAX_STEP_MS} ms. {self.fault or 'It fits.'}"
        )


def _fault(lamp: Lamp) -> str | None:
    about = lamp.model.description
    try:
        settings_block.pack(
            lamp.names, lamp.phrases, lamp.hardware, about.decoding, about.model_hash
        )
        blocks.check_fit(lamp, len(pack(lamp.model.network, ())), CHIP.engine_ram_bytes)
    except InputError as error:
        return str(error)
    return None


def chip_cost(lamp: Lamp) -> ChipCost:
    listed = grammar.phrase_list(lamp.phrases, lamp.model.network.decoding)
    size, fault = settings_block.LIST_OFFSET + len(listed), _fault(lamp)
    return ChipCost(Engine(lamp.image).node_count, size, round(lamp.step_ms, 2), not fault, fault)
