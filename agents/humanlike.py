"""What the variants of `humanlike` share. Each seat draws its own traits, as people differ."""

import math
from dataclasses import dataclass
from typing import ClassVar

from agents.cells import cell_count
from agents.games import BATTLE, MINIMUM, ORDER_STATISTIC, Game
from agents.kernels import Mind, kernel
from agents.learner import Learner
from agents.randomness import Stream, normal


def has_own_variant(game: Game) -> bool:
    """Whether it is the battle of the sexes or plain minimum effort."""
    plain = game.statistic == MINIMUM and not game.penalty and game.benefit > 0
    return game.form == BATTLE or (game.form == ORDER_STATISTIC and plain)


@dataclass(frozen=True, kw_only=True)
class Humanlike(Learner):
    """The variant for minimum effort, or the one for the battle of the sexes."""

    name = "humanlike"
    plays: ClassVar[int]

    @classmethod
    def cannot_play(cls, game: Game) -> str | None:
        suits = has_own_variant(game) and game.form == cls.plays
        return None if suits else "was given another game's parameters"


@kernel
def draw_traits(learner: Learner, game: Game, mind: Mind, stream: Stream) -> None:
    """Standard normal draws that last through a session."""
    for trait in range(len(mind.traits)):
        mind.traits[trait] = normal(stream)


@kernel
def logistic(log_odds: float) -> float:
    return 1.0 / (1.0 + math.exp(min(-log_odds, 700.0)))


@kernel
def probability_at_random(game: Game, cell: int) -> float:
    """A cell's probability in a uniform draw. A continuous range has half a cell at each end."""
    if game.levels:
        return 1.0 / game.levels
    steps = cell_count(game) - 1
    return (1.0 if 0 < cell < steps else 0.5) / steps
