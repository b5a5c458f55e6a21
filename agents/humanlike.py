"""What the two forms of `humanlike` share: a population whose seats draw their own traits."""

import math
from dataclasses import dataclass
from typing import Any, ClassVar

from agents.cells import cell_count
from agents.games import MATRIX, MINIMUM, Game
from agents.kernels import kernel
from agents.learner import Learner
from agents.randomness import Stream, normal


@dataclass(frozen=True, kw_only=True)
class Humanlike(Learner):
    """Its mind has `traits`: standard normal draws that last through a session."""

    name = "humanlike"
    plays: ClassVar[int]

    @classmethod
    def cannot_play(cls, game: Game) -> str | None:
        if game.form == MATRIX or game.statistic != MINIMUM or game.penalty:
            return "cannot play this game: it needs plain minimum effort or the battle of the sexes"
        return None if game.form == cls.plays else "was given the other game's parameters"


@kernel
def draw_traits(learner: Humanlike, game: Game, mind: Any, stream: Stream) -> None:
    for trait in range(len(mind.traits)):
        mind.traits[trait] = normal(stream)


@kernel
def logistic(log_odds: float) -> float:
    return 1.0 / (1.0 + math.exp(min(-log_odds, 700.0)))


@kernel
def probability_at_random(game: Game, cell: int) -> float:
    """For a uniform draw. A continuous range ends in half cells."""
    if game.levels:
        return 1.0 / game.levels
    steps = cell_count(game) - 1
    return (1.0 if 0 < cell < steps else 0.5) / steps
