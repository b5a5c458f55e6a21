"""Individual evolutionary learning (Arifovic and Ledyard 2005), as in Myung and Romero, A.2."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from agents.cells import (
    nearest_action,
)
from agents.games import Game, Sizes, role
from agents.imagining import as_played
from agents.kernels import Floats, Record, kernel, lowest_of, record
from agents.learner import OneStageLearner, Steps, parameter
from agents.payoffs import (
    tie_margin,
    would_earn,
)
from agents.randomness import Stream, integer, normal, uniform
from agents.scripted import expect_a_repeat


class EvolutionaryMind(NamedTuple):
    state: Record
    candidates: Floats  # [role, candidate]: points of [0, 1]
    forgone: Floats  # [role, candidate]: what each would have earned last round
    last_seen: Floats  # [role]
    # Working space.
    rivals: Floats  # the candidates as they enter the tournaments
    values: Floats  # what each would earn against the latest actions or messages


@dataclass(frozen=True, kw_only=True)
class Evolutionary(OneStageLearner):
    """Keeps a pool of candidate actions, and copies those that would have paid most last round."""

    name = "evolutionary"
    plain_microseconds = 500
    candidates: int = parameter(50, 1, 1000, "Size of the pool (J)")
    experimentation: float = parameter(0.03, 0, 1, "Probability that a candidate is redrawn (rho)")
    spread: float = parameter(0.1, 0, 1, "Standard deviation of a redraw, as a share of the range")

    def blank_mind(self, sizes: Sizes) -> EvolutionaryMind:
        pools, space = np.zeros((2, sizes.roles, self.candidates)), np.zeros((2, self.candidates))
        return EvolutionaryMind(
            record(unused=int), pools[0], pools[1], np.zeros(sizes.roles), *space
        )

    def steps(self) -> Steps:
        return Steps(choose, learn, begin, reply=reply, expect=expect_a_repeat)


@kernel
def begin(learner: Evolutionary, game: Game, mind: EvolutionaryMind, stream: Stream) -> None:
    for side in range(game.terms.roles):
        mind.last_seen[side] = np.nan
        for index in range(learner.candidates):
            mind.candidates[side, index], mind.forgone[side, index] = uniform(stream), 0.0


@kernel
def select(game: Game, candidates: Floats, values: Floats, stream: Stream) -> float:
    """Draw in proportion to the values, shifted up where the lowest is negative."""
    shift, total = max(0.0, -lowest_of(values)), 0.0
    for index in range(len(values)):
        total += values[index] + shift
    if total <= tie_margin(game):
        return nearest_action(game, candidates[integer(stream, len(values))])
    left = uniform(stream) * total
    for index in range(len(values)):
        left -= values[index] + shift
        if left < 0.0:
            break
    return nearest_action(game, candidates[index])


@kernel
def choose(learner: Evolutionary, game: Game, mind: EvolutionaryMind, stream: Stream) -> float:
    return select(game, mind.candidates[role(game)], mind.forgone[role(game)], stream)


@kernel
def reply(
    learner: Evolutionary, game: Game, mind: EvolutionaryMind, stream: Stream, announced: Floats
) -> float:
    """Value the candidates against the messages, in place of the last round."""
    candidates = mind.candidates[role(game)]
    for index in range(learner.candidates):
        mind.values[index] = would_earn(game, as_played(game, candidates[index]), announced)
    return select(game, candidates, mind.values, stream)


@kernel
def experiment(learner: Evolutionary, point: float, stream: Stream) -> float:
    """Sometimes replace a candidate by a normal draw around it, truncated at 0 and 1."""
    if uniform(stream) >= learner.experimentation:
        return point
    while True:
        redrawn = point + learner.spread * normal(stream)
        if 0.0 <= redrawn <= 1.0:
            return redrawn


@kernel
def replicate(learner: Evolutionary, game: Game, mind: EvolutionaryMind, stream: Stream) -> None:
    """Fill the pool with the winners of random pairs. A tie goes to the first drawn."""
    candidates, forgone = mind.candidates[role(game)], mind.forgone[role(game)]
    margin = tie_margin(game)
    for index in range(learner.candidates):
        first, second = integer(stream, learner.candidates), integer(stream, learner.candidates)
        winner = second if mind.values[second] > mind.values[first] + margin else first
        candidates[index], forgone[index] = mind.rivals[winner], mind.values[winner]


@kernel
def learn(
    learner: Evolutionary,
    game: Game,
    mind: EvolutionaryMind,
    stream: Stream,
    own: float,
    situation: Floats,
) -> None:
    candidates = mind.candidates[role(game)]
    mind.last_seen[role(game)] = situation[0]
    for index in range(learner.candidates):
        point = experiment(learner, candidates[index], stream)
        mind.rivals[index] = point
        mind.values[index] = would_earn(game, as_played(game, point), situation)
    replicate(learner, game, mind, stream)
