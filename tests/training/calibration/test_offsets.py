import numpy as np
import pytest

from wakelamp_training.calibration.offsets import SHIFTS, Outcomes
from wakelamp_training.trials.costs import Kind


def outcomes(hours=24_000, **acted):
    """Each kind has 1,000 trials, and a background so many hours."""
    found = Outcomes()
    quiet = dict.fromkeys(["BACKGROUND", "PHRASE_BACKGROUND", "NAMELESS_BACKGROUND"], 0 * SHIFTS)
    for name, counts in (quiet | acted).items():
        found.add(Kind[name], counts, hours if "BACKGROUND" in name else 1000)
    return found


HEARD = 1000 * (1 - (SHIFTS + 4) / 20)  # each nat misses 5% more


def test_the_threshold_is_where_a_nat_costs_as_much_in_misses_as_it_saves():
    # 20 commands a day lose 1 a nat. Wrong actions cost 3 more, and 20 * 3 * e^-x / 20 = 1 at ln 3.
    found = outcomes(COMMAND=HEARD, OTHER_COMMAND=50 * np.exp(-SHIFTS))
    assert found.offsets().command == pytest.approx(np.log(3), abs=0.06)


def test_no_saving_in_misses_buys_more_than_one_false_switch_a_day():
    steep = 1000 * np.clip(1 - SHIFTS / 4, 0, 1)
    found = outcomes(COMMAND=steep, BACKGROUND=np.rint(1000 * np.exp(2 - SHIFTS)))
    assert found.offsets().command == 2.1
    assert 0.85 < found.figures()["verifier_background_a_day"] < 1


def test_few_hours_give_a_stricter_threshold_than_many_at_the_same_rate():
    def offset(days):
        false = np.rint(days * np.exp(-SHIFTS))
        return (
            outcomes(24 * days, COMMAND=1000 - (SHIFTS + 4) * 100, BACKGROUND=false)
            .offsets()
            .command
        )

    assert offset(10) > offset(1000) + 0.4


def test_free_phrases_and_commands_have_offsets_of_their_own():
    found = outcomes(COMMAND=HEARD, PHRASE=HEARD, PHRASE_BACKGROUND=np.where(SHIFTS < 3, 5000, 0))
    assert (found.offsets().command, found.offsets().phrase) == (-4, 3)
