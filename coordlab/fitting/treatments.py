"""Compares a learner's estimates between treatments, each fitted to its own units."""

import math
from collections.abc import Mapping
from itertools import combinations

import pandas as pd
from scipy import special

from coordlab.analysis.significance import holm
from coordlab.fitting.estimators import Fitted, Parameter

ByTreatment = Mapping[str, Mapping[str, Fitted]]  # by learner, and then by treatment


def estimates(fits: ByTreatment) -> pd.DataFrame:
    rows = [
        (learner, found.parameter, treatment, found.estimate, found.low, found.high, found.note)
        for learner, by_treatment in fits.items()
        for alike in zip(*(fitted.parameters for fitted in by_treatment.values()), strict=True)
        for treatment, found in zip(by_treatment, alike, strict=True)
    ]
    columns = ["learner", "parameter", "treatment", "estimate", "low", "high", "note"]
    return pd.DataFrame(rows, columns=columns).astype(dict.fromkeys(columns[3:6], float))


def differences(fits: ByTreatment) -> pd.DataFrame:
    """The second treatment minus the first. Holm's adjustment covers all of one learner's rows."""
    rows = [
        (learner, one.parameter, first, second, *_difference(one, other))
        for learner, by_treatment in fits.items()
        for first, second in combinations(by_treatment, 2)
        for one, other in zip(
            by_treatment[first].parameters, by_treatment[second].parameters, strict=True
        )
    ]
    columns = ["learner", "parameter", "first", "second", "difference", "low", "high", "p"]
    table = pd.DataFrame(rows, columns=columns).astype(dict.fromkeys(columns[4:], float))
    return table.assign(p_holm=table.groupby("learner")["p"].transform(holm))


def _difference(first: Parameter, second: Parameter) -> tuple[float, float, float, float]:
    """Zou and Donner's interval, from the two estimates' intervals, and the p that it implies."""
    difference = float(second.estimate) - float(first.estimate)
    below = math.hypot(second.estimate - second.low, first.high - first.estimate)
    above = math.hypot(second.high - second.estimate, first.estimate - first.low)
    toward_zero = below if difference > 0 else above
    # An interval of one value, among a few that were searched, implies no standard error.
    z = special.ndtri(0.975) * abs(difference) / toward_zero if toward_zero > 0 else math.nan
    return difference, difference - below, difference + above, float(2 * special.ndtr(-z))
