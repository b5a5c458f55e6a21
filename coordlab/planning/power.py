"""Power, from many studies drawn out of a pilot's pool and put to the report's preferred test."""

import math
from collections.abc import Iterable

import numpy as np
import pandas as pd

from agents.kernels import Ints
from coordlab.analysis.significance import Effect, cost_effect
from coordlab.errors import InputError
from coordlab.planning.pilot import Pilot

LEVEL, WANTED = 0.05, 0.8
_PRECISION = 1.03  # a search for the sessions needed ends within this ratio


def draw_studies(pilot: Pilot, studies: int, sessions: int) -> Ints:
    """The pool's sessions, from 0, at each [study, session]. Two designs take turns.

    A larger study extends a smaller one, which keeps the curve of power smooth.
    """
    generator = np.random.default_rng([pilot.seed, 2])
    drawn = generator.integers(pilot.runs, size=(sessions, studies)).T
    return drawn + np.arange(sessions) % len(pilot.comparison.designs) * pilot.runs


class NoOutcomeError(InputError):
    def __init__(self, pilot: Pilot) -> None:
        super().__init__(
            f"Too few groups of people yield the outcome {pilot.outcome.name} "
            f"({pilot.attendance}). It may need fixed groups, more rounds or more people in a "
            "group. Try another --outcome."
        )


class Power:
    """Tests studies of any size. `effect` replaces the agents' difference, but not its noise."""

    def __init__(
        self, pilot: Pilot, groups: pd.DataFrame, studies: int, effect: float | None = None
    ) -> None:
        self._pilot, self._studies = pilot, studies
        self._tested: dict[int, list[Effect]] = {}
        treatments = pilot.comparison.treatments
        if groups.empty or not set(treatments) <= set(groups["treatment"]):
            raise NoOutcomeError(pilot)
        groups = groups[groups["treatment"].isin(treatments)]
        step = (groups["treatment"] == treatments[1]).to_numpy(float)
        session = groups["session"].to_numpy(int) - 1
        self.simulated = cost_effect(groups["mean"], step, session, groups["block"])
        if math.isnan(self.simulated.estimate):
            raise NoOutcomeError(pilot)
        self._true = self.simulated.estimate if effect is None else effect
        shift = self._true - self.simulated.estimate
        # A session's groups lie side by side, so that drawing sessions is one look-up.
        place = groups.groupby("session").cumcount().to_numpy()
        sessions = pilot.runs * len(pilot.comparison.designs)
        self._groups = np.full((3, sessions, place.max() + 1), np.nan)
        self._groups[:, session, place] = groups["mean"] + shift * step, step, groups["block"]

    def effects(self, sessions: int) -> list[Effect]:
        if sessions not in self._tested:
            studies = draw_studies(self._pilot, self._studies, sessions)
            self._tested[sessions] = [self._test(study) for study in studies]
        return self._tested[sessions]

    def _test(self, study: Ints) -> Effect:
        outcome, step, block = self._groups[:, study]
        seen = ~np.isnan(outcome)
        return cost_effect(outcome[seen], step[seen], np.nonzero(seen)[0], block[seen])

    def at(self, sessions: int) -> float:
        """The share of studies that find a difference. One too small to test finds none."""
        return sum(effect.p < LEVEL for effect in self.effects(sessions)) / self._studies

    def detectable(self, sessions: int) -> float:
        """The least true difference, on the side of ours, that `WANTED` of the studies find.

        A larger difference moves each study's estimate by as much, and leaves its margin alone.
        """
        side = math.copysign(1, self._true)
        enough = [
            found.margin - side * (found.estimate - self._true)
            if found.se > 0 or found._replace(estimate=1.0).p < LEVEL
            else math.inf
            for found in self.effects(sessions)
        ]
        least = float(np.quantile(enough, WANTED, method="inverted_cdf"))
        return least if least < math.inf else math.nan

    def needed(self, sizes: Iterable[int]) -> int | None:
        """The size from which power stays at `WANTED`, or None if the largest falls short.

        Tests `sizes`, and then halves the gap in which the answer lies.
        """
        for sessions in sizes:
            if self.at(sessions) > 0.99 and sessions >= 10:
                break
        unit = len(self._pilot.comparison.designs)
        while True:
            short = max((size for size in self._tested if self.at(size) < WANTED), default=0)
            enough = min((size for size in self._tested if size > short), default=None)
            if enough is None or enough <= max(short + unit, short * _PRECISION):
                return enough
            middle = round(math.sqrt(max(short, unit) * enough) / unit) * unit
            self.at(min(max(middle, short + unit), enough - unit))

    def table(self) -> pd.DataFrame:
        """A row for each size tested so far."""
        rows = [(size, self.at(size), self.detectable(size)) for size in sorted(self._tested)]
        return pd.DataFrame(rows, columns=["sessions", "power", "difference"])
