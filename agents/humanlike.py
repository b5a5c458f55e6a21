"""What the forms of `humanlike` share: a population whose seats draw their own traits."""

import math
from dataclasses import dataclass
from typing import Any, ClassVar

from agents.cells import cell_count
from agents.games import BATTLE, MINIMUM, ORDER_STATISTIC, Game
from agents.kernels import kernel
from agents.learner import Learner
from agents.randomness import Stream, normal


def has_own_form(game: Game) -> bool:
    """Whether it is the battle of the sexes or plain minimum effort."""
    plain = game.statistic == MINIMUM and not game.penalty and game.benefit > 0
    return game.form == BATTLE or (game.form == ORDER_STATISTIC and plain)


@dataclass(frozen=True, kw_only=True)
class Humanlike(Learner):
    """The form for one of the two papers' games."""

    name = "humanlike"
    plays: ClassVar[int]

    @classmethod
    def cannot_play(cls, game: Game) -> str | None:
        suits = has_own_form(game) and game.form == cls.plays
        return None if suits else "was given another game's parameters"


@kernel
def draw_traits(learner: Learner, game: Game, mind: Any, stream: Stream) -> None:
    """Standard normal draws that last through a session."""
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
