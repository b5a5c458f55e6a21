"""Equilibria against Nashpy, against results from the literature, and against plain enumeration."""

from itertools import product
from math import prod

import nashpy
import numpy as np
import pytest

from coordlab import load_design
from coordlab.theory import NoTheoryError, solve

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning:coordlab")


def solved(source, **settings):
    return solve(next(iter(load_design(source, **settings).arms.values())).rules)


def of_matrix(rows, columns):
    return solved("matrix", payoffs=rows.tolist(), payoffs_2=columns.T.tolist())


def listed(solution):
    orders = (order for each in solution.equilibria for order in each.in_each_order())
    return sorted(np.concatenate(order).round(6).tolist() for order in orders)


def actions(equilibrium):
    return [strategy.index(1) + 1 for strategy in equilibrium.strategies]


@pytest.mark.parametrize("seed", range(12))
def test_random_matrices_have_nashpys_equilibria(seed):
    chance = np.random.default_rng(seed)
    rows, columns = chance.uniform(0, 100, (2, *chance.integers(2, 6, 2))).round(3)
    if seed % 3 == 0:
        rows = chance.uniform(0, 50, (4, 4)).round(3) + 40 * np.eye(4)
        columns = rows.T
    theirs = nashpy.Game(rows, columns).vertex_enumeration()
    solution = of_matrix(rows, columns)
    expected = sorted((np.concatenate(each).round(6) + 0.0).tolist() for each in theirs)
    assert np.array(listed(solution)) == pytest.approx(np.array(expected), abs=2e-6)
    assert not solution.gaps


def test_a_game_with_ties_says_that_its_equilibria_are_infinitely_many():
    """These are the extreme equilibria that Gambit 17 finds in exact arithmetic."""
    solution = of_matrix(np.array([[3, 3], [2, 5], [0, 6]]), np.array([[3, 3], [2, 6], [3, 1]]))
    expected = [[0, 1 / 3, 2 / 3, 1 / 3, 2 / 3], [1, 0, 0, 2 / 3, 1 / 3], [1, 0, 0, 1, 0]]
    assert np.array(listed(solution)) == pytest.approx(np.array(expected), abs=1e-6)
    assert "infinitely many" in solution.gaps[0]


def test_a_large_matrix_says_which_mixes_were_not_tried():
    rows, columns = np.random.default_rng(1).uniform(0, 100, (2, 12, 12)).round(3)
    assert of_matrix(rows, columns).gaps == ["Mixes of more than 2 actions were not tried."]


def test_the_stag_hunt():
    solution = solved("stag_hunt")
    stag, hare, mixed = solution.equilibria
    assert mixed.strategies == [(0.8, 0.2)] * 2
    assert (stag.basin, hare.basin) == pytest.approx((0.2, 0.8))
    assert solution.payoff_dominant is stag
    assert [solution.risk_dominant] == solution.potential_maxima == [hare]


def test_risk_dominance_compares_the_products_of_losses():
    solution = of_matrix(np.array([[99, 0], [0, 1]]), np.array([[49, 0], [0, 51]]))
    assert actions(solution.risk_dominant) == [1, 1]
    assert solution.payoff_dominant is None
    assert solved("battle_of_sexes").risk_dominant is None


@pytest.mark.parametrize(("size", "cost"), [(2, 0.09), (4, 0.04), (4, 0.06), (16, 0.1), (16, 0.01)])
def test_minimum_effort(size, cost):
    """The potential is benefit x minimum - cost x sum (Monderer and Shapley 1996)."""
    solution = solved("van_huyck", group_size=size, participants=size, costs=[cost])
    pure, mixed = solution.equilibria[:7], solution.equilibria[7:]
    assert [actions(each) for each in pure] == [[effort] * size for effort in range(1, 8)]
    assert np.diff([each.potential for each in pure]) == pytest.approx(0.2 - size * cost)
    assert solution.payoff_dominant is pure[-1]
    assert [solution.risk_dominant] == solution.potential_maxima
    assert solution.risk_dominant is pure[-1 if size * cost < 0.2 else 0]
    # A step up pays if all the others take it with a chance of at least cost / benefit.
    trust = (cost / 0.2) ** (1 / (size - 1))
    assert pure[-1].basin == pytest.approx(1 - trust, abs=1e-6)
    higher = [[share for share in each.strategies[0] if share][1] for each in mixed]
    assert higher == pytest.approx([trust] * 21)


def test_a_formula_is_solved_as_the_preset_that_it_spells_out():
    size = {"group_size": 16, "participants": 16}
    payoff = "0.6 + 0.2 * min(group) - 0.1 * own"
    by_formula = solved("formula", lowest=1, highest=7, payoff=payoff, **size)
    assert listed(by_formula) == listed(solved("van_huyck", **size))


def test_a_larger_group_says_that_pure_equilibria_may_be_missing():
    solution = solved("van_huyck", group_size=40, participants=40)
    assert sum(each.is_pure for each in solution.equilibria) == 7
    assert "pure equilibria in which like seats take different actions" in solution.gaps[0]
    assert not solution.potential_maxima


def test_market_entry_and_the_volunteers_dilemma():
    """Rapoport's chance of entry is (capacity - 1) / (size - 1). Diekmann gives the volunteer's."""
    two, three, mixed = solved("examples/market_entry.toml").equilibria[:3]
    assert (two.orders, three.orders, mixed.strategies[0]) == (15, 20, (0.6, 0.4))
    one, mixed = solved("volunteer").equilibria
    assert (one.orders, mixed.strategies[0][0]) == (6, pytest.approx(0.25 ** (1 / 5)))


def test_both_mixed_equilibria_of_a_threshold_game_are_found():
    """Of two others, exactly one gives with the chance 2p(1 - p), which must equal 3/8."""
    payoff = "8 * (sum(group) >= 2) - 3 * own"
    solution = solved("formula", group_size=3, participants=3, actions=[0, 1], payoff=payoff)
    mixed = [each.strategies[0][1] for each in solution.equilibria if not each.is_pure]
    assert sorted(mixed) == pytest.approx([0.25, 0.75])


ROLES = {"seats": ["Red", "Blue", "Red", "Blue"]}
GAMES = [
    (
        {},
        "3 * max(group) - own * min(others)",
        lambda a, i: 3 * max(a) - a[i] * min(np.delete(a, i)),
    ),
    ({}, "median(group) * 3 - own", lambda a, i: np.median(a) * 3 - a[i]),
    ({}, "-sum(x == own for x in others)", lambda a, i: 1 - a.count(a[i])),
    ({}, "5 * max(group) - seat * own", lambda a, i: 5 * max(a) - (i + 1) * a[i]),
    (
        ROLES,
        "2 * min(team) - own + (min(team) > max(rivals))",
        lambda a, i: 2 * min(a[i % 2 :: 2]) - a[i] + (min(a[i % 2 :: 2]) > max(a[1 - i % 2 :: 2])),
    ),
    (
        {"network": "ring"},
        "own * sum(x == own for x in neighbours)",
        lambda a, i: a[i] * ((a[i - 1] == a[i]) + (a[(i + 1) % 4] == a[i])),
    ),
]


@pytest.mark.parametrize(("settings", "formula", "pays"), GAMES)
def test_formulas_against_every_profile(settings, formula, pays):
    solution = solved(
        "formula", group_size=4, participants=4, actions=[1, 2, 3], payoff=formula, **settings
    )
    profiles = list(product((1, 2, 3), repeat=4))
    payoffs = np.array([[pays(profile, i) for i in range(4)] for profile in profiles], float)
    payoffs = payoffs.reshape(3, 3, 3, 3, 4)

    def is_equilibrium(mixes):
        for i in range(4):
            chances = prod(np.ix_(*(np.ones(3) if j == i else mixes[j] for j in range(4))))
            earned = (chances * payoffs[..., i]).sum(axis=tuple(set(range(4)) - {i}))
            if earned @ mixes[i] < earned.max() - 1e-7:
                return False
        return True

    by_seat = np.argsort(solution.form.seats)
    found = [np.reshape(each, (4, 3))[by_seat] for each in listed_exactly(solution)]
    assert all(map(is_equilibrium, found))
    pure = sorted(tuple(each.argmax(axis=1) + 1) for each in found if each.max(axis=1).min() == 1)
    assert pure == [each for each in profiles if is_equilibrium(np.eye(3)[np.array(each) - 1])]

    def bend(i, j):
        return np.diff(np.diff(payoffs[..., i] - payoffs[..., j], axis=i), axis=j)

    has_potential = not any(bend(i, j).any() for i in range(4) for j in range(i))
    assert bool(solution.potential_maxima) == has_potential


def listed_exactly(solution):
    return [order for each in solution.equilibria for order in each.in_each_order()]


@pytest.mark.parametrize(
    ("source", "reason"),
    [
        ("goeree_holt", "any number in a range"),
        ("examples/beauty_contest.toml", "too large"),
        ("examples/lattice.toml", "too large"),
        ("examples/manager.toml", "one after another"),
        ("examples/moves_in_turn.toml", "one after another"),
        ("examples/global_game.toml", "random draw"),
        ("examples/growing_groups.toml", "from round to round"),
    ],
)
def test_games_that_are_passed_over(source, reason):
    with pytest.raises(NoTheoryError, match=reason):
        solved(source)
