"""Whether real people's coffee orders come out with every slot right."""

from collections.abc import Iterator
from dataclasses import dataclass

from benchmarks.accuracy.scoring import percent
from benchmarks.data import orders
from benchmarks.data.conditions import Condition
from benchmarks.data.streams import Data
from benchmarks.engines.detectors import Wakelamp, decoder
from wakelamp.lamp.definition import assemble
from wakelamp.lamp.model import Model

CONDITIONS = Condition.CLEAN, Condition.KITCHEN_12, Condition.KITCHEN_6


@dataclass(frozen=True)
class Result:
    condition: Condition
    orders: int
    right_percent: float  # one event, whose slots are the label's
    wrong_slot_percent: float  # one event, with other slots
    missed_percent: float
    repeated_percent: float
    false_an_hour: float  # on the read speech, which is the same in each row


def measure(model: Model, data: Data) -> Iterator[Result]:
    """Play coffee orders to a grammar with slots and no name, at the default settings."""
    network, engine = (
        Wakelamp(model),
        decoder(model, assemble(orders.settings(data), model).phrases),
    )
    read = data.background("librispeech")
    fired = sum(len(engine.decode(network.outputs(stream)).detections) for stream in read)
    for condition in CONDITIONS:
        stream = orders.Orders(data, condition, data.files("orders/clips"))
        heard = [[one.slots for one in events] for events in network.by_clip(stream, engine)]
        pairs = [*zip(heard, stream.labels(), strict=True)]
        yield Result(
            condition,
            len(pairs),
            percent([slots == [label] for slots, label in pairs]),
            percent([len(slots) == 1 and slots != [label] for slots, label in pairs]),
            percent([not slots for slots in heard]),
            percent([len(slots) > 1 for slots in heard]),
            round(fired / sum(stream.hours for stream in read), 2),
        )
