"""The range of payoffs and the security level, against every way in which a group can play."""

from itertools import product

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from agents import forms
from agents.payoffs import payoff_range, security_level
from coordlab import load_design
from coordlab.loading.designs import from_signature, from_stored, signature, stored
from tests.agents.seats import game_of

STATISTICS = {"minimum": np.min, "median": np.median, "maximum": np.max}
AMOUNT = st.integers(0, 40).map(lambda twentieths: twentieths / 20)
ORDER_STATISTIC = {
    "statistic": st.sampled_from(list(STATISTICS)),
    "benefit": AMOUNT,
    "cost": AMOUNT,
    "penalty": st.sampled_from([0, 0.01, 0.05, 0.13, 1]),
    "constant": st.integers(-2, 2),
    "lowest": st.integers(-2, 1),
    "highest": st.integers(2, 7),
}
MEDIAN = {"benefit": 0.4, "costs": 0.3, "beliefs": True}


def every_payoff(actions, statistic, benefit, cost, penalty, constant, **_):
    """At [own action, second seat's, third seat's], by the formula in the instructions."""
    group = np.array(np.meshgrid(actions, actions, actions, indexing="ij"))
    own, paying = group[0], STATISTICS[statistic](group, axis=0)
    return benefit * paying - cost * own - penalty * (own - paying) ** 2 + constant


@settings(max_examples=300, derandomize=True)
@given(st.fixed_dictionaries(ORDER_STATISTIC))
def test_whole_number_efforts(rules):
    game = game_of(forms.order_statistic(**rules), 3)
    earned = every_payoff(np.arange(rules["lowest"], rules["highest"] + 1), **rules)
    assert payoff_range(game) == pytest.approx((earned.min(), earned.max()))
    assert security_level(game) == pytest.approx(earned.min(axis=(1, 2)).max())


@settings(max_examples=60, derandomize=True)
@given(st.fixed_dictionaries(ORDER_STATISTIC))
def test_continuous_efforts(rules):
    game = game_of(forms.order_statistic(**rules, continuous=True), 3)
    actions, step = np.linspace(rules["lowest"], rules["highest"], 61, retstep=True)
    earned, (worst, best) = every_payoff(actions, **rules), payoff_range(game)
    assert worst == pytest.approx(earned.min())
    # The grid misses a parabola's peak by at most half a step.
    assert -1e-9 < best - earned.max() < game.penalty * step**2 / 4 + 1e-9
    steepest = game.benefit + game.cost + 2 * game.penalty * (game.highest - game.lowest)
    assert -1e-9 < security_level(game) - earned.min(axis=(1, 2)).max() < steepest * step + 1e-9


@given(st.lists(st.integers(-9, 9), min_size=18, max_size=18))
def test_each_seat_of_a_matrix(entries):
    tables = np.reshape(entries, (2, 3, 3))
    for seat, table in enumerate(tables, 1):
        game = game_of(forms.matrix(*tables.tolist())).for_seat(seat)
        assert payoff_range(game) == (table.min(), table.max())
        assert security_level(game) == table.min(axis=1).max()


@pytest.mark.parametrize(("continuous", "seat"), list(product([False, True], [1, 2])))
def test_the_battle_of_the_sexes(continuous, seat):
    game = game_of(forms.battle(high=4, low=2, miss=1, continuous=continuous)).for_seat(seat)
    assert payoff_range(game) == (1, 4)
    # A quarter of the way to one's favourite pays 1.75, whatever the partner does.
    assert security_level(game) == pytest.approx(1.75 if continuous else 1)


def test_the_default_prize_follows_the_true_range():
    design = load_design("median_effort", **MEDIAN)
    assert payoff_range(design.rules)[1] == pytest.approx(1.75)
    assert design.rules.belief_prize == 0.5


def test_a_recorded_prize_stays_whatever_the_default_is():
    design = load_design("median_effort", **MEDIAN)
    export = signature(design).replace("belief_prize=0.5", "belief_prize=0.4")
    assert from_signature(export).rules.belief_prize == 0.4
    assert from_stored(stored(design) | {"belief_prize": 0.4}).rules.belief_prize == 0.4
