"""Least squares with errors clustered by unit, and the wild cluster bootstrap.

Every report with two treatments runs these, and loading statsmodels would make it a fifth slower.
So they are written out here, and the tests compare them with statsmodels and with R.
"""

import numpy as np

from agents.kernels import Floats, Ints
from coordlab.analysis.effects import NOISE, Effect, centred, without_noise

DRAWS = 9999
# Webb's six weights. With the usual two, 8 clusters would give only 128 different values of |t|.
_WEIGHTS = np.outer([-1, 1], np.sqrt([0.5, 1, 1.5])).ravel()
_TIE = 1e-9
_COLLINEAR = 1e-10  # the share of a column's sum of squares that the earlier columns leave


class LeastSquares:
    """One set of regressors, on which several outcomes may be regressed."""

    def __init__(self, regressors: Floats, clusters: Ints, strata: Ints) -> None:
        """Each stratum has an intercept of its own. Clusters and strata count from 0.

        `kept` lists the columns that are not collinear with the strata and the earlier columns.
        """
        self._clusters, self._strata = clusters, strata
        self._count = int(clusters.max()) + 1
        self._means = regressors.mean(axis=0)
        x = np.empty(regressors.shape, order="F")
        for place, column in enumerate(regressors.T):
            x[:, place] = without_noise(centred(column, strata), NOISE * np.abs(column).max())
        products = x.T @ x
        self.kept = _independent(products)
        self._x = x[:, self.kept] if len(self.kept) < len(products) else x
        self._inverse = np.linalg.inv(products[np.ix_(self.kept, self.kept)])

    def fit(self, outcome: Floats) -> Effect:
        """The kept columns' coefficients and, last, the intercept, which needs a single stratum.

        The errors and degrees of freedom are those of Stata's vce(cluster), and of R's vcovCL.
        """
        x, count, rows = self._x, self._count, len(outcome)
        slopes, residuals = self._solve(outcome)
        scores = self._by_cluster(x, residuals) @ self._inverse
        means = self._means[self.kept]
        of_intercept = np.bincount(self._clusters, residuals) / rows - scores @ means
        estimates = np.append(slopes, outcome.mean() - means @ slopes)
        free = rows - len(slopes) - self._strata.max() - 1
        small_sample = count / (count - 1) * (rows - 1) / free if count > 1 and free > 0 else np.nan
        errors = np.sqrt(small_sample * (np.column_stack([scores, of_intercept]) ** 2).sum(axis=0))
        # A slope's rounding error depends on the unit of its regressor.
        noise = (
            NOISE * np.abs(outcome).max() * np.sqrt(np.append(rows * self._inverse.diagonal(), 1))
        )
        return Effect(without_noise(estimates, noise), without_noise(errors, noise), count - 1.0)

    def bootstrap(self, outcome: Floats) -> Floats:
        """Each kept column's two-sided p, by the wild cluster bootstrap with the null imposed.

        That is the test of Cameron, Gelbach and Miller (2008). A draw multiplies each cluster's
        residuals by one weight. The estimate and the clusters' scores are linear in those weights,
        so no draw needs a regression of its own.
        """
        x, weights = self._x, wild_weights(self._count)
        slopes, residuals = self._solve(outcome)
        sizes, found = np.bincount(self._strata), []
        for place, slope in enumerate(slopes):
            influence = x @ self._inverse[place]  # the slope is influence @ outcome
            under_null = residuals + slope * influence / self._inverse[place, place]
            own = np.bincount(self._clusters, influence * under_null)
            fitted = (
                self._by_cluster(x, influence) @ self._inverse @ self._by_cluster(x, under_null).T
            )
            fitted += self._by_stratum(influence) / sizes @ self._by_stratum(under_null).T
            spread = np.linalg.norm((np.diag(own) - fitted) @ weights, axis=0)
            found.append(bootstrap_p(own @ weights, spread))
        return np.where(self.fit(outcome).estimate[:-1] == 0, 1.0, found)

    def _solve(self, outcome: Floats) -> tuple[Floats, Floats]:
        within = centred(outcome, self._strata)
        slopes = self._inverse @ (within @ self._x)
        return slopes, within - self._x @ slopes

    def _by_cluster(self, x: Floats, values: Floats) -> Floats:
        """The sum of each column times `values`, at [cluster, column]."""
        sums = [np.bincount(self._clusters, column * values) for column in x.T]
        return np.array(sums, float).reshape(-1, self._count).T

    def _by_stratum(self, values: Floats) -> Floats:
        """The sum of `values`, at [cluster, stratum]."""
        width = int(self._strata.max()) + 1
        cells = self._clusters * width + self._strata
        sums = np.bincount(cells, values, self._count * width)
        return np.array(sums, float).reshape(self._count, width)


def wild_weights(clusters: int) -> Floats:
    """At [cluster, draw]. The first column is all ones, and so gives the data themselves."""
    draws = np.random.default_rng(1).choice(_WEIGHTS, (clusters, DRAWS))
    return np.column_stack([np.ones(clusters), draws])


def bootstrap_p(estimates: Floats, errors: Floats) -> float:
    """The share of the draws whose t is at least as large as the first."""
    with np.errstate(divide="ignore", invalid="ignore"):
        t = np.nan_to_num(np.abs(estimates) / errors)
    t = np.minimum(t, 1 / _TIE)  # beyond this size, t is infinite but for rounding error
    return float(np.mean(t >= t[0] * (1 - _TIE)))


def _independent(products: Floats) -> list[int]:
    """From X'X: the columns that add something to those before them, as Stata and R keep them."""
    left, kept = products.copy(), []
    for place in range(len(left)):
        if left[place, place] > _COLLINEAR * products[place, place]:
            left -= np.outer(left[place], left[place]) / left[place, place]
            kept.append(place)
    return kept
