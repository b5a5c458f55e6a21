"""Measures by formula, against pandas and against the payoffs that the same formula pays."""

import numpy as np
import pytest

from coordlab import load_design, simulate
from coordlab.analysis.own_measures import own_measure
from coordlab.analysis.scope import Scope
from coordlab.analysis.series import SeatMean

GAME = {
    "participants": 10,
    "seats": ["Boss", "Worker", "Worker", "Worker", "Worker"],
    "network": "ring",
    "rounds": 4,
    "parameters": {"prize": [[1, 2, 3], [4, 5, 6], [7, 8, 9]], "rate": 0.5},
    "draws": {"state": {"value": "pick(1, 2)"}, "luck": {"value": "normal(0, 1)", "each": "seat"}},
    "actions": [1, 2, 3],
    "stages": [{"name": "bonus", "who": "Boss"}, {"name": "action", "when": "seat != round"}],
}


def series_of(text, design, decisions):
    rounds = Scope.of([design]).rounds(decisions, design)
    return own_measure("mine", text, design.each_block[0]).series, rounds


@pytest.mark.parametrize(
    ("text", "is_by_seat"),
    [
        ("median(group) - rate * mean(Worker) + count(group) * bonus", False),
        ("prize[min(group)][max(group)] + state * round - size // 2", False),
        ("sum(x >= mean(group) for x in Worker) + max(group.luck)", False),
        ("(own if plays else 0) + sum(neighbours) + abs(luck) ** 1.5 + seat", True),
        ("sum(rivals) - count(team) + (0.1 + 0.2 == 0.3)", True),
        ("mean(abs(x - own) for x in others) if plays and not state > 1 else log(2)", True),
    ],
)
def test_a_measure_equals_the_payoff_with_the_same_formula(text, is_by_seat):
    design = load_design("formula", payoff=text, **GAME)
    series, rounds = series_of(text, design, simulate(design, "random", runs=2, seed=1))
    assert isinstance(series, SeatMean) == is_by_seat
    paid = rounds.own(rounds.column("payoff"))
    assert series(rounds).mean == pytest.approx(paid.mean, abs=1e-5) and series(rounds).weight.all()


def test_a_built_in_game_has_measures_of_its_payoffs_costs_and_messages():
    design = load_design("min_effort", blocks=1, rounds=3, messages="intent")
    decisions = simulate(design, "random", seed=1)
    series, rounds = series_of("max(group.payoff) - cost * min(group.message)", design, decisions)
    groups = decisions.groupby(["round", "group"])
    expected = groups["payoff"].max() - groups["cost"].first() * groups["message"].min()
    assert series(rounds).mean == pytest.approx(expected.to_numpy(float))


def test_a_round_in_which_the_formula_fails_has_no_value():
    design = load_design("van_huyck", rounds=3)
    series, rounds = series_of("1 / (round - 2)", design, simulate(design, "random", seed=1))
    assert np.array_equal(series(rounds).weight, rounds.round != 2)
