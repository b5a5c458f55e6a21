"""Estimates the numeric arguments of a researcher's own class, which can only be asked to choose.

It is replayed several times at each point. The estimates minimise the ranked probability score,
which, unlike a likelihood, a few replays estimate without bias.
"""

import math
from collections.abc import Collection
from functools import cache

import numpy as np

from agents import LearnerError
from agents.custom import Custom
from agents.kernels import Floats
from coordlab.fitting.arguments import MOST_AXES, axes_of
from coordlab.fitting.estimators import LITTLE, Chosen, Fitted, Parameter, Scores
from coordlab.fitting.lattice import Axis, Point, Search
from coordlab.fitting.mistakes import REPLAYS, WithMistakes, replayed
from coordlab.fitting.observed import Observed
from coordlab.fitting.replay import choices

_FEWEST_REPLAYS, _CHOICES_IN_A_TRIAL = 2, 20_000


class SimulatedScore:
    def __init__(self, start: Custom, held: Collection[str], observed: Observed, seed: int):
        self._start, self._observed, self._seed = start, observed, seed
        axes = axes_of(start, held)
        self._axes, self._unsearched = axes[:MOST_AXES], axes[MOST_AXES:]
        self._loss, self._predictor = cache(self._loss_by_unit), cache(self._with_mistakes)

    def estimate(self, units: Chosen) -> Fitted:
        search = Search(self._axes, self._loss, units)
        best = search.minimum()
        found = [
            _parameter(axis, axis.values[best[place]], *search.interval(best, place))
            for place, axis in enumerate(self._axes)
        ]
        note = f"held, since at most {MOST_AXES} parameters are searched"
        held = [
            Parameter(axis.name, axis.default, math.nan, math.nan, axis.default, "", note)
            for axis in self._unsearched
        ]
        return Fitted(self._learner(best), found + held)

    def predict(self, training: Chosen) -> Scores:
        best = Search(self._axes, self._loss, training).minimum() if self._axes else ()
        return self._predictor(best).predict(training)

    def _learner(self, point: Point) -> Custom:
        values = {axis.name: axis.values[at] for axis, at in zip(self._axes, point, strict=True)}
        return self._start.with_options(values)

    def _loss_by_unit(self, point: Point) -> Floats:
        observed, learner, losses = self._observed, self._learner(point), []
        replays = min(max(_CHOICES_IN_A_TRIAL // len(observed.units), _FEWEST_REPLAYS), REPLAYS)
        for condition in observed.conditions:
            try:
                chosen = choices(learner, condition, self._seed, replays)
            except LearnerError:
                # A class may refuse a value. One that fails at every value fails again in
                # `predict`, where the error is reported.
                return np.full(observed.unit_count, np.finfo(np.float32).max)
            miss = np.abs(chosen - condition.cells).mean(axis=0)
            spread = np.abs(chosen - np.roll(chosen, 1, axis=0)).mean(axis=0)
            losses.append((miss - spread / 2)[condition.counts])
        return observed.by_unit(np.concatenate(losses))

    def _with_mistakes(self, point: Point) -> WithMistakes:
        # Other draws than the search's, whose luck the winner would keep.
        return replayed(self._learner(point), self._observed, self._seed + 1)


def _parameter(axis: Axis, estimate: float, low: float, high: float) -> Parameter:
    first, last = axis.values[0], axis.values[-1]
    note = f"searched from {first:g} to {last:g}"
    if (low, high) == (first, last):
        note = LITTLE
    elif estimate in (first, last) and len(axis.values) > 2:
        note += ", and lies at an end"
    return Parameter(axis.name, estimate, low, high, axis.default, "", note)
