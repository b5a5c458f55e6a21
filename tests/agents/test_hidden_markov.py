"""Andalman and Kemp's learners against exact values, their Table 2, and independent figures."""

import itertools
import math
from fractions import Fraction

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.special import betaln

import coordlab
from agents import hmm, hmm_bayes, hmm_em

GAME = coordlab.load_design("battle_of_sexes").rules


def coded(history):
    return np.array([int(move) - 1 for move in history], np.int64)


@pytest.mark.parametrize(
    ("history", "probability"),
    [
        ("", "1/2"),
        ("12", "1/2"),
        ("1", "7/12"),
        ("11", "2/3"),
        ("121", "239/450"),
        ("2122", "1352/3585"),
        ("1212121", "29254/65975"),
        ("1111111", "1156569/1402960"),
    ],
)
def test_bayes_gives_the_exact_probability_of_move_1(history, probability):
    ours = hmm_bayes.predict(hmm_bayes.BayesMaximising(), coded(history))
    assert ours == pytest.approx(float(Fraction(probability)), abs=1e-14)


def sum_over_paths(prior, moves):
    """The paper's equation 2, path by path."""
    total = 0.0
    for path in itertools.product((0, 1), repeat=len(moves)):
        log = 0.0
        for state in (0, 1):
            played = [move for move, at in zip(moves, path, strict=True) if at == state]
            nexts = [to for at, to in itertools.pairwise(path) if at == state]
            for seen, a, b in (
                (played, prior.own_move, prior.other_move),
                (nexts, prior.stay, prior.switch),
            ):
                log += betaln(a + seen.count(state), b + seen.count(1 - state)) - betaln(a, b)
        total += math.exp(log)
    return total


@given(st.lists(st.integers(0, 1), min_size=1, max_size=5), st.tuples(*[st.floats(0.1, 50)] * 4))
def test_bayes_equals_the_papers_sum_for_any_prior(moves, weights):
    names = ("own_move", "other_move", "stay", "switch")
    prior = hmm_bayes.BayesMaximising(**dict(zip(names, weights, strict=True)))
    expected = sum_over_paths(prior, [*moves, 0]) / sum_over_paths(prior, moves)
    assert hmm_bayes.predict(prior, np.array(moves)) == pytest.approx(expected, rel=1e-9)


def findings(mind):
    """The lone model's log likelihood, and its probability of move 1 next."""
    (model,), (forward,) = mind.models, mind.forward
    return hmm_em.log_likelihood(model), hmm_em.probability_of_1(model, forward, len(forward))


@pytest.mark.parametrize(
    ("transitions", "emissions", "log_likelihood", "probability"),
    [
        ([[0, 1], [0.67, 0.33]], [[0.74, 0.26], [0, 1]], -1.386365, 0.3245),
        ([[0, 1], [0.5, 0.5]], [[1, 0], [0, 1]], -1.386294, 0.5),
    ],
)
def test_the_papers_table_2(transitions, emissions, log_likelihood, probability):
    ours = findings(hmm_em.given_model([0, 1], transitions, emissions, coded("2122")))
    assert ours == (pytest.approx(log_likelihood, abs=1e-6), pytest.approx(probability, abs=1e-4))


def test_em_from_a_given_start():
    moves = coded("2122")
    mind = hmm_em.given_model([0.6, 0.4], [[0.7, 0.3], [0.4, 0.6]], [[0.2, 0.8], [0.9, 0.1]], moves)
    hmm_em.fit(hmm_em.EmMaximising(), mind, moves)
    assert findings(mind) == pytest.approx((-1.3863, 0.4262), abs=5e-5)


@given(st.lists(st.integers(0, 1), min_size=1, max_size=7), st.integers(0, 2**32))
def test_no_em_iteration_lowers_the_likelihood(moves, seed):
    rows, fits = np.random.default_rng(seed).dirichlet([1, 1], 5), []
    mind = hmm_em.given_model(rows[0], rows[1:3], rows[3:], np.array(moves))
    for _ in range(5):
        fits.append(findings(mind)[0])
        hmm_em.fit(hmm_em.EmMaximising(iterations=1), mind, np.array(moves))
    assert np.diff(fits).min() > -1e-12


def test_an_exact_tie_goes_to_the_favourite():
    after_two_1s = hmm_bayes.predict(hmm_bayes.BayesMaximising(), coded("11"))
    assert hmm.maximise(GAME, after_two_1s) == 2
    assert hmm.maximise(GAME.for_seat(2), 1 - after_two_1s) == 1
    assert hmm.maximise(GAME, after_two_1s + 1e-9) == 1


def closing(*agents, runs=1000):
    """Actions and payoffs in the last 20 of 50 rounds, as [run, round, seat]."""
    table = coordlab.simulate("battle_of_sexes", agents, runs=runs, seed=1, rounds=50)
    return (table[name].to_numpy().reshape(runs, 50, 2)[:, 30:] for name in ("action", "payoff"))


@pytest.mark.parametrize(
    ("agent", "alternates", "settles", "reward"),
    [
        ("hmm_em_max", (0.36, 0.49), (0.42, 0.55), (1.40, 1.47)),
        ("hmm_em_match", (0.06, 0.14), (0.63, 0.75), (1.34, 1.42)),
        ("hmm_bayes_max", (0, 0), (0, 0), (0, 0)),
        ("hmm_bayes_match", (0, 0), (0, 0), (0.733, 0.781)),
    ],
)
def test_self_play(agent, alternates, settles, reward):
    actions, payoffs = closing(agent)
    met, changes = (payoffs > 0).all(axis=(1, 2)), np.diff(actions[..., 0]) != 0
    assert alternates[0] <= (met & changes.all(axis=1)).mean() <= alternates[1]
    assert settles[0] <= (met & ~changes.any(axis=1)).mean() <= settles[1]
    assert reward[0] <= payoffs.mean() <= reward[1]


@pytest.mark.parametrize(
    ("agent", "rewards"),
    [
        ("hmm_em_max", [1.5, 2, 1, 0.870, 0.711]),
        ("hmm_em_match", [1.499, 2, 1, 0.805, 0.678]),
        ("hmm_bayes_max", [1, 2, 1, 0.965, 0.635]),
        ("hmm_bayes_match", [0.902, 1.805, 0.702, 0.830, 0.615]),
    ],
)
def test_rewards_against_scripted_opponents(agent, rewards):
    opponents = ["alternate", "constant:action=2", "constant:action=1", "random", "random:lean=0.6"]
    ours = [list(closing(agent, other, runs=400))[1][..., 0].mean() for other in opponents]
    assert ours == pytest.approx(rewards, abs=0.04)


def test_the_maximising_bayesian_follows_an_alternator_from_memory_11():
    for memory in range(7, 15):
        _, payoffs = closing(f"hmm_bayes_max:memory={memory}", "alternate", runs=1)
        assert (payoffs > 0).all() == (memory >= 11)
