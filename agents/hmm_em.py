"""Andalman and Kemp 2004: predict from one hidden Markov model, fitted by EM.

The fits from all random starts advance together, so that a processor can overlap their steps.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from agents.games import Game, Sizes
from agents.hmm import HiddenMarkov, forget, likelier_move, match, maximise, remember, window
from agents.kernels import Floats, Ints, Record, kernel, record
from agents.learner import Steps, parameter
from agents.randomness import Stream, uniform

_TIE = 1e-12


class EmMind(NamedTuple):
    state: Record
    moves: Ints
    models: NDArray[np.void]  # [restart]: records
    forward: Floats  # [restart, time, state]: the probability of each state given the moves so far
    scale: Floats  # [restart, time]: one over the probability of that move given the earlier ones


@dataclass(frozen=True, kw_only=True)
class Em(HiddenMarkov):
    plain_microseconds = 6000

    memory: int = parameter(7, 1, 100, "How many of the opponent's moves are remembered")
    restarts: int = parameter(5, 1, 100, "Random starts, of which the likeliest fit is kept")
    states: int = parameter(2, 1, 8, "Hidden states in the model of the opponent")
    iterations: int = parameter(10, 1, 1000, "Most EM iterations from each start")
    tolerance: float = parameter(1e-4, 0, 1, "Relative change in log likelihood that ends a fit")

    def blank_mind(self, sizes: Sizes) -> EmMind:
        n = self.states
        model = record(
            # The paper's p, T and O.
            start=(float, (n,)),
            transitions=(float, (n, n)),
            emissions=(float, (n, 2)),
            # Its fit.
            likelihood=float,
            last_log_likelihood=float,
            converged=bool,
            backward=(float, (2, n)),  # at even and at odd times
            transition_counts=(float, (n, n)),
            emission_counts=(float, (n, 2)),
        )
        return EmMind(
            state=record(prediction=float, rounds=int),
            moves=np.zeros(sizes.rounds, np.int64),
            models=np.zeros(self.restarts, model.dtype),
            forward=np.zeros((self.restarts, self.memory, n)),
            scale=np.zeros((self.restarts, self.memory)),
        )


@dataclass(frozen=True, kw_only=True)
class EmMaximising(Em):
    """Fits one model of the opponent, and plays a best response."""

    name = "hmm_em_max"

    def steps(self) -> Steps:
        return Steps(choose_maximising, remember, forget, expect=guess)


@dataclass(frozen=True, kw_only=True)
class EmMatching(Em):
    """Fits one model of the opponent, and matches expected payoffs."""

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
def draw_model(model: Record, stream: Stream) -> None:
    draw_probabilities(model.start, stream)
    for state in range(len(model.start)):
        draw_probabilities(model.transitions[state], stream)
        draw_probabilities(model.emissions[state], stream)


@kernel
def probability_of_state(model: Record, forward: Floats, time: int, state: int) -> float:
    """The probability of being in `state` at `time`, given the moves before it."""
    if time == 0:
        return model.start[state]
    transitions, probability = model.transitions, 0.0
    for previous in range(len(transitions)):
        probability += forward[time - 1, previous] * transitions[previous, state]
    return probability


@kernel
def step_forward(model: Record, forward: Floats, scale: Floats, time: int, move: int) -> None:
    states, total = len(model.start), 0.0
    for state in range(states):
        probability = probability_of_state(model, forward, time, state)
        forward[time, state] = probability * model.emissions[state, move]
        total += forward[time, state]
    scale[time] = 1.0 / total
    for state in range(states):
        forward[time, state] *= scale[time]
    model.likelihood = model.likelihood * total if time else total


@kernel
def forward_pass(mind: EmMind, moves: Ints) -> None:
    """Find each model's likelihood."""
    for time in range(len(moves)):
        for restart, model in enumerate(mind.models):
            step_forward(model, mind.forward[restart], mind.scale[restart], time, moves[time])


@kernel
def log_likelihood(model: Record) -> float:
    return math.log(max(model.likelihood, 1e-300))


@kernel
def start_counts(model: Record, forward: Floats, moves: Ints) -> None:
    last = len(moves) - 1
    for state in range(len(model.start)):
        model.backward[last % 2, state] = 1.0
        model.emission_counts[state, moves[last]] = forward[last, state]
        model.emission_counts[state, 1 - moves[last]] = 0.0
        for following in range(len(model.start)):
            model.transition_counts[state, following] = 0.0


@kernel
def step_back(model: Record, forward: Floats, scale: Floats, time: int, moves: Ints) -> None:
    now, later = model.backward[time % 2], model.backward[1 - time % 2]
    transitions, emissions, counts = model.transitions, model.emissions, model.transition_counts
    move, next_move = moves[time], moves[time + 1]
    for state in range(len(now)):
        total = 0.0
        for following in range(len(now)):
            onward = transitions[state, following] * later[following]
            onward *= emissions[following, next_move] * scale[time + 1]
            counts[state, following] += forward[time, state] * onward
            total += onward
        now[state] = total
        model.emission_counts[state, move] += forward[time, state] * total


@kernel
def backward_pass(mind: EmMind, moves: Ints) -> None:
    """Count each model's expected transitions and emissions."""
    for restart, model in enumerate(mind.models):
        start_counts(model, mind.forward[restart], moves)
    for time in range(len(moves) - 2, -1, -1):
        for restart, model in enumerate(mind.models):
            step_back(model, mind.forward[restart], mind.scale[restart], time, moves)


@kernel
def re_estimate(model: Record, forward: Floats) -> None:
    for state in range(len(model.start)):
        model.start[state] = forward[0, state] * model.backward[0, state]
        normalise(model.transition_counts[state], model.transitions[state])
        normalise(model.emission_counts[state], model.emissions[state])


@kernel
def check_convergence(learner: Em, model: Record) -> None:
    current = log_likelihood(model)
    change, model.last_log_likelihood = abs(current - model.last_log_likelihood), current
    model.converged = change < learner.tolerance * (_TIE - current)


@kernel
def fit(learner: Em, mind: EmMind, moves: Ints) -> None:
    """Improve each model until it converges."""
    for model in mind.models:
        model.last_log_likelihood, model.converged = -np.inf, False
    forward_pass(mind, moves)
    for _ in range(learner.iterations):
        backward_pass(mind, moves)
        done = True
        for restart, model in enumerate(mind.models):
            if not model.converged:
                re_estimate(model, mind.forward[restart])
                check_convergence(learner, model)
                done &= model.converged
        forward_pass(mind, moves)
        if done:
            break


@kernel
def probability_of_1(model: Record, forward: Floats, seen: int) -> float:
    """What a model predicts after a forward pass over `seen` moves."""
    probability = 0.0
    for state in range(len(model.start)):
        probability += probability_of_state(model, forward, seen, state) * model.emissions[state, 0]
    return probability


@kernel
def predict(learner: Em, mind: EmMind, moves: Ints, stream: Stream) -> float:
    """The probability of move 1 under the likeliest of several fits. A tie goes to the earliest."""
    if len(moves) == 0:
        return 0.5
    for model in mind.models:
        draw_model(model, stream)
    fit(learner, mind, moves)
    best, prediction = -np.inf, 0.5
    for restart, model in enumerate(mind.models):
        if log_likelihood(model) > best + _TIE:
            best = log_likelihood(model)
            prediction = probability_of_1(model, mind.forward[restart], len(moves))
    return prediction


def given_model(
    start: Sequence[float], transitions: ArrayLike, emissions: ArrayLike, moves: Ints
) -> EmMind:
    """A mind with one model, after a forward pass over `moves`."""
    mind = Em(states=len(start), restarts=1, memory=len(moves)).blank_mind(Sizes(rounds=1))
    (model,) = mind.models
    model.start, model.transitions, model.emissions = start, transitions, emissions
    forward_pass(mind, moves)
    return mind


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
