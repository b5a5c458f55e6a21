"""The manual's equations, written out again here, against the learners. And its examples."""

import math
from types import SimpleNamespace

import numpy as np
import pytest
from scipy import special, stats

from agents import Agent, forms, hmm_bayes, learner_for, pattern
from agents import humanlike_battle as battle
from agents import humanlike_effort as effort
from agents.hmm import expected_payoff
from tests.agents.seats import asked, ended, game_of

STAG_HUNT = game_of(forms.matrix([[4, 0], [3, 2]]))
BATTLE = game_of(forms.battle(high=2, low=1, miss=0))
EFFORTS = forms.order_statistic(lowest=1, highest=7, benefit=1, cost=0.5)
EFFORT = game_of(EFFORTS, 4)


def after(name, game, history, seed=1):
    """The learner, its mind and its next choice's probabilities, after (own, other) rounds."""
    agent = Agent(learner_for(name, game), seed, 1)
    for round, (own, other) in enumerate(history, 1):
        agent.learn(ended(game._replace(round=round), own, [other]))
    agent.answer(asked(game._replace(round=len(history) + 1)))
    learner, mind = agent.learner, agent._mind
    chance = learner.steps().choice_probability
    return learner, mind, [chance(learner, game, mind, cell) for cell in range(game.levels)]


def random_history(game, seed):
    return np.random.default_rng(seed).choice(game.actions, (seed + 1, 2)).tolist()


@pytest.mark.parametrize("seed", range(4))
def test_ewa(seed):
    history = random_history(EFFORT, seed)
    p, _, chances = after("ewa:optimism=0.3,experience=2", EFFORT, history)
    a = np.arange(1, 8)
    u = np.minimum.outer(a, a) - 0.5 * a[:, None]
    scaled = (u - u.min()) / np.ptp(u)
    attractions, n = scaled.mean(axis=1) + p.optimism * (a - 1) / 6, p.experience
    for own, s in history:
        earned = np.where(a == own, 1, p.delta) * scaled[:, s - 1]
        attractions, n = (p.phi * n * attractions + earned) / (p.rho * n + 1), p.rho * n + 1
    assert chances == pytest.approx(special.softmax(p.sensitivity * attractions))


@pytest.mark.parametrize("feedback", ["all", "minimum"])
@pytest.mark.parametrize("seed", range(4))
def test_humanlike_in_minimum_effort(seed, feedback):
    game, history = game_of(EFFORTS, 4, feedback), random_history(EFFORT, seed)
    if feedback == "minimum":
        history = [(own, min(own, other)) for own, other in history]
    h, mind, chances = after("humanlike_effort", game, history, seed)
    r, k, d, q, rounds = 0.5, 3, 1, 1, (np.array(history) - 1) / 6
    b, p = h.spread * mind.traits[0], rounds[0, 0]
    m = h.opening - h.cost_caution * r**4 - h.size_caution * r * math.log(k) + b
    b += 0 if p == np.clip(m, 0, 1) else p - m
    for x, s in rounds:
        minimum = min(x, s)
        if feedback == "minimum" and x == s:
            s = min(x + h.noise * d / k**2, 1)
        q = max((1 - h.settling) * q, p - s)
        p, d = p + h.learning * (s - p), (1 - h.settling) * d
    m = p + h.inertia * (x - p) + d * (h.thrift * (0.5 - r ** (1 / k)) + h.daring)
    z = stats.norm.ppf((np.arange(20_000) + 0.5) / 20_000)
    intended = 6 * np.maximum(m + z * (h.noise * d + 0.001), min(m, minimum)).clip(0, 1)
    rounded = (1 - abs(intended - np.arange(7)[:, None])).clip(0).mean(axis=1)
    t = h.teaching * q * (1 - r) / math.sqrt(k) * 2 * special.expit(4 * b)
    meant = (1 - t) * rounded + t * (np.arange(7) == 6)
    assert chances == pytest.approx((1 - h.lapse) * meant + h.lapse / 7, abs=1e-4)


@pytest.mark.parametrize("seed", range(8))
def test_humanlike_in_the_battle_of_the_sexes(seed):
    history = random_history(BATTLE, seed)
    h, mind, chances = after("humanlike_battle", BATTLE, history, seed)
    (z1, z2), g, o = mind.traits, 0, (1, 1)
    habit, expected = {}, {(1, -1): h.turn_taking, (-1, 1): -h.turn_taking}
    for own, other in history:
        x, y = 2 * own - 3, 3 - 2 * other  # this seat's favourite is 2
        habit[o] = habit.get(o, 0) + h.learning * (x - habit.get(o, 0))
        expected[o] = expected.get(o, 0) + h.learning * (y - expected.get(o, 0))
        g, o = g + h.learning * abs(y - x) / 2 * (np.sign(y - x) - g), (x, y)
    w = h.stubbornness + h.spread * z1 + (h.fairness + h.fairness_spread * z2) * g
    insists = special.expit(w + h.inertia * habit.get(o, 0) - h.response * expected.get(o, 0))
    assert chances[1] == pytest.approx((1 - h.lapse) * insists + h.lapse / 2)


@pytest.mark.parametrize("seed", range(4))
def test_the_general_variant(seed):
    table = np.array([[0, 9, 1], [3, 4, 2], [2, 0, 3]])
    game = game_of(forms.matrix(table.tolist()))
    history = random_history(game, seed)
    h, mind, chances = after("humanlike_general", game, history, seed)
    u, v, (z1, z2) = table / 9, table.T / 9, mind.traits
    beliefs, e, g = np.full(3, 1 / 3), 0, 0
    for a, s in np.array(history) - 1:
        beliefs += h.learning * ((np.arange(3) == s) - beliefs)
        e, g = e + h.settling * (1 - e), np.sign(v[a, s] - u[a, s]) or g
    utility = u - h.envy * (v - u).clip(0)
    regret = (utility.max(axis=0) - utility) ** h.curvature
    gain = ((u + v) / 2).max() - np.minimum(u, v).max()
    turns = gain * np.sign(u - v)[range(3), v.argmax(axis=1)]
    value = (
        (h.hope + h.spread * z1) * u.max(axis=1)
        + (h.opening * (1 - e) + h.teaching + h.teaching_spread * z2) * np.diag(u + v) / 2
        + (h.fairness + h.fairness_spread * z2) * g * turns
        - h.response * (1 + h.sharpening * e) * regret @ beliefs
        - h.inertia * (np.arange(3) != a)
    )
    assert chances == pytest.approx((1 - h.lapse) * special.softmax(value) + h.lapse / 3)


@pytest.mark.parametrize("rounds", [3, 5, 9])
def test_the_pattern_recognisers_prediction(rounds):
    game = forms.order_statistic(lowest=0, highest=1, benefit=1, cost=0.5, continuous=True)
    game, h = game_of(game), np.random.default_rng(rounds).random((rounds, 2))
    agent, found = Agent(pattern.Pattern(), 1, 1), []
    for number, (own, other) in enumerate(h, 1):
        agent.learn(ended(game._replace(round=number), own, [other]))
    for length in range(1, max(min(3, rounds - 3), 1) + 1):
        ends = np.arange(length - 1, rounds - 1)
        d = np.array([np.linalg.norm(h[-length:] - h[t + 1 - length : t + 1]) for t in ends])
        nearest = np.argsort(d)[:3]
        followed = h[ends[nearest] + 1]
        spread = np.linalg.norm(followed - followed.mean(axis=0), axis=1).sum()
        found.append((round(spread, 9), length, special.softmax(-d[nearest]) @ followed[:, 1]))
    assert agent._mind.state.prediction == pytest.approx(min(found)[2])


def test_the_examples_for_ewa_and_fictitious_play():
    stag = [after("ewa", STAG_HUNT, history)[2][0] for history in ([], [(2, 1)])]
    assert stag == pytest.approx([0.27, 0.21], abs=0.005)
    agent, choices = Agent(learner_for("fictitious", STAG_HUNT), 1, 1), []
    for round, other in enumerate([1, 1, 1, 2, 2], 1):
        agent.learn(ended(STAG_HUNT._replace(round=round), 1, [other]))
        choices.append(agent.answer(asked(STAG_HUNT._replace(round=round + 1))))
    assert choices[3:] == [1, 2]


def test_the_examples_for_the_papers_learners():
    mind = SimpleNamespace(state=SimpleNamespace(confidence=10))
    pattern.update_confidence(pattern.Pattern(), mind, 0.05)
    assert mind.state.confidence == pytest.approx(15.4, abs=0.05)
    p = hmm_bayes.predict(hmm_bayes.BayesMaximising(), np.array([0]))
    assert [12 * expected_payoff(BATTLE, own, p) for own in (1, 2)] == pytest.approx([7, 10])


def test_the_examples_for_the_earlier_forms():
    learner, mind, _ = after("humanlike_effort:spread=0", EFFORT, [])
    assert effort.intention(learner, EFFORT, mind)[0] == pytest.approx(0.809, abs=5e-4)
    learner, mind, _ = after("humanlike_effort:spread=0", EFFORT, [(6, 4)])
    state, aim = mind.state, effort.intention(learner, EFFORT, mind)[0]
    figures = state.boldness, state.prediction, state.doubt, aim
    assert figures == pytest.approx((0.024, 0.576, 0.825, 0.681), abs=5e-4)
    assert effort.probability_of_teaching(learner, EFFORT, mind) == pytest.approx(0.22, abs=0.005)
    average = battle.HumanlikeBattle(spread=0, fairness_spread=0, lapse=0)
    insists = [after(average, BATTLE, history)[2][1] for history in ([], [(1, 1)], [(2, 2)])]
    assert insists == pytest.approx([0.83, 0.92, 0.66], abs=0.005)
