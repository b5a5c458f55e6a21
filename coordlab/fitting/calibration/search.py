"""Searches for the parameters whose free play comes closest to people's.

Simulated figures are noisy and have no derivatives. So each step plays a cloud of points around the
present one, regresses every figure on the parameters, and moves to the best point of that linear
model. A weak prior holds each parameter near the middle of its range, where every search starts.
"""

from collections.abc import Collection
from typing import NamedTuple

import numpy as np
from scipy.optimize import minimize

from agents.kernels import Floats
from coordlab.fitting.calibration.trials import Trials
from coordlab.fitting.space import Space

_POINTS = 36  # in a cloud
_CLOUD_WEIGHTS = (1.0, 0.6, 0.3)  # in the regression, from the latest cloud back
_WIDEST, _NARROWEST, _NARROWING = 0.12, 0.05, 0.88  # a cloud's spread, as a share of each range
_PRIOR = 0.15  # the cost of a squared distance of one range, in units of one study's distance
_DAMPING = 0.08  # the cost of a step, on the same scale, is this over the cloud's spread
_SMOOTHING = 0.02  # errors below this count as squares, since people's figures are noisy too


class Cloud(NamedTuple):
    points: Floats  # [point, parameter]
    figures: Floats  # [point, entry]


class Search(NamedTuple):
    """A search so far. A study that it has left out at every step has not affected it."""

    point: Floats
    clouds: tuple[Cloud, ...] = ()  # the latest first
    steps: int = 0

    @classmethod
    def uninformed(cls, space: Space) -> "Search":
        return cls(np.full(len(space.names), 0.5))

    def continued(
        self, space: Space, trials: Trials, left_out: Collection[str], steps: int, seed: int
    ) -> "Search":
        search = self
        for _ in range(steps):
            rng = np.random.default_rng([seed, search.steps])
            moves = search.spread * rng.choice((-1.0, 1.0), (_POINTS, len(search.point)))
            points = np.clip(search.point + moves, 0, 1)
            draws = rng.integers(2**62, size=_POINTS).tolist()
            figures = np.array(list(map(trials.figures, map(space.learner, points), draws)))
            clouds = (Cloud(points, figures), *search.clouds)[: len(_CLOUD_WEIGHTS)]
            point = search._replace(clouds=clouds).best_point(trials, left_out)
            search = Search(point, clouds, search.steps + 1)
        return search

    @property
    def spread(self) -> float:
        return max(_WIDEST * _NARROWING**self.steps, _NARROWEST)

    def best_point(self, trials: Trials, left_out: Collection[str], reach: float = 1.0) -> Floats:
        """By the linear model of its clouds. A larger `reach` allows a longer step."""
        figures, slopes = self._linear_model()
        errors, weights = figures - trials.people, trials.weights(left_out)
        damping = _DAMPING / self.spread / reach

        def cost(point: Floats) -> tuple[float, Floats]:
            step, from_middle = point - self.point, point - 0.5
            left = errors + step @ slopes
            sizes = np.hypot(left, _SMOOTHING)
            value = weights @ sizes + _PRIOR * from_middle @ from_middle + damping * step @ step
            pull = 2 * (_PRIOR * from_middle + damping * step)
            return value, slopes @ (weights * left / sizes) + pull

        bounds = [(0, 1)] * len(self.point)
        return minimize(cost, self.point, jac=True, bounds=bounds, method="L-BFGS-B").x

    def _linear_model(self) -> tuple[Floats, Floats]:
        """The figures at its point, and their slopes as [parameter, entry], by ridge regression."""
        # Each cloud has an intercept of its own, so an older one tells only of the slopes.
        roots = np.sqrt(_CLOUD_WEIGHTS)
        moves, changes = (
            np.vstack([root * (own - own.mean(0)) for root, own in zip(roots, side, strict=False)])
            for side in zip(*self.clouds, strict=True)
        )
        ridge = 2 * self.spread**2 * np.eye(len(self.point))
        slopes = np.linalg.solve(moves.T @ moves + ridge, moves.T @ changes)
        points, figures = self.clouds[0]
        return figures.mean(axis=0) + (self.point - points.mean(axis=0)) @ slopes, slopes
