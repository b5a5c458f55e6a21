"""Power, from many studies drawn out of a pilot's pool and put to the report's preferred test."""

import math
from collections.abc import Callable, Iterable, Sequence
from functools import cache, partial
from itertools import combinations

import numpy as np
import pandas as pd

from agents.kernels import Floats, Ints
from coordlab.analysis.rank_tests import rank_sum
from coordlab.analysis.significance import Effect, cost_effect, cost_effects, holm, welch
from coordlab.analysis.units import unit_means
from coordlab.planning.pilot import NoOutcomeError, Pilot

LEVEL, WANTED = 0.05, 0.8
MANY_TREATMENTS = 6
_NOISE = 1e-9
_PRECISION = 1.03  # a search ends within this ratio
# Where the test samples permutations, a share of studies needs fewer than one study's own p:
# enough for this many to be expected in a tail at the strictest level.
_IN_A_TAIL = 4

# The true difference of each later treatment from the first. None leaves the agents' own.
Targets = tuple[float | None, ...]


def draw_studies(pilot: Pilot, studies: int, sessions: int) -> Ints:
    """The pool's sessions, from 0, at each [study, session]. The designs take turns.

    A larger study extends a smaller one, which keeps the curve of power smooth.
    """
    generator = np.random.default_rng([pilot.seed, 2])
    drawn = generator.integers(pilot.runs, size=(sessions, studies)).T
    return drawn + np.arange(sessions) % len(pilot.comparison.designs) * pilot.runs


class CostStudies:
    """Studies of one size that deal two costs within their sessions."""

    def __init__(self, effects: Effect, true: Floats) -> None:
        self.effects, self._true = effects, true[0]
        # Another true difference moves each study's estimate by as much, and leaves its margin.
        self._errors = effects.estimate - self._true
        testable = (effects.se > 0) | (effects._replace(estimate=1.0).p < LEVEL)
        self._margins = np.where(testable, effects.margin, np.inf)

    def power(self, targets: Targets) -> Floats:
        true = self._true if targets[0] is None else targets[0]
        return np.array([np.mean(np.abs(true + self._errors) > self._margins)])

    def detectable(self) -> float:
        return _least_found(self._errors, self._margins)


class TreatmentStudies:
    """Studies of one size whose sessions each play one treatment.

    A difference is imposed by shifting all of a treatment's units alike. Where many units tie, a
    rank test finds any such shift, however small, but real treatments do not move every unit.
    So for an imposed difference, power is never put above that of Welch's interval.
    """

    def __init__(self, arms: Sequence[Floats], true: Floats) -> None:
        """Each arm is [study, unit], with NaN for no unit."""
        self._arms, self._true = arms, true
        self._pairs = list(combinations(range(len(arms)), 2))  # those with the first come first
        self._later, self._strictest = len(arms) - 1, LEVEL / len(self._pairs)
        self._test = partial(rank_sum, resamples=round(2 * _IN_A_TAIL / self._strictest))

    def p_holm(self, targets: Targets) -> Floats:
        """As [study, pair]."""
        return self._adjusted(self._test, targets)

    def _adjusted(self, test: Callable[[Floats, Floats], Floats], targets: Targets) -> Floats:
        """Of very many pairs, those without the first count as p = 1, which understates power."""
        arms, p = self._shifted(targets), np.ones((len(self._arms[0]), len(self._pairs)))
        for place, (i, j) in enumerate(self._pairs):
            if i == 0 or len(arms) <= MANY_TREATMENTS:
                p[:, place] = test(arms[i], arms[j])
        return holm(p)

    def power(self, targets: Targets) -> Floats:
        power = np.mean(self.p_holm(targets)[:, : self._later] < LEVEL, axis=0)
        by_welch = self._adjusted(lambda first, second: welch(first, second).p, targets)
        ceiling = np.mean(by_welch[:, : self._later] < LEVEL, axis=0)
        ceiling[[target is None for target in targets]] = 1
        return np.minimum(power, ceiling)

    def detectable(self) -> float:
        """For any treatment against the first, either way, at the strictest step of Holm's rule."""
        level, (first, *later) = self._strictest, self._shifted((0.0,) * self._later)
        least = 0.0
        for arm in later:
            effect = welch(first, arm)
            least = np.maximum(least, _least_found(effect.estimate, effect.margin_at(level)))
        if math.isnan(least):
            return math.nan
        for arm in later:
            for side in (1, -1):
                least = self._least_ranked(side * first, side * arm, least)
        return least

    def _least_ranked(self, first: Floats, second: Floats, low: float) -> float:
        """The least rise of `second`, from `low` on, that the rank-sum test finds often enough."""

        def found(shift: float) -> bool:
            return bool(np.mean(self._test(first, second + shift) < self._strictest) >= WANTED)

        if not low > 0 or found(low):
            return low
        if not found(abs(np.nanmax(first) - np.nanmin(second)) + 1):  # even with no overlap
            return math.nan
        high = 1.2 * low
        while not found(high):
            low, high = high, 1.5 * high
        while high > low * _PRECISION:
            middle = math.sqrt(low * high)
            low, high = (low, middle) if found(middle) else (middle, high)
        return high

    def _shifted(self, targets: Targets) -> list[Floats]:
        shifts = [
            0 if new is None else new - old for new, old in zip(targets, self._true, strict=True)
        ]
        return [arm + shift for arm, shift in zip(self._arms, [0, *shifts], strict=True)]


def _least_found(errors: Floats, margins: Floats) -> float:
    """The least true difference, either way, that takes `WANTED` of the intervals clear of zero."""
    enough = np.nan_to_num([margins - errors, margins + errors], nan=np.inf, posinf=np.inf)
    least = float(np.quantile(enough, WANTED, axis=1, method="inverted_cdf").max())
    return max(least, 0.0) if least < math.inf else math.nan


class Power:
    """Tests studies of any size."""

    def __init__(self, pilot: Pilot, groups: pd.DataFrame, studies: int) -> None:
        self._pilot, self._studies = pilot, studies
        self.studies, self.at = cache(self._studies_of), cache(self._power)
        self.detectable = cache(self._detectable)
        self._sizes: set[int] = set()
        treatments = pilot.comparison.treatments
        if groups.empty or not set(treatments) <= set(groups["treatment"]):
            raise NoOutcomeError(pilot)
        rows = groups[groups["treatment"].isin(treatments)]
        if pilot.comparison.between_sessions:
            rows = unit_means(rows)
        rows = rows.sort_values("session", kind="stable")
        step = pd.Index(treatments).get_indexer(pd.Index(rows["treatment"]))
        session, value = rows["session"].to_numpy(int) - 1, rows["mean"].to_numpy(float)
        # Without noise any difference would seem to be found, which says nothing about people.
        self.varies = bool(pd.Series(value).groupby(step).std().max() > _NOISE * abs(value).max())
        self.mean_counts = np.bincount(step) / pilot.runs  # of each treatment, in one session
        # The agents' own differences, with the simulation's error.
        if pilot.comparison.between_sessions:
            self.simulated = [
                welch(value[step == 0], value[step == j]) for j in np.unique(step)[1:]
            ]
            # A session's units lie side by side, so that drawing sessions is one look-up.
            place = rows.groupby("session").cumcount().to_numpy()
            self._units = np.full((pilot.runs * len(treatments), place.max() + 1), np.nan)
            self._units[session, place] = value
        else:
            self._groups = value, step.astype(float), session, rows["block"].to_numpy(int)
            self.simulated = [cost_effect(*self._groups)]
        self._true = np.array([effect.estimate for effect in self.simulated])
        if np.isnan(self._true).any():
            raise NoOutcomeError(pilot)

    def _studies_of(self, sessions: int) -> CostStudies | TreatmentStudies:
        drawn = draw_studies(self._pilot, self._studies, sessions)
        if not self._pilot.comparison.between_sessions:
            return CostStudies(cost_effects(*self._groups, drawn), self._true)
        count = len(self._pilot.comparison.designs)
        arms = [self._units[drawn[:, arm::count]].reshape(len(drawn), -1) for arm in range(count)]
        return TreatmentStudies(arms, self._true)

    def _detectable(self, sessions: int) -> float:
        return self.studies(sessions).detectable() if self.varies else math.nan

    def _power(self, sessions: int, targets: Targets) -> Floats:
        """Each comparison's share of studies that find it. One too small to test finds none."""
        self._sizes.add(sessions)
        return self.studies(sessions).power(targets)

    def needed(self, targets: Targets, which: int, sizes: Iterable[int]) -> int | None:
        """The size from which a comparison's power stays at `WANTED`, if `sizes` get there.

        Tests those beyond the sizes tested so far, and then bisects.
        """

        def power(sessions: int) -> float:
            return self.at(sessions, targets)[which]

        for sessions in sizes:
            if self.sizes and power(self.sizes[-1]) >= WANTED:
                break
            power(sessions)
        unit = len(self._pilot.comparison.designs)
        while True:
            short = max((size for size in self.sizes if power(size) < WANTED), default=0)
            enough = min((size for size in self.sizes if size > short), default=None)
            if enough is None or enough <= max(short + unit, short * _PRECISION):
                return enough
            middle = round(math.sqrt(max(short, unit) * enough) / unit) * unit
            power(min(max(middle, short + unit), enough - unit))

    @property
    def sizes(self) -> list[int]:
        """Those whose power has been asked for."""
        return sorted(self._sizes)
