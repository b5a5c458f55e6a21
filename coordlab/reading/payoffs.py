"""What a table's moves should have paid."""

import numpy as np
import pandas as pd

from agents.games import payoff
from agents.rounds import PAYOFF_DECIMALS
from coordlab.design import Design

# `run` numbers the sessions of a file, whose names may repeat.
GROUP = ["run", "block", "group"]
GROUP_ROUND = [*GROUP, "round"]
# A spreadsheet keeps about nine digits of a number that it saves as text.
PRECISION = 1e-6


def due(moves: pd.DataFrame, design: Design) -> pd.Series:
    """The design's payoff for each row, worked out once for each case that occurs."""
    effort = design.game == "min_effort"
    keys = ["cost", "action", "lowest"] if effort else ["seat", "action", "other"]
    case = moves.groupby(keys, sort=False, dropna=False).ngroup()
    cases = moves.loc[~case.duplicated(), keys]
    rules = design.rules
    games = {
        key: rules._replace(cost=key) if effort else rules
        for key in cases[keys[0]].fillna(0).unique().tolist()
    }
    rows = zip(*(cases[name].fillna(0).tolist() for name in keys), strict=True)
    paid = [payoff(games[key], 1 if effort else key, own, other) for key, own, other in rows]
    return pd.Series(np.round(paid, PAYOFF_DECIMALS)[case.to_numpy()], moves.index)


def contradicts(moves: pd.DataFrame, design: Design) -> pd.Series:
    expected = due(moves, design)
    return (moves["payoff"] - expected).abs() > PRECISION * max(1, expected.abs().median())


def fitted_effort_payoffs(moves: pd.DataFrame) -> dict[str, float]:
    """The benefit and constant that most rows show; NaN if the minimum never varies."""
    gross = (moves["payoff"] + moves["cost"] * moves["action"]).groupby(moves["lowest"]).median()
    lowest = gross.index.to_series()
    half = max(1, len(gross) // 2)
    benefit = (gross.diff(half) / lowest.diff(half)).dropna()
    slope = round(benefit.median(), 6) if len(benefit) else np.nan
    return {"benefit": slope, "constant": round((gross - slope * lowest).dropna().median(), 6)}
