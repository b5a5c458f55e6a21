"""Myung and Romero's tables for games of effort (sections 5.2 to 5.4).

Each is one of the common measures, with the cost as the factor. In a group with agents, only the
people's efforts count, and convergence and agreement need at least two people.
"""

from dataclasses import replace
from functools import partial

import numpy as np
import pandas as pd

from coordlab.analysis import factors, series
from coordlab.analysis.measure import Measure
from coordlab.analysis.measures import (
    AGREEMENT,
    CONVERGENCE,
    EARLY_ROUNDS,
    LATE_EFFORT,
    LATE_ROUNDS,
    PAYOFF,
)
from coordlab.analysis.outcomes import group_outcomes, round_means
from coordlab.analysis.rounds import Rounds
from coordlab.analysis.samples import GROUP, Decisions, in_order, rounds_of
from coordlab.analysis.series import V_BOUND

SIMILARNESS = ("all_same", "all_but_one", "some_same", "all_different")


def effort_rounds(decisions: Decisions) -> list[Rounds]:
    return rounds_of(decisions, "late_effort", "min_effort")


# A row for each group.


def late_effort(decisions: Decisions, last: int = LATE_ROUNDS) -> pd.DataFrame:
    """Each group's mean effort over the last rounds of its block."""
    return _groups(decisions, LATE_EFFORT.over(last))


def mean_payoff(decisions: Decisions, first: int | None = None) -> pd.DataFrame:
    """Each group's mean payoff over the first rounds of its block, or over all of them."""
    return _groups(decisions, PAYOFF.over(first))


def agreement(decisions: Decisions) -> pd.DataFrame:
    """Each group's share of rounds in which all, or all but one, chose the same effort."""
    return _groups(decisions, AGREEMENT)


def rounds_to_converge(decisions: Decisions, v: float = V_BOUND) -> pd.DataFrame:
    """For each group, the round from which its variance stays at most `v`, in the column `mean`.

    A group that never converged is `censored`, and gets the number of the last round.
    """
    designs = effort_rounds(decisions)
    groups = _groups(designs, replace(CONVERGENCE, of_groups=partial(series.convergence, v=v)))
    censored = groups["mean"] == _block_lengths(groups, designs)
    return groups.assign(censored=censored).astype({"mean": np.int64})


def _groups(decisions: Decisions, measure: Measure) -> pd.DataFrame:
    designs = effort_rounds(decisions)
    tables = [group_outcomes(rounds, measure, variance=True) for rounds in designs]
    return in_order(tables, "cost").drop(columns="unit")


def _block_lengths(groups: pd.DataFrame, designs: list[Rounds]) -> pd.Series:
    blocks = pd.concat(
        each.places(each.first_entries, length=each.length[each.first_entries]) for each in designs
    )
    return groups[GROUP].merge(blocks.drop_duplicates(GROUP), how="left", on=GROUP)["length"]


# A row for each cost.


def by_cost(groups: pd.DataFrame) -> pd.DataFrame:
    """The mean at each cost. `se` is clustered by group, and `se_paper` is not."""
    return factors.level_means(groups, "cost")


def compare_costs(groups: pd.DataFrame) -> pd.DataFrame:
    """Each cost against the next, by the preferred test and by the paper's.

    `groups` comes from `late_effort`, `mean_payoff`, `rounds_to_converge` or `agreement`.
    """
    return factors.compare_levels(groups, "cost")


def cost_trend(groups: pd.DataFrame) -> pd.DataFrame:
    """One row: the preferred test of the mean change from each cost to the next."""
    return factors.trend(groups, "cost")


def effort_by_cost(decisions: Decisions, last: int = LATE_ROUNDS) -> pd.DataFrame:
    """Table 2: mean effort at each cost over the last rounds of each block."""
    return by_cost(late_effort(decisions, last))


def payoff_by_cost(decisions: Decisions, first: int = EARLY_ROUNDS) -> pd.DataFrame:
    """Tables 5 and 7: mean payoff at each cost over the first rounds, and over the whole block."""
    designs = effort_rounds(decisions)
    early, whole = mean_payoff(designs, first), mean_payoff(designs)
    early_lengths, lengths = _block_lengths(early, designs), _block_lengths(whole, designs)
    early = early[early_lengths > first].assign(rounds=first)
    windows = pd.concat([early, whole.assign(rounds=lengths)]).groupby("rounds")
    table = pd.concat(
        [by_cost(groups).assign(rounds=n) for n, groups in windows], ignore_index=True
    )
    table.insert(1, "rounds", table.pop("rounds"))
    return table


def convergence_by_cost(decisions: Decisions, v: float = V_BOUND) -> pd.DataFrame:
    """Figure 12: rounds to convergence at each cost."""
    return summarise_convergence(rounds_to_converge(decisions, v))


def summarise_convergence(groups: pd.DataFrame) -> pd.DataFrame:
    """`mean` is a lower bound if any group is censored. `median` is blank if most groups are."""
    rounds, costs = groups["mean"].astype(float), groups["cost"]
    medians = rounds.mask(groups["censored"], np.inf).groupby(costs).agg(_lower_median)
    table = by_cost(groups)[["cost", "groups", "mean", "se"]]
    table.insert(2, "censored", groups["censored"].groupby(costs).sum().to_numpy())
    return table.assign(
        median=medians.replace(np.inf, np.nan).to_numpy(),
        mean_converged=rounds.mask(groups["censored"]).groupby(costs).mean().to_numpy(),
    )


def _lower_median(values: pd.Series) -> float:
    return float(np.sort(values)[(len(values) - 1) // 2])


# Round by round.


def effort_by_round(decisions: Decisions) -> pd.DataFrame:
    """Mean effort at each cost in each round."""
    return round_means(effort_rounds(decisions), series.action, by=["cost"])


def group_paths(decisions: Decisions) -> pd.DataFrame:
    """Figure 9: each group's mean effort in each round, and the minimum that the group saw.

    If payoffs depend on the median or the maximum, the column `statistic` holds that.
    """
    tables = []
    for rounds in effort_rounds(decisions):
        mean, n = series.action(rounds)
        seen = {name: rounds.seat(1, name) for name in ("minimum", series.paying(rounds.game))}
        tables.append(_each_round(rounds).assign(mean=mean, **seen)[n > 0])
    return in_order(tables, "cost", "round")


def effort_variance(decisions: Decisions) -> pd.DataFrame:
    """Table 4: the sample variance of each group's efforts in each round."""
    tables = []
    for rounds in effort_rounds(decisions):
        spread, known = series.variance(rounds)
        table = _each_round(rounds).assign(
            variance=np.where(known, spread, np.nan), design=rounds.cells("design")
        )
        tables.append(table[series.action(rounds).weight > 0])
    return in_order(tables, "cost", "round")


def similarness(decisions: Decisions) -> pd.DataFrame:
    """Figure 13: at each cost and round, the shares of groups by how many chose the same effort."""
    profiles = pd.concat(map(_profiles, effort_rounds(decisions)))
    rounds = profiles.groupby(["cost", "round"])
    return rounds.size().to_frame("groups").join(rounds.mean()).reset_index()


def _each_round(rounds: Rounds) -> pd.DataFrame:
    return rounds.places(group=rounds.group, cost=rounds.cost, round=rounds.round)


def _profiles(rounds: Rounds) -> pd.DataFrame:
    people, most, efforts = series.most_alike(rounds)
    others = people - most
    classes = (others == 0, (others == 1) & (most > 1), (others > 1) & (most > 1), most == 1)
    table = {
        "cost": rounds.cost,
        "round": rounds.round,
        **dict(zip(SIMILARNESS, classes, strict=True)),
        "efforts": efforts,
        "modal_share": most / np.maximum(people, 1),
    }
    return pd.DataFrame(table)[people > 1]
