"""A large pool of simulated sessions, boiled down to what power and budget are drawn from."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import pandas as pd

from agents.kernels import Ints
from coordlab.columns import HUMAN
from coordlab.design import Design
from coordlab.learners import LearnerSpec, resolve_learner
from coordlab.planning.attendance import Attendance, Attended
from coordlab.planning.comparison import Comparison, cost_label
from coordlab.planning.outcomes import Outcome, by_round, people_rows
from coordlab.simulation.parts import on_threads, worker_count

_ROWS_IN_A_BATCH = 250_000


class Pool(NamedTuple):
    """Sessions count from 1: the first design's runs, and then the second's."""

    groups: pd.DataFrame  # session, block, treatment, mean
    rounds: pd.DataFrame  # treatment, round, mean, n
    people: pd.DataFrame  # session, points, finished: a row for each person who came


@dataclass(frozen=True)
class Pilot:
    comparison: Comparison
    outcome: Outcome
    learner: LearnerSpec  # stands in for people; agents' seats have the design's own
    attendance: Attendance
    seed: int
    runs: int  # of each design

    def pool(self) -> Pool:
        sides = range(len(self.comparison.designs))
        jobs = [(side, *batch) for side in sides for batch in self.batches(side)]
        workers = worker_count(None, (simulation for _, simulation, _, _ in jobs))
        pools = on_threads(lambda job: self._measure(*job), jobs, workers)
        return Pool(*map(_joined, zip(*pools, strict=True)))

    def batches(self, side: int) -> Iterator[tuple[Attended, Ints, Ints]]:
        """One design's runs and their people's stays, in sets to which as many people came."""
        design = self.comparison.designs[side]
        person, agent = (resolve_learner(spec, design) for spec in (self.learner, design.agent))
        present, stays = self.attendance.draw(
            design, self.runs, np.random.default_rng([self.seed, side])
        )
        size = max(1, _ROWS_IN_A_BATCH // (design.participants * design.periods))
        for count in np.unique(present[present > 0]).tolist():
            learners = (person,) * count + (agent,) * (design.participants - count)
            simulation = Attended(design, learners, self.seed, present=count, stand_in=agent)
            alike = np.flatnonzero(present == count)
            for rows in np.split(alike, range(size, len(alike), size)):
                yield simulation, side * self.runs + rows + 1, stays[rows]

    def _measure(self, side: int, simulation: Attended, runs: Ints, stays: Ints) -> Pool:
        design, decisions = simulation.design, simulation.export(runs, stays)
        people = _earned(decisions, design, runs, stays[:, : simulation.present])
        rows = people_rows(decisions, design)
        if rows.empty:
            return Pool(pd.DataFrame(), pd.DataFrame(), people)
        groups = self.outcome.of_groups(rows, design).dropna(subset="mean")
        return Pool(self._named(groups, side), self._named(by_round(rows, design), side), people)

    def _named(self, table: pd.DataFrame, side: int) -> pd.DataFrame:
        if self.comparison.between_sessions:
            return table.assign(treatment=self.comparison.treatments[side])
        labels = {cost: cost_label(cost) for cost in self.comparison.designs[0].costs}
        return table.assign(treatment=table["cost"].map(labels))


def _earned(decisions: pd.DataFrame, design: Design, runs: Ints, stays: Ints) -> pd.DataFrame:
    """Nobody is paid for a move that an agent made."""
    seat = np.searchsorted(runs, decisions["session"]) * design.participants
    own = decisions["payoff"].where(decisions["source"] == HUMAN, 0.0)
    points = np.bincount(seat + decisions["participant"] - 1, own).reshape(len(runs), -1)
    present = stays.shape[1]
    return pd.DataFrame(
        {
            "session": np.repeat(runs, present),
            "points": points[:, :present].reshape(-1),
            "finished": stays.reshape(-1) == design.periods,
        }
    )


def _joined(parts: tuple[pd.DataFrame, ...]) -> pd.DataFrame:
    return pd.concat(parts, ignore_index=True)
