"""Means and tests by treatment, on independent units. Each takes a table of `group_outcomes`."""

from itertools import combinations
from typing import Any

import pandas as pd

from coordlab.analysis.rank_tests import EXACT_UNITS, rank_sum, signed_rank, smallest_p
from coordlab.analysis.significance import clustered, holm, welch
from coordlab.analysis.units import unit_means

TEST = (
    "Treatments are compared by the two-sided Wilcoxon rank-sum test on the units' means. Ties get "
    f"mid-ranks, which are permuted exactly with up to {EXACT_UNITS} units in each treatment, and "
    "by seeded resampling beyond. Holm's adjustment covers all pairs of treatments. A difference "
    "comes with Welch's 95% interval."
)
_COMPARISON = (
    "first", "second", "difference", "low", "high", "p", "p_holm", "smallest_p",
    "se_units", "p_units", "se_sessions", "p_sessions",
)  # fmt: skip


def treatment_means(groups: pd.DataFrame) -> pd.DataFrame:
    rows = [(name, len(own), own.mean(), own.sem()) for name, own in _units(groups).items()]
    return pd.DataFrame(rows, columns=["treatment", "units", "mean", "se"])


def compare_treatments(groups: pd.DataFrame) -> pd.DataFrame:
    """Each pair, as the second less the first.

    `p` is the preferred test's. The last four columns are a regression of the groups' outcomes on
    the treatment, with errors clustered by unit, and by session.
    """
    units, rows = _units(groups), []
    for first, second in combinations(units, 2):
        one, other = units[first], units[second]
        effect, both = welch(one, other), groups[groups["treatment"].isin([first, second])]
        row: dict[str, Any] = {
            "first": first,
            "second": second,
            "difference": float(effect.estimate),
            "low": float(effect.estimate - effect.margin),
            "high": float(effect.estimate + effect.margin),
            "p": float(rank_sum(one, other)),
            "smallest_p": smallest_p(len(one), len(other)),
        }
        for cluster in ("unit", "session"):
            fitted = clustered(both["mean"], both["treatment"] == second, both[cluster])
            row |= {f"se_{cluster}s": fitted.se, f"p_{cluster}s": fitted.p}
        rows.append(row)
    table = pd.DataFrame(rows, columns=list(_COMPARISON))
    return table.assign(p_holm=holm(table["p"]))


def change_between(before: pd.DataFrame, after: pd.DataFrame) -> pd.DataFrame:
    """Within units, from one block to another, with the signed-rank test. A row by treatment."""
    earlier, later = unit_means(before), unit_means(after)
    keys = list(earlier.columns[:-1])
    changes = earlier.merge(later, on=keys).eval("mean = mean_y - mean_x")
    named = "treatment" in keys
    rows = [
        (name, len(own), own.mean(), signed_rank(own))
        for name, own in _units(changes if named else changes.assign(treatment="")).items()
    ]
    table = pd.DataFrame(rows, columns=["treatment", "units", "difference", "p"])
    return table if named else table.drop(columns="treatment")


def _units(groups: pd.DataFrame) -> dict[Any, pd.Series]:
    """In the order of the treatments' categories, or else of their first appearance."""
    ordered = isinstance(groups["treatment"].dtype, pd.CategoricalDtype)
    return dict(iter(unit_means(groups).groupby("treatment", observed=True, sort=ordered)["mean"]))
