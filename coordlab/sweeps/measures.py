"""What a sweep measures in each run, and how runs add up to a cell."""

from collections.abc import Callable
from functools import cache, partial
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import stdtrit

from agents.games import BATTLE, MATRIX, ORDER_STATISTIC, Game
from agents.kernels import Floats
from coordlab.analysis import series
from coordlab.analysis.rounds import Rounds, Values, measured_blocks, pooled
from coordlab.simulation.runs import Simulation

Series = Callable[[Rounds], Values]

_BY_SEAT = {f"late_payoff_seat_{seat}": partial(series.payoff_of_seat, seat) for seat in (1, 2)}
_BY_FORM: dict[int, Callable[[Game], dict[str, Any]]] = {
    ORDER_STATISTIC: lambda game: {"late_minimum": series.minimum},
    BATTLE: lambda game: {"late_alternation": series.turns} | _BY_SEAT,
    MATRIX: lambda game: (
        {f"late_share_{action}": partial(series.share_of, action) for action in game.actions}
        | _BY_SEAT
    ),
}


def columns_of(simulation: Simulation) -> dict[str, Series]:
    """The series behind each measure. Those named late_ are taken over the late rounds."""
    game = measured_blocks(simulation.design)[0].game
    return {
        "mean_action": series.action,
        "late_action": series.action,
        "mean_payoff": series.payoff,
        "late_payoff": series.payoff,
        "late_coordination": series.unanimity,
        **_BY_FORM[game.form](game),
        "late_efficiency": series.efficiency,
        **{f"mean_{name}": partial(_inner_state, name) for name in simulation.state_names},
    }


def _inner_state(name: str, rounds: Rounds) -> Values:
    return rounds.own(rounds.column(name))


def measure(simulation: Simulation, decisions: pd.DataFrame) -> dict[str, Floats]:
    """Each measure's value in each run."""
    rounds, found = Rounds(decisions, simulation.design), {}
    # The last third of a block, and at most the 10 rounds that Myung and Romero average.
    late = np.minimum(10, -(-rounds.length // 3))
    values = cache(lambda of_rounds: of_rounds(rounds))
    for name, of_rounds in columns_of(simulation).items():
        # A turn is a step from the round before, which must be late too.
        span = late - (of_rounds is series.turns) if name.startswith("late_") else rounds.length
        mean, weight = pooled(values(of_rounds), rounds.session, rounds.last(span))
        found[name] = np.where(weight > 0, mean, np.nan)
    return found


class Tally:
    """The mean and spread of one cell's runs, gathered part by part (Chan, Golub and LeVeque)."""

    def __init__(self) -> None:
        self.runs = 0
        self._names: list[str] = []
        self._mean: Any = 0.0
        self._squares: Any = 0.0

    def add(self, measures: pd.DataFrame) -> None:
        values, before = measures.to_numpy(), self.runs
        self._names, self.runs = list(measures.columns), before + len(values)
        mean, share = values.mean(axis=0), len(values) / self.runs
        shift = mean - self._mean
        self._mean += shift * share
        self._squares += ((values - mean) ** 2).sum(axis=0) + shift**2 * before * share

    def row(self) -> dict[str, float]:
        """Each mean, then the half-width of its 95% interval, which one run cannot give."""
        freedom = self.runs - 1 or np.nan
        margins = stdtrit(freedom, 0.975) * np.sqrt(self._squares / freedom / self.runs)
        row: dict[str, float] = {"runs": self.runs}
        for name, mean, margin in zip(self._names, self._mean, margins, strict=True):
            row |= {name: round(mean, 9), f"{name}_margin": round(margin, 9)}
        return row
