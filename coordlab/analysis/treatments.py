"""Means and tests on independent units: between treatments, and within units."""

from itertools import combinations
from typing import NamedTuple

import numpy as np
import pandas as pd

from agents.kernels import Floats
from coordlab.analysis import within_sessions
from coordlab.analysis.effects import Effect
from coordlab.analysis.outcomes import unit_means
from coordlab.analysis.significance import (
    EXACT_WITHOUT_TIES,
    clustered,
    holm,
    paired,
    rank_sum,
    signed_rank,
    smallest_p,
    welch,
)
from coordlab.analysis.tied_ranks import EXACT_UNITS

TEST = (
    "Treatments are compared by the two-sided Wilcoxon rank-sum test on the units' means. The test "
    f"is exact with up to {EXACT_UNITS} units in each treatment, and with up to "
    f"{EXACT_WITHOUT_TIES} if no means are tied. Beyond that, it uses seeded resampling if there "
    "are ties, and the normal approximation if there are none. Holm's adjustment covers all pairs "
    "of treatments. Each difference comes with Welch's 95% interval."
)
TEST_WITHIN_SESSIONS = (
    "Treatments that share their sessions are compared within those sessions, by Hodges and "
    "Lehmann's two-sided aligned-rank test. It subtracts each session's mean from its units, "
    "ranks them all, and deals the treatments again within each session. It is exact with up to "
    f"{within_sessions.EXACT_DEALS:,} ways to deal them, and uses the normal approximation beyond. "
    "Each difference and its 95% interval come from least squares with a fixed effect for each "
    "session. A session that has only one of two treatments is left out of their comparison. With "
    "a single session, the test is the rank-sum test, and the interval is Welch's. Holm's "
    "adjustment covers all pairs of treatments."
)
RANK_SUM, SIGNED_RANK, ALIGNED_RANK = "rank-sum", "signed-rank", "aligned-rank"
_REGRESSION = ("se_units", "p_units", "se_sessions", "p_sessions")


class Difference(NamedTuple):
    """An estimate with its 95% interval, and the result of a rank test."""

    difference: float
    low: float
    high: float
    p: float
    smallest_p: float  # that this number of units could ever give
    test: str

    @classmethod
    def of(cls, effect: Effect, p: float, least: float, test: str) -> "Difference":
        estimate, margin = float(effect.estimate), float(effect.margin)
        return cls(estimate, estimate - margin, estimate + margin, p, least, test)


def between_units(first: Floats, second: Floats) -> Difference:
    """The second less the first, where each unit has a value in only one of the two."""
    least = smallest_p(len(first), len(second))
    return Difference.of(welch(first, second), rank_sum(first, second), least, RANK_SUM)


def between_units_by_session(first: Floats, second: Floats) -> Difference:
    """The same for values at [session, unit], with NaN for no unit.

    The comparison is within sessions if at least half of the units are in a session that has both
    treatments. Whatever a session adds to all its units then cancels.
    """
    counts = np.array([(~np.isnan(arm)).sum(axis=1) for arm in (first, second)])
    shared = counts.all(axis=0)
    if 2 * counts[:, shared].sum() >= counts.sum():
        first, second = first[shared], second[shared]
        if shared.sum() > 1:
            effect = within_sessions.difference(first, second)
            p = float(within_sessions.aligned_rank(first, second))
            return Difference.of(effect, p, within_sessions.smallest_p(first, second), ALIGNED_RANK)
    return between_units(first[~np.isnan(first)], second[~np.isnan(second)])


def within_units(changes: Floats) -> Difference:
    """The mean of the units' own changes."""
    least = min(2 * 0.5 ** len(changes), 1)
    return Difference.of(paired(changes), signed_rank(changes), least, SIGNED_RANK)


def in_both_orders(forward: Floats, backward: Floats) -> Difference:
    """The effect of a change that some units met in one order, and others in the reverse order.

    Both arguments hold each unit's outcome at the second value less that at the first. Experience
    adds to one of them what it takes from the other, so the mean of their two means is free of it.
    This is the usual analysis of a crossover trial.
    """
    return between_units(-backward / 2, forward / 2)


def treatment_means(groups: pd.DataFrame) -> pd.DataFrame:
    """From `group_outcomes` with a column `treatment`: each treatment's mean over its units."""
    rows = [(name, len(own), own.mean(), own.sem()) for name, own in _units(groups).items()]
    return pd.DataFrame(rows, columns=["treatment", "units", "mean", "se"])


def compare_treatments(groups: pd.DataFrame) -> pd.DataFrame:
    """Each pair of treatments, as the second less the first.

    If the same units played both, the two are not independent, and are compared within those units.
    The last four columns come from a regression of the groups' outcomes on the treatment, with
    errors clustered by unit and by session.
    """
    by_treatment = _units(groups)
    # Arrays, since a report with 30 treatments makes 435 comparisons for each outcome.
    units = dict(zip(by_treatment, pd.DataFrame(by_treatment).to_numpy().T, strict=True))
    is_in = {name: (groups["treatment"] == name).to_numpy() for name in units}
    means = groups["mean"].to_numpy()
    clusters = [pd.factorize(groups[column])[0] for column in ("unit", "session")]
    session_of = pd.Series(clusters[1]).groupby(groups["unit"].to_numpy()).first()
    by_session = {name: _by_session(own, session_of) for name, own in by_treatment.items()}
    rows = []
    for first, second in combinations(units, 2):
        changes = units[second] - units[first]
        if not np.isnan(changes).all():
            found = within_units(changes[~np.isnan(changes)])
        else:
            found = between_units_by_session(by_session[first], by_session[second])
        both = is_in[first] | is_in[second]
        # Where the test is within sessions, the regression has a fixed effect for each.
        strata = clusters[1][both] if found.test == ALIGNED_RANK else None
        effects = (
            clustered(means[both], is_in[second][both], each[both], strata) for each in clusters
        )
        rows.append([first, second, *found, *(n for each in effects for n in (each.se, each.p))])
    table = pd.DataFrame(rows, columns=["first", "second", *Difference._fields, *_REGRESSION])
    return table.assign(p_holm=holm(np.asarray(table["p"])))


def _by_session(means: pd.Series, session_of: pd.Series) -> Floats:
    """One treatment's unit means at [session, unit]."""
    session = session_of[means.index]
    place = session.groupby(session).cumcount()
    table = np.full((session_of.max() + 1, place.max() + 1), np.nan)
    table[session, place] = means
    return table


def _units(groups: pd.DataFrame) -> dict[str, pd.Series]:
    """Each treatment's unit means. The order is that of the categories, or else of the rows."""
    ordered = isinstance(groups["treatment"].dtype, pd.CategoricalDtype)
    means = unit_means(groups.drop(columns="session")).set_index("unit")
    return dict(iter(means.groupby("treatment", observed=True, sort=ordered)["mean"]))
