"""What the three earlier forms of `humanlike` share. Each serves a narrower class of games.

Up to release 0.2.0 the name `humanlike` stood for them, so stored sessions and files need them.
"""

import math
import re
from collections.abc import Iterable

from agents.cells import cell_count
from agents.forms.one_figure import OneFigure
from agents.games import Game
from agents.kernels import Mind, kernel
from agents.learner import Learner
from agents.payoffs import is_linear
from agents.randomness import Stream, normal
from agents.situations import partner_of

EFFORT, BATTLE, GENERAL = "humanlike_effort", "humanlike_battle", "humanlike_general"


def form_for(game: Game) -> str | None:
    """The name of the narrowest form that can play the game, if any can."""
    rules = game.payoffs
    if not isinstance(rules, OneFigure) or game.levels != partner_of(game).levels:
        return None
    if rules.has_favourites:
        return BATTLE
    pays_for_the_lowest = rules.censoring == 1 and is_linear(game) and rules.benefit > 0  # type: ignore[attr-defined]
    return EFFORT if pays_for_the_lowest else GENERAL


def as_meant_before(agent: str, games: Iterable[Game]) -> str:
    """`agent`, with each `humanlike` replaced by the form that it used to mean in these games."""
    forms = set(map(form_for, games))
    if None in forms:
        return agent
    name = forms.pop() if len(forms) == 1 else GENERAL
    return re.sub(r"(?i)(^\s*|;\s+)humanlike(?=\s*(:|;|$))", rf"\g<1>{name}", agent)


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
