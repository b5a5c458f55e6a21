"""An estimated difference with its standard error, and the small steps that the tests share."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import special

from agents.kernels import Floats, Ints

NOISE = 1e-12  # as a share of the largest value: anything smaller is rounding error

Number = Any  # a float for one study, and an array for many studies at once


class Effect(NamedTuple):
    """A difference in the outcome, or an array of them. NaN means that no test is possible."""

    estimate: Number = np.nan
    se: Number = np.nan
    df: Number = np.nan
    basis: str = "too few groups"

    @property
    def t(self) -> Number:
        with np.errstate(divide="ignore", invalid="ignore"):
            t = np.divide(self.estimate, self.se)
        return np.where((self.estimate == 0) & (self.se == 0), 0.0, t)[()]

    @property
    def p(self) -> Number:
        """Two-sided. If all differences are equal, t is infinite, and this is the sign test's p."""
        t = self.t
        return np.where(np.isinf(t), 0.5**self.df, 2 * special.stdtr(self.df, -abs(t)))[()]

    @property
    def margin(self) -> Number:
        """Half the width of the 95% confidence interval."""
        return self.margin_at(0.05)

    def margin_at(self, level: float) -> Number:
        return special.stdtrit(self.df, 1 - level / 2) * self.se


def means_by(values: Floats, codes: Ints) -> Floats:
    return np.bincount(codes, values) / np.bincount(codes)


def centred(values: Floats, codes: Ints) -> Floats:
    """Each value less the mean of those that share its code."""
    return values - means_by(values, codes)[codes]


def varies(x: Floats, strata: Ints) -> NDArray[np.bool_]:
    """For each value, whether its stratum holds more than one level of `x`."""
    return (means_by(np.abs(centred(x, strata)), strata) > NOISE * np.abs(x).max())[strata]


def without_noise(value: Number, noise: float | Floats) -> Number:
    """Zero in place of rounding error, which must not pass for a difference or for variation."""
    return np.where(abs(value) <= noise, 0.0, value)[()]
