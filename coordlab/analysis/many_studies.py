"""The tests of `significance`, for arrays of simulated studies.

`plan` tests a thousand studies at each of some hundred sizes and differences. One study at a time
would take minutes.
"""

import numpy as np

from agents.kernels import Floats, Ints
from coordlab.analysis.effects import NOISE, Effect, centred, varies, without_noise
from coordlab.analysis.significance import MANY_SESSIONS, cost_effect, holm, welch
from coordlab.analysis.tied_ranks import rank_sum
from coordlab.analysis.units import combined

__all__ = ["cost_effects", "holm", "rank_sum", "welch"]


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
