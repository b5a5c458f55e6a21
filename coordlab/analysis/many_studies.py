"""The tests of `significance`, for arrays of simulated studies.

`plan` tests a thousand studies at each of some hundred sizes and differences. The libraries take
one study at a time, which would take minutes. Our tests check that both versions agree.
"""

import numpy as np
from numpy.typing import ArrayLike

from agents.kernels import Floats, Ints
from coordlab.analysis.effects import NOISE, Effect, centred, varies, without_noise
from coordlab.analysis.significance import MANY_SESSIONS, cost_effect
from coordlab.analysis.tied_ranks import rank_sum
from coordlab.analysis.units import combined

__all__ = ["cost_effects", "holm", "rank_sum", "welch"]


def welch(first: ArrayLike, second: ArrayLike) -> Effect:
    """The second mean less the first. Units lie along the last axis, where NaN is no unit."""
    with np.errstate(divide="ignore", invalid="ignore"):
        (n_1, mean_1, error_1), (n_2, mean_2, error_2) = _summary(first), _summary(second)
        df = (error_1 + error_2) ** 2 / (error_1**2 / (n_1 - 1) + error_2**2 / (n_2 - 1))
    noise = NOISE * np.fmax(abs(mean_1), abs(mean_2))
    se = without_noise(np.sqrt(error_1 + error_2), noise)
    df = np.where(se == 0, n_1 + n_2 - 2, df)[()]
    return Effect(without_noise(mean_2 - mean_1, noise), se, df, "between treatments")


def _summary(units: ArrayLike) -> tuple[Ints, Floats, Floats]:
    """Each study's number of units, their mean, and the variance of that mean."""
    values = np.asarray(units, float)
    count = (~np.isnan(values)).sum(axis=-1)
    mean = np.nansum(values, axis=-1) / count
    return count, mean, np.nansum((values - mean[..., None]) ** 2, axis=-1) / (count - 1) / count


def holm(p: ArrayLike) -> Floats:
    """Holm's adjustment for the tests along the last axis. NaN is a test that was not made."""
    given = np.asarray(p, float)
    order = np.argsort(given, axis=-1)
    left = np.isfinite(given).sum(axis=-1, keepdims=True) - np.arange(given.shape[-1])
    stepped = np.maximum.accumulate(np.take_along_axis(given, order, axis=-1) * left, axis=-1)
    return np.take_along_axis(stepped.clip(0, 1), np.argsort(order, axis=-1), axis=-1)


def cost_effects(
    outcome: Floats, step: Floats, session: Ints, block: Ints, studies: Ints
) -> Effect:
    """`cost_effect` for studies that are drawn from one pool of sessions.

    The groups are sorted by `session`, which counts from 0. `studies` lists the sessions of each
    study, as [study, session]. A session that is listed twice counts as two.
    """
    blocks = np.unique(combined(session, block), return_inverse=True)[1]
    count, varied = max(session.max(), studies.max()) + 1, varies(step, blocks)
    y, x, freedom = (
        centred(outcome, blocks),
        centred(step, blocks),
        1 - 1 / np.bincount(blocks)[blocks],
    )
    sums = [np.bincount(session, term * varied, count) for term in (x * x, x * y, y * y, freedom)]
    estimate, se, df, _ = _within_blocks(
        np.array(sums, float)[:, studies], NOISE * np.abs(outcome).max()
    )

    # The few studies in which costs seldom share a block need one of the other tests.
    sizes, mixed = np.bincount(session, minlength=count), np.bincount(session, varied, count)
    seldom = 2 * mixed[studies].sum(axis=1) < sizes[studies].sum(axis=1)
    for study in np.nonzero(seldom | ~(df >= 1))[0]:
        own = sizes[studies[study]]
        starts = (sizes.cumsum() - sizes)[studies[study]] - (own.cumsum() - own)
        rows, sessions = starts.repeat(own) + np.arange(own.sum()), np.arange(len(own)).repeat(own)
        effect = cost_effect(outcome[rows], step[rows], sessions, block[rows])
        estimate[study], se[study], df[study], _ = effect
    return Effect(estimate, se, df, "")


def _within_blocks(sums: Floats, noise: float) -> Effect:
    """Least squares from sums of xx, xy, yy and degrees of freedom, as [sum, study, session]."""
    xx, xy, yy, freedom = sums.sum(axis=-1)
    clusters, residual_df = np.count_nonzero(sums[0], axis=-1), freedom.round() - 1
    with np.errstate(divide="ignore", invalid="ignore"):
        slope = xy / xx
        scores = sums[1] - slope[..., None] * sums[0]
        clustered_se = np.sqrt(clusters / (clusters - 1) * (scores**2).sum(axis=-1)) / xx
        squares = yy - slope * xy
        plain_se = np.sqrt(np.where(squares > NOISE * yy, squares, 0) / residual_df / xx)
    se = np.where(clusters >= MANY_SESSIONS, clustered_se, plain_se)
    df = np.where(clusters >= MANY_SESSIONS, clusters - 1.0, residual_df)
    return Effect(without_noise(slope, noise), without_noise(se, noise), df)
