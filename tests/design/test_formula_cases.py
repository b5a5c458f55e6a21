"""Ranges, figures and trials at load, against every case worked out in exact fractions."""

import math
import statistics
from fractions import Fraction
from itertools import product
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from agents.formulas.chances import chances_of, range_of
from agents.formulas.figures import figures_of, only_figure, payoff_given
from agents.payoffs import payoff_range, security_level
from agents.rounds import Round
from coordlab import InputError, load_design

EXAMPLES = Path(__file__).parents[2] / "examples"
FUNCTIONS = {"median": statistics.median, "mean": statistics.mean, "count": len}

SETS = st.sampled_from(["group", "others", "neighbours", "team", "rivals"])
BODIES = st.sampled_from(["x", "x", "x * x", "1 * (x > 0)", "abs(x - own)", "x * seat"])
OF_SETS = st.sampled_from(["min", "max", "sum", "mean", "median"])
OF_BODIES = st.builds("{}({} for x in {})".format, OF_SETS, BODIES, SETS)
AGGREGATES = st.one_of(OF_BODIES, st.builds("{}({})".format, OF_SETS | st.just("count"), SETS))
SHAPES = ["3 * {0} - 2 * own", "-(own - {0}) ** 2", "{0} * own - {1}", "own * ({0} > {1})"]
FORMULAS = st.builds(str.format, st.sampled_from(SHAPES), AGGREGATES, AGGREGATES)
ACTIONS = st.sampled_from([(0, 1), (1, 2, 3), (-1, 0, 4)])
SEATS = st.sampled_from(["AAB", "AABB", "ABAAB"])
NETWORKS = st.sampled_from(["ring", "star"])


def exact_payoff(formula, profile, seat, roles, neighbours):
    numbers = list(map(Fraction, profile))
    by_role = [[x for x, r in zip(numbers, roles, strict=True) if (r == roles[seat - 1]) == same]
               for same in (True, False)]  # fmt: skip
    names = {
        "own": numbers[seat - 1],
        "seat": seat,
        "group": numbers,
        "others": numbers[: seat - 1] + numbers[seat:],
        "neighbours": [numbers[each - 1] for each in neighbours[seat - 1]],
        "team": by_role[0],
        "rivals": by_role[1],
    }
    return eval(formula, names | FUNCTIONS)


def every_case(formula, actions, roles, network):
    keys = {"payoff": formula, "actions": actions, "seats": list(roles), "network": network}
    game = load_design("formula", **keys).rules
    neighbours, seats = game.structure.definition.neighbours, range(1, len(roles) + 1)
    return game, {
        profile: [exact_payoff(formula, profile, seat, roles, neighbours) for seat in seats]
        for profile in product(actions, repeat=len(roles))
    }


@settings(max_examples=30, derandomize=True, deadline=None)
@given(FORMULAS, ACTIONS, SEATS, NETWORKS)
def test_ranges_and_figures_agree_with_every_case(formula, actions, roles, network):
    game, paid = every_case(formula, actions, roles, network)
    means = [sum(row) / Fraction(len(roles)) for row in paid.values()]
    assert game.payoffs.joint_range(game) == pytest.approx((min(means), max(means)))
    for index in (0, len(roles) - 1):
        own, payoffs = game.for_seat(index + 1), {key: row[index] for key, row in paid.items()}
        worst = [min(p for key, p in payoffs.items() if key[index] == a) for a in actions]
        assert payoff_range(own) == pytest.approx((min(worst), max(payoffs.values())))
        assert security_level(own) == pytest.approx(max(worst))
        figures = figures_of(own)
        met = {figure: set() for figure in figures}
        for number, (profile, points) in enumerate(payoffs.items()):
            values = {
                figure: figure.of(
                    profile[seat - 1] for seat in (*figure.seats, *[index + 1] * figure.with_own)
                )
                for figure in figures
            }
            for figure, value in values.items():
                met[figure].add(value)
            if number % 5 == 0:
                assert payoff_given(own, profile[index], values) == pytest.approx(points)
        assert {figure: set(figure.values) for figure in figures} == met


def example(name, **changes):
    return load_design(EXAMPLES / f"{name}.toml", **changes)


@pytest.mark.parametrize(
    ("name", "seat", "extremes", "secured"),
    [
        ("manager", 1, (100, 100 + 36 * 40), 100),
        ("manager", 2, (0, 14 * 40), 200),
        ("outside_option", 1, (0, 60), 30),
        ("outside_option", 2, (0, 60), 0),
        ("growing_groups", 6, (10, 130), 70),
        ("changing_state", 2, (-46, 54), 4),
        ("global_game", 1, (0, 90), 30),
    ],
)
def test_ranges_of_games_with_stages_and_draws(name, seat, extremes, secured):
    game = example(name).rules.for_seat(seat)
    assert (payoff_range(game), security_level(game)) == (extremes, secured)


@pytest.mark.parametrize(
    ("keys", "secured"),
    [
        ({"payoff": "own == other"}, 0),
        ({"payoff": "own == other", "stages": [{"name": "action", "in_turn": True}]}, 1),
        ({"payoff": "own == s", "draws": {"s": "pick(1, 2)"}}, 1),
        ({"payoff": "own == s", "draws": {"s": {"value": "pick(1, 2)", "shown": "after"}}}, 0),
        (
            {
                "payoff": "own == s",
                "draws": {"s": {"value": "pick(1, 2)", "shown": "never"}, "hint": "10 * s"},
            },
            1,
        ),
    ],
)
def test_a_seat_makes_use_of_what_it_is_shown(keys, secured):
    game = load_design("formula", actions=[1, 2], **keys).rules
    assert security_level(game.for_seat(2)) == secured


@pytest.mark.parametrize(
    ("payoff", "extremes", "secured"),
    [
        ("own * (s - 4) / 2", (-2, 3), 0),
        ("s - 4 if own else 4 - s", (-6, 6), 0),  # the seat sees s, and gets least at s = 4
        ("(s - 4) * (s - 4) + own", (0, 37), 1),
        ("own + (s > 3) * (s < 5)", (0, 2), 1),
    ],
)
def test_only_a_payoff_that_is_linear_in_a_draw_is_judged_by_its_ends(payoff, extremes, secured):
    draws = {"s": {"value": "uniform(0, 10)", "decimals": 1}}
    game = load_design("formula", actions=[0, 1], payoff=payoff, draws=draws).rules
    assert (payoff_range(game), security_level(game)) == (extremes, secured)
    assert game.payoffs.joint_range(game) == extremes


def test_a_large_group_has_its_range_by_symmetry():
    keys = {"lowest": 1, "highest": 7, "group_size": 15}
    for statistic, top in (("min", 130), ("median", 190), ("mean", 182)):
        design = load_design("formula", payoff=f"60 + 20 * {statistic}(group) - 10 * own", **keys)
        assert payoff_range(design.rules)[1] == top


@pytest.mark.parametrize(
    ("name", "guesses"),
    [
        ("market_entry", (0, 1, 2, 3, 4, 5)),
        ("manager", (0, 10, 20, 30, 40)),
        ("median_table", (1, 2, 3, 4)),
        ("lattice", (1, 2, 3, 4, 5)),
    ],
)
def test_a_belief_is_about_the_one_figure(name, guesses):
    game = example(name, beliefs=True).rules
    (stage,) = (stage for stage in game.structure.stages if stage.name == "belief")
    assert stage.actions.values == guesses
    assert only_figure(game.for_seat(2)).values == guesses
    round = Round(game)
    for seat in range(1, game.players + 1):
        round.put("action", seat, game.for_seat(2).highest if seat > 1 else math.nan)
    assert round.figure(2)[0] in guesses


@pytest.mark.parametrize(
    ("name", "changes", "message"),
    [
        ("group_competition", {"beliefs": True}, "uses several"),
        ("lattice", {"beliefs": True, "continuous": True}, "Try belief_prize ="),
        ("beauty_contest", {"absent": "wait"}, "Try lost_round_points ="),
    ],
)
def test_what_cannot_be_found_must_be_set(name, changes, message):
    with pytest.raises(InputError, match=message):
        example(name, **changes)


def test_the_defaults_follow_from_the_range():
    design = example("market_entry", beliefs=True, absent="wait")
    assert (design.rules.belief_prize, design.points_for_lost_round(design.rules)) == (1, 10)


@pytest.mark.parametrize(
    ("value", "chances", "extremes"),
    [
        ("pick(1, 1, 4)", {1: 2 / 3, 4: 1 / 3}, (1, 4)),
        ("pick(0, 1) + pick(0, 1)", {0: 0.25, 1: 0.5, 2: 0.25}, (0, 2)),
        ("uniform(0, 1) < 0.3", {0: 0.7, 1: 0.3}, (0, 1)),
        ("floor(uniform(1, 3))", {1: 0.5, 2: 0.5}, (1, 2)),
        ("uniform(0, 0.02)", {0: 0.25, 0.01: 0.5, 0.02: 0.25}, (0, 0.02)),
        ("state + uniform(-10, 10)", None, (0, 100)),
        ("normal(state, 1)", None, None),
        ("(state - 33) ** 2", None, None),
    ],
)
def test_what_a_draw_can_be(value, chances, extremes):
    draws = {"state": "uniform(10, 90)", "x": value}
    game = load_design("formula", actions=[0, 1], payoff="own", draws=draws).rules
    assert chances_of(game, "x") == (chances and pytest.approx(chances))
    assert range_of(game, "x") == extremes


def when(test):
    return {"stages": [{"name": "action", "when": test}]}


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"payoff": "c[sum(group)]"}, "item 12 of a list that has the items 1 to 3.*= 3, 3, 3, 3"),
        ({"payoff": "c[seat]"}, "seat 4 in round 1"),
        ({"payoff": "c[round]"}, "item 10 .*round 10 of block 1"),
        ({"payoff": "c[block]", "blocks": 4}, "of block 4"),
        ({"payoff": "c[median(group)]"}, r"item \d\.5"),
        ({"payoff": "1 / (sum(group) - 7)"}, "divides by zero"),
        ({"payoff": "1 / (max(group) - min(group) - 1)"}, "divides by zero"),
        ({"payoff": "1 / (seat - 500)", "group_size": 1000, "network": "ring"}, "seat 500 "),
        ({"payoff": "1 / (round - 77)", "rounds": 100}, "round 77 "),
        ({"payoff": "1 / own", "lowest": -3, "highest": 4, "continuous": True}, "divides by zero"),
        ({"payoff": "1 / s", "draws": {"s": "uniform(-3, 7)"}}, "s = 0"),
        ({"payoff": "sqrt(s)", "draws": {"s": "normal(10, 4)"}}, "root of a negative"),
        ({"payoff": "1", "draws": {"s": "c[pick(1, 4)]"}}, "draws.s.value.*item 4"),
        ({"payoff": "1", "draws": {"s": "uniform(2, 1)"}}, "higher bound first"),
        ({"payoff": "1", "feedback": {"Seen": "c[sum(others)]"}}, "feedback.Seen"),
        ({"payoff": "own", **when("seat < round")}, "asked for no action"),
        ({"payoff": "min(others) if plays else 0", **when("seat <= round")}, "nobody gave one"),
        ({"payoff": "1", **when("c[seat] > 1")}, "stages.1.when.*seat 4"),
        ({"payoff": "min(neighbours)", "network": [[2], [1], [1], []]}, "seat 4"),
        ({"payoff": "c[2]", "treatments": {"a": {}, "b": {"parameters": {"c": [1]}}}}, "ment b"),
    ],
)
def test_a_formula_that_can_fail_is_refused_with_the_case(keys, message):
    usual = {"group_size": 4, "parameters": {"c": [1, 2, 3]}}
    with pytest.raises(InputError, match=message):
        load_design(
            "formula", **usual | ({} if "lowest" in keys else {"actions": [1, 2, 3]}) | keys
        )


@pytest.mark.parametrize(
    "keys",
    [
        {"payoff": "own / sum(group) if sum(group) else 0"},
        {"payoff": "c[die]", "draws": {"die": "floor(uniform(1, 4))"}},
        {"payoff": "1", "draws": {"wait": "-log(uniform(0, 1))"}},
        {"payoff": "1 / (b - a)", "draws": {"a": "pick(1, 2)", "b": "a + 1"}},
        {
            "payoff": "own / sum(group.joins) if joins else 0",
            "stages": [{"name": "joins"}, {"name": "action", "when": "joins"}],
        },
        {
            "payoff": "c[sum(group) + 1]",
            "stages": [{"name": "action", "in_turn": True, "when": "sum(others) < 2"}],
        },
    ],
)
def test_a_case_that_cannot_arise_refuses_nothing(keys):
    design = load_design(
        "formula", group_size=4, actions=[0, 1], parameters={"c": [1, 2, 3]}, **keys
    )
    assert design.rules.players == 4
