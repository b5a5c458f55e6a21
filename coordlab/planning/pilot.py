"""A large pool of simulated sessions, reduced to each group's outcome and each person's pay."""

from collections.abc import Hashable
from dataclasses import dataclass, replace
from functools import partial
from typing import NamedTuple

import numpy as np
import pandas as pd

from agents import Learner
from agents.custom import Custom
from agents.kernels import Ints
from coordlab.analysis.outcomes import group_outcomes, round_means
from coordlab.analysis.rules import has_too_few_people
from coordlab.design import Design
from coordlab.errors import InputError
from coordlab.fitting.compiling import Rehearsal
from coordlab.fitting.studies import payoff_rule
from coordlab.loading.learners import LearnerSpec, kinds_in, resolve_learner
from coordlab.planning.attendance import Attendance, drawn_turnout
from coordlab.planning.comparison import Comparison, cost_label
from coordlab.planning.outcomes import Outcome
from coordlab.planning.sessions import Played, play_turnouts, play_with_everyone
from coordlab.play.columns import HUMAN
from coordlab.simulation import Simulation, prepare
from coordlab.simulation.batches import on_threads, worker_count

_ROWS_IN_A_BATCH = 250_000
# The live rules seat a session far more slowly than learners play it. So only some sessions get
# their own no-shows, leavers and groups. Later sessions repeat those, with new choices.
_FEWEST_TURNOUTS, _MOST_TURNOUTS = 100, 400
_ROUNDS_TO_SEAT = 5_000  # for each treatment, counting each matching group's rounds


class Pool(NamedTuple):
    """Sessions count from 1: the first design's runs, then the second's, and so on."""

    groups: pd.DataFrame  # session, block, unit, treatment, mean
    rounds: pd.DataFrame  # treatment, round, mean, n
    people: pd.DataFrame  # session, finished, amount, role: a row for each person who came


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
        jobs = [(side, runs) for side in range(len(designs)) for runs in self.batches(side)]
        workers = worker_count(None, ()) if self.compiled else 1
        pools = on_threads(lambda job: self._measure(*job), jobs, workers)
        return Pool(*(pd.concat(tables, ignore_index=True) for tables in zip(*pools, strict=True)))

    @property
    def compiled(self) -> bool:
        """False if a researcher's own class plays, which is slow and may not be safe on threads."""
        return not any(
            isinstance(resolve_learner(spec, design), Custom)
            for design in self.comparison.designs
            for spec in (self.learner, *kinds_in(design.agent))
        )

    @property
    def possible_differences(self) -> list[tuple[float, float]]:
        """For each later treatment, the limits that the outcome's scale sets to its difference."""
        designs = map(self.comparison.design_of, self.comparison.treatments)
        (first_low, first_high), *later = map(self.outcome.limits, designs)
        return [(low - first_high, high - first_low) for low, high in later]

    def person(self, side: int = 0) -> Learner:
        return resolve_learner(self.learner, self.comparison.designs[side])

    def batches(self, side: int) -> list[Ints]:
        """The run numbers of one design, in batches."""
        design = self.comparison.designs[side]
        count = -(-self.runs * design.participants * design.periods // _ROWS_IN_A_BATCH)
        return np.array_split(side * self.runs + np.arange(self.runs) + 1, min(count, self.runs))

    def simulation(self, side: int) -> Simulation:
        design = self.comparison.designs[side]
        rows = self.runs * design.participants * design.periods
        return replace(prepare(design, self.person(side), self.seed), rows_in_all=rows)

    def play(self, side: int, runs: Ints) -> Played:
        design, simulation = self.comparison.designs[side], self.simulation(side)
        if self.attendance.full:
            return play_with_everyone(simulation, runs)
        matching_groups = design.participants // (design.matching_group or design.participants)
        rounds = design.periods * matching_groups
        count = min(max(_ROUNDS_TO_SEAT // rounds, _FEWEST_TURNOUTS), _MOST_TURNOUTS)
        numbers = side * _MOST_TURNOUTS + (runs - 1) % self.runs % count + 1
        turnouts = [drawn_turnout(design, self.seed, n, self.attendance) for n in numbers.tolist()]
        return play_turnouts(simulation, runs, turnouts)

    @property
    def rehearsals(self) -> list[Rehearsal]:
        """One session of each design, which needs the same compiled code as the whole pool."""
        sides = range(len(self.comparison.designs) if self.compiled else 0)
        # Treatments that differ only in their numbers share that code.
        kinds = {_kind_of_code(self.comparison.designs[side]): side for side in sides}
        return [partial(self.simulation(side).played, np.array([1])) for side in kinds.values()]

    def _measure(self, side: int, runs: Ints) -> Pool:
        decisions, people = self.play(side, runs)
        design, outcome = self.comparison.designs[side], self.outcome
        if not self.attendance.full:
            decisions = _with_enough_people(decisions, design)
        if decisions.empty or not len(rounds := outcome.scope.rounds(decisions, design)):
            return Pool(pd.DataFrame(), pd.DataFrame(), people)
        series = outcome.plotted(design).series
        assert series
        groups = group_outcomes(rounds, outcome.measure(design))
        by_round = round_means([rounds], series, by=("cost",))
        return Pool(self._named(groups, side), self._named(by_round, side), people)

    def _named(self, table: pd.DataFrame, side: int) -> pd.DataFrame:
        if self.comparison.between_sessions:
            return table.assign(treatment=self.comparison.treatments[side])
        labels = {cost: cost_label(cost) for cost in table["cost"].unique()}
        return table.assign(treatment=table["cost"].map(labels))


def _kind_of_code(design: Design) -> Hashable:
    games = [block.game for block in design.each_block]
    has_talk = any(game.structure.message >= 0 or game.beliefs for game in games)
    return has_talk, frozenset(map(payoff_rule, games))


def _with_enough_people(decisions: pd.DataFrame, design: Design) -> pd.DataFrame:
    """Leave out the sessions that the report would set apart."""
    moved = decisions[decisions["source"] == HUMAN].groupby("session")["participant"].nunique()
    kept = moved.index[~has_too_few_people(np.asarray(moved, np.int64), design)]
    return decisions[decisions["session"].isin(kept)]


class NoOutcomeError(InputError):
    def __init__(self, pilot: Pilot) -> None:
        super().__init__(
            f"Too few groups of people have a value for the outcome {pilot.outcome.name} "
            f"({pilot.attendance}). It may need fixed groups, more rounds or more people in a "
            "group. Try another --outcome."
        )
