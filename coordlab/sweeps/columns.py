"""The measure behind each column of a sweep, and how the runs of a cell are averaged."""

import numpy as np
import pandas as pd
from scipy.special import stdtrit

from agents.kernels import Floats
from coordlab.analysis import measures, series
from coordlab.analysis.measure import FIRST, Measure, late
from coordlab.analysis.measures import ACTION, PAYOFF
from coordlab.analysis.outcomes import session_outcomes
from coordlab.analysis.scope import Scope
from coordlab.simulation.runs import Simulation


def columns_of(simulation: Simulation, scope: Scope, window: int | None) -> dict[str, Measure]:
    """`window` is the number of late rounds. By default it is the report's."""
    block = scope.blocks(simulation.design)[0]
    game = block.game

    def in_late_rounds(measure: Measure) -> Measure:
        return late(measure, game).over(window)

    columns = {
        "mean_action": ACTION,
        "late_action": in_late_rounds(ACTION),
        "mean_payoff": PAYOFF,
        "late_payoff": in_late_rounds(PAYOFF),
    }
    for name, measure in measures.named(game.payoffs.swept, block).items():
        if measure.window is None:
            columns.setdefault(f"mean_{name}", measure)
        if measure.window and measure.end == FIRST:
            columns[name] = measure
        else:
            columns.setdefault(f"late_{name.removeprefix('late_')}", in_late_rounds(measure))
    columns |= {measure.name: measure for measure in measures.of_talk_and_guesses(block)}
    for name in simulation.state_names:
        columns.setdefault(f"mean_{name}", Measure(name, name, name, series.mean_of(name)))
    return {name: scope.fitted(measure) for name, measure in columns.items()}


def measure_runs(
    simulation: Simulation, scope: Scope, window: int | None, decisions: pd.DataFrame
) -> pd.DataFrame:
    """A row for each run, with the values that a report on that run would give."""
    rounds, columns = (
        scope.rounds(decisions, simulation.design),
        columns_of(simulation, scope, window),
    )
    return pd.DataFrame({name: session_outcomes(rounds, each) for name, each in columns.items()})


class Tally:
    """The mean and spread of one cell's runs, added batch by batch (Chan, Golub and LeVeque).

    A run that has no value for a measure is left out of that measure alone.
    """

    def __init__(self) -> None:
        self.runs = 0
        self._names: list[str] = []
        self._count = self._mean = self._squares = np.zeros(1)

    def add(self, batch: pd.DataFrame) -> None:
        values: Floats = batch.to_numpy()
        self._names, self.runs = list(batch.columns), self.runs + len(values)
        count = (~np.isnan(values)).sum(axis=0)
        mean = np.nansum(values, axis=0) / np.maximum(count, 1)
        shift, share = mean - self._mean, count / np.maximum(self._count + count, 1)
        within = np.nansum((values - mean) ** 2, axis=0)
        self._squares = self._squares + within + shift**2 * self._count * share
        self._mean, self._count = self._mean + shift * share, self._count + count

    def row(self) -> dict[str, float]:
        """Each mean, and half the width of its 95% interval. The interval needs two runs."""
        means = np.where(self._count > 0, self._mean, np.nan)
        freedom = np.where(self._count > 1, self._count - 1, np.nan)
        margins = stdtrit(freedom, 0.975) * np.sqrt(self._squares / freedom / (freedom + 1))
        row: dict[str, float] = {"runs": self.runs}
        for name, mean, margin in zip(self._names, means, margins, strict=True):
            row |= {name: round(mean, 9), f"{name}_margin": round(margin, 9)}
        return row
