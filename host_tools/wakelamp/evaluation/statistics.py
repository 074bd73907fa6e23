"""Confidence intervals and significance tests, all at 95%."""

from dataclasses import dataclass
from math import comb, exp, hypot, lgamma, log, sqrt
from statistics import NormalDist

ALPHA = 0.05
_Z = NormalDist().inv_cdf(1 - ALPHA / 2)


def _poisson_mean(count: int, probability: float) -> float:
    """Return the mean at which `count` events or fewer have that probability, by bisection."""
    low, high = 0.0, 2.0 * count + 10
    for _ in range(40):
        mean = (low + high) / 2
        at_most = sum(exp(k * log(mean) - mean - lgamma(k + 1)) for k in range(count + 1))
        low, high = (mean, high) if at_most > probability else (low, mean)
    return high


@dataclass(frozen=True)
class FalseSwitchRate:
    count: int
    hours: float

    @property
    def per_day(self) -> float:
        return 24 * self.count / self.hours

    @property
    def upper_bound_per_day(self) -> float:
        """The one-sided bound of a Poisson rate: none in a short test proves little."""
        return 24 * _poisson_mean(self.count, ALPHA) / self.hours

    @property
    def lower_bound_per_day(self) -> float:
        return 24 * _poisson_mean(self.count - 1, 1 - ALPHA) / self.hours if self.count else 0.0


@dataclass(frozen=True)
class Proportion:
    """So many out of so many, such as the commands that were heard."""

    count: float
    total: int

    @property
    def value(self) -> float:
        return self.count / self.total

    @property
    def interval(self) -> tuple[float, float]:
        """Wilson's, which holds for few trials and near 0 or 1."""
        middle = self.count + _Z**2 / 2
        reach = _Z * sqrt(self.count * (1 - self.value) + _Z**2 / 4)
        scale = self.total + _Z**2
        return max(0.0, (middle - reach) / scale), min(1.0, (middle + reach) / scale)


def margin_of_error(first: Proportion | float, second: Proportion | float) -> float:
    """Return the widest gap that chance explains, by Newcombe's method. A number is exact."""

    def spread(share: Proportion | float) -> tuple[float, float, float]:
        return (share.value, *share.interval) if isinstance(share, Proportion) else (share,) * 3

    (lower, _, lower_top), (upper, upper_bottom, _) = sorted([spread(first), spread(second)])
    return hypot(lower_top - lower, upper - upper_bottom)


def sign_test(wins: int, losses: int) -> float:
    """Return the chance that two equal models would end at least this far apart."""
    trials = wins + losses
    tail = sum(comb(trials, k) for k in range(min(wins, losses) + 1))
    return min(1.0, 2 * tail / (1 << trials))
