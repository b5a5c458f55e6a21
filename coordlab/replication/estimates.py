"""Figures with 95% intervals. Independent runs lie along the first axis of every sample."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import stats

from agents.kernels import Floats

Flags = NDArray[np.bool_]


class Estimate(NamedTuple):
    value: float
    low: float
    high: float

    def with_margin(self, places: int) -> str:
        return f"{self.value:z.{places}f}\N{NO-BREAK SPACE}±{self.value - self.low:.{places}f}"


MISSING = Estimate(np.nan, np.nan, np.nan)


def share(flags: Flags) -> Estimate:
    """The share of runs that are flagged, with Wilson's interval."""
    if not len(flags):
        return MISSING
    test = stats.binomtest(int(flags.sum()), len(flags))
    return Estimate(test.statistic, *test.proportion_ci(method="wilson"))


def mean(sample: Floats) -> Estimate:
    """The mean over runs, with Student's interval."""
    return largest(sample.reshape(len(sample), -1).mean(axis=1))


def joint_intervals(sample: Floats) -> tuple[Floats, Floats, Floats]:
    """Several means over runs, and their lower and upper bounds.

    The intervals hold for all the means at once (Bonferroni), so searching many of them for one
    above zero finds no more false alarms than a single test.
    """
    means = sample.mean(axis=0)
    critical = stats.t.isf(0.025 / means.size, len(sample) - 1)
    half_width = critical * sample.std(axis=0, ddof=1) / np.sqrt(len(sample))
    low = np.maximum(means - half_width, sample.min(axis=0))
    return means, low, np.minimum(means + half_width, sample.max(axis=0))


def largest(sample: Floats) -> Estimate:
    """The largest of several means over runs."""
    return Estimate(*(float(values.max()) for values in joint_intervals(sample)))


def smallest(sample: Floats) -> Estimate:
    value, low, high = largest(-sample)
    return Estimate(-value, -high, -low)


def slope(levels: Sequence[float], sample: Floats) -> Estimate:
    """The least-squares slope of a [run, level] sample on its levels."""
    return mean(np.polyfit(levels, sample.T, 1)[0])


def exact(value: float) -> Estimate:
    return Estimate(value, value, value)
