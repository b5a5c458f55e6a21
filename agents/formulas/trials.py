"""Tries a game's formulas on many cases, so that one that can fail is refused before any play.

The highest seat, round and answers come first. So where a list is too short, the case that is
reported usually shows how long the list must be.
"""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import lru_cache, partial
from itertools import product

import numpy as np

from agents.definitions import Draw, GameError
from agents.formulas.cases import Cases, first_alike, game_uses, slowness, without_talk
from agents.formulas.failures import why_failed
from agents.formulas.outcomes import outcomes
from agents.formulas.samples import spread
from agents.formulas.terms import Formula
from agents.games import Game
from agents.payoffs import LARGEST_NUMBER, condition, earned, gather, result
from agents.rounds import Round, RoundError
from agents.stages import ACTIONS

# For each formula, which takes a few hundredths of a second. A large set makes a case slower, so
# such a formula gets fewer.
_MOST_CASES = 1200
_FEWEST_ACTIONS = 12  # of the seat itself, at a corner
_MOST_PLACES = 150  # combinations of a seat, a round and a block
_LONGEST_LINE = 1000  # of seats, rounds or blocks, where there are more combinations


def try_cases(game: Game, rounds: int, blocks: Sequence[int]) -> None:
    """Raises `GameError` with a case in which a formula has no value, if it finds one.

    The game is played in these blocks, for at most so many rounds.
    """
    plain = without_talk(game)._replace(seat=1, round=1, block=1)
    rounds = rounds if game_uses(game, "round") else 1
    try:
        with np.errstate(all="ignore"):
            _try_all(plain, rounds, tuple(blocks if game_uses(game, "block") else blocks[:1]))
    except RoundError as error:
        raise GameError(str(error)) from None


@lru_cache(maxsize=1024)
def _try_all(game: Game, rounds: int, blocks: tuple[int, ...]) -> None:
    """In the order of a round, so that a failure is blamed on the formula in which it starts."""
    structure, formulas = game.structure, game.payoffs.formulas
    everyone = range(1, game.players + 1)
    searches = partial(_searches, game, range(1, rounds + 1), blocks)
    for draw in structure.draws:
        formula = formulas[f"draws.{draw.name}.value"]
        for cases in searches(formula, everyone if draw.each == "seat" else [1]):
            _try_draw(cases, draw, formula)
    for number in dict.fromkeys(step.condition for step in structure.steps if step.condition >= 0):
        steps = [(n, step) for n, step in enumerate(structure.steps) if step.condition == number]
        step_of = {seat: n for n, step in steps for seat in step.seats}
        formula = formulas[f"stages.{number + 1}.when"]
        for cases in searches(formula, list(step_of)):
            _try(cases, formula, step_of[cases.game.seat], _each(condition, number))
    roles = structure.definition.seats or [""] * game.players
    for role in dict.fromkeys(roles):
        formula = game.payoffs.payoff_formula(role)
        for cases in searches(formula, [seat for seat in everyone if roles[seat - 1] == role]):
            _try(cases, formula, structure.end, _payoffs)
    for label in structure.definition.results:
        formula = formulas[f"feedback.{label}"]
        for cases in searches(formula, everyone):
            _try(cases, formula, structure.end, _each(result, structure.column(f"={label}")))


def _searches(
    game: Game, rounds: Sequence[int], blocks: Sequence[int], formula: Formula, seats: Sequence[int]
) -> Iterator[Cases]:
    """One for each seat, round and block, if those are few enough."""
    unlike = sorted({first_alike(game.structure)[seat] for seat in seats})
    slower = slowness(game, formula)
    axes = unlike[::-1], rounds[::-1], blocks[::-1]
    if math.prod(map(len, axes)) <= _MOST_PLACES // slower:
        places = list(product(*axes))
    else:  # each along its whole length, with the other two at their starts or at their ends
        lines = [
            [*(axis[end] for axis in axes[:n]), value, *(axis[end] for axis in axes[n + 1 :])]
            for n, varied in enumerate(axes)
            for value in spread(varied, _LONGEST_LINE // slower**2)
            for end in (0, -1)
        ]
        places = list(dict.fromkeys((seat, round, block) for seat, round, block in lines))
    for seat, round, block in places:
        placed = game._replace(seat=seat, round=round, block=block)
        yield Cases(placed, _MOST_CASES // slower // len(places), exact=False)


def _try_draw(cases: Cases, draw: Draw, formula: Formula) -> None:
    seat = cases.game.seat
    tables = cases.tables(cases.read_by(formula, seat, -1))
    for table in tables:
        game = cases.game._replace(table=table)
        if failing := outcomes(game, draw, max(cases.most // len(tables), 20)).failing:
            reason = why_failed(replace(formula, root=failing), game.payoffs.scope, game)
            raise Round(game, table).failure(game, formula.key, reason)


# It gives the formula's value for each of the seat's actions, and leaves that action in the table.
Values = Callable[[Game, list[float]], Iterator[float]]


def _try(cases: Cases, formula: Formula, step: int, values: Values) -> None:
    found = list(cases.rounds(formula, cases.game.seat, step))[::-1]
    for number, (game, actions) in enumerate(found):
        if 0 < number < len(found) - 1:  # the two corners get every action, and the rest take turns
            stride = math.ceil(len(found) * len(actions) / cases.most)
            actions = actions[number % min(stride, len(actions)) :: stride]
        for value in values(game, spread(actions[::-1], max(cases.most, _FEWEST_ACTIONS))):
            if not abs(value) <= LARGEST_NUMBER:
                raise Round(game, game.table).failure(game, formula.key)


def _payoffs(game: Game, actions: list[float]) -> Iterator[float]:
    gather(game, game.space.situation)
    for action in actions:
        game.table[ACTIONS, game.seat - 1] = action
        yield earned(game, action, game.space.situation)


def _each(kernel: Callable[[Game, int], float], which: int) -> Values:
    def values(game: Game, actions: list[float]) -> Iterator[float]:
        for action in actions:
            game.table[ACTIONS, game.seat - 1] = action
            yield kernel(game, which)

    return values
