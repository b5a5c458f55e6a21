"""Works out a game's settings from a table's payoffs."""

from collections.abc import Callable, Iterator
from itertools import product
from typing import Any

import numpy as np
import pandas as pd

from agents.forms.order_statistics import STATISTICS
from agents.games import Game
from coordlab.design import Design
from coordlab.reading.payoffs import due

Settings = dict[str, object]
_DECIMALS = 6
_TRUSTED = 0.8  # the share of rows that is fitted, so that a few wrong ones have no effect


def shown_payoffs(moves: pd.DataFrame, design: Design) -> Iterator[Settings]:
    """Changes to `design` that may explain the payoffs, the simplest first."""
    for key in _BY_SETTING.keys() & set(design.payoff_keys):
        yield from _BY_SETTING[key](moves, design)


def _of_order_statistics(moves: pd.DataFrame, design: Design) -> Iterator[Settings]:
    unknown = ["benefit", "constant"] + ([] if has_costs(moves) else ["cost"])
    for penalised, statistic in product(([], ["penalty"]), STATISTICS):
        if statistic == "median" and moves["size"].median() % 2 == 0:
            continue
        game = design.with_changes({"statistic": statistic, "penalty": 0.0}, blocks=1).rules
        if fitted := _linear_fit(moves, game, unknown + penalised):
            costs = {"costs": fitted.pop("cost")} if "cost" in fitted else {}
            yield {"statistic": statistic, "penalty": 0} | fitted | costs


def _of_battles(moves: pd.DataFrame, design: Design) -> Iterator[Settings]:
    fitted = _linear_fit(moves, design.rules, ["high", "low", "miss"])
    if fitted and "b" in design.payoff_keys:
        grid = np.linspace(0, 0.999, 1000)
        highs = [design.with_changes({"b": b}).lower().payoffs.high for b in grid]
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
        cost = values.pop("cost", game.cost)
        return due(moves, game._replace(payoffs=game.payoffs._replace(**values), cost=cost))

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


# How to estimate the settings of a design that has this key.
_BY_SETTING: dict[str, Callable[[pd.DataFrame, Design], Iterator[Settings]]] = {
    "statistic": _of_order_statistics,
    "high": _of_battles,
    "b": _of_battles,
    "payoffs": _of_matrices,
}
