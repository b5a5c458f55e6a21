"""Measures against plain recounts of the decisions table."""

from itertools import product

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from agents.rounds import Round
from coordlab import load_design, simulate
from coordlab.analysis import efficiency, series
from coordlab.analysis.measures import measures_of
from coordlab.analysis.outcomes import group_outcomes, round_means
from coordlab.analysis.samples import samples_in, units_in
from coordlab.analysis.scope import Scope
from coordlab.analysis.units import unit_of_rows

GROUP = ["session", "block", "group"]
BLOCKS = [{"rounds": 2, "paid": False}, {"rounds": 6}, {"rounds": 7, "regroup": False}]


def groups_in(table, name):
    (sample,) = samples_in(table)
    scope = Scope.of([sample.design])
    return group_outcomes(scope.rounds(table, sample.design), scope.measure(sample.design, name))


def outcomes(table, name):
    return groups_in(table, name).set_index(GROUP)["mean"].sort_index()


@pytest.mark.parametrize(
    ("name", "rounds", "value"),
    [
        ("late_effort", "round > 2", "action"),
        ("first_effort", "round == 1", "action"),
        ("late_minimum", "round > 2", "minimum"),
        ("payoff", "round > 0", "payoff"),
        ("wasted_effort", "round > 2", "action - minimum"),
        ("truthfulness", "round > 0", "action == message"),
        ("belief_accuracy", "round > 0", "belief_payoff > 0"),
    ],
)
def test_a_list_of_blocks_is_measured_in_its_last_whatever_the_order_of_rows(name, rounds, value):
    table = simulate(
        "min_effort", "ewa", runs=2, seed=1, blocks=BLOCKS, messages="intent", beliefs=True
    )
    rows = table.query(f"block == 3 and {rounds}")
    expected = rows.eval(value).groupby([rows[key] for key in GROUP]).mean()
    assert list(outcomes(table.sample(frac=1, random_state=1), name)) == pytest.approx(
        list(expected)
    )


def test_with_random_stopping_late_rounds_are_the_last_played():
    table = simulate("van_huyck", "random", runs=6, seed=1, continuation=0.7)
    late = table[table["round"] > table.groupby("session")["round"].transform("max") - 5]
    assert list(outcomes(table, "late_effort")) == pytest.approx(
        list(late.groupby("session")["action"].mean())
    )


def test_agents_moves_enter_no_outcome():
    table = simulate("min_effort", "random", seed=1, blocks=1, participants=8).assign(
        source="human"
    )
    left = (table["group"] == 1) & (table["seat"] == 1) & (table["round"] == 3)
    table.loc[left, "source"] = "takeover"
    expected = table[~left].groupby("group")["payoff"].mean()
    assert list(outcomes(table, "payoff")) == pytest.approx(list(expected))
    assert list(groups_in(table, "late_minimum")["group"]) == [2]
    (sample,) = samples_in(table)
    rounds = Scope.of([sample.design]).rounds(table, sample.design)
    assert round_means([rounds], series.payoff).query("round == 3")["n"].item() == 7


@pytest.mark.parametrize(
    ("preset", "settings", "units"),
    [
        ("min_effort", {}, 1),
        ("min_effort", {"blocks": 1}, 5),
        ("min_effort", {"blocks": [{}, {"regroup": False}]}, 5),
        ("stag_hunt", {}, 2),
        ("stag_hunt", {"rounds": 1}, 2),
        ("min_effort", {"participants": 8, "blocks": [{}, {"group_size": 8, "regroup": False}]}, 1),
    ],
)
def test_the_design_fixes_the_units(preset, settings, units):
    table = simulate(preset, "random", runs=3, seed=1, **settings)
    assert len(set(units_in(table))) == 3 * units
    assert groups_in(table, "payoff")["unit"].nunique() == 3 * units


@pytest.mark.parametrize(
    ("preset", "settings"),
    [
        ("van_huyck", {"group_size": 3}),
        ("median_effort", {"group_size": 3, "costs": 0.03}),
        ("median_effort", {"group_size": 3, "statistic": "maximum", "costs": 0.12}),
        ("volunteer", {}),
        ("chicken", {"payoffs_2": [[5, 0], [9, 1]]}),
        ("battle_of_sexes", {}),
    ],
)
def test_efficiency_spans_what_a_group_can_earn(preset, settings):
    game = load_design(preset, **settings).rules
    means = []
    for actions in product(game.actions, repeat=game.players):
        played = Round(game)
        for seat, action in enumerate(actions, 1):
            played.put("action", seat, action)
        played.settle()
        means.append(np.mean([played.get("payoff", seat + 1) for seat in range(game.players)]))
    assert efficiency.joint_range(game) == pytest.approx((min(means), max(means)))


@pytest.mark.parametrize(
    ("agents", "expected"),
    [
        ("alternate", {"coordination": 1, "efficiency": 1, "alternation": 1, "fairness": 7 / 8}),
        ("constant:action=2", {"coordination": 1, "alternation": 0, "fairness": 0, "payoff": 1.5}),
        (["constant:action=2", "constant:action=1"], {"coordination": 0, "efficiency": 0}),
    ],
)
def test_scripted_pairs(agents, expected):
    table = simulate("battle_of_sexes", agents, seed=1)
    assert {name: outcomes(table, name).item() for name in expected} == pytest.approx(expected)


def test_a_matrix_has_shares_and_equilibria():
    assert series.pure_equilibria(load_design("chicken").rules) == [(1, 2), (2, 1)]
    table = simulate("stag_hunt", "constant:action=2", seed=1)
    found = {
        name: outcomes(table, name).mean()
        for name in measures_of(load_design("stag_hunt").each_block[0])
    }
    efficiency = (40 - 17.5) / (45 - 17.5)
    assert found == pytest.approx(
        {"efficiency": efficiency, "coordination": 1, "share_1": 0, "share_2": 1, "payoff": 40}
    )


def test_convergence_and_agreement_of_one_group():
    efforts = [[1, 7, 4], [3, 3, 3], [3, 5, 3], [2, 2, 3], [7, 1, 4]]
    table = simulate("van_huyck", "random", seed=1, group_size=3, rounds=5).assign(
        action=np.ravel(efforts)
    )
    assert (outcomes(table, "convergence").item(), outcomes(table, "agreement").item()) == (4, 0.6)


@pytest.mark.parametrize(
    ("preset", "changes"),
    [
        ("van_huyck", {"group_size": 3}),
        ("median_effort", {"group_size": 5, "highest": 3}),
        ("median_effort", {"group_size": 3, "statistic": "maximum"}),
        ("goeree_holt", {}),
        ("chicken", {}),
        ("battle_of_sexes", {}),
    ],
)
def test_a_belief_is_right_if_it_would_earn_the_prize_even_where_there_is_none(preset, changes):
    paid, unpaid = (
        simulate(preset, "random", runs=3, seed=1, beliefs=True, belief_prize=prize, **changes)
        for prize in (1, 0)
    )
    expected = paid["belief_payoff"].mean()
    assert 0 < expected < 1
    assert outcomes(unpaid, "belief_accuracy").mean() == pytest.approx(expected)


@pytest.mark.parametrize("preset", ["van_huyck", "median_effort", "chicken", "battle_of_sexes"])
def test_every_outcome_stays_within_its_limits(preset):
    design = load_design(preset, messages="intent", beliefs=True)
    table, block = simulate(design, "random", runs=5, seed=1), design.each_block[0]
    for name, measure in measures_of(block).items():
        assert outcomes(table, name).between(*measure.limits(block)).all(), name


@settings(max_examples=30)
@given(st.lists(st.permutations(range(8)), min_size=1, max_size=3))
def test_without_a_design_a_unit_is_the_people_who_met_directly_or_through_others(orders):
    people, pairs = np.ravel(orders), np.reshape(orders, (-1, 2))
    place = np.arange(len(people))
    table = pd.DataFrame({"participant": people, "round": place // 8, "group": place % 8 // 2})
    met = np.eye(8)
    met[pairs[:, 0], pairs[:, 1]] = met[pairs[:, 1], pairs[:, 0]] = 1
    linked = np.linalg.matrix_power(met, 8)[people][:, people] > 0
    ours = unit_of_rows(table.assign(session=1, block=1))
    assert (np.equal.outer(ours, ours) == linked).all()
