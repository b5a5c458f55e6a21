"""The measure behind each column of a sweep, and how the runs of a cell are averaged."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial

import numpy as np
import pandas as pd
from scipy.special import stdtrit

from agents.games import BATTLE, ORDER_STATISTIC
from agents.kernels import Floats
from coordlab.analysis import measures, series
from coordlab.analysis.measures import ACTION, EFFICIENCY, PAYOFF, Measure, late
from coordlab.analysis.outcomes import session_outcomes
from coordlab.analysis.scope import Scope
from coordlab.design import Block
from coordlab.simulation.runs import Simulation


def columns_of(simulation: Simulation, scope: Scope, window: int | None) -> dict[str, Measure]:
    """`window` is the number of late rounds. By default it is the report's."""
    block = scope.blocks(simulation.design)[0]
    late_measures = {
        f"late_{measure.name.removeprefix('late_')}": late(measure, block.game).over(window)
        for measure in _late_measures(block)
    }
    columns = {
        "mean_action": ACTION,
        "late_action": late_measures.pop("late_action"),
        "mean_payoff": PAYOFF,
        **late_measures,
        **{measure.name: measure for measure in measures.of_stages(block.game)},
        **{
            f"mean_{name}": Measure(name, name, name, series.mean_of(name))
            for name in simulation.state_names
        },
    }
    return {name: scope.fitted(measure) for name, measure in columns.items()}


def _late_measures(block: Block) -> Iterator[Measure]:
    yield from (ACTION, PAYOFF, measures.coordination(block.game))
    if block.game.form == ORDER_STATISTIC:
        yield measures.LATE_MINIMUM
    else:
        yield from [measures.ALTERNATION] if block.game.form == BATTLE else measures.shares(block)
        for seat in (1, 2):
            of_seat = partial(series.payoff_of_seat, seat)
            yield replace(PAYOFF, name=f"payoff_seat_{seat}", series=of_seat)
    yield EFFICIENCY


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
