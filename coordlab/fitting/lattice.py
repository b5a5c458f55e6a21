"""Minimises a loss over a lattice of parameter values, where no derivative is to be had."""

import math
from collections.abc import Callable, Iterator, Sequence
from itertools import combinations, product
from typing import NamedTuple

import numpy as np
from scipy import special

from agents.kernels import Floats
from coordlab.fitting.estimators import Chosen

Point = tuple[int, ...]  # an index into each axis's values

_COARSE_VALUES = 6  # tried along the whole of each axis, so that a local dip does not trap us
_STRIDES = (4, 2, 1)
_INTERVAL_OFFSETS = (1, 2, 3, 4, 6, 8, 11, 15, 20, 28, 40)


class Axis(NamedTuple):
    name: str
    values: tuple[float, ...]
    default: float
    continuous: bool = False  # the numbers between the values are possible too


class Search:
    """`loss` gives a point's loss for each unit. Only the chosen `units` count."""

    def __init__(self, axes: Sequence[Axis], loss: Callable[[Point], Floats], units: Chosen):
        self._axes, self._loss, self._units = axes, loss, units

    def minimum(self) -> Point:
        point = tuple(
            int(np.abs(np.subtract(a.values, 0.0 + a.default)).argmin()) for a in self._axes
        )
        for place, axis in enumerate(self._axes):
            coarse = np.linspace(0, len(axis.values) - 1, _COARSE_VALUES).round().astype(int)
            line = (_with(point, place, index) for index in coarse.tolist())
            point = min(point, *line, key=self._total)
        for stride in _STRIDES:
            point = self._descend(point, stride, range(len(point)))
        return point

    def interval(self, best: Point, place: int) -> tuple[float, float]:
        """The 95% profile interval: the values at which the other parameters can still keep up."""
        low, high = (self._last_plausible(best, place, side) for side in (-1, 1))
        return low, high

    def _last_plausible(self, best: Point, place: int, side: int) -> float:
        axis, point = self._axes[place], best
        others = [other for other in range(len(best)) if other != place]
        for offset in _INTERVAL_OFFSETS:
            index = min(max(best[place] + side * offset, 0), len(axis.values) - 1)
            trial = self._descend(_with(point, place, index), 1, others)
            if self._clearly_worse(trial, best, axis):
                kept, refused = axis.values[point[place]], axis.values[index]
                return (kept + refused) / 2 if axis.continuous else kept
            point = trial
        return axis.values[point[place]]

    def _clearly_worse(self, point: Point, best: Point, axis: Axis) -> bool:
        """A paired t test over the units."""
        gaps = (self._loss(point) - self._loss(best))[self._units]
        margin = special.stdtrit(len(gaps) - 1, 0.975) * gaps.std(ddof=1) / math.sqrt(len(gaps))
        # Near a smooth minimum, the gap's t is half of the parameter's own.
        return bool(gaps.mean() > (margin / 2 if axis.continuous else margin))

    def _descend(self, point: Point, stride: int, free: Sequence[int]) -> Point:
        while (best := min([point, *self._near(point, stride, free)], key=self._total)) != point:
            point = best
        return point

    def _near(self, point: Point, stride: int, free: Sequence[int]) -> Iterator[Point]:
        """Steps along one axis, and along two at once, which follow a diagonal valley."""
        for places in [*combinations(free, 1), *combinations(free, 2)]:
            for steps in product((-stride, stride), repeat=len(places)):
                moved = point
                for place, step in zip(places, steps, strict=True):
                    moved = _with(moved, place, point[place] + step)
                if all(0 <= moved[place] < len(self._axes[place].values) for place in places):
                    yield moved

    def _total(self, point: Point) -> float:
        return float(self._loss(point)[self._units].sum())


def _with(point: Point, place: int, index: int) -> Point:
    return (*point[:place], index, *point[place + 1 :])
