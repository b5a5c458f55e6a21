"""Andalman and Kemp 2004: predict by integrating over all two-state hidden Markov models."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from agents.games import Game, Sizes
from agents.hmm import HiddenMarkov, forget, likelier_move, match, maximise, remember, window
from agents.kernels import Floats, Ints, Record, allocating_kernel, kernel, record
from agents.learner import Steps, parameter
from agents.randomness import Stream


class BayesMind(NamedTuple):
    state: Record
    moves: Ints


@dataclass(frozen=True, kw_only=True)
class Bayes(HiddenMarkov):
    plain_microseconds = 2000

    """Each state has its own move. Large `own_move` and `switch` priors favour alternation."""

    memory: int = parameter(7, 1, 30, "How many of the opponent's moves are remembered")
    own_move: float = parameter(1.0, 0.01, 1e6, "Beta prior: a state plays its own move (alpha)")
    other_move: float = parameter(1.0, 0.01, 1e6, "Beta prior: a state plays the other move (beta)")
    stay: float = parameter(1.0, 0.01, 1e6, "Beta prior: a state is kept")
    switch: float = parameter(1.0, 0.01, 1e6, "Beta prior: the state changes")

    def blank_mind(self, sizes: Sizes) -> BayesMind:
        return BayesMind(record(prediction=float, rounds=int), np.zeros(sizes.rounds, np.int64))


@dataclass(frozen=True, kw_only=True)
class BayesMaximising(Bayes):
    """Integrates over the opponent's possible models, and plays a best response."""

    name = "hmm_bayes_max"

    def steps(self) -> Steps:
        return Steps(choose_maximising, remember, forget, expect=guess)


@dataclass(frozen=True, kw_only=True)
class BayesMatching(Bayes):
    """Integrates over the opponent's possible models, and matches expected payoffs."""

    name = "hmm_bayes_match"

    def steps(self) -> Steps:
        return Steps(choose_matching, remember, forget, expect=guess)


@kernel
def probability_of_switch(learner: Bayes, switches: int, visits: int) -> float:
    """The posterior probability of leaving the current state, now on its visit number `visits`."""
    left = switches // 2  # switches alternate, so half of them left this state
    return (left + learner.switch) / (visits - 1 + learner.switch + learner.stay)


@kernel
def probability_of_move(learner: Bayes, state: int, move: int, visits: int, ones: int) -> float:
    """The posterior for `move` from a state that played move 1 on `ones` of its visits."""
    times = ones if move == 0 else visits - ones
    prior = learner.own_move if move == state else learner.other_move
    return (times + prior) / (visits + learner.own_move + learner.other_move)


@allocating_kernel
def predict(learner: Bayes, moves: Ints) -> float:
    """The exact probability that the next move is 1.

    Paths of hidden states with the same counts are equally likely, so the sum over paths runs
    over counts: the first state, the switches, the visits to state 0 and the 1s played there.
    """
    length = len(moves)
    if length == 0:
        return 0.5
    weights = np.zeros((2, length + 1, length + 2, length + 2))
    for first in range(2):
        visits = 1 - first
        probability = probability_of_move(learner, first, moves[0], 0, 0)
        weights[first, 0, visits, visits * (1 - moves[0])] = probability
    all_ones, before, after = 1 - moves[0], 0.0, 0.0
    for seen in range(1, length + 1):
        move = moves[seen] if seen < length else 0
        before, after = extend_paths(learner, weights, seen, all_ones, move)
        all_ones += 1 - move
    return after / before


@kernel
def extend_paths(
    learner: Bayes, weights: Floats, seen: int, all_ones: int, move: int
) -> tuple[float, float]:
    """Add `move` to every path of `seen` moves, and return their total weight before and after.

    Counts only grow, so going from high counts to low lets the table be updated in place.
    """
    before = after = 0.0
    for first in range(2):
        for switches in range(seen - 1, -1, -1):
            state = (first + switches) % 2
            for visits in range(seen, -1, -1):
                for ones in range(min(visits, all_ones), -1, -1):
                    weight = weights[first, switches, visits, ones]
                    if weight == 0.0:
                        continue
                    weights[first, switches, visits, ones] = 0.0
                    leave = probability_of_switch(
                        learner, switches, seen - visits if state else visits
                    )
                    to_0 = leave if state else 1.0 - leave
                    via_0 = weight * to_0 * probability_of_move(learner, 0, move, visits, ones)
                    via_1 = weight * (1.0 - to_0)
                    via_1 *= probability_of_move(learner, 1, move, seen - visits, all_ones - ones)
                    weights[first, switches + state, visits + 1, ones + 1 - move] += via_0
                    weights[first, switches + 1 - state, visits, ones] += via_1
                    before += weight
                    after += via_0 + via_1
    return before, after


@kernel
def choose_maximising(learner: Bayes, game: Game, mind: BayesMind, stream: Stream) -> float:
    mind.state.prediction = predict(learner, mind.moves[window(learner, mind)])
    return maximise(game, mind.state.prediction)


@kernel
def choose_matching(learner: Bayes, game: Game, mind: BayesMind, stream: Stream) -> float:
    mind.state.prediction = predict(learner, mind.moves[window(learner, mind)])
    return match(game, mind.state.prediction, stream)


@kernel
def guess(learner: Bayes, game: Game, mind: BayesMind, stream: Stream) -> float:
    return likelier_move(game, predict(learner, mind.moves[window(learner, mind)]))
