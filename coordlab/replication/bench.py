"""The simulator as the studies use it: one seed, and results as arrays of [run, round, seat]."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from agents.kernels import Floats, Ints
from coordlab.analysis.measure import Measure
from coordlab.analysis.measures import LATE_EFFORT, measures_of
from coordlab.analysis.outcomes import session_outcomes
from coordlab.analysis.rounds import Rounds
from coordlab.analysis.scope import Scope
from coordlab.analysis.series import CLOSE
from coordlab.loading.designs import from_signature
from coordlab.replication.estimates import Flags
from coordlab.simulation import simulate

RUNS = 300  # of each of Myung and Romero's simulations
LEARNERS = ("fictitious", "evolutionary", "pattern")
LAST = 10  # the closing rounds, from which convergence is judged
CONFIDENT = 5000  # the paper's bound on the confidence of a learner that has converged


@dataclass(frozen=True)
class Runs:
    decisions: pd.DataFrame

    def __getitem__(self, column: str) -> Floats:
        runs, rounds = (self.decisions[name].iloc[-1] for name in ("session", "round"))
        return self.decisions[column].to_numpy().reshape(runs, rounds, -1)

    @cached_property
    def rounds(self) -> Rounds:
        design = from_signature(str(self.decisions["design"].iloc[0]))
        return Scope.of([design]).rounds(self.decisions, design)

    def outcome(self, measure: Measure, last: int = LAST) -> Floats:
        """One of the report's measures in each run, over the closing rounds."""
        return session_outcomes(self.rounds, measure.over(last))

    def convergence_point(self) -> Floats:
        return self.outcome(LATE_EFFORT)

    def coordination(self, last: int = LAST) -> Floats:
        return self.outcome(measures_of(self.rounds.blocks[0])["coordination"], last)

    def converged_in_strategies(self) -> Ints:
        """The round from which nobody's choice moves far again."""
        steady = abs(np.diff(self["action"], axis=1)).max(axis=2) < CLOSE
        return holds_from(steady)

    def converged_in_confidence(self) -> Ints:
        """The round from which everybody stays confident."""
        return holds_from(self["confidence"].min(axis=2) > CONFIDENT)


@dataclass(frozen=True)
class Bench:
    """All simulations share the seed, so runs with the same number can be compared as pairs."""

    seed: int

    def play(self, design: str, *agents: str, runs: int = RUNS, **options: Any) -> Runs:
        # One worker, since the studies themselves run side by side.
        return Runs(simulate(design, agents, runs=runs, seed=self.seed, workers=1, **options))


def holds_from(flags: Flags) -> Ints:
    """The round from which all of a run's flags are true, or the last round plus 1."""
    unbroken = np.logical_and.accumulate(flags[:, ::-1], axis=1).sum(axis=1)
    return flags.shape[1] + 1 - unbroken
