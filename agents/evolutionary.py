"""Individual evolutionary learning (Arifovic and Ledyard 2005), as in Myung and Romero, A.2."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from agents.chance import Stream, integer, normal, uniform
from agents.games import Game, from_unit, lowest_of, nearest_action, payoff, tie_margin
from agents.kernels import Floats, Record, kernel, record
from agents.learner import Learner, Steps, parameter


class Mind(NamedTuple):
    state: Record
    candidates: Floats  # points of [0, 1]
    forgone: Floats  # what each would have earned last round
    rivals: Floats  # the candidates as they entered this round's tournaments
    rivals_forgone: Floats


@dataclass(frozen=True, kw_only=True)
class Evolutionary(Learner):
    """Keeps a pool of candidate actions, and breeds those that would have paid last round."""

    name = "evolutionary"
    candidates: int = parameter(50, 1, 1000, "Size of the pool (J)")
    experimentation: float = parameter(0.03, 0, 1, "Chance that a candidate is redrawn (rho)")
    spread: float = parameter(0.1, 0, 1, "Standard deviation of a redraw, as a share of the range")

    def blank_mind(self, game: Game) -> Mind:
        return Mind(record(unused=int), *np.zeros((4, self.candidates)))

    def steps(self) -> Steps:
        return Steps(choose, learn, begin)


@kernel
def begin(learner: Evolutionary, game: Game, mind: Mind, stream: Stream) -> None:
    for index in range(learner.candidates):
        mind.candidates[index], mind.forgone[index] = uniform(stream), 0.0


@kernel
def choose(learner: Evolutionary, game: Game, mind: Mind, stream: Stream) -> float:
    """Select in proportion to forgone payoff, shifted up where the lowest is negative."""
    shift, total = max(0.0, -lowest_of(mind.forgone)), 0.0
    for index in range(learner.candidates):
        total += mind.forgone[index] + shift
    if total <= tie_margin(game):
        return nearest_action(game, mind.candidates[integer(stream, learner.candidates)])
    left = uniform(stream) * total
    for index in range(learner.candidates):
        left -= mind.forgone[index] + shift
        if left < 0.0:
            break
    return nearest_action(game, mind.candidates[index])


@kernel
def experiment(learner: Evolutionary, point: float, stream: Stream) -> float:
    """Now and then redraw a candidate from a normal around it, cut off at 0 and 1."""
    if uniform(stream) >= learner.experimentation:
        return point
    while True:
        redrawn = point + learner.spread * normal(stream)
        if 0.0 <= redrawn <= 1.0:
            return redrawn


@kernel
def replicate(learner: Evolutionary, game: Game, mind: Mind, stream: Stream) -> None:
    """Fill the pool with the winners of random pairs. A tie goes to the first drawn."""
    margin = tie_margin(game)
    for index in range(learner.candidates):
        first, second = integer(stream, learner.candidates), integer(stream, learner.candidates)
        beaten = mind.rivals_forgone[second] > mind.rivals_forgone[first] + margin
        winner = second if beaten else first
        mind.candidates[index] = mind.rivals[winner]
        mind.forgone[index] = mind.rivals_forgone[winner]


@kernel
def learn(
    learner: Evolutionary, game: Game, mind: Mind, stream: Stream, own: float, others: Floats
) -> None:
    other = lowest_of(others)
    for index in range(learner.candidates):
        point = experiment(learner, mind.candidates[index], stream)
        mind.rivals[index] = point
        mind.rivals_forgone[index] = payoff(game, game.seat, from_unit(game, point), other)
    replicate(learner, game, mind, stream)
