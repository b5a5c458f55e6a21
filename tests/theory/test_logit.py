"""The fitted logit equilibrium, against Gambit's `logit_estimate` and against its definition."""

import numpy as np
import pytest
from scipy.special import softmax

from coordlab import load_design
from coordlab.theory import fit_logit, solve

EFFORT = {"group_size": 4, "participants": 4, "actions": [1, 2, 3]}
EFFORT |= {"payoff": "60 + 20 * min(group) - 10 * own"}
PENNIES = {"payoffs": [[1.1141, 0], [0, 0.2785]], "payoffs_2": [[0, 1.1141], [1.1141, 0]]}


def fitted(source, choices, **settings):
    design = next(iter(load_design(source, **settings).arms.values()))
    return fit_logit(solve(design.rules).form, np.array(choices, float))


# From pygambit 17.0.0b2, on the full table of each game.
@pytest.mark.parametrize(
    ("source", "settings", "choices", "precision", "log_likelihood"),
    [
        ("stag_hunt", {}, [30, 70], 0.03389191, -61.086430),
        ("matrix", PENNIES, [67, 61, 47, 81], 1.79872245, -175.049851),
        ("examples/rectangular_matrix.toml", {}, [20, 40, 10, 35, 15], 0.03877565, -96.041596),
        ("formula", EFFORT, [120, 48, 32], 0.07991696, -190.104693),
    ],
)
def test_gambits_estimates(source, settings, choices, precision, log_likelihood):
    fit = fitted(source, choices, **settings)
    assert fit.precision == pytest.approx(precision, rel=1e-4)
    assert fit.log_likelihood == pytest.approx(log_likelihood, abs=1e-5)


@pytest.mark.parametrize("size", [4, 16])
def test_the_precision_of_minimum_effort_is_recovered(size):
    """An effort's expected minimum is the sum of the chances that all others reach each step."""
    mix, efforts = np.full(7, 1 / 7), np.arange(1, 8)
    for _ in range(300):
        all_reach = mix[::-1].cumsum()[::-1] ** (size - 1)
        mix = softmax(6 * (0.2 * all_reach.cumsum() - 0.1 * efforts))
    fit = fitted("van_huyck", 1000 * mix, group_size=size, participants=size)
    assert fit.precision == pytest.approx(6, rel=1e-4)
    assert fit.mix == pytest.approx(mix, abs=1e-5)


def test_choices_beyond_either_end_of_the_branch():
    """The stag hunt's branch leads from even chances to the risk-dominant action."""
    assert fitted("stag_hunt", [90, 10]).precision == 0
    assert fitted("stag_hunt", [0, 100]).precision == np.inf


@pytest.mark.parametrize("seed", range(8))
def test_a_fit_is_a_logit_response_to_itself(seed):
    chance = np.random.default_rng(seed)
    first, second = chance.integers(0, 20, (2, 4, 4))
    one, other = softmax(first.mean(axis=1) / 2), softmax(second.mean(axis=1) / 2)
    choices = np.append(chance.multinomial(99, one), chance.multinomial(99, other))
    fit = fitted("matrix", choices, payoffs=first.tolist(), payoffs_2=second.tolist())
    one, other = fit.mix.reshape(2, 4)
    assert one == pytest.approx(softmax(fit.precision * first @ other), abs=1e-7)
    assert other == pytest.approx(softmax(fit.precision * second @ one), abs=1e-7)
