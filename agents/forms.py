"""Builds a game of each family from its payoffs, and refuses payoffs that do not fit."""

from collections.abc import Sequence

import numpy as np

from agents.games import BATTLE, MATRIX, ORDER_STATISTIC, STATISTICS, Game

MAX_LEVELS = 101
MAX_MATRIX_ACTIONS = 12

Table = Sequence[Sequence[float]]


class GameError(ValueError):
    """The message names the setting, and a value that works."""


def order_statistic(
    *, lowest: float, highest: float, benefit: float, cost: float, constant: float = 0,
    penalty: float = 0, statistic: str = "minimum", continuous: bool = False,
) -> Game:  # fmt: skip
    """Pays benefit x statistic - cost x own - penalty x (own - statistic)^2 + constant."""
    if lowest >= highest:
        raise GameError(
            f"highest = {highest:g} is not above lowest = {lowest:g}. Try highest = {lowest + 6:g}."
        )
    if not continuous and (lowest % 1 or highest % 1 or highest - lowest >= MAX_LEVELS):
        raise GameError(
            f"lowest = {lowest:g} and highest = {highest:g} must be whole numbers with at most "
            f"{MAX_LEVELS} efforts from one to the other. Try continuous = true."
        )
    return Game(
        ORDER_STATISTIC,
        lowest=float(lowest),
        highest=float(highest),
        levels=0 if continuous else int(highest - lowest) + 1,
        statistic=STATISTICS.index(statistic),
        benefit=float(benefit),
        cost=float(cost),
        penalty=float(penalty),
        constant=float(constant),
    )


def battle(*, high: float, low: float, miss: float, continuous: bool = False) -> Game:
    """Pays `high` for meeting at one's own favourite, `low` at the partner's, and else `miss`."""
    # In Myung and Romero's continuous game with b = 1, giving way pays the same as missing.
    if not (high >= low > miss or (continuous and high > low == miss)):
        cure = f"miss = {low - 1:g}" if low <= miss else f"high = {low:g} or more"
        raise GameError(
            f"high = {high:g}, low = {low:g} and miss = {miss:g} are not a battle of the sexes, "
            f"which needs high >= low > miss. Try {cure}."
        )
    game = Game(BATTLE, high=float(high), low=float(low), miss=float(miss))
    return game if continuous else game._replace(lowest=1.0, highest=2.0, levels=2)


def matrix(payoffs: Table, payoffs_2: Table = ()) -> Game:
    """Each table has a row for the seat's own action. Without `payoffs_2`, both seats share one."""
    size = len(payoffs)
    if not 2 <= size <= MAX_MATRIX_ACTIONS:
        raise GameError(
            f"payoffs needs a row for each of 2 to {MAX_MATRIX_ACTIONS} actions, and has {size}. "
            "Try payoffs = [[45, 0], [35, 40]]."
        )
    tables = {"payoffs": payoffs, "payoffs_2": payoffs_2 if len(payoffs_2) else payoffs}
    for key, table in tables.items():
        if [len(row) for row in table] != [size] * size:
            rows = [[*row, *[0] * size][:size] for row in [*table, *[()] * size][:size]]
            square = ", ".join(f"[{', '.join(f'{cell:g}' for cell in row)}]" for row in rows)
            raise GameError(
                f"{key} has rows of {', '.join(str(len(row)) for row in table)} numbers. With "
                f"{size} actions it needs {size} rows of {size}. Try {key} = [{square}]."
            )
    both = np.array(list(tables.values()), float)
    both.setflags(write=False)
    game = Game(MATRIX, matrix=both, largest_entry=float(abs(both).max()))
    return game._replace(lowest=1.0, highest=float(size), levels=size)
