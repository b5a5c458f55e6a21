"""Any game of two players that a table describes. Its actions are numbered from 1."""

from collections.abc import Sequence
from string import ascii_uppercase
from typing import NamedTuple

import numpy as np

from agents.definitions import ACTION, Actions, Definition, Feedback, GameError, Stage
from agents.forms.one_figure import OneFigure
from agents.games import Game
from agents.kernels import TIE, Floats

MAX_MATRIX_ACTIONS = 12

Table = Sequence[Sequence[float]]


class _Numbers(NamedTuple):
    # At [seat, own action, the other's action], all from 0. NaN fills out a rectangular table.
    matrix: Floats
    extremes: tuple[tuple[float, float], tuple[float, float]]  # of each seat's table
    largest_entry: float  # in absolute value


class Matrix(OneFigure, _Numbers):
    app, late_rounds = "matrix", 10
    measures = ("shares", "equilibrium", "efficiency", "payoff")
    swept = ("equilibrium", "shares", "seat_payoffs", "efficiency")
    players, seats_differ = 2, True

    @staticmethod
    def payoff(game: Game, seat: int, own: float, other: float) -> float:
        """A point between two actions is paid as the nearer one."""
        return game.payoffs.matrix[seat - 1, int(own - 0.5), int(other - 0.5)]

    @staticmethod
    def payoff_scale(game: Game) -> tuple[float, float]:
        return game.payoffs.extremes[game.seat - 1]

    @staticmethod
    def tie_margin(game: Game) -> float:
        return TIE * game.payoffs.largest_entry

    @property
    def symmetric(self) -> bool:
        return np.array_equal(*self.matrix)

    @property
    def roles_are_learnt_apart(self) -> bool:
        return not self.symmetric


def matrix(
    payoffs: Table, payoffs_2: Table = (), labels: Sequence[str] = (), labels_2: Sequence[str] = ()
) -> Definition:
    """Each table has a row for the seat's own action. Without `payoffs_2`, both seats share one."""
    rows = len(payoffs)
    columns = len(payoffs_2) or rows
    for key, count in {"payoffs": rows, "payoffs_2": columns}.items():
        if not 2 <= count <= MAX_MATRIX_ACTIONS:
            raise GameError(
                f"{key} needs a row for each of 2 to {MAX_MATRIX_ACTIONS} actions, and has "
                f"{count}. Try {key} = [[45, 0], [35, 40]]."
            )
    if len(payoffs_2) and all(len(row) == rows for row in payoffs):
        columns = rows
    first = _checked("payoffs", payoffs, rows, columns)
    second = _checked("payoffs_2", payoffs_2, columns, rows) if len(payoffs_2) else first
    both = np.full((2, max(rows, columns), max(rows, columns)), np.nan)
    both[0, :rows, :columns], both[1, :columns, :rows] = first, second
    extremes = tuple((float(table.min()), float(table.max())) for table in (first, second))
    own = _actions(rows, labels)
    theirs = _actions(columns, labels_2 or (labels if columns == rows else ()))
    stages: tuple[Stage, ...] = (Stage(ACTION, own),)
    if theirs != own:
        stages = Stage(ACTION, own, (1,), shown="after"), Stage(ACTION, theirs, (2,))
    return Definition(
        payoffs=Matrix(both, extremes, float(np.nanmax(abs(both)))),  # type: ignore[arg-type]
        stages=stages,
        feedbacks={"all": Feedback(), "none": Feedback("none", points=False)},
        guesses=theirs,
        guesses_by_seat={2: own},
    )


def _actions(count: int, labels: Sequence[str]) -> Actions:
    names = tuple(labels or ascii_uppercase[:count])
    return Actions.among(tuple(range(1, count + 1)), names, ordered=False)


def _checked(key: str, table: Table, rows: int, columns: int) -> Floats:
    if [len(row) for row in table] != [columns] * rows:
        mended = [[*row, *[0] * columns][:columns] for row in [*table, *[()] * rows][:rows]]
        written = ", ".join(f"[{', '.join(f'{cell:g}' for cell in row)}]" for row in mended)
        raise GameError(
            f"{key} has rows of {', '.join(str(len(row)) for row in table)} numbers. With "
            f"{rows} actions it needs {rows} rows of {columns}. (If the seats have different "
            "numbers of actions, give payoffs_2 a row for each of seat 2's.) "
            f"Try {key} = [{written}]."
        )
    return np.array(table, float)
