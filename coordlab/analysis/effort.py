"""Effort and payoff in the minimum effort game (Myung and Romero, sections 5.2 and 5.4)."""

import pandas as pd

from coordlab.analysis.comparisons import by_cost, group_means
from coordlab.analysis.samples import GROUP, block_length, counted, last_rounds, of_game

LATE_ROUNDS = 5
EARLY_ROUNDS = 4


def effort_rows(decisions: pd.DataFrame) -> pd.DataFrame:
    """The rows that a statistic of this game is about."""
    return counted(of_game(decisions, "min_effort"))


def late_effort(decisions: pd.DataFrame, last: int = LATE_ROUNDS) -> pd.DataFrame:
    """Each group's mean effort over the last rounds of its block."""
    return group_means(last_rounds(effort_rows(decisions), last), "action")


def mean_payoff(decisions: pd.DataFrame, first: int | None = None) -> pd.DataFrame:
    """Each group's mean payoff over the first rounds of its block, or over all."""
    rows = effort_rows(decisions)
    return group_means(rows if first is None else rows[rows["round"] <= first], "payoff")


def effort_by_cost(decisions: pd.DataFrame, last: int = LATE_ROUNDS) -> pd.DataFrame:
    """Table 2: mean effort at each cost over the last rounds of each block."""
    return by_cost(late_effort(decisions, last))


def payoff_by_cost(decisions: pd.DataFrame, first: int = EARLY_ROUNDS) -> pd.DataFrame:
    """Tables 5 and 7: mean payoff at each cost over the first rounds, and over the whole block."""
    rows = effort_rows(decisions)
    lengths = block_length(rows)
    windows = {length: rows[lengths == length] for length in lengths.unique()}
    windows[first] = rows[(rows["round"] <= first) & (lengths >= first)]
    table = pd.concat(
        by_cost(group_means(part, "payoff")).assign(rounds=rounds)
        for rounds, part in windows.items()
        if len(part) or len(windows) == 1
    )
    table.insert(1, "rounds", table.pop("rounds"))
    return table.sort_values(["rounds", "cost"], ignore_index=True)


def effort_by_round(decisions: pd.DataFrame) -> pd.DataFrame:
    """Mean effort at each cost in each round."""
    efforts = effort_rows(decisions).astype({"action": float}).groupby(["cost", "round"])["action"]
    return efforts.agg(mean="mean", n="size").reset_index()


def group_paths(decisions: pd.DataFrame) -> pd.DataFrame:
    """Figure 9: each group's mean effort in each round, and the minimum that the group saw."""
    rows = effort_rows(decisions).astype({"action": float, "minimum": float})
    rounds = rows.groupby([*GROUP, "cost", "round"])
    return rounds.agg(mean=("action", "mean"), minimum=("minimum", "first")).reset_index()
