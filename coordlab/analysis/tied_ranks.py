"""Wilcoxon's rank-sum test with tied ranks, for many studies at once.

`plan` tests thousands of simulated studies, in which ties are common. scipy would list up to
184,756 permutations for each one. Here the permutations are counted, which gives the same p.
"""

import math
from functools import lru_cache

import numpy as np
from numpy.typing import ArrayLike, NDArray

from agents.kernels import Floats, Ints

EXACT_UNITS = 10  # in each arm; beyond that, permutations are sampled
_FEWEST_RESAMPLES, _MOST_RESAMPLES, _MOST_CELLS = 2_000, 100_000, 10_000_000
_SEED = 1
_NOISE = 1e-11  # of the largest value: means that differ by less are tied


def rank_sum(first: ArrayLike, second: ArrayLike, resamples: int = _MOST_RESAMPLES) -> Floats:
    """The two-sided p, which is twice that of the smaller tail.

    Units lie along the last axis, where NaN stands for no unit. Other axes hold separate studies.
    """
    first, second = np.asarray(first, float), np.asarray(second, float)
    both = np.concatenate([first, second], axis=-1)
    values = both.reshape(math.prod(both.shape[:-1]), -1)
    order, ranks = doubled_mid_ranks(values)
    sums = (ranks * (order < first.shape[-1])).sum(axis=1)
    sizes = np.stack([(~np.isnan(arm)).sum(axis=-1).reshape(-1) for arm in (first, second)], axis=1)
    p = np.full(len(values), np.nan)
    for n, m in sorted(set(map(tuple, sizes[sizes.all(axis=1)].tolist())), key=sum):
        alike = (sizes == (n, m)).all(axis=1)
        if max(n, m) <= EXACT_UNITS:
            studies = zip(map(tuple, ranks[alike, : n + m].tolist()), sums[alike], strict=True)
            p[alike] = [exact_rank_sum(pattern, n)[total] for pattern, total in studies]
        else:
            p[alike] = _resampled(ranks[alike, : n + m], sums[alike], n, resamples)
    return p.reshape(both.shape[:-1])


def doubled_mid_ranks(values: Floats) -> tuple[Ints, Ints]:
    """Each row's order, and the ranks in that order. Doubling makes them whole. NaN gets 0."""
    order = np.argsort(values, axis=1)
    ordered, places = np.take_along_axis(values, order, axis=1), np.arange(values.shape[1])
    noise = _NOISE * np.nanmax(np.abs(values), initial=0)
    apart = ~(np.diff(ordered, axis=1) <= noise)
    first = np.maximum.accumulate(np.pad(apart, ((0, 0), (1, 0))) * places, axis=1)
    ends = np.where(np.pad(apart, ((0, 0), (0, 1))), places, len(places) - 1)
    last = np.minimum.accumulate(ends[:, ::-1], axis=1)[:, ::-1]
    return order, np.where(np.isnan(ordered), 0, first + last + 2)


@lru_cache(maxsize=20_000)
def exact_rank_sum(ranks: tuple[int, ...], n: int) -> Floats:
    """The p for each sum that a choice of `n` of the ranks can have."""
    ways = np.zeros((n + 1, sum(ranks[-n:]) + 1))  # [ranks taken, their sum]
    ways[0, 0] = 1
    for rank in ranks:
        ways[1:, rank:] += ways[:-1, :-rank].copy()
    tails = np.minimum(ways[n].cumsum(), ways[n, ::-1].cumsum()[::-1])
    return np.minimum(2 * tails / ways[n].sum(), 1)


def _resampled(ranks: Ints, sums: Ints, n: int, resamples: int) -> Floats:
    size = ranks.shape[1]
    count = max(min(resamples, _MOST_CELLS // size), _FEWEST_RESAMPLES)
    # Single precision is twice as fast, and holds these sums exactly while they are small.
    kind = np.float32 if size < 2**11 else np.float64
    drawn = ranks.astype(kind) @ (_shuffles(size, count) < n).T.astype(kind)
    observed = sums.astype(kind)[:, None]
    tail = np.minimum((drawn <= observed).sum(axis=1), (drawn >= observed).sum(axis=1))
    return np.minimum(2 * (tail + 1) / (count + 1), 1)


@lru_cache(maxsize=32)
def _shuffles(size: int, count: int) -> NDArray[np.unsignedinteger]:
    places = np.tile(np.arange(size, dtype=np.min_scalar_type(size)), (count, 1))
    return np.random.default_rng(_SEED).permuted(places, axis=1, out=places)
