"""Logit and ordered probit by statsmodels, with errors clustered by unit.

Loading statsmodels takes a second, so import this module only when it is needed.
"""

import warnings

import numpy as np
from scipy import special
from scipy.optimize import linprog
from statsmodels.miscmodels.ordinal_model import OrderedModel

from agents.kernels import Floats, Ints
from coordlab.analysis.effects import Effect
from coordlab.analysis.least_squares import bootstrap_p, wild_weights
from coordlab.analysis.units import combined

_TOLERANCE = 1e-6


class NoMaximumError(Exception):
    """The likelihood rises for ever, or the search did not find its top."""


class OrderedChoice:
    """With two values of the outcome and the link "logit", this is the plain logit."""

    def __init__(self, outcome: Floats, regressors: Floats, clusters: Ints, link: str) -> None:
        levels = self._row = _codes(outcome)
        for column in regressors.T:
            self._row = _codes(combined(self._row, _codes(column)))
        _, first, counts = np.unique(self._row, return_index=True, return_counts=True)
        # The search takes steps of one size in all directions, so the regressors need one scale.
        self._scale, self._clusters, self._link = regressors.std(axis=0), clusters, link
        x = (regressors[first] - regressors.mean(axis=0)) / self._scale
        if not levels.any() or _is_separated(levels[first], x):
            raise NoMaximumError
        self._model = _Counted(levels[first], x, link, counts / counts.mean())

    def fit(self) -> Effect:
        """The coefficients, with the errors of Stata's vce(cluster) and of R's vcovCL."""
        best, slopes = self._model.maximum(), slice(len(self._scale))
        pulls = self._pulls(best)[slopes]
        count = pulls.shape[1]
        errors = np.linalg.norm(pulls, axis=1) * (
            np.sqrt(count / (count - 1)) if count > 1 else np.nan
        )
        return Effect(best[slopes] / self._scale, errors / self._scale, count - 1.0)

    def bootstrap(self, place: int) -> float:
        """One coefficient's two-sided p, by the score bootstrap of Kline and Santos (2012).

        The model is fitted without that regressor, and each draw weights the clusters' scores.
        """
        full = self._model
        others = np.delete(full.exog, place, axis=1)
        null = _Counted(full.endog, others if others.size else None, self._link, full.counts)
        pulls = self._pulls(np.insert(null.maximum(), place, 0.0))[place]
        weights = wild_weights(len(pulls))
        return bootstrap_p(pulls @ weights, np.sqrt(pulls**2 @ weights**2))

    def _pulls(self, parameters: Floats) -> Floats:
        """How far each cluster's score moves each parameter, at [parameter, cluster]."""
        by_row = self._model.score_obs(parameters).T
        scores = [np.bincount(self._clusters, score[self._row]) for score in by_row]
        per_row = len(self._row) / len(self._model.counts)
        return np.linalg.solve(self._model.hessian(parameters) * per_row, scores)


class _Counted(OrderedModel):
    """Each distinct row stands once, since even a large study has few. `counts` average 1."""

    def __init__(self, levels: Ints, x: Floats | None, link: str, counts: Floats) -> None:
        super().__init__(levels, x, distr=link, hasconst=False)
        self.counts = counts

    def cdf(self, x: Floats) -> Floats:
        """The same function as the library's, without checks that take most of a fit's time."""
        return special.expit(x) if self.distr.name == "logistic" else special.ndtr(x)

    def loglike(self, params: Floats) -> float:
        return float(self.counts @ self.loglikeobs(params))

    def score(self, params: Floats) -> Floats:
        return self.counts @ self.score_obs(params)

    def maximum(self) -> Floats:
        with warnings.catch_warnings(action="ignore"):  # the score tells whether it converged
            best = self.fit(
                method="bfgs", gtol=_TOLERANCE / 100, disp=False, skip_hessian=True
            ).params
        if not np.abs(self.score(best)).max() <= _TOLERANCE * len(self.counts):
            raise NoMaximumError
        return best


def _codes(values: Floats | Ints) -> Ints:
    return np.unique(values, return_inverse=True)[1]


def _is_separated(levels: Ints, x: Floats) -> bool:
    """Whether some direction raises the likelihood for ever, as when one treatment never varies.

    In that direction, no row's index x·b lies outside the two cut points of its level.
    """
    cuts = np.eye(levels.max())
    has_upper, has_lower = levels < levels.max(), levels > 0
    outside = np.vstack(
        [
            np.hstack([x[has_upper], -cuts[levels[has_upper]]]),
            np.hstack([-x[has_lower], cuts[levels[has_lower] - 1]]),
        ]
    )
    found = linprog(outside.sum(axis=0), outside, np.zeros(len(outside)), bounds=(-1, 1))
    return found.fun is None or found.fun < -_TOLERANCE
