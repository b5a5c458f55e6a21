"""A large pool of simulated sessions, boiled down to what power and budget are drawn from."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from agents import Learner
from agents.custom import Custom
from agents.kernels import Floats, Ints
from coordlab.analysis.measures import course, of_groups
from coordlab.analysis.rounds import Rounds
from coordlab.design import Design
from coordlab.errors import InputError
from coordlab.loading.learners import LearnerSpec, kinds_in, resolve_learner
from coordlab.planning.attendance import Attendance, Turnout, amounts
from coordlab.planning.comparison import Comparison, cost_label
from coordlab.planning.outcomes import Outcome
from coordlab.play.columns import HUMAN
from coordlab.simulation.parts import on_threads, worker_count

_ROWS_IN_A_BATCH = 250_000


class Pool(NamedTuple):
    """Sessions count from 1: the first design's runs, then the second's, and so on."""

    groups: pd.DataFrame  # session, block, unit, treatment, mean
    rounds: pd.DataFrame  # treatment, round, mean, n
    people: pd.DataFrame  # session, points, finished, amount: a row for each person who came


@dataclass(frozen=True)
class Pilot:
    comparison: Comparison
    outcome: Outcome
    learner: LearnerSpec  # stands in for people; agents' seats have the design's own
    attendance: Attendance
    seed: int
    runs: int  # of each design

    def pool(self) -> Pool:
        designs = self.comparison.designs
        jobs = [(side, *batch) for side in range(len(designs)) for batch in self.batches(side)]
        workers = worker_count(None, ()) if self.compiled else 1
        pools = on_threads(lambda job: self._measure(*job), jobs, workers)
        if not jobs:
            raise NoOutcomeError(self)
        pool = Pool(*(pd.concat(parts, ignore_index=True) for parts in zip(*pools, strict=True)))
        points: Any = pool.people["points"].groupby((pool.people["session"] - 1) // self.runs)
        pool.people["amount"] = points.transform(lambda own: amounts(designs[own.name], own))
        return pool

    @property
    def compiled(self) -> bool:
        """If not, a researcher's own class plays, which is slow and may not be safe on threads."""
        return not any(
            isinstance(resolve_learner(spec, design), Custom)
            for design in self.comparison.designs
            for spec in (self.learner, *kinds_in(design.agent))
        )

    def person(self, side: int = 0) -> Learner:
        return resolve_learner(self.learner, self.comparison.designs[side])

    def batches(self, side: int) -> Iterator[tuple[Turnout, Ints, Floats]]:
        """One design's runs and their people's stays, in sets to which as many people came."""
        design, person = self.comparison.designs[side], self.person(side)
        generator = np.random.default_rng([self.seed, side])
        came, shares = self.attendance.draw(design, self.runs, generator)
        size = max(1, _ROWS_IN_A_BATCH // (design.participants * design.periods))
        for count in np.unique(came[came > 0]).tolist():
            turnout = Turnout(design, person, self.seed, count)
            alike = np.flatnonzero(came == count)
            for rows in np.split(alike, range(size, len(alike), size)):
                yield turnout, side * self.runs + rows + 1, shares[rows]

    def _measure(self, side: int, turnout: Turnout, runs: Ints, shares: Floats) -> Pool:
        decisions, people = turnout.play(runs, shares)
        if decisions.empty or not (decisions["source"] == HUMAN).any():
            return Pool(pd.DataFrame(), pd.DataFrame(), people)
        design, outcome = turnout.design, self.outcome
        rounds = Rounds(decisions, design, outcome.block, _everyone_meets_agents(design))
        if not len(rounds):
            return Pool(pd.DataFrame(), pd.DataFrame(), people)
        groups = of_groups(rounds, outcome.measure(design), outcome.window)
        if self.comparison.between_sessions:
            groups["unit"] = rounds.unit[groups["entry"]]
        by_round = course(rounds, outcome.traced(design).series(rounds))  # type: ignore[misc]
        return Pool(self._named(groups, side), self._named(by_round, side), people)

    def _named(self, table: pd.DataFrame, side: int) -> pd.DataFrame:
        if self.comparison.between_sessions:
            return table.assign(treatment=self.comparison.treatments[side])
        labels = {cost: cost_label(cost) for cost in table["cost"].unique()}
        return table.assign(treatment=table["cost"].map(labels))


def _everyone_meets_agents(design: Design) -> bool:
    """Whether the design itself, and not an absence, puts an agent in every person's group."""
    spread = design.agent_placement == "spread" and design.agent_seats >= design.groups
    return spread or design.participants - design.agent_seats < design.rules.players


class NoOutcomeError(InputError):
    def __init__(self, pilot: Pilot) -> None:
        super().__init__(
            f"Too few groups of people yield the outcome {pilot.outcome.name} "
            f"({pilot.attendance}). It may need fixed groups, more rounds or more people in a "
            "group. Try another --outcome."
        )
