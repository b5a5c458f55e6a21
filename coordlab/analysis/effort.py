"""Effort and payoff by cost, in games of effort (Myung and Romero, sections 5.2 and 5.4)."""

import numpy as np
import pandas as pd

from agents.games import ORDER_STATISTIC
from coordlab.analysis import series
from coordlab.analysis.comparisons import by_cost, group_table
from coordlab.analysis.measures import LATE_ROUNDS
from coordlab.analysis.rounds import Mask, Rounds
from coordlab.analysis.samples import Decisions, in_order, rounds_of

EARLY_ROUNDS = 4


def late_effort(decisions: Decisions, last: int = LATE_ROUNDS) -> pd.DataFrame:
    """Each group's mean effort over the last rounds of its block."""
    designs = rounds_of(decisions, ORDER_STATISTIC)
    return in_order([_group_means(each, "action", each.last(last)) for each in designs], "cost")


def mean_payoff(decisions: Decisions, first: int | None = None) -> pd.DataFrame:
    """Each group's mean payoff over the first rounds of its block, or over all."""
    designs, first_ = rounds_of(decisions, ORDER_STATISTIC), first or np.inf
    return in_order([_group_means(each, "payoff", each.first(first_)) for each in designs], "cost")


def effort_by_cost(decisions: Decisions, last: int = LATE_ROUNDS) -> pd.DataFrame:
    """Table 2: mean effort at each cost over the last rounds of each block."""
    return by_cost(late_effort(decisions, last))


def payoff_by_cost(decisions: Decisions, first: int = EARLY_ROUNDS) -> pd.DataFrame:
    """Tables 5 and 7: mean payoff at each cost over the first rounds, and over the whole block."""
    windows: dict[int, list[pd.DataFrame]] = {}
    for each in rounds_of(decisions, ORDER_STATISTIC):
        for length in {first, *np.unique(each.length).tolist()}:
            within = each.first(length) & (
                each.length >= first if length == first else each.length == length
            )
            if within.any():
                windows.setdefault(length, []).append(_group_means(each, "payoff", within))
    tables = [by_cost(pd.concat(windows[n])).assign(rounds=n) for n in sorted(windows)]
    table = pd.concat(tables, ignore_index=True)
    table.insert(1, "rounds", table.pop("rounds"))
    return table


def effort_by_round(decisions: Decisions) -> pd.DataFrame:
    """Mean effort at each cost in each round."""
    tables = []
    for rounds in rounds_of(decisions, ORDER_STATISTIC):
        mean, n = series.action(rounds)
        table = {"cost": rounds.cells("cost"), "round": rounds.round, "mean": mean * n, "n": n}
        tables.append(pd.DataFrame(table)[n > 0])
    sums = pd.concat(tables).groupby(["cost", "round"]).sum().astype({"n": np.int64})
    return sums.assign(mean=sums["mean"] / sums["n"]).reset_index()


def group_paths(decisions: Decisions) -> pd.DataFrame:
    """Figure 9: each group's mean effort in each round, and the minimum that the group saw.

    Where the median or the maximum pays, that is there too, as `statistic`.
    """
    tables = []
    for rounds in rounds_of(decisions, ORDER_STATISTIC):
        mean, n = series.action(rounds)
        seen = {name: rounds.seat(1, name) for name in ("minimum", series.paying(rounds.game))}
        table = rounds.places(
            group=rounds.group, cost=rounds.cells("cost"), round=rounds.round, mean=mean, **seen
        )
        tables.append(table[n > 0])
    return in_order(tables, "cost", "round")


def _group_means(rounds: Rounds, column: str, window: Mask) -> pd.DataFrame:
    values = rounds.column(column)
    outcome = rounds.by_group(rounds.own(values), window)
    away = values - outcome.mean[rounds.lasting].repeat(rounds.sizes)
    return group_table(rounds, outcome, rounds.by_group(rounds.own(away**2), window).mean)
