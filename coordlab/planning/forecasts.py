"""What is known of a difference before the study, and which figure the study is sized for."""

import math
from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from coordlab.analysis.significance import Effect
from coordlab.fitting.trust import AgentsError
from coordlab.planning.people import Known
from coordlab.planning.pilot import Pilot

ASSUMED, PEOPLE, AGENTS = "assumed", "people", "agents"


class Forecast(NamedTuple):
    """The second treatment minus the first. A figure that is not known is NaN."""

    first: str
    second: str
    agents: float
    margin: float  # the simulation's own error
    low: float  # of the range for people's difference, given the agents' error on unseen studies
    high: float
    people: float
    people_margin: float
    planned_for: float
    basis: str  # where that comes from: ASSUMED, PEOPLE, AGENTS, or nowhere

    @property
    def target(self) -> float | None:
        return self.planned_for if self.basis else None

    @property
    def includes_zero(self) -> bool:
        return self.low <= 0 <= self.high


def forecasts(
    pilot: Pilot,
    simulated: Sequence[Effect],
    error: AgentsError,
    known: Mapping[str, Known],
    assumed: float | None,
) -> list[Forecast]:
    first, *later = pilot.comparison.treatments
    found = []
    for second, effect, limits in zip(later, simulated, pilot.possible_differences, strict=True):
        half_width = math.hypot(error.of_a_difference, effect.margin)
        ends = effect.estimate - half_width, effect.estimate + half_width
        low, high = np.clip(ends, *limits).tolist()
        people, people_margin = _peoples_difference(known.get(first), known.get(second))
        if assumed is not None:
            planned = assumed, ASSUMED
        elif not math.isnan(people):
            planned = people, PEOPLE
        elif low * high > 0 and not error.outside:
            planned = min(low, high, key=abs), AGENTS
        else:
            planned = math.nan, ""
        agents = effect.estimate, effect.margin, low, high
        found.append(Forecast(first, second, *agents, people, people_margin, *planned))
    return found


def _peoples_difference(first: Known | None, second: Known | None) -> tuple[float, float]:
    """The difference, and half its 95% interval. Figures from two studies are not compared."""
    if first is None or second is None or first.source != second.source or first == second:
        return math.nan, math.nan
    error = math.hypot(*(side.sd / math.sqrt(side.groups) for side in (first, second)))
    effect = Effect(second.mean - first.mean, error, first.groups + second.groups - 2)
    return effect.estimate, float(effect.margin)
