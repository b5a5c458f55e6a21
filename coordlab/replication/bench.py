"""The simulator as the studies use it: one seed, and results as arrays of [run, round, seat]."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from agents.kernels import Floats, Ints
from coordlab.replication.estimates import Flags
from coordlab.simulation import simulate

RUNS = 300  # of each of Myung and Romero's simulations
LEARNERS = ("fictitious", "evolutionary", "pattern")
LAST = 10  # the closing rounds, from which convergence is judged
CLOSE = 0.05  # actions this near count as the same
CONFIDENT = 5000


@dataclass(frozen=True)
class Runs:
    decisions: pd.DataFrame

    def __getitem__(self, column: str) -> Floats:
        runs, rounds = (self.decisions[name].iloc[-1] for name in ("session", "round"))
        return self.decisions[column].to_numpy().reshape(runs, rounds, -1)

    def convergence_point(self) -> Floats:
        return self["action"][:, -LAST:].mean(axis=(1, 2))

    def agreement(self) -> Floats:
        """The share of closing rounds in which all choices are close."""
        return (np.ptp(self["action"][:, -LAST:], axis=2) <= CLOSE).mean(axis=1)

    def converged_in_strategies(self) -> Ints:
        """The round from which nobody's choice moves far again."""
        steady = abs(np.diff(self["action"], axis=1)).max(axis=2) < CLOSE
        return holds_from(steady)

    def converged_in_confidence(self) -> Ints:
        """The round from which everybody stays confident."""
        return holds_from(self["confidence"].min(axis=2) > CONFIDENT)


@dataclass(frozen=True)
class Bench:
    """All simulations share the seed, so run 1 of one treatment pairs with run 1 of another."""

    seed: int

    def play(self, design: str, *agents: str, runs: int = RUNS, **options: Any) -> Runs:
        # One worker, since the studies themselves run side by side.
        return Runs(simulate(design, agents, runs=runs, seed=self.seed, workers=1, **options))


def holds_from(flags: Flags) -> Ints:
    """The round from which each run's flags all hold; one past the end if the last does not."""
    unbroken = np.logical_and.accumulate(flags[:, ::-1], axis=1).sum(axis=1)
    return flags.shape[1] + 1 - unbroken
