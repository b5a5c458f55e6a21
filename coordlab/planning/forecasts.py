"""What is known of a difference before the study, and which figure the study is sized for."""

import math
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from coordlab.analysis.significance import Effect
from coordlab.fitting.trust import AgentsError
from coordlab.planning.comparison import Comparison
from coordlab.planning.people import Known

ASSUMED, PEOPLE, AGENTS = "assumed", "people", "agents"


class Forecast(NamedTuple):
    """Of the second treatment less the first. What is not known is NaN."""

    first: str
    second: str
    agents: float
    margin: float  # the simulation's own error
    low: float  # of the range that the agents' error on unseen studies allows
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
    comparison: Comparison,
    simulated: Sequence[Effect],
    error: AgentsError,
    known: Mapping[str, Known],
    assumed: float | None,
) -> list[Forecast]:
    first, *later = comparison.treatments
    found = []
    for second, effect in zip(later, simulated, strict=True):
        half_width = math.hypot(error.of_a_difference, effect.margin)
        low, high = effect.estimate - half_width, effect.estimate + half_width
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
    """With half its 95% interval. Two laboratories' figures would differ for other reasons too."""
    if first is None or second is None or first.source != second.source or first == second:
        return math.nan, math.nan
    error = math.hypot(*(side.sd / math.sqrt(side.groups) for side in (first, second)))
    effect = Effect(second.mean - first.mean, error, first.groups + second.groups - 2)
    return effect.estimate, float(effect.margin)
