"""The field's directions, which `humanlike` must get right, and what must not change its play."""

import numpy as np
import pytest

import coordlab
from agents import Agent, learner_for
from coordlab.loading.learners import resolve_learner
from tests.agents.seats import asked, ended

STAG, COOPERATE = 1, 1
MARKET = "10 + 2 * own * (capacity - sum(group))"


def played(preset, runs=200, **settings):
    return coordlab.simulate(preset, "humanlike", runs=runs, seed=2, workers=1, **settings)


def share(table, action=1):
    return (table["action"] == action).mean()


def late_effort(**settings):
    return played("van_huyck", **settings).query("round > 7")["action"].mean()


def test_less_stag_as_its_basin_shrinks():
    basins = [played("stag_hunt", payoffs=[[45, 0], [hare, hare]]) for hare in (10, 20, 30, 40)]
    for rounds in ("round == 1", "round > 10"):
        stags = [share(table.query(rounds), STAG) for table in basins]
        assert (np.diff(stags) < 0).all() and stags[0] > stags[-1] + 0.25


def test_more_stag_with_two_way_talk():
    silent, talking = (played("stag_hunt", messages=talk) for talk in ("none", "intent"))
    assert share(talking, STAG) > share(silent, STAG) + 0.1


@pytest.mark.parametrize("feedback", ["minimum", "all"])
def test_less_effort_in_larger_groups_and_at_higher_cost(feedback):
    by_size = [late_effort(group_size=size, feedback=feedback) for size in (2, 3, 4, 6, 16)]
    by_cost = [late_effort(group_size=4, costs=cost, feedback=feedback) for cost in (0, 0.1, 0.19)]
    assert (np.diff(by_size) < 0).all() and (np.diff(by_cost) < 0).all()


def test_top_effort_when_effort_is_free():
    assert share(played("van_huyck", costs=0).query("round > 7"), 7) > 0.8


def test_entry_tracks_capacity():
    market = {"participants": 8, "group_size": 8, "actions": [0, 1], "payoff": MARKET, "rounds": 20}
    for capacity in (2.5, 4.5, 6.5):
        table = played("formula", runs=4, parameters={"capacity": capacity}, **market)
        assert 8 * table.query("round > 10")["action"].mean() == pytest.approx(capacity, abs=1)


def test_more_cooperation_when_the_future_is_longer():
    dilemma = {"payoffs": [[8, 0], [10, 4]], "blocks": 5, "runs": 60}
    by_chance = [played("chicken", rounds=1, continuation=p, **dilemma) for p in (0, 0.5, 0.8)]
    by_length = [played("chicken", rounds=rounds, **dilemma) for rounds in (1, 3, 10)]
    for tables in (by_chance, by_length):
        first = [share(table.query("round == 1"), COOPERATE) for table in tables]
        assert (np.diff(first) > 0.03).all()
    longest = by_length[-1]
    assert share(longest.query("round == 10")) < share(longest.query("round == 5")) - 0.05


def test_a_fixed_pair_takes_turns_only_where_turns_pay():
    def changes_of_winner(payoffs):
        table = played("chicken", payoffs=payoffs, runs=30)
        pairs = table.sort_values(["session", "block", "group", "seat", "round"])["action"]
        moves = pairs.to_numpy().reshape(-1, 2, 50)
        lead = moves[:, 0] - moves[:, 1]
        return np.mean(lead[:, 1:] * lead[:, :-1] < 0)

    # The first is the battle of the sexes, with each seat's favourite as its first action.
    assert changes_of_winner([[0, 2], [1, 0]]) > 0.2  # chance alone gives 0.125
    assert changes_of_winner([[0, 6], [2, 5]]) < 0.05


def test_a_precedent_outlasts_a_change_of_payoffs():
    blocks = [{"costs": 0.19}, {"costs": 0.04, "regroup": False}]
    after_failure = played("van_huyck", group_size=4, blocks=blocks).query("block == 2")
    fresh = played("van_huyck", group_size=4, costs=0.04)
    first, fresh_first = (
        each.query("round == 1")["action"].mean() for each in (after_failure, fresh)
    )
    assert first < fresh_first - 0.15


STAG_HUNT = {"participants": 4, "rounds": 6, "blocks": 2, "matching": "round"}
BATTLE = {"payoffs": [[1, 0], [0, 2]], "payoffs_2": [[2, 0], [0, 1]]}
EFFORTS = {"participants": 2, "group_size": 2, "rounds": 8, "feedback": "all"}
EFFORT_TABLE = [[2 * min(own, other) - own for other in range(1, 8)] for own in range(1, 8)]
FOURS = {"participants": 4, "group_size": 4, "rounds": 8, "feedback": "all"}
SAME_GAMES = {
    "a stag hunt": [
        ("stag_hunt", STAG_HUNT),
        ("stag_hunt", STAG_HUNT | {"payoffs": [[0.55, 0.1], [0.45, 0.5]]}),
        ("formula", STAG_HUNT | {
            "actions": ["Stag", "Hare"], "payoff": "points[own][other]",
            "parameters": {"points": [[45, 0], [35, 40]]},
        }),
    ],
    "a battle": [
        ("battle_of_sexes", {}),
        ("battle_of_sexes", {"high": 30, "low": 20, "miss": 10}),
        ("matrix", BATTLE | {"participants": 2, "rounds": 30}),
        ("formula", {
            "participants": 2, "rounds": 30, "actions": [1, 2],
            "payoff": "(own == other) * (1 + (own != seat))",
        }),
    ],
    "efforts in a pair": [
        ("van_huyck", EFFORTS),
        ("matrix", EFFORTS | {"payoffs": EFFORT_TABLE}),
        ("formula", EFFORTS | {"lowest": 1, "highest": 7, "payoff": "2 * min(group) - own"}),
    ],
    "efforts in a group, with talk": [
        ("van_huyck", FOURS | {"messages": "intent"}),
        ("formula", FOURS | {
            "messages": "intent", "lowest": 1, "highest": 7, "payoff": "2 * min(group) - own",
        }),
    ],
    "volunteers": [
        ("volunteer", FOURS | {"matching": "block"}),
        ("formula", FOURS | {"actions": [0, 1], "payoff": "4 * max(group) - own"}),
    ],
}  # fmt: skip


@pytest.mark.parametrize("ways", SAME_GAMES.values(), ids=SAME_GAMES)
def test_how_a_game_is_written_changes_no_move(ways):
    first, *others = (
        played(name, runs=3, **settings)["action"].tolist() for name, settings in ways
    )
    assert all(moves == first for moves in others)


def chances_after(game, history, seed=1):
    agent = Agent(learner_for("humanlike", game), seed, 1)
    for round, (own, other) in enumerate(history, 1):
        agent.learn(ended(game._replace(round=round), own, [other]))
    question = asked(game._replace(round=len(history) + 1))
    agent.answer(question)
    chance = agent.learner.steps().choice_probability
    return np.array([chance(agent.learner, question, agent._mind, c) for c in range(game.levels)])


@pytest.mark.parametrize("seed", range(20))
def test_relabelling_the_actions_only_relabels_the_probabilities(seed):
    rng = np.random.default_rng(seed)
    own, theirs = rng.integers(0, 6, (2, 3, 3))  # small numbers, so that there are ties
    rows, columns, history = (
        rng.permutation(3),
        rng.permutation(3),
        rng.integers(0, 3, (seed % 5, 2)),
    )

    def chances(rows, columns):
        tables = {"payoffs": own[rows][:, columns], "payoffs_2": theirs[columns][:, rows]}
        design = coordlab.load_design("chicken", **{k: v.tolist() for k, v in tables.items()})
        moves = [(list(rows).index(a) + 1, list(columns).index(b) + 1) for a, b in history]
        return chances_after(design.rules, moves, seed)

    assert chances(rows, columns) == pytest.approx(chances([0, 1, 2], [0, 1, 2])[rows])


def test_a_takeover_keeps_its_persons_turns():
    game, turns = coordlab.load_design("battle_of_sexes").rules, [(1, 1), (2, 2)] * 5
    assert np.mean([chances_after(game, turns, seed)[0] for seed in range(20)]) > 0.7
    assert np.mean([chances_after(game, turns[:-1], seed)[1] for seed in range(20)]) > 0.7


def test_a_parameter_of_an_earlier_form_is_refused_with_that_forms_name():
    with pytest.raises(coordlab.InputError, match="Try humanlike_effort:teaching=0"):
        resolve_learner("humanlike:teaching=0", coordlab.load_design("min_effort"))
