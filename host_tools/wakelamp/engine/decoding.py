"""What the search and the verifier must know of one encoder. It travels in `model.json`."""

from typing import Annotated

from pydantic import BaseModel, ConfigDict, Field

from wakelamp._engine import lib
from wakelamp.support.phonemes import ARPABET

LogOdds = Annotated[float, Field(ge=-1000, le=1000)]


class Record(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")


class Offsets(Record):
    """The verifier's log-odds that score 0, which is the default threshold."""

    phrase: LogOdds = 0  # for a free phrase
    command: LogOdds = 0
    nameless: LogOdds = 0  # for an intent that needs no name


class Decoding(Record):
    # The labels of the `phonemes` output, after the blank. The engine takes any order, and further
    # labels that no phrase uses.
    phonemes: tuple[str, ...] = Field(default=ARPABET, max_length=lib.WL_MAX_LABELS - 1)
    # In nats. A path's score gains the bonus at each phoneme, and may trail the best by the beam.
    beam: float = Field(default=12, ge=0, le=100)
    phoneme_bonus: float = Field(default=1.5, ge=0, le=2)
    most_paths: int = Field(default=164, ge=1, le=lib.WL_MAX_PATHS)  # that live at one step
    offsets: Offsets = Offsets()


DEFAULT_DECODING = Decoding()
