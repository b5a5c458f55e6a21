"""How fast groups agree on an effort (Myung and Romero, section 5.3).

In a group with agents, both measures are of the people's efforts alone, and need two people.
"""

import numpy as np
import pandas as pd

from agents.games import ORDER_STATISTIC
from coordlab.analysis import series
from coordlab.analysis.comparisons import by_cost, group_table
from coordlab.analysis.rounds import Rounds
from coordlab.analysis.samples import Decisions, in_order, rounds_of
from coordlab.analysis.series import V_BOUND

SIMILARNESS = ("all_same", "all_but_one", "some_same", "all_different")


def effort_variance(decisions: Decisions) -> pd.DataFrame:
    """Table 4: the sample variance of each group's efforts in each round."""
    tables = []
    for rounds in rounds_of(decisions, ORDER_STATISTIC):
        spread, known = series.variance(rounds)
        table = rounds.places(
            group=rounds.group,
            cost=rounds.cells("cost"),
            round=rounds.round,
            variance=np.where(known, spread, np.nan),
            design=rounds.cells("design"),
        )
        tables.append(table[series.action(rounds).weight > 0])
    return in_order(tables, "cost", "round")


def rounds_to_converge(decisions: Decisions, v: float = V_BOUND) -> pd.DataFrame:
    """For each group, the round from which its variance stays at most `v`, in the column `mean`.

    A group that never converged is `censored`, and counts as the last round.
    """
    tables = []
    for rounds in rounds_of(decisions, ORDER_STATISTIC):
        converged = series.convergence(rounds, v=v)
        censored = converged.mean == rounds.largest_by_group(rounds.length)
        tables.append(group_table(rounds, converged, np.zeros(len(censored)), censored=censored))
    return in_order(tables, "cost").astype({"mean": np.int64})


def convergence_by_cost(decisions: Decisions, v: float = V_BOUND) -> pd.DataFrame:
    """Figure 12: rounds to convergence at each cost."""
    return summarise_convergence(rounds_to_converge(decisions, v))


def summarise_convergence(groups: pd.DataFrame) -> pd.DataFrame:
    """`mean` is a lower bound if any group is censored; `median` is blank if most are."""
    rounds, costs = groups["mean"].astype(float), groups["cost"]
    medians = rounds.mask(groups["censored"], np.inf).groupby(costs).agg(_lower_median)
    table = by_cost(groups)[["cost", "groups", "mean", "se"]]
    table.insert(2, "censored", groups["censored"].groupby(costs).sum().to_numpy())
    return table.assign(
        median=medians.replace(np.inf, np.nan).to_numpy(),
        mean_converged=rounds.mask(groups["censored"]).groupby(costs).mean().to_numpy(),
    )


def similarness(decisions: Decisions) -> pd.DataFrame:
    """Figure 13: at each cost and round, the shares of groups by how many chose the same effort."""
    profiles = pd.concat(map(_profiles, rounds_of(decisions, ORDER_STATISTIC)))
    rounds = profiles.groupby(["cost", "round"])
    return rounds.size().to_frame("groups").join(rounds.mean()).reset_index()


def agreement(decisions: Decisions) -> pd.DataFrame:
    """For each group, the share of rounds in which all, or all but one, chose the same effort."""
    tables = []
    for rounds in rounds_of(decisions, ORDER_STATISTIC):
        share = rounds.by_group(series.agreement(rounds))
        tables.append(group_table(rounds, share, share.mean * (1 - share.mean)))
    return in_order(tables, "cost")


def _profiles(rounds: Rounds) -> pd.DataFrame:
    people, most, efforts = series.most_alike(rounds)
    others = people - most
    classes = (others == 0, (others == 1) & (most > 1), (others > 1) & (most > 1), most == 1)
    table = {
        "cost": rounds.cells("cost"),
        "round": rounds.round,
        **dict(zip(SIMILARNESS, classes, strict=True)),
        "efforts": efforts,
        "modal_share": most / np.maximum(people, 1),
    }
    return pd.DataFrame(table)[people > 1]


def _lower_median(values: pd.Series) -> float:
    return float(np.sort(values)[(len(values) - 1) // 2])
