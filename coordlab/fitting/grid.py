"""Fits the papers' learners: one parameter each, on a grid, by a likelihood with mistakes."""

from collections.abc import Collection
from dataclasses import replace

import numpy as np

from agents import Learner
from agents.kernels import Floats
from coordlab.fitting import mistakes
from coordlab.fitting.estimators import WEAKLY_IDENTIFIED, Chosen, Fitted, Parameter, Scores
from coordlab.fitting.histories import Condition
from coordlab.fitting.observed import Observed
from coordlab.fitting.replay import choices

_MEMORY = "memory", (2, 4, 7, 11)

# The paper's own value is among those tried.
GRIDS: dict[str, tuple[str, tuple[float, ...]]] = {
    "pattern": ("precision", (0.2, 0.75, 3.0, 12.0, 48.0)),
    "fictitious": ("random_ties", (True, False)),
    "evolutionary": ("experimentation", (0.01, 0.03, 0.1, 0.3, 1.0)),
    "hmm_em_max": _MEMORY,
    "hmm_em_match": _MEMORY,
    "hmm_bayes_max": _MEMORY,
    "hmm_bayes_match": _MEMORY,
}

_RESAMPLES = 1000


def rehearse(learner: Learner, condition: Condition) -> None:
    """One replay, with the code that a whole search needs."""
    _, values = GRIDS.get(learner.name, ("", ()))
    choices(learner, condition, 1, 1, mistakes.REPLAYS * max(len(values), 1))


class GridSearch:
    """A learner that has no grid, or whose parameter is held, is scored as it stands."""

    def __init__(self, start: Learner, held: Collection[str], observed: Observed, seed: int):
        self._name, values = GRIDS.get(start.name, ("", ()))
        self._values, self._seed = () if self._name in held else values, seed
        self._learners = [replace(start, **{self._name: at}) for at in self._values] or [start]
        times = len(self._learners)
        self._predictors = [mistakes.replayed(one, observed, seed, times) for one in self._learners]
        # As [value, rates of mistakes, unit].
        self._log_likelihoods = np.array([each.log_likelihoods for each in self._predictors])

    def estimate(self, units: Chosen) -> Fitted:
        best, values = self._best(units), self._values
        learner = self._learners[best]
        if not values:
            return self._predictors[best].fitted(learner, [], units)
        kept = [values[best], *self._plausible(units)]
        low, high = float(min(kept)), float(max(kept))
        note = f"searched: {', '.join(f'{value:g}' for value in values)}"
        if (low, high) == (min(values), max(values)):
            note = WEAKLY_IDENTIFIED
        (spec,) = (spec for spec in learner.parameters() if spec.name == self._name)
        meaning = spec.metadata["meaning"]
        found = Parameter(spec.name, values[best], low, high, spec.default, meaning, note)  # type: ignore[arg-type]
        return self._predictors[best].fitted(learner, [found], units)

    def predict(self, training: Chosen) -> Scores:
        return self._predictors[self._best(training)].predict(training)

    def _best(self, units: Chosen) -> int:
        return int(self._log_likelihoods[..., units].sum(axis=2).max(axis=1).argmax())

    def _plausible(self, units: Chosen) -> Floats:
        """The values that win, or almost tie, in at least 2.5% of bootstrap samples."""
        count, rng = int(units.sum()), np.random.default_rng(self._seed)
        times = rng.multinomial(count, [1 / count] * count, _RESAMPLES)
        fits = (self._log_likelihoods[..., units] @ times.T).max(axis=1)
        wins = (fits >= fits.max(axis=0) - 1e-6).mean(axis=1)
        return np.array(self._values, float)[wins >= 0.025]
