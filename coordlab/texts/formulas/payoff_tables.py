"""A seat's payoff laid out as tables of numbers, where that can be done.

The rows are the seat's own choice, and the columns one figure of the others. Anything else that
the payoff depends on must have a few values only, and each case of those gets a table.
"""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import groupby, product

import numpy as np

from agents import Game
from agents.definitions import ACTION
from coordlab.texts.formulas import conditions, members
from coordlab.texts.formulas.quantities import (
    ROUND,
    Payoff,
    Quantity,
    Value,
    draw_named,
    stage_for,
)

MOST_TABLES = 20
_MOST_CASES = 200  # before those with the same table are put together
_MOST_ROWS = _MOST_COLUMNS = 21
_MOST_CELLS = 1000  # that are worked out to see whether neighbouring columns are the same
_FEW_ROWS, _MOST_COLUMNS_OF_FEW_ROWS = 4, 40
_SAMPLED_ROWS, _SAMPLED_COLUMNS = 11, 6

Case = tuple[tuple[Quantity, Value], ...]
Cells = tuple[tuple[float | None, ...], ...]  # None where the formula has no value


class NoTableError(Exception):
    """The message says why, for the experimenter."""


@dataclass(frozen=True)
class Grid:
    rows: tuple[Value, ...]
    columns: tuple[tuple[Value, Value], ...]  # each from one value to another, mostly the same
    cells: Cells
    is_sample: bool  # whether rows or columns are left out

    @property
    def flat(self) -> float | None:
        """The points, if they are the same in every cell."""
        points = {cell for row in self.cells for cell in row}
        return points.pop() if len(points) == 1 and not self.is_sample else None


@dataclass(frozen=True)
class Tables:
    rows: Quantity | None
    columns: Quantity | None
    grids: Mapping[Grid, Sequence[Case]]  # each with the cases in which it applies

    @property
    def is_sample(self) -> bool:
        return any(grid.is_sample for grid in self.grids)


def tables_of(payoff: Payoff, known: Mapping[Quantity, Value]) -> Tables:
    """The tables that are left when some quantities are known. Raises `NoTableError`."""
    found = _tables_or_reason(payoff, tuple(known.items()))
    if isinstance(found, str):
        raise NoTableError(found)
    return found


def may_be_missing(payoff: Payoff, quantity: Quantity) -> bool:
    """Whether it may have no value, because none of its seats is asked."""
    return None in _marks(payoff, quantity, (), ())


def sample(quantity: Quantity, count: int) -> tuple[float, ...]:
    """Some of its values, evenly spread from the lowest to the highest."""
    values, marks = quantity.values, np.linspace(quantity.lowest, quantity.highest, count)
    if not values:
        return tuple(marks.round(9).tolist())
    places = [np.abs(np.array(values) - mark).argmin() for mark in marks]
    if len(set(places)) < count:  # the values crowd together, so go by their order
        places = np.linspace(0, len(values) - 1, count).round().astype(int).tolist()
    return tuple(dict.fromkeys(values[place] for place in places))


@lru_cache(4096)
def _tables_or_reason(payoff: Payoff, known: Case) -> Tables | str:
    try:
        return _tables(payoff, known)
    except NoTableError as error:
        return str(error)


def _tables(payoff: Payoff, known: Case) -> Tables:
    unknown = [quantity for quantity in payoff.quantities if quantity not in dict(known)]
    rows, columns = _axes(payoff, unknown)
    rest = [quantity for quantity in unknown if quantity not in (rows, columns)]
    for quantity in rest:
        if not quantity.values and quantity.column != ACTION:
            raise NoTableError(f"it depends on {quantity.column}, which has too many values")
    choices = [quantity for quantity in rest if quantity.column == ACTION]
    if len(choices) > 1 or not all(quantity.values for quantity in choices):
        raise NoTableError("it depends on the single choices of several others")
    rest = [*(quantity for quantity in payoff.deciding if quantity not in dict(known)), *rest]
    if math.prod(len(quantity.values) for quantity in rest) > _MOST_CASES:
        raise NoTableError(f"it would take more than {MOST_TABLES} tables")
    grids: dict[Grid, list[Case]] = {}
    for values in product(*(_marks(payoff, quantity, known, quantity.values) for quantity in rest)):
        case = tuple(zip(rest, values, strict=True))
        if grid := _grid(payoff, known + case, rows, columns):
            grids.setdefault(grid, []).append(case)
        if len(grids) > MOST_TABLES:
            raise NoTableError(f"it would take more than {MOST_TABLES} tables")
    if not grids:
        raise NoTableError("it has no value in any case that a table would list")
    return Tables(rows, columns, grids)


def _axes(payoff: Payoff, unknown: list[Quantity]) -> tuple[Quantity | None, Quantity | None]:
    own = [quantity for quantity in unknown if quantity.seats == (payoff.game.seat,)]
    rows = max(reversed(own), key=lambda quantity: quantity.is_own_action, default=None)
    rest = [quantity for quantity in unknown if quantity is not rows and quantity.column != ROUND]
    if sum(quantity.sums_up and quantity.column == ACTION for quantity in rest) > 1:
        raise NoTableError("it depends on more than one figure of the others")

    def suits_columns(quantity: Quantity) -> tuple[bool, ...]:
        of_actions = quantity.column == ACTION
        return of_actions and quantity.sums_up, of_actions, not quantity.values

    columns = max(reversed(rest), key=suits_columns, default=None)
    if columns and not math.isfinite(columns.highest - columns.lowest):
        raise NoTableError(f"it depends on {columns.column}, which has no lowest or highest value")
    return rows, columns


def _grid(
    payoff: Payoff, case: Case, rows: Quantity | None, columns: Quantity | None
) -> Grid | None:
    """None if the formula has no value anywhere in it."""
    listed_rows = _listed(rows, _MOST_ROWS, _SAMPLED_ROWS)
    down = _marks(payoff, rows, case, listed_rows)
    most = _MOST_COLUMNS_OF_FEW_ROWS if len(down) <= _FEW_ROWS else _MOST_COLUMNS

    def worked_out(across: Sequence[Value]) -> list[tuple[Value, tuple[float | None, ...]]]:
        given = dict(case)
        points = (
            (
                value,
                tuple(payoff.points(given | _set(rows, r) | _set(columns, value)) for r in down),
            )
            for value in _marks(payoff, columns, case, across)
        )
        return [(value, cells) for value, cells in points if set(cells) != {None}]

    listed_columns = _listed(columns, max(most, _MOST_CELLS // len(down)), _SAMPLED_COLUMNS)
    is_whole = not columns or listed_columns == columns.values
    runs = [[column] for column in worked_out(listed_columns)]
    if len(runs) > most:
        same = groupby((run[0] for run in runs), lambda column: (column[0] is None, column[1]))
        runs = [list(run) for _, run in same]
    if columns and len(runs) > most:
        is_whole, runs = False, [[each] for each in worked_out(sample(columns, _SAMPLED_COLUMNS))]
    by_row = zip(down, zip(*(run[0][1] for run in runs), strict=True), strict=False)
    kept = {value: cells for value, cells in by_row if set(cells) != {None}}
    if not kept:
        return None
    across = tuple((run[0][0], run[-1][0]) for run in runs)
    lacks_rows = rows is not None and listed_rows != rows.values and list(kept) != [None]
    lacks_columns = not is_whole and across != ((None, None),)
    return Grid(tuple(kept), across, tuple(kept.values()), lacks_rows or lacks_columns)


def _set(quantity: Quantity | None, value: Value) -> dict[Quantity, Value]:
    return {quantity: value} if quantity else {}


def _listed(quantity: Quantity | None, most: int, sampled: int) -> tuple[float, ...]:
    if quantity is None:
        return ()
    return quantity.values if 0 < len(quantity.values) <= most else sample(quantity, sampled)


def _marks(
    payoff: Payoff, quantity: Quantity | None, case: Case, values: Sequence[Value]
) -> list[Value]:
    """The values that can occur in the case. None is among them if nobody may be asked."""
    if quantity is None:
        return [None]
    asked = _asked(payoff, quantity, case)
    # The sum of nobody is 0, which needs no column of its own.
    has_zero = quantity.figure is not None and quantity.figure.function in ("sum", "count")
    if asked == {False}:
        return [0.0 if has_zero else None]
    return [*values] if True in asked or has_zero else [*values, None]


def _asked(payoff: Payoff, quantity: Quantity, case: Case) -> set[bool | None]:
    """For the quantity's seats: whether each is asked, or None if the case leaves that open."""
    if quantity.column == ROUND or draw_named(payoff.game, quantity.column):
        return {True}
    game = _with_case(payoff.game, case)
    named = [int(value or 1) for each, value in case if each.column == ROUND]
    rounds = [game.round] if payoff.of_one_round else named or payoff.rounds
    own = (game.seat,) if quantity.figure and quantity.figure.with_own else ()
    stages = ((stage_for(game, quantity.column, seat), seat) for seat in quantity.seats + own)
    verdicts = {conditions.is_asked(game, s, seat, rounds) if s else False for s, seat in stages}
    return verdicts or {False}


def _with_case(game: Game, case: Case) -> Game:
    table = game.structure.blank_table()
    for quantity, value in case:
        if value is not None and quantity.column != ROUND and not quantity.sums_up:
            draw = draw_named(game, quantity.column)
            shared = members.everyone(game) if draw and draw.each != "seat" else [game.seat]
            seats = np.array(quantity.seats or shared)
            table[game.structure.column(quantity.column), seats - 1] = value
    return game._replace(table=table)
