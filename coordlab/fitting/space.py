"""A learner's free parameters as a point of the unit cube, which is where searches work."""

from collections.abc import Callable, Collection
from dataclasses import replace

import numpy as np

from agents import Learner
from agents.kernels import Floats
from coordlab.simulation.batches import on_threads, worker_count


class Space:
    def __init__(self, start: Learner, held: Collection[str] = ()) -> None:
        free = [spec for spec in start.parameters() if spec.name not in held]
        self._start = start
        self.specs = free
        self.names = [spec.name for spec in free]
        self._low = np.array([spec.metadata["low"] for spec in free], float)
        self._high = np.array([spec.metadata["high"] for spec in free], float)
        values = np.array([getattr(start, name) for name in self.names], float)
        self.origin = (values - self._low) / (self._high - self._low)

    def values(self, point: Floats) -> Floats:
        return np.clip(self._low + point * (self._high - self._low), self._low, self._high)

    def learner(self, point: Floats, decimals: int = 15) -> Learner:
        values = self.values(point).round(decimals) + 0.0
        return replace(self._start, **dict(zip(self.names, values.tolist(), strict=True)))


def jacobian(
    function: Callable[[Floats], Floats], point: Floats, value: Floats, step: float,
    idle: Collection[int] = (),
) -> Floats:  # fmt: skip
    """Finite differences as [output, parameter], where `value` is the function's at `point`.

    The `idle` parameters are known to have no effect.
    """
    steps = np.where((point + step >= 0) & (point + step <= 1), step, -step)
    tried = [place for place in range(len(point)) if place not in idle]
    moved = on_threads(function, (point + np.diag(steps))[tried], worker_count(None, ()))
    slopes = np.zeros((len(value), len(point)))
    for place, each in zip(tried, moved, strict=True):
        slopes[:, place] = (each - value) / steps[place]
    return slopes
