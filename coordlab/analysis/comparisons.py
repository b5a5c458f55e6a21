"""Means by cost and comparisons of costs, for any outcome with one row for each group."""

from itertools import pairwise

import numpy as np
import pandas as pd

from coordlab.analysis.samples import GROUP, rematched
from coordlab.analysis.significance import Effect, cost_effect, holm, paper_test


def group_means(rows: pd.DataFrame, column: str) -> pd.DataFrame:
    """Each group's `mean` of a column, with the count `n` and the `variance` of its rows.

    Redrawn groups do not last, so all who played at one cost in a block stand as group 0.
    """
    lasting = rows[[*GROUP, "cost", column]].assign(group=rows["group"].mask(rematched(rows), 0))
    values = lasting.astype({column: float}).groupby([*GROUP, "cost"])[column]
    return values.agg(mean="mean", n="size", variance="var").fillna({"variance": 0}).reset_index()


def by_cost(groups: pd.DataFrame) -> pd.DataFrame:
    """The mean of all rows at each cost. `se` is clustered by group, and `se_paper` is not."""
    rows = []
    for cost, part in groups.groupby("cost"):
        n, count = part["n"].sum(), len(part)
        mean = np.average(part["mean"], weights=part["n"])
        away = part["mean"] - mean
        squares = ((part["n"] - 1) * part["variance"] + part["n"] * away**2).sum()
        clustered = ((part["n"] * away) ** 2).sum() * count / (count - 1) if count > 1 else np.nan
        naive = squares * n / (n - 1) if n > 1 else np.nan
        rows.append((cost, mean, np.sqrt(clustered) / n, np.sqrt(naive) / n, count, n))
    return pd.DataFrame(rows, columns=["cost", "mean", "se", "se_paper", "groups", "n"])


def compare_costs(groups: pd.DataFrame) -> pd.DataFrame:
    """Each cost against the next: the preferred test, and the paper's.

    `groups` comes from `late_effort`, `mean_payoff`, `rounds_to_converge` or `agreement`.
    """
    rows = []
    for low, high in pairwise(by_cost(groups).to_dict("records")):
        both = groups[groups["cost"].isin([low["cost"], high["cost"]])]
        t, p = paper_test(
            high["mean"], high["se_paper"], low["mean"], low["se_paper"], low["n"] + high["n"] - 2
        )
        costs = {"cost": low["cost"], "next_cost": high["cost"]}
        rows.append(costs | _tested(both) | {"t_paper": t, "p_paper": p})
    names = ["cost", "next_cost", *_columns(Effect(), Effect()), "t_paper", "p_paper"]
    table = pd.DataFrame(rows, columns=names)
    table.insert(names.index("p") + 1, "p_holm", holm(table["p"]))
    return table


def cost_trend(groups: pd.DataFrame) -> pd.DataFrame:
    """One row: the preferred test of the mean change from each cost to the next."""
    return pd.DataFrame([_tested(groups)])


def _tested(groups: pd.DataFrame) -> dict[str, float | str]:
    rank = groups["cost"].rank(method="dense")
    arrays = (groups["mean"], rank, pd.factorize(groups["session"])[0], groups["block"])
    return _columns(cost_effect(*arrays), cost_effect(*arrays, many_sessions=2))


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
