"""The preferred test of a cost's effect, on arrays with one entry for each group.

Costs are dealt at random over the groups of a block. Comparing groups within their block removes
whatever a session or a stage of experience adds to all of them, and the deal makes one block's
difference unrelated to the next, although the same people play in both.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike
from scipy import special

from agents.kernels import Floats, Ints

# With this many, sessions can serve as clusters at little loss of power.
MANY_SESSIONS = 10
_NOISE = 1e-12


class Effect(NamedTuple):
    """The change in the outcome for each step of cost. All is NaN where no test is possible."""

    estimate: float = np.nan
    se: float = np.nan
    df: float = np.nan
    basis: str = "too few groups"

    @property
    def t(self) -> float:
        if self.se == 0:
            return float(np.copysign(np.inf, self.estimate)) if self.estimate else 0.0
        return self.estimate / self.se

    @property
    def p(self) -> float:
        """Two-sided. Where all differences are alike, it is the chance that their signs are."""
        if np.isinf(self.t):
            return 0.5**self.df
        return float(2 * special.stdtr(self.df, -abs(self.t)))

    @property
    def margin(self) -> float:
        """Half the width of the 95% confidence interval."""
        return float(special.stdtrit(self.df, 0.975) * self.se)


def cost_effect(
    outcome: ArrayLike,
    step: ArrayLike,
    session: ArrayLike,
    block: ArrayLike,
    many_sessions: int = MANY_SESSIONS,
) -> Effect:
    """Regress groups' outcomes on `step`, with a fixed effect for each block of each session.

    `step` is 0 or 1 to compare two costs, or the cost's rank for a trend. With one group at each
    of two costs in a block, this is the paired t test over blocks. From `many_sessions` on, errors
    are clustered by session. Costs that seldom share a block are compared within sessions, and
    costs that seldom share a session are compared between sessions.
    """
    y, x = np.asarray(outcome, float), np.asarray(step, float)
    if len(x) < 3 or x.min() == x.max():
        return Effect()
    sessions = _codes(session)
    blocks = _crossed(sessions, _codes(block))
    if (varied := _varies(x, blocks)).mean() >= 0.5:
        effect = _within(y, x, blocks, varied, sessions, many_sessions, "blocks")
        if effect.df >= 1:
            return effect
    # What a block adds to all its groups no longer cancels, so those at one cost count as one.
    cells = _crossed(blocks, _codes(x))
    first = np.unique(cells, return_index=True)[1]
    y, x, sessions = _means(y, cells), x[first], sessions[first]
    varied, within = _varies(x, sessions), Effect()
    if varied.any():
        within = _within(y, x, sessions, varied, sessions, many_sessions, "sessions")
    if varied.mean() >= 0.5 and within.df >= 1:
        return within
    between = _between(y[~varied], x[~varied], _codes(sessions[~varied]))
    return between if between.df >= 1 or not varied.any() else within


def holm(p: ArrayLike) -> Floats:
    """Holm's adjustment for making several tests. NaN stands for a test that was not made."""
    given = np.asarray(p, float)
    order = np.argsort(given)[: np.isfinite(given).sum()]
    adjusted = np.full(len(given), np.nan)
    adjusted[order] = np.maximum.accumulate(given[order] * np.arange(len(order), 0, -1)).clip(0, 1)
    return adjusted


def paper_test(
    mean_1: float, se_1: float, mean_2: float, se_2: float, df: float
) -> tuple[float, float]:
    """Myung and Romero's t for mean 1 less mean 2, and its p on the observed side."""
    spread = np.hypot(se_1, se_2)
    t = (mean_1 - mean_2) / spread if spread > 0 else np.nan
    return t, float(special.stdtr(df, -abs(t)))


def _within(
    y: Floats, x: Floats, strata: Ints, used: Ints, sessions: Ints, many: int, name: str
) -> Effect:
    noise = _NOISE * np.abs(y).max()
    strata, sessions = _codes(strata[used]), _codes(sessions[used])
    y, x = _centred(y[used], strata), _centred(x[used], strata)
    slope = float(x @ y / (x @ x))
    residuals = y - slope * x
    if (clusters := sessions.max() + 1) >= many:
        df, basis = clusters - 1, f"within {name}, clustered by session"
        scores = np.bincount(sessions, x * residuals)
        se = np.sqrt(clusters / df * (scores @ scores)) / (x @ x)
    elif (df := len(y) - strata.max() - 2) >= 1:
        se, basis = np.sqrt(residuals @ residuals / df / (x @ x)), f"within {name}"
    else:
        return Effect()
    return Effect(_clean(slope, noise), _clean(se, noise), float(df), basis)


def _between(y: Floats, x: Floats, sessions: Ints) -> Effect:
    """Welch's test on sessions' means; for more than two costs, of their linear contrast."""
    steps, level = np.unique(_means(x, sessions).round(6), return_inverse=True)
    counts = np.bincount(level)
    if len(steps) < 2 or counts.min() < 2:
        return Effect(basis="too few sessions")
    y, noise = _means(y, sessions), _NOISE * np.abs(y).max()
    weights = (steps - steps.mean()) / (len(steps) * steps.var())
    parts = weights**2 * _means(_centred(y, level) ** 2, level) / (counts - 1)
    se = _clean(np.sqrt(parts.sum()), noise)
    df = parts.sum() ** 2 / (parts**2 / (counts - 1)).sum() if se else len(y) - len(steps)
    return Effect(_clean(weights @ _means(y, level), noise), se, max(1.0, df), "between sessions")


def _codes(labels: ArrayLike) -> Ints:
    return np.unique(np.asarray(labels), return_inverse=True)[1]


def _crossed(outer: Ints, inner: Ints) -> Ints:
    return _codes(outer * (inner.max() + 1) + inner)


def _means(values: Floats, codes: Ints) -> Floats:
    return np.bincount(codes, values) / np.bincount(codes)


def _centred(values: Floats, codes: Ints) -> Floats:
    return values - _means(values, codes)[codes]


def _varies(x: Floats, strata: Ints) -> Ints:
    """Whether each entry's stratum holds more than one cost."""
    return (_means(np.abs(_centred(x, strata)), strata) > _NOISE * np.abs(x).max())[strata]


def _clean(value: float, noise: float) -> float:
    """Rounding error must not pass for a difference, or for variation."""
    return float(value) if abs(value) > noise else 0.0
