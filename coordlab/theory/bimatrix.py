"""All extreme equilibria of a game of two players, from the vertices of its best-reply polytopes.

The method is that of Avis, Rosenberg, Savani and von Stengel (2010). It also holds for games with
ties, such as minimum effort, in which Nashpy's enumerations miss equilibria.
"""

from itertools import accumulate, combinations, takewhile
from math import comb
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from agents.kernels import Floats

MOST_SYSTEMS = 50_000  # of equations, for each player. It covers all mixes of 9 actions.
_MOST_PAIRS = 20_000_000  # of vertices
_TIE = 1e-9


class Found(NamedTuple):
    equilibria: list[tuple[Floats, Floats]]
    widest: int  # the most actions in a mix that was tried
    has_continuum: bool  # whether there are equilibria between two of these


def extreme_equilibria(first: Floats, second: Floats) -> Found:
    """Each table has a player's payoffs, at [the other's action, own action]."""
    rows, columns = first.shape
    systems = accumulate(comb(rows, n) * comb(columns, n) for n in range(1, min(first.shape) + 1))
    widest = len(list(takewhile(lambda total: total <= MOST_SYSTEMS, systems)))
    while True:
        ones, their_best = _vertices(second, widest)
        others, our_best = _vertices(first, widest)
        if len(ones) * len(others) <= _MOST_PAIRS:
            break
        widest -= 1
    # In equilibrium, neither gives any weight to an action that is not a best reply.
    is_sound = (ones @ ~our_best.T == 0) & (~their_best @ others.T == 0)
    shares_a_mix = max(is_sound.sum(axis=0).max(), is_sound.sum(axis=1).max()) > 1
    pairs = [(ones[one], others[other]) for one, other in np.argwhere(is_sound)]
    return Found(pairs, widest, bool(shares_a_mix))


def _vertices(payoffs: Floats, widest: int) -> tuple[Floats, NDArray[np.bool_]]:
    """The mixes of n actions against which n replies are equally good and best, and all best ones.

    `payoffs` are those of the player who replies, at [action, reply].
    """
    positive = 1 + (payoffs - payoffs.min()) / (np.ptp(payoffs) or 1)
    found = []
    for size in range(1, widest + 1):
        used, tied = (np.array(list(combinations(range(n), size))) for n in payoffs.shape)
        used, tied = used.repeat(len(tied), axis=0), np.tile(tied, (len(used), 1))
        systems = positive[used[:, None, :], tied[:, :, None]]
        solvable = np.linalg.slogdet(systems)[0] != 0
        weights = np.linalg.solve(systems[solvable], np.ones((size, 1)))[..., 0]
        points = np.zeros((len(weights), len(payoffs)))
        np.put_along_axis(points, used[solvable], weights, axis=1)
        is_inside = (weights > -_TIE).all(axis=1) & (points @ positive <= 1 + _TIE).all(axis=1)
        found.append(np.where(points > _TIE, points, 0)[is_inside])
    points = np.concatenate(found)
    is_best = points @ positive >= 1 - _TIE
    # A point is a vertex only if its unused actions and best replies leave it no freedom. Rounding
    # can make a system look solvable that is not, and its solution then lies on an edge.
    labels, firsts = np.unique(np.hstack([points == 0, is_best]), axis=0, return_index=True)
    constraints = np.vstack([np.eye(len(payoffs)), positive.T]) * labels[:, :, None]
    kept = firsts[np.linalg.matrix_rank(constraints, _TIE) == len(payoffs)]
    return points[kept] / points[kept].sum(axis=1, keepdims=True), is_best[kept]
