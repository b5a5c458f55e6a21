"""Estimates the numeric arguments of a researcher's class, which can only be asked to choose."""

from collections.abc import Collection
from functools import cache

import numpy as np

from agents.custom import Custom
from agents.kernels import Ints
from coordlab.fitting.arguments import axes_of
from coordlab.fitting.estimators import WEAKLY_IDENTIFIED, Chosen, Fitted, Parameter, Scores
from coordlab.fitting.mistakes import REPLAYS, WithMistakes, replayed
from coordlab.fitting.observed import Observed
from coordlab.fitting.replay import choices
from coordlab.fitting.search import Axis, Point, Search

_FEWEST_REPLAYS, _CHOICES_AT_A_POINT = 4, 12_000


class SimulatedMoments:
    def __init__(self, start: Custom, held: Collection[str], observed: Observed, seed: int):
        self._start, self._observed, self._seed = start, observed, seed
        self._axes = axes_of(start, held)
        self._chosen, self._predictor = cache(self._choices), cache(self._with_mistakes)

    def estimate(self, units: Chosen) -> Fitted:
        search = self._search(units)
        best = search.minimum()
        found = zip(self._axes, best, search.intervals(best), strict=True)
        parameters = [_parameter(axis, axis.values[at], *ends) for axis, at, ends in found]
        return self._predictor(best).fitted(self._learner(best), parameters, units)

    def predict(self, training: Chosen) -> Scores:
        return self._predictor(self._search(training).minimum()).predict(training)

    def _search(self, units: Chosen) -> Search:
        observed, kept = self._observed, units[self._observed.units]
        cells = np.concatenate([each.cells[each.counts] for each in observed.conditions])
        clusters = np.unique(observed.units[kept], return_inverse=True)[1]
        return Search(self._axes, lambda *at: self._chosen(*at)[:, kept], cells[kept], clusters)

    def _learner(self, point: Point) -> Custom:
        values = {axis.name: axis.values[at] for axis, at in zip(self._axes, point, strict=True)}
        return self._start.with_options(values)

    def _choices(self, point: Point, draws: int) -> Ints:
        replays = _CHOICES_AT_A_POINT // len(self._observed.units)
        replays = min(max(replays, _FEWEST_REPLAYS), REPLAYS)
        return np.hstack(
            [
                choices(self._learner(point), each, self._seed + draws, replays)[:, each.counts]
                for each in self._observed.conditions
            ]
        )

    def _with_mistakes(self, point: Point) -> WithMistakes:
        # New draws: the search's own would favour the values that it chose.
        return replayed(self._learner(point), self._observed, self._seed + 2)


def _parameter(axis: Axis, estimate: float, low: float, high: float) -> Parameter:
    first, last = axis.values[0], axis.values[-1]
    note = f"searched from {first:g} to {last:g}"
    if (low, high) == (first, last):
        note = WEAKLY_IDENTIFIED
    elif estimate in (first, last) and len(axis.values) > 2:
        note += ", and lies at an end"
    return Parameter(axis.name, estimate, low, high, axis.default, "", note)
