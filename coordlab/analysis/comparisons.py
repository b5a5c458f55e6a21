"""Means by cost and comparisons of costs, for any outcome with one row for each group."""

from itertools import pairwise
from typing import Any

import numpy as np
import pandas as pd

from agents.kernels import Floats
from coordlab.analysis.rounds import Rounds, Values
from coordlab.analysis.significance import Effect, cost_effect, holm, paper_test


def group_table(rounds: Rounds, outcome: Values, squares: Floats, **more: Any) -> pd.DataFrame:
    """The groups that have an outcome, with its `mean`, and the `n` and `variance` behind that.

    `squares` is each group's mean squared distance of its observations from their mean.
    """
    mean, n = outcome
    table = rounds.places(
        rounds.first_entries,
        cost=rounds.cells("cost", rounds.first_entries),
        mean=mean,
        n=n.astype(np.int64),
        variance=squares * n / np.maximum(n - 1, 1),
        **more,
    )
    return table[n > 0]


def by_cost(groups: pd.DataFrame) -> pd.DataFrame:
    """The mean of all rows at each cost. `se` is clustered by group, and `se_paper` is not."""
    costs, codes = np.unique(groups["cost"].to_numpy(), return_inverse=True)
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
    table = {"cost": costs, "mean": mean, "se": se, "se_paper": se_paper, "groups": count}
    return pd.DataFrame(table | {"n": n.astype(np.int64)})


def compare_costs(groups: pd.DataFrame) -> pd.DataFrame:
    """Each cost against the next: the preferred test, and the paper's.

    `groups` comes from `late_effort`, `mean_payoff`, `rounds_to_converge` or `agreement`.
    """
    rows, arrays = [], _arrays(groups)
    for step, (low, high) in enumerate(pairwise(by_cost(groups).to_dict("records"))):
        both = (arrays[1] == step) | (arrays[1] == step + 1)
        t, p = paper_test(
            high["mean"], high["se_paper"], low["mean"], low["se_paper"], low["n"] + high["n"] - 2
        )
        costs = {"cost": low["cost"], "next_cost": high["cost"]}
        tested = _tested([each[both] for each in arrays])
        rows.append(costs | tested | {"t_paper": t, "p_paper": p})
    names = ["cost", "next_cost", *_columns(Effect(), Effect()), "t_paper", "p_paper"]
    table = pd.DataFrame(rows, columns=names)
    table.insert(names.index("p") + 1, "p_holm", holm(table["p"]))
    return table


def cost_trend(groups: pd.DataFrame) -> pd.DataFrame:
    """One row: the preferred test of the mean change from each cost to the next."""
    return pd.DataFrame([_tested(_arrays(groups))])


def _arrays(groups: pd.DataFrame) -> list[Any]:
    """The outcome, the cost's rank from 0, the session and the block."""
    rank = np.unique(groups["cost"].to_numpy(), return_inverse=True)[1]
    session = pd.factorize(groups["session"])[0]
    return [groups["mean"].to_numpy(float), rank, session, groups["block"].to_numpy()]


def _tested(arrays: list[Any]) -> dict[str, float | str]:
    outcome, rank, session, block = arrays
    return _columns(
        cost_effect(outcome, rank, session, block),
        cost_effect(outcome, rank, session, block, many_sessions=2),
    )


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
