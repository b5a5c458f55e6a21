"""Opponents that follow a script and learn nothing."""

import math
from dataclasses import MISSING, dataclass

from agents.cells import (
    any_action,
    nearest_to,
)
from agents.definitions import ACTION
from agents.games import Game, role
from agents.kernels import Mind, kernel
from agents.learner import EmptyMind, Learner, LearnerError, Steps, parameter
from agents.randomness import Stream, uniform


@dataclass(frozen=True, kw_only=True)
class Constant(Learner):
    """Always plays one action. To any other question, it gives the answer nearest to that."""

    name = "constant"
    action: float = parameter(MISSING, -1e9, 1e9, "The action to play")

    def check(self, game: Game) -> None:
        acting = [stage for stage in game.structure.stages if stage.name == ACTION]
        if not any(stage.actions.allows(self.action) for stage in acting):
            raise LearnerError(
                f"constant: action={self.action:g} is not a move of this game, whose actions run "
                f"from {game.lowest:g} to {game.highest:g}. Try constant:action={game.lowest:g}."
            )

    def steps(self) -> Steps:
        return Steps(choose_constant)


@kernel
def choose_constant(learner: Constant, game: Game, mind: EmptyMind, stream: Stream) -> float:
    return nearest_to(game, learner.action)


@dataclass(frozen=True, kw_only=True)
class Alternate(Learner):
    """Plays the lowest and the highest action in turn."""

    name = "alternate"
    start: int = parameter(1, 1, 2, "1 opens with the lowest action, 2 with the highest")

    def steps(self) -> Steps:
        return Steps(choose_in_turn)


@kernel
def choose_in_turn(learner: Alternate, game: Game, mind: EmptyMind, stream: Stream) -> float:
    return game.options.lowest if (game.round + learner.start) % 2 == 0 else game.options.highest


@dataclass(frozen=True, kw_only=True)
class Random(Learner):
    """Draws each action uniformly, unless it leans to the lowest."""

    name = "random"
    lean: float = parameter(
        0.0, 0, 1, "Probability of playing the lowest action in place of the uniform draw"
    )

    def steps(self) -> Steps:
        return Steps(choose_at_random)


@kernel
def expect_a_repeat(learner: Learner, game: Game, mind: Mind, stream: Stream) -> float:
    """The guess of a learner without beliefs: its `last_seen`, or at random while that is NaN."""
    seen = mind.last_seen[role(game)]
    return any_action(game, stream) if math.isnan(seen) else seen


@kernel
def choose_at_random(learner: Random, game: Game, mind: EmptyMind, stream: Stream) -> float:
    return game.options.lowest if uniform(stream) < learner.lean else any_action(game, stream)
