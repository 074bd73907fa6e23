import pytest

from benchmarks.accuracy.false_switches import FalseSwitch, totals
from wakelamp.lamp import model
from wakelamp.lamp.definition import assemble
from wakelamp.lamp.settings import Settings


def test_names_are_pooled_by_adding_their_counts_and_hours():
    names = ("Lena", False), ("Kevin", True), ("Susan", True)
    found = [FalseSwitch(*name, "", 0, "", 0, "") for name in names]
    robert, lena, _, typed, everyone = totals(assemble(Settings(), model.load()), found, 24)
    assert [one.per_day for one in (robert, lena, typed)] == pytest.approx([0, 1, 2 / 20])
    # Poisson's one-sided 95% limits for counts of 0, 2 and 3, from tables.
    bounds = [one.upper_bound_per_day for one in (robert, typed, everyone)]
    assert bounds == pytest.approx([2.996, 6.296 / 20, 7.754 / 23], rel=1e-3)
