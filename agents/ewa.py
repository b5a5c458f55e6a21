"""Experience-weighted attraction (Camerer and Ho 1999).

With delta=0, rho=0 and experience=1 it is cumulative reinforcement. With delta=1 and rho=phi it is
belief learning: Cournot's best reply at 0, fictitious play at 1. Payoffs are rescaled so that the
game's worst is 0 and its best 1, and so one set of parameters serves any currency.
"""

import math
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from agents.cells import action_in, cell_count, cell_of
from agents.chance import Stream, uniform
from agents.games import MIN_EFFORT, Game, favourite, lowest_of, payoff, to_unit
from agents.kernels import Floats, Record, kernel, record
from agents.learner import Learner, Steps, parameter


class Mind(NamedTuple):
    state: Record
    # By cell, counted from the action that this seat would least like to meet at.
    attractions: Floats
    chances: Floats


@dataclass(frozen=True, kw_only=True)
class Ewa(Learner):
    """Is drawn to actions by what they earned, and by what they would have earned."""

    name = "ewa"

    delta: float = parameter(0.6, 0, 1, "Weight of forgone payoffs")
    phi: float = parameter(0.8, 0, 1, "Share of an attraction that lasts a round")
    rho: float = parameter(0.5, 0, 1, "Share of the experience weight that lasts a round")
    experience: float = parameter(1.0, 0, 100, "Rounds that the first attractions count as (N0)")
    sensitivity: float = parameter(8.0, 0, 1000, "Precision of the logit choice (lambda)")
    optimism: float = parameter(
        0.0, -1, 1, "Tilt of the first attractions to the top effort or one's favourite"
    )

    def blank_mind(self, game: Game) -> Mind:
        return Mind(
            record(experience=float), np.zeros(cell_count(game)), np.zeros(cell_count(game))
        )

    def steps(self) -> Steps:
        return Steps(choose, learn, begin)


@kernel
def slot(game: Game, cell: int) -> int:
    """Where a cell's attraction is kept, so that "my favourite" survives a change of seat."""
    if game.kind == MIN_EFFORT or to_unit(game, favourite(game, game.seat)) > 0.5:
        return cell
    return cell_count(game) - 1 - cell


@kernel
def scaled_payoff(game: Game, cell: int, other: float) -> float:
    worst, best = game.miss, game.high
    if game.kind == MIN_EFFORT:
        worst = payoff(game, 1, game.highest, game.lowest)
        best = payoff(game, 1, game.highest, game.highest)
        best = max(best, payoff(game, 1, game.lowest, game.lowest))
    return (payoff(game, game.seat, action_in(game, cell), other) - worst) / (best - worst)


@kernel
def begin(learner: Ewa, game: Game, mind: Mind, stream: Stream) -> None:
    """First attractions are the payoffs against one other who plays at random, plus the tilt."""
    cells = cell_count(game)
    mind.state.experience = learner.experience
    for cell in range(cells):
        total = 0.0
        for other in range(cells):
            total += scaled_payoff(game, cell, action_in(game, other))
        place = slot(game, cell)
        mind.attractions[place] = total / cells + learner.optimism * place / (cells - 1)
    set_chances(learner, mind)


@kernel
def set_chances(learner: Ewa, mind: Mind) -> None:
    strongest, total = -np.inf, 0.0
    for attraction in mind.attractions:
        strongest = max(strongest, attraction)
    for place in range(len(mind.chances)):
        mind.chances[place] = math.exp(learner.sensitivity * (mind.attractions[place] - strongest))
        total += mind.chances[place]
    for place in range(len(mind.chances)):
        mind.chances[place] /= total


@kernel
def chance(learner: Ewa, game: Game, mind: Mind, cell: int) -> float:
    """The chance that `choose` picks the action in `cell`."""
    return mind.chances[slot(game, cell)]


@kernel
def choose(learner: Ewa, game: Game, mind: Mind, stream: Stream) -> float:
    left = uniform(stream)
    for cell in range(cell_count(game) - 1):
        left -= chance(learner, game, mind, cell)
        if left < 0.0:
            return action_in(game, cell)
    return game.highest


@kernel
def learn(learner: Ewa, game: Game, mind: Mind, stream: Stream, own: float, others: Floats) -> None:
    before, played, other = mind.state.experience, cell_of(game, own), lowest_of(others)
    mind.state.experience = learner.rho * before + 1.0
    for cell in range(cell_count(game)):
        earned = (1.0 if cell == played else learner.delta) * scaled_payoff(game, cell, other)
        kept = learner.phi * before * mind.attractions[slot(game, cell)]
        mind.attractions[slot(game, cell)] = (kept + earned) / mind.state.experience
    set_chances(learner, mind)
