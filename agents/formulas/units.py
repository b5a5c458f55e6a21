"""Tries some rounds of a game, to find the units in which learners think about it."""

import math

import numpy as np

from agents.definitions import Definition
from agents.games import Game
from agents.imagining import complete, imagine, imagined
from agents.payoffs import LARGEST_NUMBER, earned, gather

_LEVELS = np.linspace(0, 1, 5).tolist()
_OWN_ACTIONS = 13
_SEATS_OF_A_ROLE = 3
_TRIES_WITH_DRAWS = 4


def measure_units(definition: Definition, players: int) -> Definition:
    """Fill in `usual` of the game's numbers. Returns the same definition."""
    game, rules = Game.of(definition, players), definition.payoffs
    roles = np.array(definition.seats or [""] * players)
    draws: list[list[float]] = []
    with np.errstate(all="ignore"):
        for number, role in enumerate(dict.fromkeys(roles.tolist())):
            seats = np.flatnonzero(roles == role) + 1
            payoffs: list[float] = []
            for seat in _spread_out(seats.tolist(), 1 if rules.symmetric else _SEATS_OF_A_ROLE):
                _try_rounds(game.for_seat(seat), payoffs, draws)
            rules.usual[number] = _extremes(payoffs)
    for number, values in enumerate(
        zip(*draws, strict=True), len(rules.usual) - len(definition.draws)
    ):
        rules.usual[number] = _extremes(list(values))
    rules.advice[0] = _advice(game, draws)
    return definition


def _try_rounds(game: Game, payoffs: list[float], draws: list[list[float]]) -> None:
    structure, situation = game.structure, game.space.situation
    actions = (
        _spread_out(game.options.cells.tolist(), _OWN_ACTIONS)
        if game.stage == "action"
        else [math.nan]
    )
    for level in _LEVELS * (_TRIES_WITH_DRAWS if structure.draws else 1):
        imagine(game)
        complete(game, level)
        gather(imagined(game), situation)
        payoffs += (earned(imagined(game), own, situation) for own in actions)
        draws.append(
            game.space.imagined[structure.first_draw : structure.end_draw, game.seat - 1].tolist()
        )


def _advice(game: Game, draws: list[list[float]]) -> int:
    """The first draw that seats see in time, that is always an action, and that no payoff uses."""
    program = game.payoffs.program
    used = {each.value for each in program.scalars} | {each.column for each in program.aggregates}
    actions = {
        value
        for stage in game.structure.stages
        if stage.name == "action"
        for value in stage.actions.values
    }
    for draw, values in zip(game.structure.draws, zip(*draws, strict=True), strict=True):
        if draw.shown == "before" and draw.name not in used and actions.issuperset(values):
            return game.structure.column(draw.name)
    return -1


def _spread_out(items: list, most: int) -> list:
    places = np.linspace(0, len(items) - 1, min(most, len(items))).round().astype(int)
    return [items[place] for place in places]


def _extremes(values: list[float]) -> tuple[float, float]:
    sound = [value for value in values if abs(value) <= LARGEST_NUMBER] or [0.0]
    return min(sound), max(sound)
