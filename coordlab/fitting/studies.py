"""The published studies behind a learner's defaults, and whether a game is that of one of them."""

from collections.abc import Iterable
from itertools import product

import numpy as np

from agents import Learner
from agents.earlier_forms import BATTLE, EFFORT, GENERAL
from agents.games import Game
from agents.payoffs import payoff_range
from coordlab.design import DEFAULT_AGENT
from coordlab.fitting.evidence import design_of, evidence

# The earlier forms were calibrated on those of the studies whose names start in this way.
_OF_EFFORT, _OF_BATTLE = ("Myung", "Van Huyck", "Avoyan"), ("Hawkins",)
_BEHIND = {
    DEFAULT_AGENT: ("",),
    EFFORT: _OF_EFFORT,
    BATTLE: _OF_BATTLE,
    GENERAL: (*_OF_EFFORT, *_OF_BATTLE, "Friedman", "Goeree"),
}


def studies_behind(learner: Learner) -> list[str]:
    """The studies that a learner's default parameters were calibrated on."""
    return [
        name for name in evidence()["studies"] if name.startswith(_BEHIND.get(learner.name, ()))
    ]


def studies_of(games: Iterable[Game]) -> list[str]:
    """The studies that had one of these games.

    Rounds, matching, feedback and messages are ignored, since a table may not show them.
    """
    steady = [game for game in games if game.payoffs.is_steady]
    sizes = {game.players for game in steady}
    found = [
        case["study"]
        for case in evidence()["cases"]
        if case["players"] in sizes and "settings" in case
        if any(same_choices(game, design_of(case["settings"]).rules) for game in steady)
    ]
    return list(dict.fromkeys(found))


def same_game(one: Game, other: Game) -> bool:
    """Whether seats face the same choices, feedback and incentives, in any unit of payoffs."""
    return _setting(one) == _setting(other) and same_choices(one, other)


def same_choices(one: Game, other: Game) -> bool:
    """The same, but whatever the rounds, matching, feedback and messages."""
    alike = (one.lowest, one.highest, one.players) == (other.lowest, other.highest, other.players)
    if not alike or payoff_rule(one) != payoff_rule(other) or _levels(one) != _levels(other):
        return False
    return np.allclose(_incentives(one), _incentives(other))


def payoff_rule(game: Game) -> type:
    """Games that differ only in their numbers have the same rule."""
    return type(game.payoffs)


def _levels(game: Game) -> list[int]:
    return [game.for_seat(seat).levels for seat in (1, 2)]


def _setting(game: Game) -> tuple[object, ...]:
    return game.rounds, game.rematched, game.structure.feedback, game.structure.messages


def _incentives(game: Game) -> list[float]:
    actions = game.actions or np.linspace(game.lowest, game.highest, 3).tolist()
    worst, best = payoff_range(game) or (0.0, 0.0)
    return [
        (game.for_seat(seat).payoff(own, [other]) - worst) / (best - worst or 1)
        for seat, own, other in product((1, 2), actions, actions)
    ]
