"""Differences with standard errors: of a cost within sessions, and between treatments."""

from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy import special

from agents.kernels import Floats, Ints

# With this many, sessions can serve as clusters at little loss of power.
MANY_SESSIONS = 10
_NOISE = 1e-12


class Effect(NamedTuple):
    """A difference in the outcome, or an array of them. NaN stands where no test is possible."""

    estimate: Any = np.nan
    se: Any = np.nan
    df: Any = np.nan
    basis: str = "too few groups"

    @property
    def t(self) -> Any:
        with np.errstate(divide="ignore", invalid="ignore"):
            t = np.divide(self.estimate, self.se)
        return np.where((self.estimate == 0) & (self.se == 0), 0.0, t)[()]

    @property
    def p(self) -> Any:
        """Two-sided. Where all differences are alike, it is how often their signs would be."""
        t = self.t
        return np.where(np.isinf(t), 0.5**self.df, 2 * special.stdtr(self.df, -abs(t)))[()]

    @property
    def margin(self) -> Any:
        """Half the width of the 95% confidence interval."""
        return self.margin_at(0.05)

    def margin_at(self, level: float) -> Any:
        return special.stdtrit(self.df, 1 - level / 2) * self.se


def welch(first: ArrayLike, second: ArrayLike) -> Effect:
    """The second mean less the first. Units lie along the last axis, where NaN is no unit."""
    counts: list[Any] = []
    means: list[Any] = []
    variances = []
    with np.errstate(divide="ignore", invalid="ignore"):
        for arm in (np.asarray(first, float), np.asarray(second, float)):
            count = (~np.isnan(arm)).sum(axis=-1)
            mean = np.nansum(arm, axis=-1) / count
            squares = np.nansum((arm - mean[..., None]) ** 2, axis=-1)
            counts, means = [*counts, count], [*means, mean]
            variances.append(squares / (count - 1) / count)
        total = variances[0] + variances[1]
        df = total**2 / (variances[0] ** 2 / (counts[0] - 1) + variances[1] ** 2 / (counts[1] - 1))
    noise = _NOISE * np.fmax(*np.abs(means))
    estimate, se = _clean(means[1] - means[0], noise), _clean(total**0.5, noise)
    return Effect(estimate, se, np.where(se == 0, sum(counts) - 2, df)[()], "between treatments")


def clustered(outcome: ArrayLike, second: ArrayLike, clusters: ArrayLike) -> Effect:
    """Regress outcomes on whether each is of the `second` treatment. The errors are Stata's.

    Each treatment needs two clusters, since the variation of a lone one cannot be told.
    """
    y, x, codes = (
        np.asarray(outcome, float),
        np.asarray(second, bool),
        pd.factorize(np.asarray(clusters))[0],
    )
    if min(len(np.unique(codes[side])) for side in (x, ~x)) < 2:
        return Effect(basis="too few clusters")
    count, noise, centred = codes.max() + 1, _NOISE * np.abs(y).max(), x - x.mean()
    scores = np.bincount(codes, centred * _centred(y, x.astype(int)))
    correction = count / (count - 1) * (len(y) - 1) / (len(y) - 2)
    se = np.sqrt(correction * (scores @ scores)) / (centred @ centred)
    estimate = y[x].mean() - y[~x].mean()
    return Effect(_clean(estimate, noise), _clean(se, noise), count - 1.0, "clustered")


def cost_effect(
    outcome: ArrayLike,
    step: ArrayLike,
    session: ArrayLike,
    block: ArrayLike,
    many_sessions: int = MANY_SESSIONS,
) -> Effect:
    """Regress groups' outcomes on `step`, with a fixed effect for each block of each session.

    Costs are dealt at random over the groups of a block. Comparing groups within their block
    removes whatever a session or a stage of experience adds to all of them, and the deal makes one
    block's difference unrelated to the next, although the same people play in both.

    `step` is 0 or 1 to compare two costs, or the cost's rank for a trend. With one group at each
    of two costs in a block, this is the paired t test over blocks. From `many_sessions` on, errors
    are clustered by session. Costs that seldom share a block are compared within sessions, and
    costs that seldom share a session are compared between sessions.
    """
    y, x = np.asarray(outcome, float), np.asarray(step, float)
    if len(x) < 3 or x.min() == x.max():
        return Effect()
    sessions = _codes(session)
    blocks = _crossed(sessions, _codes(block))
    if (varied := _varies(x, blocks)).mean() >= 0.5:
        effect = _within(y, x, blocks, varied, sessions, many_sessions, "blocks")
        if effect.df >= 1:
            return effect
    # What a block adds to all its groups no longer cancels, so those at one cost count as one.
    cells = _crossed(blocks, _codes(x))
    first = np.unique(cells, return_index=True)[1]
    y, x, sessions = _means(y, cells), x[first], sessions[first]
    varied, within = _varies(x, sessions), Effect()
    if varied.any():
        within = _within(y, x, sessions, varied, sessions, many_sessions, "sessions")
    if varied.mean() >= 0.5 and within.df >= 1:
        return within
    between = _between(y[~varied], x[~varied], _codes(sessions[~varied]))
    return between if between.df >= 1 or not varied.any() else within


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
    """Myung and Romero's t for mean 1 less mean 2, and its p on the observed side."""
    spread = np.hypot(se_1, se_2)
    t = (mean_1 - mean_2) / spread if spread > 0 else np.nan
    return t, float(special.stdtr(df, -abs(t)))


def cost_effects(
    outcome: Floats, step: Floats, session: Ints, block: Ints, studies: Ints
) -> Effect:
    """`cost_effect` for many studies at once, as arrays.

    The groups are in order of `session`, from 0, and `studies` names each one's sessions as
    [study, session]. A session that is named twice counts as two.
    """
    blocks, count = _crossed(session, _codes(block)), max(session.max(), studies.max()) + 1
    varied = _varies(step, blocks)
    sums = _sums(outcome, step, blocks, varied, session, count)[:, studies]
    estimate, se, df, _ = _regress(sums, MANY_SESSIONS, _NOISE * np.abs(outcome).max())
    sizes, mixed = np.bincount(session, minlength=count), np.bincount(session, varied, count)
    seldom = 2 * mixed[studies].sum(axis=1) < sizes[studies].sum(axis=1)
    for study in np.nonzero(seldom | ~(df >= 1))[0]:
        own = sizes[studies[study]]
        starts = (sizes.cumsum() - sizes)[studies[study]] - (own.cumsum() - own)
        rows, sessions = starts.repeat(own) + np.arange(own.sum()), np.arange(len(own)).repeat(own)
        effect = cost_effect(outcome[rows], step[rows], sessions, block[rows])
        estimate[study], se[study], df[study], _ = effect
    return Effect(estimate, se, df, "")


def _within(
    y: Floats, x: Floats, strata: Ints, used: Ints, sessions: Ints, many: int, name: str
) -> Effect:
    sums = _sums(y, x, strata, used, sessions, sessions.max() + 1)
    estimate, se, df, _ = _regress(sums, many, _NOISE * np.abs(y).max())
    clusters = ", clustered by session" if np.count_nonzero(sums[0]) >= many else ""
    if not df >= 1:
        return Effect()
    return Effect(float(estimate), float(se), float(df), f"within {name}{clusters}")


def _sums(y: Floats, x: Floats, strata: Ints, used: Ints, sessions: Ints, count: int) -> Floats:
    """By session, around the means of the strata in use: x x, x y, y y and degrees of freedom."""
    y, x, freedom = _centred(y, strata), _centred(x, strata), 1 - 1 / np.bincount(strata)[strata]
    terms = x * x, x * y, y * y, freedom
    return np.array([np.bincount(sessions, term * used, count) for term in terms])


def _regress(sums: Floats, many: int, noise: float) -> Effect:
    """Least squares from `_sums`, whose last axis holds one study's sessions."""
    xx, xy, yy, freedom = sums.sum(axis=-1)
    clusters, residual_df = np.count_nonzero(sums[0], axis=-1), freedom.round() - 1
    with np.errstate(divide="ignore", invalid="ignore"):
        slope = xy / xx
        scores = sums[1] - slope[..., None] * sums[0]
        clustered_se = np.sqrt(clusters / (clusters - 1) * (scores**2).sum(axis=-1)) / xx
        squares = yy - slope * xy
        plain_se = np.sqrt(np.where(squares > _NOISE * yy, squares, 0) / residual_df / xx)
    se = np.where(clusters >= many, clustered_se, plain_se)
    df = np.where(clusters >= many, clusters - 1.0, residual_df)
    return Effect(_clean(slope, noise), _clean(se, noise), df)


def _between(y: Floats, x: Floats, sessions: Ints) -> Effect:
    """Welch's test on sessions' means; for more than two costs, of their linear contrast."""
    steps, level = np.unique(_means(x, sessions).round(6), return_inverse=True)
    counts = np.bincount(level)
    if len(steps) < 2 or counts.min() < 2:
        return Effect(basis="too few sessions")
    y, noise = _means(y, sessions), _NOISE * np.abs(y).max()
    weights = (steps - steps.mean()) / (len(steps) * steps.var())
    parts = weights**2 * _means(_centred(y, level) ** 2, level) / (counts - 1)
    se = _clean(np.sqrt(parts.sum()), noise)
    df = parts.sum() ** 2 / (parts**2 / (counts - 1)).sum() if se else len(y) - len(steps)
    return Effect(_clean(weights @ _means(y, level), noise), se, max(1.0, df), "between sessions")


def _codes(labels: ArrayLike) -> Ints:
    return np.unique(np.asarray(labels), return_inverse=True)[1]


def _crossed(outer: Ints, inner: Ints) -> Ints:
    return _codes(outer * (inner.max() + 1) + inner)


def _means(values: Floats, codes: Ints) -> Floats:
    return np.bincount(codes, values) / np.bincount(codes)


def _centred(values: Floats, codes: Ints) -> Floats:
    return values - _means(values, codes)[codes]


def _varies(x: Floats, strata: Ints) -> Ints:
    """Whether each entry's stratum holds more than one cost."""
    return (_means(np.abs(_centred(x, strata)), strata) > _NOISE * np.abs(x).max())[strata]


def _clean(value: Any, noise: Any) -> Any:
    """Rounding error must not pass for a difference, or for variation."""
    return np.where(abs(value) <= noise, 0.0, value)[()]
