"""The lowest and highest payoffs of a formula game, and what a seat can make sure of.

Each comes from a list of all the cases, so it is exact. It is None if there are too many cases, as
there are when an action is continuous.
"""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator, Sequence
from functools import lru_cache
from typing import TypeVar

import numpy as np
from numpy.typing import NDArray

from agents.formulas.cases import (
    Cases,
    Cell,
    TooManyCasesError,
    first_alike,
    game_uses,
    slowness,
    without_talk,
)
from agents.formulas.samples import Profile, profiles
from agents.games import Game
from agents.kernels import Floats
from agents.payoffs import as_points, earned, gather
from agents.stages import ACTIONS

_MOST_CASES = 100_000  # which take about a second

Found = TypeVar("Found")
# For each of a seat's answers: the step, what the seat has been shown by then, and the answer.
Path = tuple[tuple[int, bytes, float], ...]


def seat_range(game: Game) -> tuple[float, float] | None:
    """Over all the rounds that are sure to be played."""
    return _if_listed(_seat_range, _in_round_1(game), _rounds_that_differ(game))


def security_level(game: Game) -> float | None:
    """What the seat can make sure of in any of those rounds, whatever chance and the others do.

    Its answers may depend on what it has been shown by then.
    """
    return _if_listed(_security_level, _in_round_1(game), _rounds_that_differ(game))


def joint_range(game: Game) -> tuple[float, float] | None:
    """Of the group's mean payoff in the game's round, with the draws that its table holds."""
    plain, structure = _in_round_1(game)._replace(seat=1), game.structure
    read = {each.value for each in game.payoffs.program.scalars}
    read |= {each.column for each in game.payoffs.program.aggregates}
    for column in range(structure.first_draw, structure.end_draw):
        if structure.columns[column] in read or any(stage.when for stage in structure.stages):
            plain.table[column] = game.table[column, game.first : game.first + game.players]
    return _if_listed(_joint_range, plain, (game.round if game_uses(game, "round") else 1,))


def _in_round_1(game: Game) -> Game:
    """Without what cannot matter, so that like games share what was found."""
    plain, block = without_talk(game), game.block if game_uses(game, "block") else 1
    return plain._replace(seat=first_alike(plain.structure)[game.seat], round=1, block=block)


def _rounds_that_differ(game: Game) -> Sequence[int]:
    return range(1, 1 + (game.rounds if game_uses(game, "round") else 1))


@lru_cache(maxsize=4096)
def _if_listed(
    find: Callable[[list[Cases]], Found], game: Game, rounds: Sequence[int]
) -> Found | None:
    most = _MOST_CASES // len(rounds) // slowness(game, game.payoffs.payoff_formula(game.role))
    try:
        with np.errstate(all="ignore"):
            return find([Cases(game._replace(round=round), most, exact=True) for round in rounds])
    except TooManyCasesError:
        return None


def _seat_range(searches: list[Cases]) -> tuple[float, float]:
    payoffs = [points for cases in searches for _, points in _payoffs(cases, set())]
    return _as_points(min(payoffs)), _as_points(max(payoffs))


def _payoffs(cases: Cases, apart: set[Cell]) -> Iterator[tuple[Floats, float]]:
    """Each round's table, with the seat's payoff. The table holds only until the next one."""
    seat, formula = cases.game.seat, cases.game.payoffs.payoff_formula(cases.game.role)
    for game, actions in list(cases.rounds(formula, seat, cases.game.structure.end, apart)):
        gather(game, game.space.situation)
        for action in actions:
            game.table[ACTIONS, seat - 1] = action
            yield game.table, _sound(earned(game, action, game.space.situation))


def _security_level(searches: list[Cases]) -> float:
    return _as_points(min(map(_secured, searches)))


def _secured(cases: Cases) -> float:
    game, structure, seat = cases.game, cases.game.structure, cases.game.seat
    acts = {cell for cell in [cases.cell(ACTIONS, seat)] if cell}
    needed = acts | cases.read_by(game.payoffs.payoff_formula(game.role), seat, structure.end)
    needed |= cases.causes_of(needed)
    answers = sorted(cell for cell in needed if cell.seat == seat and cell.step >= 0)
    if answers and set(answers) == acts and not acts & cases.causes_of(needed):
        # Seeing more can only help. So if a seat that sees nothing makes sure of as much as one
        # that sees everything, what it really sees does not matter, and far fewer cases will do.
        rounds = [(table.copy(), points) for table, points in _payoffs(cases, set())]
        nothing = np.zeros(game.table.shape, bool)
        everything = ~nothing
        everything[ACTIONS, seat - 1] = False
        blind, all_seeing = (
            _made_sure_of([(_path(table, {answers[0]: seen}), points) for table, points in rounds])
            for seen in (nothing, everything)
        )
        if blind == all_seeing:
            return blind
    shown_at = structure.shown_at[:, seat]
    sights = {cell: shown_at <= cell.step for cell in answers}
    # A draw that the payoff does not use may still tell the seat about one that it does use.
    draws = (cases.cell(column, seat) for column in range(structure.first_draw, structure.end_draw))
    hints = {cell for cell in draws if cell and cases.causes_of([cell]) & needed}
    last = max((cell.step for cell in answers), default=-1)
    seen = {
        each for each in needed | hints if shown_at[each.column, (each.seat or seat) - 1] <= last
    }
    payoffs = _payoffs(cases, (seen | set(answers)) - acts)
    return _made_sure_of([(_path(table, sights), points) for table, points in payoffs])


def _path(table: Floats, sights: dict[Cell, NDArray[np.bool_]]) -> Path:
    """`sights` marks what the seat is shown when it gives each of its answers."""
    return tuple(
        (cell.step, table[shown].tobytes(), float(answer))
        for cell, shown in sights.items()
        if not math.isnan(answer := table[cell.column, cell.seat - 1])
    )


def _made_sure_of(paths: list[tuple[Path, float]]) -> float:
    """The others and chance decide what the seat is shown next, and it gives its best answer."""
    ends = [points for path, points in paths if not path]
    by_sight: dict[tuple[int, bytes], dict[float, list[tuple[Path, float]]]] = {}
    for path, points in paths:
        if path:
            step, shown, answer = path[0]
            by_sight.setdefault((step, shown), {}).setdefault(answer, []).append((path[1:], points))
    best = [max(map(_made_sure_of, by_answer.values())) for by_answer in by_sight.values()]
    return min(ends + best)


def _joint_range(searches: list[Cases]) -> tuple[float, float]:
    (cases,) = searches
    game, everyone = cases.game, range(1, cases.game.players + 1)
    cases.most //= game.players  # each round is paid to every seat
    cases.check_count(2, cases.most)
    actions = {cell for seat in everyone if (cell := cases.cell(ACTIONS, seat))}
    fixed: set[Cell] = set()
    for seat in everyone:
        formula = game.payoffs.payoff_formula(game._replace(seat=seat).role)
        fixed |= cases.read_by(formula, seat, game.structure.end) - actions
    fixed |= cases.causes_of(fixed | actions)
    rounds: list[tuple[Floats, list[int], Profile]] = []
    formulas = [game.payoffs.payoff_formula(role) for role in game.payoffs.scope.roles or [""]]
    for table in cases.tables(fixed, cases.linear_draws(formulas, fixed | actions)):
        alike = _interchangeable(cases, table, sorted(actions - fixed))
        samples = [
            cases.taken(profiles(kind[0], len(own), cases.most)) for kind, own in alike.items()
        ]
        indices = [seat - 1 for own in alike.values() for seat in own]
        rounds += [(table, indices, profile) for profile in cases.combined(samples, cases.most)]
        cases.check_count(len(rounds), cases.most)
    means = [_mean_payoff(game, *round) for round in rounds]
    return _as_points(min(means)), _as_points(max(means))


def _interchangeable(
    cases: Cases, table: Floats, actions: list[Cell]
) -> dict[tuple[Profile, object], list[int]]:
    """The seats whose actions may change places without changing the group's total."""
    game, program = cases.game, cases.game.payoffs.program
    alike: dict[tuple[Profile, object], list[int]] = {}
    all_differ = any(term.operation == "seat" for term in program.terms)
    all_differ |= any(each.set == "neighbours" for each in program.aggregates)
    named = {each.seat for each in program.scalars}
    for cell in actions:
        seat = cell.seat
        is_unique = all_differ or seat in named
        kind = seat if is_unique else (game._replace(seat=seat).role, table[:, seat - 1].tobytes())
        options = tuple(cases.options(cell, table))
        alike.setdefault((options, kind), []).append(seat)
    return alike


def _mean_payoff(game: Game, table: Floats, indices: list[int], profile: Profile) -> float:
    table[ACTIONS, indices] = profile
    payoffs = []
    for seat in range(1, game.players + 1):
        own = game._replace(table=table, seat=seat)
        gather(own, game.space.situation)
        payoffs.append(_sound(earned(own, float(table[ACTIONS, seat - 1]), game.space.situation)))
    return math.fsum(payoffs) / game.players


def _sound(points: float) -> float:
    """A formula that fails in a rare case has no range."""
    if not math.isfinite(points):
        raise TooManyCasesError
    return points


def _as_points(number: float) -> float:
    return float(as_points(number)) + 0.0
