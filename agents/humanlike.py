"""What the variants of `humanlike` share. Each seat draws its own traits, as people differ."""

import math
from dataclasses import dataclass
from typing import ClassVar

from agents.cells import (
    cell_count,
)
from agents.forms.one_figure import OneFigure
from agents.games import Game
from agents.kernels import Mind, kernel
from agents.learner import Learner
from agents.payoffs import (
    is_linear,
)
from agents.randomness import Stream, normal
from agents.situations import partner_of

EFFORT, BATTLE, GENERAL, ANY_GAME = "effort", "battle", "general", "any game"


def variant_for(game: Game) -> str:
    """The narrowest variant that can play the game. The narrower ones predict people better."""
    rules = game.payoffs
    if not isinstance(rules, OneFigure) or game.levels != partner_of(game).levels:
        return ANY_GAME
    if rules.has_favourites:
        return BATTLE
    pays_for_the_lowest = rules.censoring == 1 and is_linear(game) and rules.benefit > 0  # type: ignore[attr-defined]
    return EFFORT if pays_for_the_lowest else GENERAL


@dataclass(frozen=True, kw_only=True)
class Humanlike(Learner):
    """What the name means in the games of one variant."""

    name = "humanlike"
    plays: ClassVar[str]

    @classmethod
    def cannot_play(cls, game: Game) -> str | None:
        return None if variant_for(game) == cls.plays else "was given another game's parameters"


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
    if game.options.levels:
        return 1.0 / game.options.levels
    steps = cell_count(game) - 1
    return (1.0 if 0 < cell < steps else 0.5) / steps
