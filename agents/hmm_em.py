"""Andalman and Kemp 2004: predict from one hidden Markov model, fitted by EM."""

import math
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from agents.games import Game
from agents.hmm import HiddenMarkov, forget, likelier_move, match, maximise, remember, window
from agents.kernels import Floats, Ints, Record, kernel, record
from agents.learner import Steps, parameter
from agents.randomness import Stream, uniform

_TIE = 1e-12


class EmMind(NamedTuple):
    state: Record
    moves: Ints
    # The model being fitted: the paper's p, T and O.
    start: Floats
    transitions: Floats
    emissions: Floats
    # Working space for one iteration.
    forward: Floats  # [time, state]: the probability of each state given the moves so far
    backward: Floats
    surprise: Floats  # [time]: one over the probability of that move given the earlier ones
    transition_counts: Floats
    emission_counts: Floats


@dataclass(frozen=True, kw_only=True)
class Em(HiddenMarkov):
    memory: int = parameter(7, 1, 100, "How many of the opponent's moves are remembered")
    restarts: int = parameter(5, 1, 100, "Random starts, of which the likeliest fit is kept")
    states: int = parameter(2, 1, 8, "Hidden states in the model of the opponent")
    iterations: int = parameter(10, 1, 1000, "Most EM iterations from each start")
    tolerance: float = parameter(1e-4, 0, 1, "Relative change in log likelihood that ends a fit")

    def blank_mind(self, game: Game) -> EmMind:
        n, zeros = self.states, np.zeros
        return EmMind(
            state=record(prediction=float, rounds=int),
            moves=zeros(game.rounds, np.int64),
            start=zeros(n),
            transitions=zeros((n, n)),
            emissions=zeros((n, 2)),
            forward=zeros((self.memory, n)),
            backward=zeros((self.memory, n)),
            surprise=zeros(self.memory),
            transition_counts=zeros((n, n)),
            emission_counts=zeros((n, 2)),
        )


@dataclass(frozen=True, kw_only=True)
class EmMaximising(Em):
    """Jumps to one model of the opponent, and plays a best response."""

    name = "hmm_em_max"

    def steps(self) -> Steps:
        return Steps(choose_maximising, remember, forget, expect=guess)


@dataclass(frozen=True, kw_only=True)
class EmMatching(Em):
    """Jumps to one model of the opponent, and matches expected payoffs."""

    name = "hmm_em_match"

    def steps(self) -> Steps:
        return Steps(choose_matching, remember, forget, expect=guess)


@kernel
def normalise(counts: Floats, probabilities: Floats) -> None:
    """Turn counts into probabilities. Without counts the probabilities keep their values."""
    total = 0.0
    for index in range(len(counts)):
        total += counts[index]
    if total > 0.0:
        for index in range(len(counts)):
            probabilities[index] = counts[index] / total


@kernel
def draw_probabilities(probabilities: Floats, stream: Stream) -> None:
    for index in range(len(probabilities)):
        probabilities[index] = 1.0 - uniform(stream)
    normalise(probabilities, probabilities)


@kernel
def draw_model(mind: EmMind, stream: Stream) -> None:
    draw_probabilities(mind.start, stream)
    for state in range(len(mind.start)):
        draw_probabilities(mind.transitions[state], stream)
        draw_probabilities(mind.emissions[state], stream)


@kernel
def probability_of_state(mind: EmMind, time: int, state: int) -> float:
    """The probability of being in `state` at `time`, given the moves before it."""
    if time == 0:
        return mind.start[state]
    probability = 0.0
    for previous in range(len(mind.start)):
        probability += mind.forward[time - 1, previous] * mind.transitions[previous, state]
    return probability


@kernel
def log_likelihood(mind: EmMind, moves: Ints) -> float:
    """The forward pass."""
    likelihood = 1.0
    for time in range(len(moves)):
        total = 0.0
        for state in range(len(mind.start)):
            probability = (
                probability_of_state(mind, time, state) * mind.emissions[state, moves[time]]
            )
            mind.forward[time, state] = probability
            total += probability
        mind.surprise[time] = 1.0 / total
        for state in range(len(mind.start)):
            mind.forward[time, state] *= mind.surprise[time]
        likelihood *= total
    return math.log(max(likelihood, 1e-300))


@kernel
def expect(mind: EmMind, moves: Ints) -> None:
    """The backward pass, which counts the expected transitions and emissions."""
    states, last = len(mind.start), len(moves) - 1
    for state in range(states):
        mind.backward[last, state] = 1.0
        mind.emission_counts[state, moves[last]] = mind.forward[last, state]
        mind.emission_counts[state, 1 - moves[last]] = 0.0
        for following in range(states):
            mind.transition_counts[state, following] = 0.0
    for time in range(last - 1, -1, -1):
        for state in range(states):
            total = 0.0
            for following in range(states):
                onward = mind.transitions[state, following] * mind.backward[time + 1, following]
                onward *= mind.emissions[following, moves[time + 1]] * mind.surprise[time + 1]
                mind.transition_counts[state, following] += mind.forward[time, state] * onward
                total += onward
            mind.backward[time, state] = total
            mind.emission_counts[state, moves[time]] += mind.forward[time, state] * total


@kernel
def re_estimate(mind: EmMind) -> None:
    for state in range(len(mind.start)):
        mind.start[state] = mind.forward[0, state] * mind.backward[0, state]
        normalise(mind.transition_counts[state], mind.transitions[state])
        normalise(mind.emission_counts[state], mind.emissions[state])


@kernel
def fit(learner: Em, mind: EmMind, moves: Ints) -> float:
    """Improve the model in `mind` until it converges, and return its log likelihood."""
    previous, current = -np.inf, log_likelihood(mind, moves)
    for _ in range(learner.iterations):
        expect(mind, moves)
        re_estimate(mind)
        converged = abs(current - previous) < learner.tolerance * (_TIE - current)
        previous, current = current, log_likelihood(mind, moves)
        if converged:
            break
    return current


@kernel
def probability_of_1(mind: EmMind, seen: int) -> float:
    """What the model predicts after a forward pass over `seen` moves."""
    probability = 0.0
    for state in range(len(mind.start)):
        probability += probability_of_state(mind, seen, state) * mind.emissions[state, 0]
    return probability


@kernel
def predict(learner: Em, mind: EmMind, moves: Ints, stream: Stream) -> float:
    """The probability of move 1 under the likeliest of several fits. A tie goes to the earliest."""
    best, prediction = -np.inf, 0.5
    for _ in range(learner.restarts if len(moves) else 0):
        draw_model(mind, stream)
        likelihood = fit(learner, mind, moves)
        if likelihood > best + _TIE:
            best, prediction = likelihood, probability_of_1(mind, len(moves))
    return prediction


@kernel
def choose_maximising(learner: Em, game: Game, mind: EmMind, stream: Stream) -> float:
    mind.state.prediction = predict(learner, mind, mind.moves[window(learner, mind)], stream)
    return maximise(game, mind.state.prediction)


@kernel
def choose_matching(learner: Em, game: Game, mind: EmMind, stream: Stream) -> float:
    mind.state.prediction = predict(learner, mind, mind.moves[window(learner, mind)], stream)
    return match(game, mind.state.prediction, stream)


@kernel
def guess(learner: Em, game: Game, mind: EmMind, stream: Stream) -> float:
    return likelier_move(game, predict(learner, mind, mind.moves[window(learner, mind)], stream))
