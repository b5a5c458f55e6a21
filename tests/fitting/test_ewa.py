"""EWA's special cases, against reinforcement and belief learning written out from scratch."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.special import softmax

import coordlab
from agents import ewa
from agents.games import Sizes
from agents.situations import observe
from tests.agents.seats import ended

GAME = coordlab.load_design("van_huyck", group_size=3, feedback="all").rules
EFFORTS = np.arange(1, 8)
# [own, lowest other], from the worst payoff, 0.1, to the best, 1.3.
PAYOFFS = (0.6 + 0.2 * np.minimum.outer(EFFORTS, EFFORTS) - 0.1 * EFFORTS[:, None] - 0.1) / 1.2

histories = st.lists(st.tuples(*[st.integers(1, 7)] * 3), min_size=1, max_size=12)
shares = st.floats(0, 1)


def probabilities(history, game=GAME, **parameters):
    learner = ewa.Ewa(**parameters)
    mind = learner.blank_mind(Sizes.of([game], len(history)))
    ewa.begin(learner, game, mind, None)
    for own, *others in history:
        result = ended(game, own, others)
        observe(result, result.space.situation)
        ewa.learn(learner, result, mind, None, own, result.space.situation)
    return [ewa.choice_probability(learner, game, mind, cell) for cell in range(game.levels)]


@given(histories, shares)
def test_without_forgone_payoffs_it_is_cumulative_reinforcement(history, phi):
    strength = PAYOFFS.mean(axis=1)
    for own, *others in history:
        strength *= phi
        strength[own - 1] += PAYOFFS[own - 1, min(others) - 1]
    ours = probabilities(history, delta=0, rho=0, experience=1, phi=phi, sensitivity=2)
    assert ours == pytest.approx(softmax(2 * strength))


@given(histories, shares, st.floats(0, 10))
def test_with_them_in_full_it_is_weighted_fictitious_play(history, phi, experience):
    seen = np.full(7, experience / 7)
    for _, *others in history:
        seen *= phi
        seen[min(others) - 1] += 1
    ours = probabilities(history, delta=1, rho=phi, phi=phi, experience=experience, sensitivity=5)
    assert ours == pytest.approx(softmax(5 * PAYOFFS @ seen / seen.sum()))


@given(histories)
def test_with_no_memory_it_is_cournots_best_reply(history):
    ours = probabilities(history, delta=1, rho=0, phi=0, sensitivity=1000)
    assert ours[min(history[-1][1:]) - 1] == pytest.approx(1)


def test_one_round_by_hand():
    # Payoffs over the best: 1/2 for meeting at 1, 1 for meeting at 2. So attractions start at 1/4
    # and 1/2, N goes from 2 to 2, and they become (.8*2/4 + .5/2)/2 and (.8*2/2 + 0)/2.
    game = coordlab.load_design("battle_of_sexes").rules
    ours = probabilities([(2, 1)], game, delta=0.5, phi=0.8, rho=0.5, experience=2, sensitivity=10)
    assert ours == pytest.approx(softmax([3.25, 4.0]))
