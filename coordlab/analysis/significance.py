"""The statistical tests. scipy and statsmodels compute them.

Both libraries take most of a second to import, so each function imports what it needs. A report
that compares nothing, and a sweep, then do not wait for them.
"""

import math
from functools import lru_cache

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from agents.kernels import Floats, Ints
from coordlab.analysis import tied_ranks
from coordlab.analysis.effects import NOISE, Effect, centred, means_by, varies, without_noise

LEVEL = 0.05
MANY_SESSIONS = 10  # with this many, clustering by session costs little power
EXACT_WITHOUT_TIES = 50  # units; beyond that, the rank tests use the normal approximation
EXACT_TIED_PAIRS = 14  # the same limit for the signed-rank test where differences are tied
_DIGITS = 11  # of the largest value: means that differ by less are tied


def rank_sum(first: ArrayLike, second: ArrayLike) -> float:
    """The two-sided p of Wilcoxon's rank-sum test."""
    from scipy import stats

    values, size = _rounded(np.append(first, second)), np.size(first)
    if len(np.unique(values)) < len(values):
        # scipy is exact with ties only by listing all permutations. For 10 units against 10 that
        # takes over a second for each outcome, so the version that `plan` needs is used.
        return float(tied_ranks.rank_sum(first, second))
    exact = max(size, len(values) - size) <= EXACT_WITHOUT_TIES
    method = "exact" if exact else "asymptotic"
    return float(stats.mannwhitneyu(values[:size], values[size:], method=method).pvalue)  # type: ignore[call-overload]


def smallest_p(first: int, second: int) -> float:
    """The rank-sum test's p for arms of these sizes whose values do not overlap at all."""
    return min(2 / math.comb(first + second, first), 1.0)


def signed_rank(differences: ArrayLike) -> float:
    """The two-sided p of Wilcoxon's signed-rank test. Differences of zero are left out."""
    changes = _rounded(differences)
    changes = np.sort(changes[changes != 0])
    if len(changes) < 2:
        return 1.0 if np.size(differences) else math.nan
    # The test needs only the signs and the order of the sizes. With few units and many blocks, the
    # same pattern comes up again and again.
    order = np.unique(np.abs(changes), return_inverse=True)[1] + 1
    return _signed_rank(tuple(np.sign(changes) * order))


@lru_cache(maxsize=4096)
def _signed_rank(changes: tuple[float, ...]) -> float:
    from scipy import stats

    if len(changes) > EXACT_TIED_PAIRS:
        return float(stats.wilcoxon(changes).pvalue)
    # This gives the p of `stats.wilcoxon`, which would rank tied values again for each permutation.
    ranks = np.sign(changes) * stats.rankdata(np.abs(changes))
    every_sign = stats.permutation_test(
        (ranks,), np.sum, permutation_type="samples", n_resamples=2**EXACT_TIED_PAIRS
    )
    return float(every_sign.pvalue)


def welch(first: ArrayLike, second: ArrayLike) -> Effect:
    """The second mean less the first, with Welch's standard error and degrees of freedom."""
    from statsmodels.stats.weightstats import CompareMeans

    one, other = np.asarray(first, float), np.asarray(second, float)
    noise = NOISE * np.abs(np.append(one, other)).max()
    estimate = without_noise(other.mean() - one.mean(), noise)
    if min(len(one), len(other)) < 2:
        return Effect(estimate)
    both = CompareMeans.from_data(other, one)
    se = without_noise(both.std_meandiff_separatevar, noise)
    df = both.dof_satt() if se else len(one) + len(other) - 2
    return Effect(estimate, se, df, "between treatments")


def paired(differences: Floats) -> Effect:
    """The mean of differences within units, with the standard error of the paired t test."""
    count = len(differences)
    se = differences.std(ddof=1) / math.sqrt(count) if count > 1 else math.nan
    return Effect(differences.mean(), se, count - 1, "within units")


def clustered(outcome: ArrayLike, second: ArrayLike, clusters: ArrayLike) -> Effect:
    """Regress outcomes on whether each belongs to the `second` treatment. Errors are as in Stata.

    Each treatment needs two clusters, since one cluster shows nothing of how clusters vary.
    """
    y, x, codes = np.asarray(outcome, float), np.asarray(second, bool), _codes(clusters)
    if min(len(np.unique(codes[side])) for side in (x, ~x)) < 2:
        return Effect(basis="too few clusters")
    regressors = np.column_stack([x, np.ones(len(x))])
    return _least_squares(y, regressors, NOISE * np.abs(y).max(), codes)._replace(basis="clustered")


def holm(p: ArrayLike) -> Floats:
    """Holm's adjustment for one family of tests. NaN is a test that was not made."""
    from statsmodels.stats.multitest import multipletests

    adjusted = np.array(p, float)
    if (made := ~np.isnan(adjusted)).sum() > 1:
        adjusted[made] = multipletests(adjusted[made], method="holm")[1]
    return adjusted


def paper_test(
    mean_1: float, se_1: float, mean_2: float, se_2: float, df: float
) -> tuple[float, float]:
    """Myung and Romero's t for mean 1 less mean 2, and its one-sided p on the observed side."""
    spread = np.hypot(se_1, se_2)
    effect = Effect(mean_1 - mean_2, spread if spread > 0 else np.nan, df)
    return float(effect.t), float(effect.p) / 2


def cost_effect(
    outcome: ArrayLike,
    step: ArrayLike,
    session: ArrayLike,
    block: ArrayLike,
    many_sessions: int = MANY_SESSIONS,
) -> Effect:
    """The effect of a factor, such as the cost, that is dealt at random over the groups of a block.

    Groups' outcomes are regressed on `step`, with a fixed effect for each block of each session.
    That removes whatever a session or the players' experience adds to all groups of a block. The
    random deal makes one block's difference independent of the next, although the same people play.

    `step` is 0 or 1 to compare two levels, or the level's rank for a trend. With one group at each
    of two levels in a block, this is the paired t test over blocks. From `many_sessions` on, errors
    are clustered by session. Levels that seldom share a block are compared within sessions, and
    levels that seldom share a session are compared between sessions.
    """
    y, x = np.asarray(outcome, float), np.asarray(step, float)
    if len(x) < 3 or x.min() == x.max():
        return Effect()
    sessions = _codes(session)
    blocks = _crossed(sessions, _codes(block))
    if varies(x, blocks).mean() >= 0.5:
        effect = _within(y, x, blocks, sessions, many_sessions, "blocks")
        if effect.df >= 1:
            return effect
    # What a block adds to all its groups does not cancel here. So its groups at one level are not
    # independent, and count as one.
    cells = _crossed(blocks, _codes(x))
    first = np.unique(cells, return_index=True)[1]
    y, x, sessions = means_by(y, cells), x[first], sessions[first]
    varied, within = varies(x, sessions), Effect()
    if varied.any():
        within = _within(y, x, sessions, sessions, many_sessions, "sessions")
    if varied.mean() >= 0.5 and within.df >= 1:
        return within
    between = _between(y[~varied], x[~varied], _codes(sessions[~varied]))
    return between if between.df >= 1 or not varied.any() else within


def _within(y: Floats, x: Floats, strata: Ints, sessions: Ints, many: int, name: str) -> Effect:
    """Least squares with a fixed effect for each stratum, by subtracting the strata's means."""
    used, noise = varies(x, strata), NOISE * np.abs(y).max()
    y, x, sessions = centred(y, strata)[used], centred(x, strata)[used], _codes(sessions[used])
    if sessions.max() + 1 >= many:
        effect = _least_squares(y, x, noise, clusters=sessions)
        return effect._replace(basis=f"within {name}, clustered by session")
    df = len(y) - len(np.unique(strata[used])) - 1
    if df < 1:
        return Effect()
    return _least_squares(y, x, noise, df=df)._replace(basis=f"within {name}")


def _least_squares(
    y: Floats, regressors: Floats, noise: float, clusters: Ints | None = None, df: int = 0
) -> Effect:
    """The first regressor's coefficient. Give either `clusters` or the residual `df`."""
    from statsmodels.regression.linear_model import OLS

    model = OLS(y, regressors, hasconst=False)
    if clusters is None:
        model.df_resid = df
        fit = model.fit()
    else:
        fit, df = model.fit(cov_type="cluster", cov_kwds={"groups": clusters}), clusters.max()
    # Rounding error can make a variance of zero slightly negative.
    se = math.sqrt(max(fit.cov_params()[0, 0], 0))
    return Effect(without_noise(fit.params[0], noise), without_noise(se, noise), float(df))


def _between(y: Floats, x: Floats, sessions: Ints) -> Effect:
    """Welch's test on the sessions' means. With more than two levels, of their linear trend."""
    steps, level = np.unique(means_by(x, sessions).round(6), return_inverse=True)
    counts = np.bincount(level)
    if len(steps) < 2 or counts.min() < 2:
        return Effect(basis="too few sessions")
    # Neither library has Welch's test for a contrast of more than two means.
    y, noise = means_by(y, sessions), NOISE * np.abs(y).max()
    weights = (steps - steps.mean()) / (len(steps) * steps.var())
    terms = weights**2 * means_by(centred(y, level) ** 2, level) / (counts - 1)
    se = without_noise(np.sqrt(terms.sum()), noise)
    df = terms.sum() ** 2 / (terms**2 / (counts - 1)).sum() if se else len(y) - len(steps)
    estimate = without_noise(weights @ means_by(y, level), noise)
    return Effect(estimate, se, max(1.0, df), "between sessions")


def _rounded(values: ArrayLike) -> Floats:
    """Rescaled and rounded, so that rounding error in a mean breaks no tie."""
    values = np.asarray(values, float)
    return (values / (np.abs(values).max(initial=0) or 1)).round(_DIGITS)


def _codes(labels: ArrayLike) -> Ints:
    return pd.factorize(np.asarray(labels), sort=True)[0]


def _crossed(outer: Ints, inner: Ints) -> Ints:
    return _codes(outer * (inner.max() + 1) + inner)
