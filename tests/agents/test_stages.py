"""Who is asked and who sees what, the draws, and what learners make of what they are shown."""

import math

import numpy as np
import pandas as pd
import pytest
from scipy import stats

import coordlab
from agents import engines
from agents.rounds import Round
from agents.sessions import play
from coordlab.simulation import prepare

EFFORT = {"lowest": 1, "highest": 7, "payoff": "2 * min(group) - own"}
ENTRY = {"group_size": 6, "actions": [0, 1], "payoff": "2 * own * (capacity - sum(group)) + own"}


@pytest.fixture(autouse=True)
def plain_python(monkeypatch):
    monkeypatch.setattr(engines, "PLAIN_SECONDS", math.inf)


def formula(**settings):
    return coordlab.load_design("formula", **settings)


def walk(design):
    """Each seat answers with its highest action. Returns the questions in order, and the round."""
    round, questions = Round(design.rules), []
    round.make_draws(1, 1, 1, 1, range(1, design.group_size + 1))
    while not round.complete:
        open_now = list(filter(None, map(round.question, range(1, design.group_size + 1))))
        questions.append({game.seat: (game.stage, whose(game)) for game in open_now})
        for game in open_now:
            round.put(game.stage, game.seat, game.highest)
    round.settle()
    return questions, round


def whose(game):
    """By name, the other seats whose numbers are in the table that the seat is handed."""
    rows = zip(game.structure.columns, game.table, strict=True)
    seats = {
        name: set((np.flatnonzero(~np.isnan(row)) + 1).tolist()) - {game.seat} for name, row in rows
    }
    return {name: found for name, found in seats.items() if found}


def test_moves_in_turn_are_shown_to_those_who_follow_and_then_by_the_feedback():
    design = formula(
        **EFFORT, group_size=3, feedback="payoff", stages=[{"name": "action", "in_turn": True}]
    )
    questions, round = walk(design)
    assert questions == [
        {1: ("action", {})}, {2: ("action", {"action": {1}})}, {3: ("action", {"action": {1, 2}})},
    ]  # fmt: skip
    assert [whose(round.seen_by(seat)) for seat in (1, 2)] == [{}, {"action": {1}}]
    assert round.seen_by(1).shown == {"payoff": 7, "action": {1: 7}}


def test_each_audience_and_each_time():
    vote = {"actions": [0, 1]}
    design = formula(
        **EFFORT, seats=["A", "A", "B", "B"], network="ring", feedback="neighbours",
        stages=[
            vote | {"name": "ours", "to": "team"}, vote | {"name": "late", "shown": "after"},
            vote | {"name": "secret", "shown": "never"},
            vote | {"name": "report", "who": 1, "to": "B"},
            {"name": "action"},
        ],
    )  # fmt: skip
    questions, round = walk(design)
    assert questions[-1][2] == ("action", {"ours": {1}})
    assert questions[-1][3] == ("action", {"ours": {4}, "report": {1}})
    assert whose(round.seen_by(2)) == {"action": {1, 3}, "ours": {1}, "late": {1, 3, 4}}


def test_seats_that_see_nothing_of_each_other_are_asked_together():
    design = coordlab.load_design("matrix", payoffs=[[1, 2, 3], [4, 5, 6]], payoffs_2=[[1, 2]] * 3)
    questions, round = walk(design)
    assert questions == [{1: ("action", {}), 2: ("action", {})}]
    assert [round.get("payoff", seat) for seat in (1, 2)] == [6, 2]


def test_a_condition_sees_no_answer_of_its_own_step():
    stages = [
        {"name": "action", "who": 1},
        {"name": "action", "who": [2, 3], "when": "count(others) == 1"},
    ]
    design = formula(**EFFORT, group_size=3, stages=stages)
    assert list(walk(design)[0][1]) == [2, 3]
    assert coordlab.simulate(design, "random", seed=1)["action"].notna().all()


def test_a_draw_is_shown_to_its_own_audience_at_its_own_time():
    draws = {
        "state": {"value": "uniform(0, 9)", "shown": "after"},
        "hint": {"value": "state", "each": "seat"},
        "tip": {"value": "state", "to": 2},
        "truth": {"value": "state", "shown": "never"},
    }
    round = walk(formula(**EFFORT, draws=draws))[1]
    before = Round(
        round.seen_by(1)._replace(table=round.table), round.table * [[np.nan], *[[1]] * 5]
    )
    assert [list(before.question(seat).shown) for seat in (1, 2)] == [["hint"], ["hint", "tip"]]
    assert whose(round.seen_by(1)) == {"action": {2}, "state": {2}}


def test_draws_have_their_distributions_and_are_shared_as_stated():
    draws = {
        "even": {"value": "uniform(10, 90)"},
        "bell": {"value": "normal(5, 2)", "each": "seat", "decimals": 4},
        "die": {"value": "pick(1, 2, 2)", "each": "matching_group"},
        "kind": {"value": "uniform(0, 1)", "each": "seat", "every": "block", "decimals": 6},
    }
    design = formula(
        **EFFORT,
        participants=8,
        matching_group=4,
        matching="round",
        blocks=2,
        rounds=30,
        draws=draws,
    )
    table = coordlab.simulate(design, "constant:action=1", runs=2, seed=1)
    now = ["session", "block", "round"]
    shared = {
        "even": [*now, "group"],
        "die": [*now, "matching_group"],
        "kind": ["session", "block", "participant"],
    }
    once = {
        name: table.groupby(keys)[name].agg(["first", "nunique"]) for name, keys in shared.items()
    }
    assert all((each["nunique"] == 1).all() for each in once.values())
    assert once["kind"]["first"].is_unique
    assert (table["even"] == table["even"].round(2)).all()
    assert stats.kstest(once["even"]["first"], stats.uniform(10, 80).cdf).pvalue > 0.01
    assert stats.kstest(table["bell"], stats.norm(5, 2).cdf).pvalue > 0.01
    assert stats.binomtest(int((once["die"]["first"] == 2).sum()), 240, 2 / 3).pvalue > 0.01
    fewer = coordlab.simulate(
        design, "constant:action=1", runs=2, seed=1, draws={"bell": draws["bell"]}
    )
    assert fewer["bell"].equals(table["bell"])


@pytest.mark.parametrize("learner", ["fictitious", "ewa", "evolutionary", "pattern"])
@pytest.mark.parametrize(
    ("word", "feedback"), [("all", "all"), ("minimum", {"Lowest": "min(group)"})]
)
def test_minimum_effort_as_a_formula_is_played_as_the_built_in_game(learner, word, feedback):
    same = {"participants": 6, "group_size": 3, "rounds": 8, "blocks": 2}
    built_in = coordlab.load_design(
        "van_huyck", **same, benefit=2, costs=1, constant=0, feedback=word
    )
    written = formula(**same, **EFFORT, feedback=feedback)
    first, second = (
        coordlab.simulate(design, learner, seed=4).sort_values(["block", "round", "participant"])
        for design in (built_in, written)
    )
    if (
        learner == "pattern" and word == "all"
    ):  # it sums over the others in seat order, which differs
        first, second = (table.query("round <= 2") for table in (first, second))
    assert (
        first[["action", "payoff"]].values.tolist() == second[["action", "payoff"]].values.tolist()
    )


@pytest.mark.parametrize("learner", ["humanlike", "fictitious", "ewa", "evolutionary", "pattern"])
@pytest.mark.parametrize(
    "feedback", ["payoff", "none", {"Lowest": "min(group)"}, {"Low": "min(group) < 3"}]
)
def test_a_hidden_answer_changes_no_move(learner, feedback):
    """The simulator hands learners the true table, so this is what keeps them honest."""

    def moves(hidden):
        simulation = prepare(
            formula(**EFFORT, group_size=3, rounds=5, feedback=feedback), learner, 1
        )
        sessions = simulation.sessions(np.array([1]))
        actions = sessions.table[0].reshape(5, 3)
        actions[:, 1], actions[:, 2] = [4, 2, 3, 1, 4], hidden
        play(sessions, [simulation.learners[0], None, None])
        return actions[:, 0].tolist()

    assert moves(hidden=4) == moves(hidden=7)


@pytest.mark.parametrize(
    "feedback", ["all", "payoff", {"Entrants": "sum(group)"}, {"Share": "mean(others)"}]
)
def test_fictitious_play_reads_the_entrants_from_any_feedback_that_tells_them(feedback):
    def late_entry(others_entering):
        line_up = ["fictitious", *(f"constant:action={int(n < others_entering)}" for n in range(5))]
        payoff = f"{ENTRY['payoff']} + 0.01 * sum(others)"  # so that the points alone tell them
        design = formula(
            **ENTRY | {"payoff": payoff}, parameters={"capacity": 3}, feedback=feedback
        )
        return set(
            coordlab.simulate(design, line_up, seed=1).query("participant == 1 and round > 1")[
                "action"
            ]
        )

    assert (late_entry(2), late_entry(3)) == ({1}, {0})


@pytest.mark.parametrize("learner", ["humanlike", "fictitious"])
def test_entry_follows_the_capacity_that_is_shown(learner):
    design = formula(**ENTRY, draws={"capacity": {"value": "pick(1, 5)"}}, rounds=12)
    entry = coordlab.simulate(design, learner, seed=1).groupby("capacity")["action"].mean()
    assert entry[5] > entry[1] + 0.4


def test_the_default_agent_acts_on_a_signal_of_a_hidden_state():
    draws = {"state": {"value": "uniform(0, 100)", "shown": "never"}}
    draws["signal"] = {"value": "state + uniform(-5, 5)", "each": "seat"}
    design = formula(
        actions=[0, 1], payoff="own * (state - 70 + 40 * other)", draws=draws, rounds=25
    )
    table = coordlab.simulate(design, runs=3, seed=1)
    low, _, high = table.groupby(pd.cut(table["signal"], [-9, 30, 70, 109]))["action"].mean()
    assert (low, high) == pytest.approx((0, 1), abs=0.15)


def test_the_default_agent_follows_an_earlier_move_and_foresees_the_reply():
    def played(leader):
        design = formula(**EFFORT, rounds=6, stages=[{"name": "action", "in_turn": True}])
        return (
            coordlab.simulate(design, [leader, "humanlike"], seed=1)
            .groupby("seat")["action"]
            .mean()
        )

    assert played("constant:action=6")[2] > played("constant:action=2")[2] + 2.5
    # An offer is worth making only because a best reply accepts it.
    stages = [{"name": "offer", "who": 1, "actions": [0, 3]}, {"name": "action", "who": 2}]
    payoff = "(10 - offer) * action if seat == 1 else (offer - 1) * own"
    design = formula(actions=[0, 1], payoff=payoff, stages=stages, rounds=1)
    assert (coordlab.simulate(design, runs=60, seed=1)["offer"].dropna() == 3).mean() > 0.65


@pytest.mark.parametrize("learner", ["ewa", "fictitious", "evolutionary", "pattern", "hmm_em_max"])
def test_a_learner_that_cannot_play_refuses_by_name(learner):
    design = formula(**EFFORT, stages=[{"name": "action", "in_turn": True}])
    with pytest.raises(
        coordlab.InputError, match=f"{learner} cannot play this game.*can play it: humanlike"
    ):
        coordlab.simulate(design, learner)


def test_a_class_is_told_the_stage_and_what_its_seat_is_shown():
    calls = []

    class Diary:
        def choose(self, game, rng):
            calls.append((game.role, game.stage, game.actions, game.shown))
            return game.actions[-1]

        def learn(self, game, own, others):
            calls.append((own, others, game.payoff(own, others) if own else None))

    design = formula(
        seats=["Boss", "Hand", "Hand"], actions=[0, 10], rounds=1, feedback={"Sum": "sum(Hand)"},
        payoff={"Boss": "sum(Hand)", "Hand": "bonus * mean(Hand) - own"},
        stages=[{"name": "bonus", "who": "Boss", "actions": [1, 2.5]},
                {"name": "action", "who": "Hand"}],
    )  # fmt: skip
    coordlab.simulate(design, Diary, workers=1)
    assert calls == [
        ("Boss", "bonus", [1, 2.5], {}), *[("Hand", "action", [0, 10], {"bonus": {1: 2.5}})] * 2,
        (None, [20], None), *[(10, [20], 15)] * 2,
    ]  # fmt: skip


def test_a_formula_that_fails_in_play_stops_the_simulation_with_its_case():
    draws = {"needle": {"value": "floor(uniform(0, 3000))"}}
    design = formula(actions=[0, 1], payoff="1 / (needle - 1234)", draws=draws, rounds=4000)
    with pytest.raises(
        coordlab.InputError, match=r"divides by zero.*round \d+ of block 1; needle = 1234"
    ):
        coordlab.simulate(design, "random", runs=3, seed=1)


def test_a_late_takeover_by_the_default_agent_skips_only_what_it_would_forget():
    quiet = {"regroup": False, "feedback": "none"}
    design = formula(**EFFORT, feedback="payoff", rounds=12, blocks=[{}, quiet | {"rounds": 2}])
    assert coordlab.check_learner("humanlike", design)
