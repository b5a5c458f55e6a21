"""Logit and ordered probit by statsmodels, with errors clustered by unit.

Loading statsmodels takes a second, so import this module only when it is needed.
"""

import warnings

import numpy as np
from scipy.optimize import linprog
from statsmodels.miscmodels.ordinal_model import OrderedModel

from agents.kernels import Floats, Ints
from coordlab.analysis.effects import Effect
from coordlab.analysis.units import combined

_TOLERANCE = 1e-6


class _Counted(OrderedModel):
    """Each distinct row stands once, with its count. A million decisions have few such rows."""

    counts: Ints

    def loglike(self, params: Floats) -> float:
        return float(self.counts @ self.loglikeobs(params))

    def score(self, params: Floats) -> Floats:
        return self.counts @ self.score_obs(params)


def ordered_choice(outcome: Floats, regressors: Floats, clusters: Ints, link: str) -> Effect | None:
    """The regressors' coefficients, or None if the likelihood has no maximum.

    `link` is "probit" or "logit". With two values of the outcome, this is the plain logit.
    """
    levels = np.unique(outcome, return_inverse=True)[1]
    row = levels
    for column in regressors.T:
        row = np.unique(
            combined(row, np.unique(column, return_inverse=True)[1]), return_inverse=True
        )[1]
    _, first, counts = np.unique(row, return_index=True, return_counts=True)
    # The search takes steps of one size in all directions, so the regressors need one scale.
    scale = regressors.std(axis=0)
    x, y = (regressors[first] - regressors.mean(axis=0)) / scale, levels[first]
    if not y.any() or _is_separated(y, x):
        return None
    with warnings.catch_warnings(action="ignore"):  # the score below tells whether it converged
        model = _Counted(y, x, distr=link, hasconst=False)
        model.counts = counts / counts.sum() * len(counts)
        best = model.fit(method="bfgs", gtol=1e-9, disp=False, skip_hessian=True).params
        if np.abs(model.score(best)).max() > _TOLERANCE * len(counts):
            return None
        bread = np.linalg.inv(model.hessian(best) * counts.sum() / len(counts))
        scores = [np.bincount(clusters, column[row]) for column in model.score_obs(best).T]
    count, slopes = int(clusters.max()) + 1, slice(len(scale))
    small_sample = count / (count - 1) if count > 1 else np.nan
    errors = np.sqrt(small_sample * ((bread @ scores) ** 2).sum(axis=1))
    return Effect(best[slopes] / scale, errors[slopes] / scale, count - 1.0)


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
    return bool(found.fun < -_TOLERANCE)
