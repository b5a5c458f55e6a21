"""What a sweep measures in each run, and how runs add up to a cell."""

from typing import Any

import numpy as np
import pandas as pd
from scipy.special import stdtrit

from agents.kernels import Floats
from coordlab.simulation.runs import Columns, Simulation

_CLOSE = 0.05  # of the range: continuous actions this near count as the same


def late_rounds(rounds: int) -> int:
    """The last third of a block, and at most the 10 rounds that Myung and Romero average."""
    return min(10, -(-rounds // 3))


def measure(simulation: Simulation, columns: Columns) -> dict[str, Floats]:
    """Each measure's value in each run."""
    design, game = simulation.design, simulation.design.rules
    shape = -1, design.blocks, design.rounds, design.groups, design.group_size
    late = np.s_[:, :, -late_rounds(design.rounds) :]
    action, payoff = columns["action"].reshape(shape), columns["payoff"].reshape(shape)
    close = _CLOSE * (game.highest - game.lowest) if design.continuous else 0
    by_seat = np.ascontiguousarray(np.moveaxis(action[late], -1, 0))
    met = np.ptp(by_seat, axis=0) <= close
    values = {
        "mean_action": action,
        "late_action": action[late],
        "mean_payoff": payoff,
        "late_payoff": payoff[late],
        "late_coordination": met,
    }
    if design.game == "battle_of_sexes":
        upper = by_seat[0] > (game.lowest + game.highest) / 2
        turns = met[:, :, 1:] & met[:, :, :-1] & (upper[:, :, 1:] != upper[:, :, :-1])
        lasting_pairs = design.matching == "block" or design.groups == 1
        values["late_alternation"] = turns if lasting_pairs else np.full(met.shape, np.nan)
        values |= {f"late_payoff_seat_{n + 1}": payoff[late][..., n] for n in range(2)}
    values |= {f"mean_{name}": columns[name] for name in simulation.state_names}
    return {name: _mean_of_each_run(value) for name, value in values.items()}


def _mean_of_each_run(values: Any) -> Floats:
    """Leaves out NaN, which marks the seats whose learner has no such state."""
    rows = values.reshape(len(values), -1).astype(float, copy=False)
    known = ~np.isnan(rows)
    with np.errstate(invalid="ignore"):
        return np.where(known, rows, 0).sum(axis=1) / known.sum(axis=1)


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
        """Each mean, then the reach of its 95% interval, which one run cannot give."""
        freedom = self.runs - 1 or np.nan
        margins = stdtrit(freedom, 0.975) * np.sqrt(self._squares / freedom / self.runs)
        row: dict[str, float] = {"runs": self.runs}
        for name, mean, margin in zip(self._names, self._mean, margins, strict=True):
            row |= {name: round(mean, 9), f"{name}_margin": round(margin, 9)}
        return row
