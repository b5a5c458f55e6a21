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


class Power:
    """Tests studies of any size. `effect` replaces the agents' own difference, but not its noise."""

    def __init__(
        self, pilot: Pilot, groups: pd.DataFrame, studies: int, effect: float | None = None
    ) -> None:
        self._pilot, self._studies = pilot, studies
        self._tested: dict[int, list[Effect]] = {}
        treatments = pilot.comparison.treatments
        if groups.empty or not set(treatments) <= set(groups["treatment"]):
            raise InputError(
                f"No group of people yields the outcome {pilot.outcome.name} in both treatments. "
                "It may need fixed groups, more rounds or more people. Try another --outcome."
            )
        groups = groups[groups["treatment"].isin(treatments)]
        step = (groups["treatment"] == treatments[1]).to_numpy(float)
        session = groups["session"].to_numpy(int) - 1
        self.simulated = cost_effect(groups["mean"], step, session, groups["block"])
        shift = 0.0 if effect is None else effect - self.simulated.estimate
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
        sizes = sorted(self._tested)
        return pd.DataFrame({"sessions": sizes, "power": [self.at(size) for size in sizes]})
