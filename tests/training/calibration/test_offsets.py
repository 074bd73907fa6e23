import numpy as np
import pytest

from wakelamp_training.calibration import offsets
from wakelamp_training.trials.cases import Kind


def scored(**tried):
    """Each kind's log-odds are exponential, so one in N is over ln N."""
    count, rng = 200_000, np.random.default_rng(0)
    kinds = np.repeat([Kind[name] for name in tried], count)
    names, commands = rng.exponential(size=(2, len(kinds)))
    totals = np.array([tried.get(kind.name, 0) for kind in Kind])
    return offsets.Scored(names, commands, kinds, np.full(len(kinds), 2), totals)


def calibrated(trials):
    return offsets.calibrate(trials, trials)


def test_a_free_phrase_passes_once_a_day():
    trials = scored(FALSE_PHRASE=24_000)
    chosen = calibrated(trials)
    assert chosen.phrase == pytest.approx(np.log(400_000 / 1000), abs=0.15)
    assert trials.rates(chosen)[Kind.FALSE_PHRASE] == pytest.approx(1 / 24, rel=0.03)


def test_the_name_keeps_out_only_what_the_command_lets_in():
    lax = calibrated(scored(FALSE_COMMAND=24_000))
    strict = calibrated(scored(FALSE_COMMAND=24_000, OTHER_WORDS=400_000))
    assert strict.command > 2
    assert lax.name - strict.name == pytest.approx(strict.command, abs=0.3)


def test_like_names_count_only_where_they_are_heard_clearly():
    every, clear = scored(LIKE_NAME=400_000), scored(LIKE_NAME=800_000)
    assert offsets.calibrate(every, clear).name == pytest.approx(np.log(0.5 / 0.13), abs=0.05)
