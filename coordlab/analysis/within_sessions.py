"""Compares two treatments that were dealt within sessions, free of what each session adds.

Each argument holds one treatment's unit means at [session, unit], with NaN for no unit. Axes before
those hold separate studies, since `plan` tests thousands at once. A session that lacks one of the
two treatments says nothing about their difference, and is left out.
"""

import math
from itertools import combinations

import numpy as np
from scipy import special

from agents.kernels import Floats, Ints
from coordlab.analysis.effects import NOISE, Effect, without_noise
from coordlab.analysis.tied_ranks import doubled_mid_ranks

EXACT_DEALS = 10_000  # with more ways to deal the treatments, the normal approximation is used


def difference(first: Floats, second: Floats) -> Effect:
    """The second less the first, by least squares with a fixed effect for each session."""
    values, is_second = _aligned(first, second)
    known = ~np.isnan(values)
    sizes = known.sum(axis=-1, keepdims=True)
    share = (known & is_second).sum(axis=-1, keepdims=True) / np.maximum(sizes, 1)
    x, y = (is_second - share) * known, np.nan_to_num(values)
    xx, xy, yy = (each.sum(axis=(-2, -1)) for each in (x * x, x * y, y * y))
    df = np.maximum(sizes - 1, 0).sum(axis=(-2, -1)) - 1.0
    with np.errstate(divide="ignore", invalid="ignore"):
        squares = without_noise(yy - xy**2 / xx, NOISE * yy)
        se = np.where(df > 0, np.sqrt(squares / df / xx), np.nan)[()]
        estimate = without_noise(xy / xx, NOISE * np.sqrt(yy))
    return Effect(estimate, se, df, "within sessions")


def aligned_rank(first: Floats, second: Floats) -> Floats:
    """The two-sided p of Hodges and Lehmann's (1962) aligned-rank test.

    Each session's mean is subtracted, and all units are ranked together. The first treatment's sum
    of ranks is compared with the sums that other deals within the same sessions would give it.
    """
    values, is_second = _aligned(first, second)
    studies, values = values.shape[:-2], values.reshape(-1, *values.shape[-2:])
    order, in_order = doubled_mid_ranks(values.reshape(len(values), -1))
    ranks = np.empty_like(in_order)
    np.put_along_axis(ranks, order, in_order, axis=1)
    ranks = ranks.reshape(values.shape)
    sizes, firsts = (ranks > 0).sum(axis=2), ((ranks > 0) & ~is_second).sum(axis=2)
    sums = (ranks * ~is_second).sum(axis=(1, 2))
    p = _approximate(ranks, sizes, firsts, sums)
    few = np.log(special.comb(sizes, firsts)).sum(axis=1) <= math.log(EXACT_DEALS + 0.5)
    if few.any():
        p[few] = _exact(ranks[few], sizes[few], firsts[few], sums[few])
    return np.where(sizes.any(axis=1), p, np.nan).reshape(studies)


def smallest_p(first: Floats, second: Floats) -> float:
    """For one study: the p if, in every session, all of one treatment's units were the higher."""
    counts = zip(*((~np.isnan(arm)).sum(axis=1).tolist() for arm in (first, second)), strict=True)
    return min(2 / math.prod(math.comb(n + m, n) for n, m in counts), 1.0)


def _aligned(first: Floats, second: Floats) -> tuple[Floats, np.ndarray]:
    """Both treatments' values less their session's mean, and which places are the second's."""
    values = np.concatenate([first, second], axis=-1)
    counts = [(~np.isnan(arm)).sum(axis=-1, keepdims=True) for arm in (first, second)]
    mean = np.nansum(values, axis=-1, keepdims=True) / np.maximum(sum(counts), 1)
    aligned = without_noise(values - mean, NOISE * np.nanmax(np.abs(values), initial=0))
    is_second = np.arange(values.shape[-1]) >= first.shape[-1]
    return np.where((counts[0] > 0) & (counts[1] > 0), aligned, np.nan), is_second


def _approximate(ranks: Ints, sizes: Ints, firsts: Ints, sums: Ints) -> Floats:
    """The ranks are doubled, so the correction for continuity is 1."""
    count = np.maximum(sizes, 2)
    mean = ranks.sum(axis=2) / count
    spread = (ranks**2.0).sum(axis=2) / count - mean**2
    variance = (firsts * (sizes - firsts) / (count - 1) * spread).sum(axis=1)
    gap = np.maximum(np.abs(sums - (firsts * mean).sum(axis=1)) - 1, 0)
    return 2 * special.ndtr(-gap / np.sqrt(np.maximum(variance, NOISE)))


def _exact(ranks: Ints, sizes: Ints, firsts: Ints, sums: Ints) -> Floats:
    """List every deal, at once for all the studies whose sessions have the same sizes."""
    order = np.lexsort((firsts, sizes))
    layouts = np.stack([np.take_along_axis(each, order, 1) for each in (sizes, firsts)], axis=2)
    ranks = np.take_along_axis(-np.sort(-ranks), order[..., None], 1).astype(np.int32)
    distinct, which = np.unique(layouts, axis=0, return_inverse=True)
    p = np.empty(len(ranks))
    for index, layout in enumerate(distinct):
        alike = which.reshape(-1) == index
        dealt = np.zeros((alike.sum(), 1), np.int32)
        for own, (size, n) in zip(ranks[alike].swapaxes(0, 1), layout.tolist(), strict=True):
            ways = np.array(list(combinations(range(size), n)), np.int64)
            in_session = own[:, ways].sum(axis=2, dtype=np.int32)
            dealt = (dealt[:, None, :] + in_session[:, :, None]).reshape(len(own), -1)
        seen = sums[alike, None].astype(np.int32)
        tail = np.minimum(*(np.count_nonzero(side, 1) for side in (dealt <= seen, dealt >= seen)))
        p[alike] = np.minimum(2 * tail / dealt.shape[1], 1)
    return p
