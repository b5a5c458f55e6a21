"""Power: the share of studies, drawn from a pilot's pool, that the report's test would find."""

import math
from collections.abc import Callable, Iterable, Sequence
from functools import cache, partial
from itertools import combinations

import numpy as np
import pandas as pd

from agents.kernels import Floats, Ints
from coordlab.analysis import within_sessions
from coordlab.analysis.many_studies import cost_effects, holm, rank_sum, welch
from coordlab.analysis.outcomes import unit_means
from coordlab.analysis.significance import Effect, cost_effect
from coordlab.planning.pilot import NoOutcomeError, Pilot

LEVEL, WANTED = 0.05, 0.8
MANY_TREATMENTS = 6
_NOISE = 1e-9
_FAR = 100  # for an outcome without known limits, search up to this many times its simulated range
_PRECISION = 1.03  # a search stops when its two bounds are within this ratio
# Where the test samples permutations, power needs fewer of them than a single study's p does. We
# draw enough to expect this many in each tail, at the strictest level of Holm's adjustment.
_IN_A_TAIL = 4

# The true difference of each later treatment from the first. None leaves the agents' own.
Targets = tuple[float | None, ...]
Test = Callable[[Floats, Floats], Floats]


def draw_studies(pilot: Pilot, studies: int, sessions: int) -> Ints:
    """The index of a session of the pool at each [study, session]. The treatments alternate.

    A larger study extends a smaller one, which keeps the curve of power smooth.
    """
    generator = np.random.default_rng([pilot.seed, 2])
    drawn = generator.integers(pilot.runs, size=(sessions, studies)).T
    return drawn + np.arange(sessions) % pilot.comparison.kinds_of_session * pilot.runs


def observations(pilot: Pilot, groups: pd.DataFrame) -> pd.DataFrame:
    """What the report averages and tests: units' means or, where costs are dealt, groups."""
    if groups.empty or not set(pilot.comparison.treatments) <= set(groups["treatment"]):
        raise NoOutcomeError(pilot)
    return unit_means(groups) if pilot.comparison.of_treatments else groups


def varies(rows: pd.DataFrame) -> bool:
    """Without any noise, every difference would be found, which says nothing about people."""
    spread = rows.groupby("treatment")["mean"].std().max()
    return bool(spread > _NOISE * rows["mean"].abs().max())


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

    def rough_least(self) -> float:
        return _least_found(self._errors, self._margins)


class TreatmentStudies:
    """Studies of one size that compare treatments, between or within their sessions.

    A difference is imposed by shifting all of a treatment's units alike. Where many units tie, a
    rank test finds any such shift, however small, but real treatments do not move every unit.
    So for an imposed difference, power is never put above that of the report's interval.
    """

    def __init__(self, arms: Sequence[Floats], true: Floats) -> None:
        """Each arm is [study, unit] or, within sessions, [study, session, unit]. NaN is no unit."""
        self._arms, self._true = arms, true
        self._pairs = list(combinations(range(len(arms)), 2))  # those with the first come first
        self._later, self._strictest = len(arms) - 1, LEVEL / len(self._pairs)
        self._test: Test = partial(rank_sum, resamples=round(2 * _IN_A_TAIL / self._strictest))
        self._effect: Callable[[Floats, Floats], Effect] = welch
        if arms[0].ndim == 3:
            self._test, self._effect = within_sessions.aligned_rank, within_sessions.difference

    def p_holm(self, targets: Targets) -> Floats:
        """The adjusted p at each [study, pair of treatments]."""
        return self._adjusted(self._test, targets)

    def _adjusted(self, test: Test, targets: Targets) -> Floats:
        """With many treatments, pairs of later ones are not tested, which understates power."""
        arms, p = self._shifted(targets), np.ones((len(self._arms[0]), len(self._pairs)))
        for place, (i, j) in enumerate(self._pairs):
            if i == 0 or len(arms) <= MANY_TREATMENTS:
                p[:, place] = test(arms[i], arms[j])
        return holm(p)

    def power(self, targets: Targets) -> Floats:
        power = np.mean(self.p_holm(targets)[:, : self._later] < LEVEL, axis=0)
        by_interval = self._adjusted(lambda first, second: self._effect(first, second).p, targets)
        ceiling = np.mean(by_interval[:, : self._later] < LEVEL, axis=0)
        ceiling[[target is None for target in targets]] = 1
        return np.minimum(power, ceiling)

    def rough_least(self) -> float:
        """The least difference by the interval alone, at the strictest step of Holm's rule."""
        first, *later = self._shifted((0.0,) * self._later)
        effects = (self._effect(first, arm) for arm in later)
        return np.max([_least_found(e.estimate, e.margin_at(self._strictest)) for e in effects])

    def _shifted(self, targets: Targets) -> list[Floats]:
        shifts = [
            0 if new is None else new - old for new, old in zip(targets, self._true, strict=True)
        ]
        return [arm + shift for arm, shift in zip(self._arms, [0, *shifts], strict=True)]


def least_difference(
    studies: CostStudies | TreatmentStudies, targets: Targets, largest: float
) -> float:
    """The least true difference for which `studies.power` is enough, or NaN from `largest` on.

    It has the sign of a comparison's target. Without a target, it must hold for both signs.
    """
    signs = {tuple(math.copysign(1, target or sign) for target in targets) for sign in (1, -1)}

    def found(size: float) -> bool:
        shifts = (tuple(sign * size for sign in each) for each in signs)
        return all(studies.power(shift).min() >= WANTED for shift in shifts)

    if not (guess := studies.rough_least()) > 0:
        return guess
    # Find a difference that is found and one that is not, in steps that grow. Then bisect.
    low, high, step = 0.0, math.inf, _PRECISION
    trial = min(guess, largest)
    while high > low * _PRECISION * (1 + _NOISE) and high > _NOISE * guess:
        if found(trial):
            high = trial
        elif trial == largest:
            return math.nan
        else:
            low = trial
        trial = math.sqrt(low * high) if low else high / step
        if high == math.inf:
            trial = min(low * step, largest)
        step *= step
    # The search is not exact, so it could end just above a target that has enough power.
    near = (abs(target) for target in targets if target and low < abs(target) < high)
    return min(filter(found, near), default=high if high < largest else math.nan)


def _least_found(errors: Floats, margins: Floats) -> float:
    """The least difference, of either sign, for which `WANTED` of the intervals exclude zero."""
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
        rows = observations(pilot, groups)
        rows = rows[rows["treatment"].isin(treatments)].sort_values("session", kind="stable")
        step = pd.Index(treatments).get_indexer(pd.Index(rows["treatment"]))
        session, value = rows["session"].to_numpy(int) - 1, rows["mean"].to_numpy(float)
        self.varies, self._span = varies(rows), float(np.ptp(value))
        # The agents' own differences, with the simulation's error.
        if pilot.comparison.of_treatments:
            self.simulated = [
                welch(value[step == 0], value[step == j]) for j in np.unique(step)[1:]
            ]
            # A session's units lie side by side, so that drawing sessions is one look-up.
            place = rows.groupby(["treatment", "session"]).cumcount().to_numpy()
            self._units = np.full((len(treatments), pilot.runs, place.max() + 1), np.nan)
            self._units[step, session % pilot.runs, place] = value
        else:
            self._groups = value, step.astype(float), session, rows["block"].to_numpy(int)
            self.simulated = [cost_effect(*self._groups)]
        self._true = np.array([effect.estimate for effect in self.simulated])
        if np.isnan(self._true).any():
            raise NoOutcomeError(pilot)

    def _studies_of(self, sessions: int) -> CostStudies | TreatmentStudies:
        drawn = draw_studies(self._pilot, self._studies, sessions)
        if not self._pilot.comparison.of_treatments:
            return CostStudies(cost_effects(*self._groups, drawn), self._true)
        kinds, drawn = self._pilot.comparison.kinds_of_session, drawn % self._pilot.runs
        arms = [units[drawn[:, arm % kinds :: kinds]] for arm, units in enumerate(self._units)]
        if sessions == 1 or not self._pilot.comparison.shares_sessions:
            arms = [arm.reshape(len(drawn), -1) for arm in arms]
        return TreatmentStudies(arms, self._true)

    def _detectable(self, sessions: int, targets: Targets) -> float:
        if not self.varies:
            return math.nan
        largest = min(max(-low, high) for low, high in self._pilot.possible_differences)
        largest = largest if largest < math.inf else _FAR * self._span
        return least_difference(self.studies(sessions), targets, largest)

    def _power(self, sessions: int, targets: Targets) -> Floats:
        """For each comparison, the share of studies that find a difference."""
        self._sizes.add(sessions)
        return self.studies(sessions).power(targets)

    def needed(self, targets: Targets, which: int, sizes: Iterable[int]) -> int | None:
        """The smallest size from which a comparison's power stays at `WANTED`, or None.

        It tries those of `sizes` that are needed to reach it, and then bisects.
        """

        def power(sessions: int) -> float:
            return self.at(sessions, targets)[which]

        for sessions in sizes:
            if self.sizes and power(self.sizes[-1]) >= WANTED:
                break
            power(sessions)
        unit = self._pilot.comparison.kinds_of_session
        while True:
            short = max((size for size in self.sizes if power(size) < WANTED), default=0)
            enough = min((size for size in self.sizes if size > short), default=None)
            if enough is None or enough <= max(short + unit, short * _PRECISION):
                return enough
            middle = round(math.sqrt(max(short, unit) * enough) / unit) * unit
            power(min(max(middle, short + unit), enough - unit))

    @property
    def sizes(self) -> list[int]:
        """The sizes of study whose power has been computed."""
        return sorted(self._sizes)
