"""Generated designs, against formulas written from the manual and against live play's parts."""

import math
import statistics
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import coordlab
from agents import engines
from agents.rounds import Round
from agents.sessions import Takeover, play
from coordlab.loading.learners import new_agent, resolve_learner
from coordlab.play.schedule import Schedule
from coordlab.play.seating import Seating
from coordlab.simulation import prepare
from tests.support.generated_designs import designs

EXAMPLES = Path(__file__).parents[2] / "examples"
STATISTICS = {"minimum": min, "median": statistics.median, "maximum": max}
ROUND = ["session", "block", "round", "group"]


def by_formula(own, seat, actions, cost):
    mine, theirs = actions[seat - 1], actions[2 - seat] if len(actions) == 2 else None
    if own.game == "matrix":
        return ((seat == 2 and own.payoffs_2) or own.payoffs)[int(mine) - 1][int(theirs) - 1]
    if own.game == "battle_of_sexes" and own.continuous:
        shift = own.b if seat == 2 else -own.b
        return (2 * mine - 1 + shift) * (2 * theirs - 1 + shift)
    if own.game == "battle_of_sexes":
        return own.miss if mine != theirs else own.low if mine == seat else own.high
    level = STATISTICS[own.statistic](actions)
    return own.benefit * level - cost * mine - own.penalty * (mine - level) ** 2 + own.constant


def guessed_right(own, belief, others):
    name = getattr(own, "statistic", "minimum")
    middle_two = statistics.median_low(others), statistics.median_high(others)
    low, high = middle_two if name == "median" else [STATISTICS[name](others)] * 2
    leeway = 0.05 * (own.rules.highest - own.rules.lowest) * own.continuous
    return low - leeway <= belief <= high + leeway


@settings(max_examples=40)
@given(designs(), st.integers(0, 10**9))
def test_payoffs_and_prizes_follow_the_formulas(design, seed):
    groups = {}
    for row in coordlab.simulate(design, "random", runs=2, seed=seed).to_dict("records"):
        groups.setdefault(tuple(row[key] for key in ROUND), []).append(row)
    for (_, block, _, _), rows in groups.items():
        own, actions = design.each_block[block - 1].design, [row["action"] for row in rows]
        assert [row["seat"] for row in rows] == list(range(1, own.group_size + 1))
        for seat, row in enumerate(rows, 1):
            assert row["payoff"] == pytest.approx(
                by_formula(own, seat, actions, row.get("cost")), abs=1e-8
            )
            spoke = own.messages == "intent" or (own.messages == "leader" and seat == 1)
            assert math.isnan(row.get("message", math.nan)) != spoke
            if own.beliefs:
                right = guessed_right(own, row["belief"], actions[: seat - 1] + actions[seat:])
                assert row["belief_payoff"] == own.belief_prize * right
            else:
                assert np.isnan([row.get("belief", np.nan), row.get("belief_payoff", np.nan)]).all()


def played_live(design, seed, line_up, agent_seats=()):
    """A session as a server plays it: one group and one uncompiled agent at a time."""
    schedule = Schedule(design, seed)
    seating, seats = Seating(schedule, agent_seats), range(1, design.participants + 1)
    agents = {n: new_agent(line_up[(n - 1) % len(line_up)], design, seed, n) for n in seats}
    rows = []
    for group in (group for n in range(len(schedule.periods)) for group in seating.groups(n)):
        game = group.game(group.members[0])
        round, by_seat = Round(game), list(enumerate(group.members, 1))
        round.make_draws(seed, 1, group.matching_group, group.number, group.members)
        while not round.complete:
            for seat, member in reversed(by_seat):  # the simulator asks them in the other order
                if question := round.question(seat):
                    round.put(question.stage, seat, agents[member].answer(question))
        round.settle()
        for seat, member in by_seat:
            agents[member].learn(round.seen_by(seat))
            row = {name.lstrip("="): round.get(name, seat) for name in game.structure.columns}
            rows.append(row | {
                "block": game.block, "round": game.round, "group": group.number, "seat": seat,
                "participant": member, "cost": group.cost, "position": group.period.position,
                "matching_group": group.matching_group, "paid": group.period.paid,
                "minimum": round.table[0].min(),
            })  # fmt: skip
    return sorted(rows, key=lambda row: [row[key] for key in ("block", "round", "group", "seat")])


def assert_same(table, live):
    names = {name for row in live for name in row} & set(table)
    assert names >= {"action", "payoff", "participant"}
    for name in sorted(names):
        np.testing.assert_array_equal(
            table[name], np.array([row.get(name) for row in live], float), name
        )


class Talker:
    """Uses every method, and changes itself in each."""

    def __init__(self, game):
        self.count = 0

    def answer(self, game, rng):
        self.count += int(rng.integers(3))
        options = game.actions or [game.lowest, game.highest]
        return options[self.count % len(options)]

    choose = message = belief = answer

    def hear(self, game, messages):
        self.count += int(sum(messages))

    def learn(self, game, own, others):
        self.count += len(others) + int(own or 0) + len(game.shown)


@settings(max_examples=30)
@given(designs(), st.integers(0, 10**9), st.integers(0, 2))
def test_live_play_and_the_simulator_agree(design, seed, agent_seats):
    line_up = ["fictitious", "ewa", Talker, "evolutionary:candidates=5"]
    people = max(design.participants - agent_seats, len(line_up))
    agents = range(people + 1, design.participants + 1)
    design = coordlab.load_design(design, agent_seats=len(agents), agent="random")
    table = coordlab.simulate(design, line_up, seed=seed)
    line_up = (line_up * people)[:people] + ["random"] * len(agents)
    assert_same(table, played_live(design, seed, line_up, agents))


@pytest.mark.parametrize("file", sorted(EXAMPLES.glob("*.toml")), ids=lambda file: file.stem)
def test_they_agree_on_every_example(file, monkeypatch):
    monkeypatch.setattr(engines, "PLAIN_SECONDS", math.inf)
    design = coordlab.load_design(file).arm()
    design = design.with_changes({"rounds": min(design.rounds, 3)})
    line_up = ["humanlike", Talker, "random", "ewa"][
        : 4 if design.rules.structure.has_one_stage else 3
    ]
    line_up = line_up[: design.participants]
    assert_same(coordlab.simulate(design, line_up, seed=3), played_live(design, 3, line_up))


# All that a round can have: it needs no compiled code but that of one learner.
EVERYTHING = {
    "participants": 8, "rounds": 4, "matching": "round", "messages": "intent",
    "seats": ["Boss", "Hand", "Hand", "Hand"], "actions": [0, 0.5, 2],
    "payoff": {"Boss": "(state - bonus) * sum(Hand)",
               "Hand": "bonus * sum(Hand) - own if plays else 1"},
    "feedback": {"Any": "sum(Hand) > 0"},
    "draws": {
        "state": {"value": "uniform(0, 4)", "shown": "never"},
        "hint": {"value": "state + normal(0, 1)", "each": "seat"},
    },
    "stages": [
        {"name": "bonus", "who": "Boss", "actions": [1, 2]},
        {"name": "joins", "who": "Hand", "actions": [0, 1], "in_turn": True, "to": "team"},
        {"name": "action", "who": "Hand", "when": "joins"},
    ],
}  # fmt: skip


def test_compiled_code_agrees_with_live_play_in_a_game_that_has_everything(monkeypatch):
    monkeypatch.setattr(engines, "PLAIN_SECONDS", 0)
    design = coordlab.load_design("formula", **EVERYTHING)
    table = coordlab.simulate(design, seed=5)
    assert 0 < table.query("role == 'Hand'")["action"].isna().mean() < 1
    assert_same(table, played_live(design, 5, ["humanlike"]))


def test_treatments_are_dealt_in_turn_and_each_run_is_that_of_its_arm_alone():
    design = coordlab.load_design(
        "van_huyck", group_size=2, participants=4, continuation=0.5, pay="random_block", rounds=2,
        treatments={"=a": {"blocks": 2},
                    "b": {"participants": 6, "group_size": 3, "beliefs": True}},
    )  # fmt: skip
    options = {"runs": 5, "seed": 1, "inner_state": True}
    table = coordlab.simulate(design, ["humanlike", "ewa"], **options)
    assert list(table.groupby("session")["treatment"].first()) == ["=a", "b", "=a", "b", "=a"]
    for name, rows in table.groupby("treatment"):
        alone = coordlab.simulate(design, ["humanlike", "ewa"], treatment=name, **options)
        alone = alone[alone["session"].isin(rows["session"])]
        assert rows[list(alone)].to_csv(index=False) == alone.to_csv(index=False)


@pytest.mark.parametrize("file", sorted(EXAMPLES.glob("*.toml")), ids=lambda file: file.stem)
def test_each_example_is_played_in_every_treatment(file):
    arms = coordlab.load_design(file).arms
    table = coordlab.simulate(file, runs=len(arms), seed=1)
    lengths = [
        len(Schedule(arm, 1, run).periods) * arm.participants
        for run, arm in enumerate(arms.values(), 1)
    ]
    assert list(table.groupby("session").size()) == lengths


def test_a_takeover_answers_from_the_round_in_which_someone_leaves():
    design = coordlab.load_design("van_huyck", group_size=2, blocks=2, rounds=2, messages="intent")
    stand_ins = [resolve_learner(f"constant:action={action}", design) for action in (2, 3)]
    takeover = Takeover(stand_ins, np.array([[3, 2]]))
    simulation = prepare(design, "constant:action=7")
    sessions = simulation.sessions(np.array([1]))
    play(sessions, simulation.learners, takeover=takeover)
    actions, messages = sessions.table[[0, design.rules.structure.message]]
    assert list(actions) == list(messages) == [7] * 4 + [7, 3, 2, 3]
