"""Works out a game's settings from a table's payoffs, for each family of game."""

from collections.abc import Callable, Iterator
from itertools import product
from typing import Any

import numpy as np
import pandas as pd

from agents import Game
from agents.games import BATTLE, MATRIX, MEDIAN, ORDER_STATISTIC, STATISTICS
from coordlab.design import Design
from coordlab.reading.payoffs import due

Settings = dict[str, object]
_DECIMALS = 6
_TRUSTED = 0.8  # the share of rows that is fitted, so that a few wrong ones have no effect


def shown_payoffs(moves: pd.DataFrame, design: Design) -> Iterator[Settings]:
    """Changes to `design` that may explain the payoffs, the simplest first."""
    return _BY_FAMILY[design.form](moves, design)


def _of_order_statistics(moves: pd.DataFrame, design: Design) -> Iterator[Settings]:
    unknown = ["benefit", "constant"] + ([] if has_costs(moves) else ["cost"])
    for penalised, statistic in product(([], ["penalty"]), range(len(STATISTICS))):
        if statistic == MEDIAN and moves["size"].median() % 2 == 0:
            continue
        game = design.rules._replace(statistic=statistic, penalty=0.0)
        if fitted := _linear_fit(moves, game, unknown + penalised):
            costs = {"costs": fitted.pop("cost")} if "cost" in fitted else {}
            yield {"statistic": STATISTICS[statistic], "penalty": 0} | fitted | costs


def _of_battles(moves: pd.DataFrame, design: Design) -> Iterator[Settings]:
    fitted = _linear_fit(moves, design.rules, ["high", "low", "miss"])
    if fitted and "b" in design.payoff_keys:
        grid = np.linspace(0, 0.999, 1000)
        highs = [design.with_changes({"b": b}).lower().high for b in grid]
        yield {"b": round(float(np.interp(fitted["high"], highs, grid)), _DECIMALS - 1)}
    elif fitted:
        yield dict(fitted)


def _of_matrices(moves: pd.DataFrame, design: Design) -> Iterator[Settings]:
    """A matrix can be read off only if every pair of actions was played."""
    actions = range(1, int(min(moves["action"].max(), 12)) + 1)

    def table(rows: pd.DataFrame) -> list[list[float]] | None:
        cells = rows.groupby(["action", "other"])["payoff"].median().unstack()
        cells = cells.reindex(index=actions, columns=actions)
        return None if cells.isna().any(axis=None) else cells.to_numpy().tolist()

    if shared := table(moves):
        yield {"payoffs": shared}
    first, second = (table(moves[moves["seat"] == seat]) for seat in (1, 2))
    if first and second:
        yield {"payoffs": first, "payoffs_2": second}


def has_costs(moves: pd.DataFrame) -> bool:
    return "cost" in moves and bool(moves["cost"].notna().any())


def _linear_fit(moves: pd.DataFrame, game: Game, fields: list[str]) -> dict[str, float]:
    """Estimate `fields`, in which payoffs are linear. Empty if the moves do not identify them."""

    def payoffs_with_only(field: str) -> pd.Series:
        values: dict[str, Any] = {name: float(name == field) for name in fields}
        return due(moves, game._replace(**values))

    base = payoffs_with_only("")
    terms = np.column_stack([payoffs_with_only(field) - base for field in fields])
    rest, trusted = (moves["payoff"] - base).to_numpy(), np.ones(len(moves), bool)
    fit = None
    for _ in range(4):
        found, _, rank, _ = np.linalg.lstsq(terms[trusted], rest[trusted])
        if rank < len(fields):
            break
        fit, misses = found, np.abs(terms @ found - rest)
        trusted = misses <= max(np.quantile(misses, _TRUSTED), 1e-9)
    if fit is None:
        return {}
    return dict(zip(fields, (fit.round(_DECIMALS) + 0).tolist(), strict=True))


_BY_FAMILY: dict[int, Callable[[pd.DataFrame, Design], Iterator[Settings]]] = {
    ORDER_STATISTIC: _of_order_statistics,
    BATTLE: _of_battles,
    MATRIX: _of_matrices,
}
