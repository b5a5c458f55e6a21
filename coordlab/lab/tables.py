"""A game's payoffs laid out for a page."""

import json
import math
from typing import Any

import numpy as np

from agents import Game

# With more actions than this, a table would not fit a phone, and people get a slider.
_MOST_BUTTONS = 12


def uses_slider(game: Game) -> bool:
    return not 0 < game.levels <= _MOST_BUTTONS


def landmarks(game: Game) -> list[float]:
    """The actions that a table lists: all of them, or five across a slider's range."""
    if not uses_slider(game):
        return [float(action) for action in game.actions]
    points = np.linspace(game.lowest, game.highest, 5)
    return points.round(0 if game.levels else 9).tolist()


def slider(game: Game) -> dict[str, Any]:
    """Variables for `lab/slider.html`.

    Both games' payoffs are straight lines between landmarks, so the page finds what any choice
    would pay from this grid, and needs no formula of its own.
    """
    marks = landmarks(game)
    grid = [[game.payoff(own, [other]) for own in marks] for other in marks]
    step = (
        1.0 if game.levels else 10.0 ** math.floor(math.log10((game.highest - game.lowest) / 100))
    )
    return {
        "marks": marks,
        "range": f'min="{game.lowest}" max="{game.highest}"',
        "step": str(step),
        "typed_step": "1" if game.levels else "any",
        "grid": json.dumps({"marks": marks, "payoffs": grid}),
    }
