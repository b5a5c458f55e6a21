"""A game's payoffs laid out for a page."""

import json
import math
from decimal import Decimal
from itertools import pairwise

import numpy as np

from agents import Game
from coordlab.texts import answers
from coordlab.texts.language import show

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


def step(game: Game) -> float:
    """The slider's step, counted from the lowest answer.

    Where any number will do, it is the power of ten that gives at least a hundred steps.
    """
    if game.levels:
        return answers.even_step(game.question) or 1.0
    span = game.highest - game.lowest or 100  # a figure to be guessed may have just one value
    return 10.0 ** math.floor(round(math.log10(span / 100), 9))


def on_grid(game: Game, action: float) -> float:
    """The nearest answer that a button or the slider can give."""
    if game.levels:
        return float(min(game.question.values, key=lambda value: abs(value - action)))
    steps = round((action - game.lowest) / step(game))
    last = math.floor(round((game.highest - game.lowest) / step(game), 6))
    return float(Decimal(str(game.lowest)) + min(steps, last) * Decimal(str(step(game))))


def formula(terms: list[tuple[float, str]]) -> str:
    """A sum as people write it, from each term's factor and name. A constant has no name."""
    text = ""
    for factor, name in terms:
        if factor:
            size = "" if name and abs(factor) == 1 else show(abs(factor))
            text += (" − " if factor < 0 else " + ") + " × ".join(filter(None, [size, name]))
    return "−" + text[3:] if text.startswith(" − ") else text[3:] or "0"


def slider(game: Game, name: str, label: str) -> dict[str, object]:
    """Variables for `lab/slider.html`, but for those of its preview."""
    return {
        "name": name,
        "label": label,
        "limits": "",
        "range": f'min="{game.lowest}" max="{game.highest}"',
        "step": str(step(game)),
        "signed": game.lowest < 0,
        "in_steps": bool(game.levels),
    }


def preview(game: Game) -> dict[str, object]:
    """The variables with which a slider shows what the chosen number would pay.

    From one landmark to the next, the payoff must be a line or a parabola in one's own action. Its
    values at the landmarks and halfway between them then tell the page what any choice would pay.
    """
    marks = landmarks(game)
    halfway = [(left + right) / 2 for left, right in pairwise(marks)]
    payoffs, middles = (
        [[game.payoff(own, [other]) for own in actions] for other in marks]
        for actions in (marks, halfway)
    )
    grid = {"marks": marks, "payoffs": payoffs, "middles": middles}
    return {"marks": marks, "grid": json.dumps(grid)}
