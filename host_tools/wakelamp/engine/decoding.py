"""What the matcher and the decision must know of one encoder. It travels in `model.json`.

The defaults are those of every model in format 2, whose file has no such fields. So they must
never change: a new encoder names its own. They were chosen on 420 phrases of held-back speakers.
"""

from typing import Annotated, Self

from pydantic import BaseModel, ConfigDict, Field, model_validator

from wakelamp._engine import lib

_Score = Annotated[float, Field(ge=0, le=100)]  # in nats; the engine rounds it to 1/256
_Steps = Annotated[int, Field(ge=1, le=1000)]  # of 30 ms


class Record(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")


class Matching(Record):
    """A `wl_matching`."""

    step_cost: _Score = 0.047  # 1.6 a second, so that words far apart are no phrase
    # A phoneme straight after another. A chance match is crammed in, and a command is not.
    haste_cost: _Score = 1.0
    # Noise makes the encoder too fond of the blank.
    blank_cost: float = Field(default=0.6, ge=-100, le=100)
    # A command mostly has a pause on each side, and a chance match seldom does. So each phoneme
    # just before or after it costs `neighbour_cost`, up to `no_pause_cost` a side.
    neighbour_cost: _Score = 2.0
    no_pause_cost: _Score = 3.0
    # The share of the doubt about a step's likeliest label that every path pays. With none of it
    # a mumble fits any phrase, and with all of it noise hides every phrase.
    doubt_percent: int = Field(default=50, ge=0, le=100)
    # The share of a neighbour before the phrase that still counts a step later.
    fading_percent: int = Field(default=80, ge=0, le=99)
    after_steps: _Steps = 4  # by which the word after a phrase has begun
    # The fit and the head peak at different steps, so each counts for this long.
    hold_steps: int = Field(default=11, le=lib.WL_MAX_HOLD_STEPS)

    @model_validator(mode="after")
    def _holds_long_enough(self) -> Self:
        if self.hold_steps <= self.after_steps:
            raise ValueError("hold_steps must be more than after_steps")
        return self


class Deciding(Record):
    """A `wl_deciding`."""

    # "On" can scrape past its threshold during the vowel of a slow "off". So a contest is short
    # only if its leader is `sure_lead` above its threshold and its competitors.
    shortest_contest_steps: _Steps = 4
    longest_contest_steps: _Steps = 9
    unopposed_steps: _Steps = 2  # a phrase with no competitor waits only for its score to settle
    rest_steps: _Steps = 12  # that scores must stay under their thresholds between events
    sure_lead: _Score = 4.0
    # What a winner must lead by. A head spreads competitors further apart than the matcher alone.
    typed_lead: _Score = 0.5
    tuned_lead: _Score = 2.0
    near_miss_range: _Score = 3.0  # under the threshold


class Decoding(Record):
    # The labels of the `phonemes` output, after the blank. The engine takes any order, and further
    # labels that no phrase uses.
    phonemes: tuple[str, ...] = Field(
        default=(
            "AA", "AE", "AH", "AO", "AW", "AY", "B", "CH", "D", "DH", "EH", "ER", "EY",
            "F", "G", "HH", "IH", "IY", "JH", "K", "L", "M", "N", "NG", "OW", "OY",
            "P", "R", "S", "SH", "T", "TH", "UH", "UW", "V", "W", "Y", "Z", "ZH",
        ),
        max_length=lib.WL_MAX_LABELS - 1,
    )  # fmt: skip
    matching: Matching = Matching()
    deciding: Deciding = Deciding()


DEFAULT_DECODING = Decoding()
