"""Myung and Romero's three learners against their paper and an independent implementation."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import coordlab
from agents import Agent, pattern
from agents.fictitious import Fictitious
from agents.randomness import new_stream
from tests.agents.seats import asked, ended

PAIR = coordlab.load_design("min_effort_continuous", group_size=2).rules


def played(agent, design="min_effort_continuous", column="action", runs=300, **settings):
    table = coordlab.simulate(design, agent, runs=runs, seed=1, **settings)
    return table[column].to_numpy().reshape(runs, table["round"].max(), -1)


def convergence_point(agent, **settings):
    return played(agent, **settings)[:, -10:].mean()


@pytest.mark.parametrize(
    ("agent", "paper"), [("pattern", 0.94), ("fictitious", 0.51), ("evolutionary", 0.49)]
)
def test_pairs_converge_where_the_paper_says(agent, paper):
    assert convergence_point(agent, group_size=2) == pytest.approx(paper, abs=0.04)


@pytest.mark.parametrize(
    ("agent", "points"),
    [
        ("pattern:on_progress=1", {2: 0.94, 3: 0.66, 4: 0.51, 6: 0.34}),
        ("fictitious", {2: 0.50, 3: 0.26, 4: 0.21}),
        ("fictitious:random_ties=false", {2: 0.30}),
        ("evolutionary", {2: 0.50, 3: 0.20, 4: 0.08, 6: 0.01}),
    ],
)
def test_convergence_points_by_group_size(agent, points):
    ours = {size: convergence_point(agent, group_size=size, runs=600) for size in points}
    assert ours == pytest.approx(points, abs=0.035)


def test_pattern_convergence_points_by_cost():
    points = {0.1: 0.92, 0.3: 0.66, 0.5: 0.52, 0.7: 0.43, 0.9: 0.34}
    ours = {c: convergence_point("pattern:on_progress=1", costs=c, rounds=50) for c in points}
    assert ours == pytest.approx(points, abs=0.03)


def test_pattern_grows_confident_sooner_at_higher_costs():
    rounds = {0.1: 28.0, 0.3: 26.3, 0.5: 26.0, 0.7: 25.5, 0.9: 25.1}
    for cost, expected in rounds.items():
        confidence = played("pattern", column="confidence", costs=cost, rounds=50, inner_state=True)
        settled = np.logical_and.accumulate(confidence.min(axis=2)[:, ::-1] > 5000, axis=1)
        assert 50 - settled.sum(axis=1).mean() == pytest.approx(expected, abs=1.2)


def test_pattern_payoffs_at_the_laboratorys_costs_when_all_efforts_are_shown():
    table = coordlab.simulate("min_effort", "pattern", runs=200, seed=1, feedback="all")
    payoffs = table.groupby("cost")["payoff"].mean()[[900, 950, 990]]
    assert list(payoffs) == pytest.approx([5683, 5685, 5705], abs=20)


@pytest.mark.parametrize(("b", "share"), [(0.5, 0.25), (0.25, 0.126)])
def test_fictitious_play_falls_into_a_cycle_of_misses(b, share):
    actions = played("fictitious", "battle_of_sexes_continuous", runs=3000, b=b)[:, -10:]
    assert (np.ptp(actions, axis=2) == 1).all(axis=1).mean() == pytest.approx(share, abs=0.025)


def test_evolutionary_pairs_always_reach_an_equilibrium():
    closing = played("evolutionary", "battle_of_sexes_continuous")[:, -10:].mean(axis=1)
    assert ((closing < 0.05).all(axis=1) | (closing > 0.95).all(axis=1)).all()


@given(st.lists(st.floats(0, 1), min_size=1, max_size=12), st.floats(0.01, 0.99))
def test_no_effort_beats_the_choice_of_fictitious_play(seen, cost):
    agent, game = Agent(Fictitious(), 1, 1), PAIR._replace(cost=cost)
    for round, other in enumerate(seen, 1):
        agent.learn(ended(game._replace(round=round), 0.5, [other]))
    efforts = np.array(
        [agent.answer(asked(game._replace(round=len(seen) + 1))), *np.linspace(0, 1, 101)]
    )
    totals = (np.minimum(efforts[:, None], seen) - cost * efforts[:, None]).sum(axis=1)
    assert totals[0] >= totals.max() - 1e-7


def mind_after(history, learner):
    agent, game = Agent(learner, 1, 1), PAIR.resized(len(history[0]))
    for round, (own, *others) in enumerate(history, 1):
        agent.learn(ended(game._replace(round=round), own, others))
    return agent._mind


def test_the_papers_example_of_a_pattern():
    """Round 9 is a toss-up after the last round alone, and certain after the last two."""
    history = [(move, move) for move in (0, 1, 1, 0, 1, 1, 0, 1)]
    assert mind_after(history, pattern.Pattern(longest=1, neighbours=4)).prediction[1] == 0.5
    assert mind_after(history, pattern.Pattern(longest=2, neighbours=2)).prediction[1] == 1


def predicted_by_the_papers_matrices(history):
    predictions = []
    for n in range(1, max(1, min(3, len(history) - 3)) + 1):
        patterns = np.array([history[m : m + n].ravel() for m in range(len(history) - n + 1)])
        d = np.linalg.norm(patterns[:-1] - patterns[-1], axis=1)
        closest = np.argsort(d)[:3]
        outcomes = history[n:][closest]
        variance = np.linalg.norm(outcomes - outcomes.mean(axis=0), axis=1).sum()
        weighted = np.average(outcomes, axis=0, weights=np.exp(-d[closest]))
        predictions.append((round(variance, 10), n, weighted))
    return min(predictions)[2]


@given(st.integers(2, 14), st.integers(2, 5), st.integers(0, 2**32))
def test_prediction_follows_the_papers_matrices(rounds, players, seed):
    history = np.random.default_rng(seed).random((rounds, players))
    ours = mind_after(history, pattern.Pattern(samples=1)).prediction
    assert ours == pytest.approx(predicted_by_the_papers_matrices(history))


def test_confidence_at_most_doubles_and_keeps_to_its_bounds():
    seen = [mind_after([(0.5, 0.5)] * n, pattern.Pattern()).state.confidence for n in range(1, 14)]
    assert seen[1:4] == pytest.approx([2 * seen[0], 4 * seen[0], 8 * seen[0]])
    assert seen[-1] == 10_000
    assert mind_after([(0, 0), (1, 1)], pattern.Pattern()).state.confidence == 10


def test_a_moving_session_that_nobody_follows_ends_after_four_failures():
    seen = [mind_after([(0, 0)] * n, pattern.Pattern()).state.satisfaction for n in range(1, 14)]
    start = seen.index(0.7)
    assert seen[start : start + 6] == pytest.approx([0.7, 0.7, 0.63, 0.567, 0.5103, 1])


def test_nobody_leads_when_partners_change_every_round():
    assert (played("pattern", "goeree_holt", "satisfaction", 20, inner_state=True) == 1).all()


@pytest.mark.parametrize(("mean", "variance"), [(0.3, 1 / 120), (0.02, 1 / 120), (0.005, 1 / 120)])
def test_the_draw_keeps_its_mean_and_as_much_variance_as_can_be(mean, variance):
    stream = new_stream(1)
    with np.errstate(over="ignore"):
        draws = np.array([pattern.draw_around(mean, variance, stream) for _ in range(20_000)])
    assert draws.mean() == pytest.approx(mean, abs=0.002)
    assert draws.var() == pytest.approx(min(variance, mean * (1 - mean)), rel=0.2)
