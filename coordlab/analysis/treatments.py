"""Means and tests by treatment, on independent units. Each takes a table of `group_outcomes`."""

from itertools import combinations
from typing import Any

import pandas as pd

from coordlab.analysis.rank_tests import EXACT_UNITS, rank_sum, signed_rank, smallest_p
from coordlab.analysis.significance import Effect, clustered, holm, welch
from coordlab.analysis.units import unit_means

TEST = (
    "Treatments are compared by the two-sided Wilcoxon rank-sum test on the units' means. Ties get "
    f"mid-ranks, which are permuted exactly with up to {EXACT_UNITS} units in each treatment, and "
    "by seeded resampling beyond. Holm's adjustment covers all pairs of treatments. A difference "
    "comes with Welch's 95% interval."
)
RANK_SUM, SIGNED_RANK = "rank-sum", "signed-rank"
_COMPARISON = (
    "first", "second", "difference", "low", "high", "p", "p_holm", "smallest_p",
    "test", "se_units", "p_units", "se_sessions", "p_sessions",
)  # fmt: skip


def treatment_means(groups: pd.DataFrame) -> pd.DataFrame:
    rows = [(name, len(own), own.mean(), own.sem()) for name, own in _units(groups).items()]
    return pd.DataFrame(rows, columns=["treatment", "units", "mean", "se"])


def compare_treatments(groups: pd.DataFrame) -> pd.DataFrame:
    """Each pair, as the second less the first.

    `p` is the preferred test's. Where the same units played both treatments, the two are not
    independent, so those units' differences get the signed-rank test and the paired interval.
    The last four columns are a regression of the groups' outcomes on
    the treatment, with errors clustered by unit, and by session.
    """
    units, rows = _units(groups), []
    for first, second in combinations(units, 2):
        one, other = units[first], units[second]
        both = groups[groups["treatment"].isin([first, second])]
        if len(changes := (other - one).dropna()):
            effect = Effect(changes.mean(), changes.sem(), len(changes) - 1)
            test, p, least = SIGNED_RANK, signed_rank(changes), min(2 * 0.5 ** len(changes), 1)
        else:
            effect = welch(one, other)
            test, p, least = RANK_SUM, float(rank_sum(one, other)), smallest_p(len(one), len(other))
        row: dict[str, Any] = {
            "first": first,
            "second": second,
            "difference": float(effect.estimate),
            "low": float(effect.estimate - effect.margin),
            "high": float(effect.estimate + effect.margin),
            "p": p,
            "smallest_p": least,
            "test": test,
        }
        for cluster in ("unit", "session"):
            fitted = clustered(both["mean"], both["treatment"] == second, both[cluster])
            row |= {f"se_{cluster}s": fitted.se, f"p_{cluster}s": fitted.p}
        rows.append(row)
    table = pd.DataFrame(rows, columns=list(_COMPARISON))
    return table.assign(p_holm=holm(table["p"]))


def unit_changes(before: pd.DataFrame, after: pd.DataFrame) -> pd.DataFrame:
    """For each unit that played both blocks, the later outcome less the earlier, in `mean`."""
    earlier, later = unit_means(before), unit_means(after)
    both = earlier.merge(later, on=list(earlier.columns[:-1]))
    return both.assign(mean=both.pop("mean_y") - both.pop("mean_x"))


def change_between(before: pd.DataFrame, after: pd.DataFrame) -> pd.DataFrame:
    """Within units, from one block to another, with the signed-rank test. A row by treatment."""
    changes = unit_changes(before, after)
    named = "treatment" in changes
    rows = [
        (name, len(own), own.mean(), signed_rank(own))
        for name, own in _units(changes if named else changes.assign(treatment="")).items()
    ]
    table = pd.DataFrame(rows, columns=["treatment", "units", "difference", "p"])
    return table if named else table.drop(columns="treatment")


def _units(groups: pd.DataFrame) -> dict[Any, pd.Series]:
    """Each unit's mean, by treatment: in the order of their categories, or else of appearance."""
    ordered = isinstance(groups["treatment"].dtype, pd.CategoricalDtype)
    means = unit_means(groups).set_index("unit")
    return dict(iter(means.groupby("treatment", observed=True, sort=ordered)["mean"]))
