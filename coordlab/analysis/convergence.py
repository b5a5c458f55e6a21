"""How fast groups agree on an effort (Myung and Romero, section 5.3).

In a group with agents, both measures are of the people's efforts alone, and need two people.
"""

import numpy as np
import pandas as pd

from coordlab.analysis.comparisons import by_cost, group_means
from coordlab.analysis.effort import effort_rows
from coordlab.analysis.samples import GROUP, block_length, by_design, rematched

V_BOUND = 0.5
SIMILARNESS = ("all_same", "all_but_one", "some_same", "all_different")

_ROUND = [*GROUP, "cost", "round"]
_PAPER_STEPS = 6  # from effort 1 to effort 7


def effort_variance(decisions: pd.DataFrame) -> pd.DataFrame:
    """Table 4: the sample variance of each group's efforts in each round."""
    rows = effort_rows(decisions)
    rounds = rows.assign(effort=_on_paper_scale(rows)).groupby(_ROUND)
    return rounds.agg(variance=("effort", "var"), design=("design", "first")).reset_index()


def rounds_to_converge(decisions: pd.DataFrame, v: float = V_BOUND) -> pd.DataFrame:
    """For each group, the round from which its variance stays at most `v`, in the column `mean`.

    The last round is ignored for its end-game effects. A group still apart in the round before is
    `censored`, and counts as the last round. Groups not seen in every other round are left out.
    """
    rounds = effort_variance(decisions).dropna(subset="variance")
    rounds["length"] = block_length(rounds)
    rounds = rounds[(rounds["round"] < rounds["length"]) & ~rematched(rounds)]
    rounds["apart"] = rounds["round"].where(rounds["variance"] > v + 1e-9, 0)
    groups = rounds.groupby([*GROUP, "cost"]).agg(
        apart=("apart", "max"), seen=("round", "size"), length=("length", "first")
    )
    groups = groups[groups["seen"] == groups["length"] - 1]
    converged = groups["apart"] + 1
    table = {"mean": converged, "n": 1, "variance": 0.0, "censored": converged == groups["length"]}
    return pd.DataFrame(table).reset_index()


def convergence_by_cost(decisions: pd.DataFrame, v: float = V_BOUND) -> pd.DataFrame:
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


def similarness(decisions: pd.DataFrame) -> pd.DataFrame:
    """Figure 13: at each cost and round, the shares of groups by how many chose the same effort."""
    rounds = _profiles(decisions)
    shares = {name: (name, "mean") for name in (*SIMILARNESS, "efforts", "modal_share")}
    return rounds.groupby(["cost", "round"]).agg(groups=("efforts", "size"), **shares).reset_index()


def agreement(decisions: pd.DataFrame) -> pd.DataFrame:
    """For each group, the share of rounds in which all, or all but one, chose the same effort."""
    rounds = _profiles(decisions)
    return group_means(rounds.assign(agreed=rounds["all_same"] | rounds["all_but_one"]), "agreed")


def _profiles(decisions: pd.DataFrame) -> pd.DataFrame:
    rows = effort_rows(decisions)
    levels = rows[[*_ROUND, "design"]].assign(level=_on_paper_scale(rows).round())
    alike = levels.groupby([*_ROUND, "design", "level"], sort=False).size()
    rounds = alike.groupby([*_ROUND, "design"]).agg(seats="sum", most="max", efforts="size")
    rounds = rounds[rounds["seats"] > 1]
    most, others = rounds["most"], rounds["seats"] - rounds["most"]
    return rounds.assign(
        all_same=others == 0,
        all_but_one=(others == 1) & (most > 1),
        some_same=(others > 1) & (most > 1),
        all_different=most == 1,
        modal_share=most / rounds["seats"],
    ).reset_index()


def _on_paper_scale(rows: pd.DataFrame) -> pd.Series:
    """Whole-number efforts as they are, and a continuous range as the paper's six steps."""
    step = by_design(rows, lambda d: (d.highest - d.lowest) / _PAPER_STEPS if d.continuous else 1.0)
    return (rows["action"].astype(float) - by_design(rows, lambda design: design.lowest)) / step


def _lower_median(values: pd.Series) -> float:
    return float(np.sort(values)[(len(values) - 1) // 2])
