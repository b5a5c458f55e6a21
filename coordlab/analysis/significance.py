"""The statistical tests. Our own tests check each of them against scipy or statsmodels.

Importing those two libraries would make a usual report a third slower, and `plan` needs most of
these tests for whole arrays of studies. So scipy is called only for large samples.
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
    values, size = _rounded(np.append(first, second)), np.size(first)
    if len(np.unique(values)) < len(values):
        return float(tied_ranks.rank_sum(first, second))
    if max(size, len(values) - size) <= EXACT_WITHOUT_TIES:
        ranks = values.argsort().argsort() + 1
        p_of_sum = tied_ranks.exact_rank_sum(tuple(range(1, len(values) + 1)), size)
        return float(p_of_sum[ranks[:size].sum()])

    from scipy import stats

    return float(stats.mannwhitneyu(values[:size], values[size:], method="asymptotic").pvalue)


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
    if len(changes) > EXACT_TIED_PAIRS:
        from scipy import stats

        return float(stats.wilcoxon(changes).pvalue)
    ranks = np.sign(changes) * pd.Series(np.abs(changes)).rank().to_numpy()
    sums = np.zeros(1)  # for every way of giving signs to the ranks
    for rank in ranks:
        sums = np.append(sums + rank, sums - rank)
    return float(np.mean(np.abs(sums) >= abs(ranks.sum())))


def welch(first: ArrayLike, second: ArrayLike) -> Effect:
    """The second mean less the first. Units lie along the last axis, where NaN is no unit."""
    with np.errstate(divide="ignore", invalid="ignore"):
        (n_1, mean_1, error_1), (n_2, mean_2, error_2) = _summary(first), _summary(second)
        df = (error_1 + error_2) ** 2 / (error_1**2 / (n_1 - 1) + error_2**2 / (n_2 - 1))
    largest = (np.fmax.reduce(np.abs(units), axis=-1, initial=0) for units in (first, second))
    noise = NOISE * np.fmax(*largest)
    se = without_noise(np.sqrt(error_1 + error_2), noise)
    df = np.where(se == 0, n_1 + n_2 - 2, df)[()]
    return Effect(without_noise(mean_2 - mean_1, noise), se, df, "between treatments")


def _summary(units: ArrayLike) -> tuple[Ints, Floats, Floats]:
    """Each study's number of units, their mean, and the variance of that mean."""
    values = np.asarray(units, float)
    count = (~np.isnan(values)).sum(axis=-1)
    mean = np.nansum(values, axis=-1) / count
    return count, mean, np.nansum((values - mean[..., None]) ** 2, axis=-1) / (count - 1) / count


def paired(differences: Floats) -> Effect:
    """The mean of differences within units, with the standard error of the paired t test."""
    count = len(differences)
    se = differences.std(ddof=1) / math.sqrt(count) if count > 1 else math.nan
    return Effect(differences.mean(), se, count - 1, "within units")


def clustered(
    outcome: ArrayLike, second: ArrayLike, clusters: ArrayLike, strata: Ints | None = None
) -> Effect:
    """Regress outcomes on whether each belongs to the `second` treatment. Errors are as in Stata.

    Each treatment needs two clusters, since one cluster shows nothing of how clusters vary. Each of
    the `strata` gets a fixed effect.
    """
    y, x, codes = np.asarray(outcome, float), np.asarray(second, bool), _codes(clusters)
    if min(len(np.unique(codes[side])) for side in (x, ~x)) < 2:
        return Effect(basis="too few clusters")
    strata = np.zeros(len(x), np.int64) if strata is None else _codes(strata)
    noise, df = NOISE * np.abs(y).max(), len(y) - strata.max() - 2
    effect = _least_squares(centred(y, strata), centred(x.astype(float), strata), noise, codes, df)
    return effect._replace(basis="clustered")


def holm(p: ArrayLike) -> Floats:
    """Holm's adjustment for the tests along the last axis. NaN is a test that was not made."""
    given = np.asarray(p, float)
    order = np.argsort(given, axis=-1)
    left = np.isfinite(given).sum(axis=-1, keepdims=True) - np.arange(given.shape[-1])
    stepped = np.maximum.accumulate(np.take_along_axis(given, order, axis=-1) * left, axis=-1)
    return np.take_along_axis(stepped.clip(0, 1), np.argsort(order, axis=-1), axis=-1)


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
    y: Floats, x: Floats, noise: float, clusters: Ints | None = None, df: int = 0
) -> Effect:
    """The slope for centred values. `df` counts the residuals, less the means that were removed."""
    weights = x / (x @ x)  # the slope is a weighted sum of the outcomes
    slope = weights @ y
    residuals = y - slope * x
    if clusters is None:
        variance = (residuals @ residuals) / df * (weights @ weights)
    else:
        scores, count = np.bincount(clusters, weights * residuals), clusters.max() + 1
        small_sample = count / (count - 1) * (len(y) - 1) / (df or len(y) - 1)
        variance, df = small_sample * (scores @ scores), count - 1
    se = without_noise(math.sqrt(variance), noise)
    return Effect(without_noise(slope, noise), se, float(df))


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
