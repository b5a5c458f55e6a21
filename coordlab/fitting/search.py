"""Finds the parameter values whose simulated choices come closest to the moves that were made.

Whole numbers are searched for the least ranked probability score. That score is too rough in a
continuous parameter, where its minimum depends mostly on the random draws. Those are set by the
method of simulated moments (McFadden 1989), with the Jacobian as the instruments.
"""

import math
from collections.abc import Callable, Sequence
from functools import cache
from typing import NamedTuple

import numpy as np
from scipy import special
from scipy.optimize import lsq_linear

from agents import LearnerError
from agents.kernels import Floats, Ints

Point = tuple[int, ...]  # an index into each axis's values
# The cells chosen at a point, as [replay, move], in the first or second of two independent sets of
# draws. It raises LearnerError at values that the learner refuses.
Simulator = Callable[[Point, int], Ints]

STEPS = 200  # between the ends of a continuous axis
_DIFFERENCE = 20  # steps to each side for the Jacobian; few choices change over less
_LONGEST_STEP = 0.3  # of the range
_COARSE_VALUES = 6  # tried along the whole of each axis, so that a local dip does not trap us
_OFFSETS = (1, 2, 3, 4, 6, 8, 11, 15, 20, 28, 40)
_MOST_STEPS, _SMALL_GAIN = 12, 0.02
_DAMPING = 1.0  # added to J'J, as a few moves' worth of information, so that it has an inverse


class Axis(NamedTuple):
    name: str
    values: tuple[float, ...]
    default: float
    continuous: bool = False


class Search:
    """`cells` are the moves to be matched, and `clusters` their independent units, from 0."""

    def __init__(self, axes: Sequence[Axis], simulate: Simulator, cells: Ints, clusters: Ints):
        self._axes, self._simulate, self._cells, self._clusters = axes, simulate, cells, clusters
        self._continuous = [place for place, axis in enumerate(axes) if axis.continuous]
        self._whole = [place for place, axis in enumerate(axes) if not axis.continuous]
        self._t = special.stdtrit(clusters.max(), 0.975)
        self._scores = cache(self._scores_by_cluster)

    def minimum(self) -> Point:
        point = tuple(
            int(np.abs(np.subtract(a.values, 0.0 + a.default)).argmin()) for a in self._axes
        )
        for place, axis in enumerate(self._axes):
            coarse = np.linspace(0, len(axis.values) - 1, _COARSE_VALUES).round().astype(int)
            point = min(
                point, *(_with(point, place, at) for at in coarse.tolist()), key=self._total
            )
        # Twice, since the best whole numbers may change with the continuous values.
        return self._improve(self._improve(point, self._whole), self._whole)

    def intervals(self, best: Point) -> list[tuple[float, float]]:
        """The 95% interval for each axis."""
        found = {
            place: (self._last_plausible(best, place, -1), self._last_plausible(best, place, 1))
            for place in self._whole
        }
        for place, half_width in zip(self._continuous, self._half_widths(best), strict=True):
            values, steps = self._axes[place].values, math.ceil(half_width * STEPS)
            found[place] = (
                values[max(best[place] - steps, 0)],
                values[min(best[place] + steps, STEPS)],
            )
        return [found[place] for place in range(len(best))]

    def _improve(self, point: Point, whole: Sequence[int]) -> Point:
        """Descend along these whole-number axes, and then solve for the continuous ones."""
        for stride in (4, 2, 1):
            while (
                best := min([point, *self._near(point, stride, whole)], key=self._total)
            ) != point:
                point = best
        return self._gauss_newton(point) if self._continuous else point

    def _near(self, point: Point, stride: int, places: Sequence[int]) -> list[Point]:
        return [
            _with(point, place, index)
            for place in places
            for index in (point[place] - stride, point[place] + stride)
            if 0 <= index < len(self._axes[place].values)
        ]

    def _scores_by_cluster(self, point: Point) -> Floats:
        """The ranked probability score, in a version that a few replays estimate without bias."""
        try:
            chosen = self._simulate(point, 0)
        except LearnerError:
            return np.full(self._clusters.max() + 1, float(np.finfo(np.float32).max))
        miss = np.abs(chosen - self._cells).mean(axis=0)
        spread = np.abs(chosen - np.roll(chosen, 1, axis=0)).mean(axis=0)
        return np.bincount(self._clusters, miss - spread / 2).astype(float)

    def _total(self, point: Point) -> float:
        return float(self._scores(point).sum())

    def _last_plausible(self, best: Point, place: int, side: int) -> float:
        """The furthest value that fits no worse by a paired t test, with the rest fitted again."""
        values, point = self._axes[place].values, best
        others = [other for other in self._whole if other != place]
        for offset in _OFFSETS:
            index = min(max(best[place] + side * offset, 0), len(values) - 1)
            trial = self._improve(_with(point, place, index), others)
            gaps = self._scores(trial) - self._scores(best)
            if gaps.mean() > self._t * gaps.std(ddof=1) / math.sqrt(len(gaps)):
                break
            point = trial
        return values[point[place]]

    def _gauss_newton(self, point: Point) -> Point:
        for _ in range(_MOST_STEPS):
            jacobian, information = self._linearised(point)
            step, gain = self._step(point, jacobian, information)
            if gain < _SMALL_GAIN:
                break
            for share in (1, 1 / 2, 1 / 4):
                trial = np.array(point)
                trial[self._continuous] += (share * step * STEPS).round().astype(int)
                if self._step(tuple(trial.tolist()), jacobian, information)[1] < gain:
                    point = tuple(trial.tolist())
                    break
            else:
                break
        return point

    def _step(self, point: Point, jacobian: Floats, information: Floats) -> tuple[Floats, float]:
        """The move, in ranges, that would bring the moments to zero, and what it would gain."""
        here, root = np.array(point)[self._continuous] / STEPS, np.linalg.cholesky(information)
        try:
            moments = self._moments(point, jacobian).sum(axis=0)
        except LearnerError:
            return np.zeros(len(here)), math.inf
        bounds = np.maximum(-here, -_LONGEST_STEP), np.minimum(1 - here, _LONGEST_STEP)
        step = lsq_linear(root.T, np.linalg.solve(root, moments), bounds, method="bvls").x
        return step, float(step @ (2 * moments - information @ step))

    def _moments(self, point: Point, jacobian: Floats) -> Floats:
        """As [cluster, parameter]."""
        simulated = _at_most(self._simulate(point, 0), jacobian.shape[2]).mean(axis=0)
        residuals = _at_most(self._cells, jacobian.shape[2]) - simulated
        by_move = np.einsum("pmc,mc->pm", jacobian, residuals)
        return np.array([np.bincount(self._clusters, row) for row in by_move], float).T

    def _linearised(self, point: Point) -> tuple[Floats, Floats]:
        """The Jacobian of the cumulative probabilities, as [parameter, move, cell], and J'J."""
        # Points near each other share a centre, and so its simulations.
        centre = np.array(point)
        rounded = (centre[self._continuous] / _DIFFERENCE).round() * _DIFFERENCE
        centre[self._continuous] = rounded.clip(_DIFFERENCE, STEPS - _DIFFERENCE)
        ends = [self._ends(tuple(centre.tolist()), place) for place in self._continuous]
        cells = max(int(np.max(end[:2])) for end in ends) + 1
        by_replay = np.array(
            [
                (_at_most(above, cells) - _at_most(below, cells)) / span
                for below, above, span in ends
            ]
        )
        # A replay's product with itself is left out, since it would count noise as information.
        replays, total = by_replay.shape[1], by_replay.sum(axis=1)
        products = np.inner(*[total.reshape(len(ends), -1)] * 2)
        products -= np.inner(*[by_replay.reshape(len(ends), -1)] * 2)
        sizes, directions = np.linalg.eigh(products.astype(float) / (replays * (replays - 1)))
        return total / replays, directions * (sizes.clip(0) + _DAMPING) @ directions.T

    def _ends(self, centre: Point, place: int) -> tuple[Ints, Ints, float]:
        """The choices on both sides, and the distance. A class may refuse the end of a range."""
        for steps in (_DIFFERENCE, _DIFFERENCE - 1):
            sides = (_with(centre, place, centre[place] + sign * steps) for sign in (-1, 1))
            try:
                below, above = (self._simulate(side, 1) for side in sides)
                return below, above, 2 * steps / STEPS
            except LearnerError as error:
                refusal = error
        name = self._axes[place].name
        raise LearnerError(f"{refusal}\nGive the class `bounds` within which {name} may lie.")

    def _half_widths(self, best: Point) -> Floats:
        """From the sandwich formula, by cluster. With no information, it is the whole range."""
        if not self._continuous:
            return np.zeros(0)
        jacobian, information = self._linearised(best)
        inverse = np.linalg.inv(information)
        influence = self._moments(best, jacobian) @ inverse
        clustered = self._t**2 * len(influence) * influence.var(axis=0, ddof=1)
        return np.sqrt(clustered + _DAMPING**2 * (inverse**2).sum(axis=0))


def _at_most(chosen: Ints, cells: int) -> Floats:
    """Whether each choice is at most each cell, along a new last axis."""
    return (chosen[..., None] <= np.arange(cells)).astype(np.float32)


def _with(point: Point, place: int, index: int) -> Point:
    return (*point[:place], index, *point[place + 1 :])
