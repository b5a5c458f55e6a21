"""Means and tests for a factor that is dealt over the groups of a session, such as the cost.

Each function takes a table of `group_outcomes`, and the name of the factor's column in it.
"""

from itertools import pairwise

import numpy as np
import pandas as pd

from coordlab.analysis.effects import Effect
from coordlab.analysis.significance import cost_effect, holm, paper_test


def level_means(groups: pd.DataFrame, factor: str) -> pd.DataFrame:
    """The mean of all observations at each level. `se` is clustered by group; `se_paper` is not."""
    levels, codes = np.unique(groups[factor].to_numpy(), return_inverse=True)
    means, sizes, variances = (groups[key].to_numpy(float) for key in ("mean", "n", "variance"))
    count, n = np.bincount(codes), np.bincount(codes, sizes)
    mean = np.bincount(codes, sizes * means) / n
    away = means - mean[codes]
    squares = np.bincount(codes, (sizes - 1) * variances + sizes * away**2)
    clustered = np.bincount(codes, (sizes * away) ** 2)
    se, se_paper = (
        np.sqrt(total * units / np.where(units > 1, units - 1, np.nan)) / n
        for total, units in ((clustered, count), (squares, n))
    )
    table = {factor: levels, "mean": mean, "se": se, "se_paper": se_paper, "groups": count}
    return pd.DataFrame(table | {"n": n.astype(np.int64)})


def compare_levels(groups: pd.DataFrame, factor: str) -> pd.DataFrame:
    """Each level against the next higher one, by the preferred test and by Myung and Romero's."""
    rows = []
    for low, high in pairwise(level_means(groups, factor).to_dict("records")):
        both = groups[groups[factor].isin([low[factor], high[factor]])]
        df = low["n"] + high["n"] - 2
        t, p = paper_test(high["mean"], high["se_paper"], low["mean"], low["se_paper"], df)
        rows.append([low[factor], high[factor], *_tested(both, factor).values(), t, p])
    names = [factor, f"next_{factor}", *_columns(Effect(), Effect()), "t_paper", "p_paper"]
    table = pd.DataFrame(rows, columns=names)
    table.insert(names.index("p") + 1, "p_holm", holm(table["p"]))
    return table


def trend(groups: pd.DataFrame, factor: str) -> pd.DataFrame:
    """One row: the preferred test of the mean change from each level to the next."""
    return pd.DataFrame([_tested(groups, factor)])


def _tested(groups: pd.DataFrame, factor: str) -> dict[str, float | str]:
    rank = np.unique(groups[factor].to_numpy(), return_inverse=True)[1]
    data = groups["mean"], rank, pd.factorize(groups["session"])[0], groups["block"]
    return _columns(cost_effect(*data), cost_effect(*data, many_sessions=2))


def _columns(effect: Effect, clustered: Effect) -> dict[str, float | str]:
    on_sessions = clustered.basis.endswith(("by session", "between sessions"))
    return {
        "change": effect.estimate,
        "low": effect.estimate - effect.margin,
        "high": effect.estimate + effect.margin,
        "t": effect.t,
        "df": effect.df,
        "p": effect.p,
        "p_sessions": clustered.p if on_sessions else np.nan,
        "basis": effect.basis,
    }
