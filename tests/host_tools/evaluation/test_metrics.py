import pytest
from scipy import stats

from wakelamp.evaluation.events import Command, Event, match
from wakelamp.evaluation.metrics import hit_difference, measure
from wakelamp.evaluation.statistics import FalseSwitchRate, Proportion, margin_of_error, sign_test

ON, OFF = Command(1, 2, "on"), Command(2.2, 3, "off")


@pytest.mark.parametrize(
    ("commands", "events", "kinds"),
    [
        ([ON], [(2.2, "on")], ["hit"]),
        ([ON], [], ["miss"]),
        ([ON], [(2.2, "off")], ["confusion"]),
        ([ON], [(0.5, "on"), (3.1, "on")], ["miss", "false switch", "false switch"]),
        ([ON], [(2.1, "on"), (2.8, "on")], ["hit", "false switch"]),
        ([ON], [(2.0, "off"), (2.6, "on")], ["hit", "false switch"]),
        ([ON, OFF], [(2.9, "off")], ["miss", "hit"]),
        ([ON, OFF], [(2.8, "on")], ["hit", "miss"]),
        ([ON, Command(2.2, 3, "on")], [(2.9, "on")], ["miss", "hit"]),
        ([Command(1, 1, "on")], [(2.4, "on")], ["hit"]),
        ([Command(2, 2, "on")], [(1.9, "on")], ["hit"]),
    ],
)
def test_a_command_is_answered_by_one_event_at_most(commands, events, kinds):
    assert [each.kind for each in match(commands, [Event(*event) for event in events])] == kinds


def test_the_figures_are_those_of_a_count_by_hand():
    commands = [Command(10 * index, 10 * index + 1, "on") for index in range(5)]
    events = [(1.1, "on"), (11.2, "on"), (21.3, "on"), (31, "off"), (55, "on"), (65, "off")]
    metrics = measure(match(commands, [Event(*event) for event in events]), hours=12)
    assert (metrics.recall, metrics.precision) == (3 / 5, 3 / 6)
    assert metrics.f1 == pytest.approx(stats.hmean([3 / 5, 3 / 6]))
    assert metrics.confusions == {("on", "off"): 1}
    assert (metrics.false_switches.per_day, metrics.delay_s(50)) == (4, 0.2)


def test_false_switches_are_those_of_the_worst_position():
    events = [Event(time_s, "on", position=position) for time_s, position in enumerate([0, 1, 1])]
    metrics = measure(match([], events), hours=24)
    assert (metrics.false_switches.per_day, metrics.recall) == (2, None)


def test_models_are_compared_on_the_commands_that_only_one_hears():
    commands = [Command(10 * index, 10 * index + 1, "on") for index in range(100)]

    def hears(some):
        return match(commands, [Event(command.end_s, "on") for command in some])

    assert not hit_difference(hears(commands[:56]), hears(commands[:50])).within_noise
    assert hit_difference(hears(commands[:56]), hears(commands[50:])).within_noise


@pytest.mark.parametrize("count", [0, 1, 5, 3000])
def test_the_bounds_are_those_of_the_poisson_distribution(count):
    rate = FalseSwitchRate(count, 48)
    assert rate.upper_bound_per_day == pytest.approx(stats.chi2.ppf(0.95, 2 * count + 2) / 4)
    lower = stats.chi2.ppf(0.05, 2 * count) / 4 if count else 0
    assert rate.lower_bound_per_day == pytest.approx(lower)


@pytest.mark.parametrize(("count", "total"), [(0, 4), (4, 4), (7, 9), (700, 2000)])
def test_intervals_and_tests_agree_with_scipy(count, total):
    reference = stats.binomtest(count, total)
    assert Proportion(count, total).interval == pytest.approx(
        reference.proportion_ci(method="wilson")
    )
    assert sign_test(count, total - count) == pytest.approx(reference.pvalue)


def test_the_noise_in_a_gap_is_that_of_newcombes_worked_example():
    assert 0.2 - margin_of_error(Proportion(56, 70), Proportion(48, 80)) == pytest.approx(
        0.0524, abs=1e-4
    )
