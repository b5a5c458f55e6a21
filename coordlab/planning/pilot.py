"""A large pool of simulated sessions, reduced to each group's outcome and each person's pay."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import chain, zip_longest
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
from coordlab.planning.arrivals import Lobby, drawn_lobby
from coordlab.planning.attendance import Attendance, drawn_turnout
from coordlab.planning.cohorts import Cohorts, cohorts_in, plain
from coordlab.planning.comparison import Comparison, cost_label
from coordlab.planning.outcomes import Outcome
from coordlab.planning.sessions import (
    Played,
    play_turnouts,
    play_with_everyone,
    sent_home,
    waiting_pay,
)
from coordlab.play.columns import HUMAN
from coordlab.play.dealing import as_played, deal
from coordlab.simulation import Simulation, prepare
from coordlab.simulation.batches import on_threads, worker_count

_ROWS_IN_A_BATCH = 250_000
# The live rules seat a session far more slowly than learners play it. So only some sessions get
# their own no-shows, leavers and groups. Later sessions repeat those, with new choices.
_FEWEST_TURNOUTS, _MOST_TURNOUTS = 100, 400
_ROUNDS_TO_SEAT = 5_000  # for each treatment, counting each matching group's rounds
_MOST_COHORTS = 1009  # more than a session has; a prime, so that cohorts use all the turnouts


class Pool(NamedTuple):
    """Sessions count from 1: those of the first kind, then those of the second, and so on."""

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
    runs: int  # of each kind of session

    def pool(self) -> Pool:
        kinds = range(self.comparison.kinds_of_session)
        jobs = [(kind, sessions) for kind in kinds for sessions in self.batches(kind)]
        workers = worker_count(None, ()) if self.compiled else 1
        pools = chain.from_iterable(on_threads(lambda job: self._measure(*job), jobs, workers))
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

    def rows(self, side: int) -> int:
        """About how many decisions one session has in this design."""
        design, comparison = self.comparison.designs[side], self.comparison
        seats = [one.seats_that_start_together for one in comparison.designs]
        share = seats[side] / sum(seats) if comparison.shares_sessions else 1
        return round(share * design.participants * design.periods)

    def batches(self, kind: int) -> list[Ints]:
        """The numbers of one kind of session, in batches."""
        rows = sum(map(self.rows, self.comparison.sides_by_session[kind]))
        count = -(-self.runs * rows // _ROWS_IN_A_BATCH)
        return np.array_split(kind * self.runs + np.arange(self.runs) + 1, min(count, self.runs))

    def simulation(self, side: int, cohort: Design | None = None) -> Simulation:
        design = self.comparison.designs[side]
        if cohort is None:
            alike = next(own for own in self.comparison.sides_by_session if side in own)
            treatments = [self.comparison.designs[each] for each in alike]
            cohort = plain(design, as_played(treatments, self.seed)[alike.index(side)].participants)
        prepared = prepare(cohort, self.person(side), self.seed)
        return replace(prepared, rows_in_all=self.runs * self.rows(side))

    def patterns(self, side: int, runs: Ints) -> Ints:
        """For each run, the number of the draw that says who comes to it, and who leaves."""
        design = self.comparison.designs[side]
        matching_groups = design.participants // (design.matching_group or design.participants)
        rounds = design.periods * (1 if design.start == "when_full" else matching_groups)
        count = min(max(_ROUNDS_TO_SEAT // rounds, _FEWEST_TURNOUTS), _MOST_TURNOUTS)
        return side * _MOST_TURNOUTS + (runs - 1) % self.runs % count + 1

    def lobbies(self, kind: int, patterns: Ints) -> list[Lobby]:
        treatments = self._treatments(kind)
        if not self.attendance.needs_lobby(treatments[0]):
            return []
        return [drawn_lobby(treatments, self.seed, n, self.attendance) for n in patterns.tolist()]

    def play(
        self, side: int, runs: Ints, cohort: Design | None = None, came: Sequence[int] = ()
    ) -> Played:
        """`came` has the number of people in each run, if a lobby has decided that."""
        simulation = self.simulation(side, cohort)
        if self.attendance.full:
            return play_with_everyone(simulation, runs)
        turnouts = [
            drawn_turnout(simulation.design, self.seed, number, self.attendance, people)
            for number, people in zip_longest(self.patterns(side, runs).tolist(), came)
        ]
        return play_turnouts(simulation, runs, turnouts)

    @property
    def rehearsals(self) -> list[Rehearsal]:
        """One session of each design, which needs the same compiled code as the whole pool."""
        sides = range(len(self.comparison.designs) if self.compiled else 0)
        # Treatments that differ only in their numbers share that code.
        kinds = {_kind_of_code(self.comparison.designs[side]): side for side in sides}
        return [partial(self.simulation(side).played, np.array([1])) for side in kinds.values()]

    def _treatments(self, kind: int) -> tuple[Design, ...]:
        sides = self.comparison.sides_by_session[kind]
        return tuple(self.comparison.designs[side] for side in sides)

    def _measure(self, kind: int, sessions: Ints) -> list[Pool]:
        treatments, patterns = self._treatments(kind), self.patterns(kind, sessions)
        dealt, lobbies = deal(treatments, self.seed, patterns), self.lobbies(kind, patterns)
        pools = [
            self._of_cohorts(self.comparison.sides_by_session[kind][each.arm], each)
            for each in cohorts_in(treatments, sessions, dealt, lobbies)
        ]
        unmatched = [list(chain.from_iterable(lobby.sent_home)) for lobby in lobbies]
        if waits := list(chain.from_iterable(unmatched)):
            whose = sessions.repeat(list(map(len, unmatched)))
            pools.append(_without_play(sent_home(treatments[0], whose, waits)))
        return pools

    def _of_cohorts(self, side: int, cohorts: Cohorts) -> Pool:
        treatment, design, outcome = self.comparison.designs[side], cohorts.design, self.outcome
        # Each cohort needs a run of its own, since the run's number decides all its choices.
        runs = (cohorts.sessions - 1) % self.runs + side * self.runs + 1
        if treatment.start == "when_full":
            runs = (cohorts.sessions - 1) * _MOST_COHORTS + cohorts.places + 1
        session_of = pd.Series(cohorts.sessions, runs)
        decisions, people = self.play(side, runs, design, list(map(len, cohorts.waits or ())))
        people["session"] = people["session"].map(session_of)
        if cohorts.waits:
            people["amount"] += waiting_pay(design, list(chain.from_iterable(cohorts.waits)))
        if not self.attendance.full:
            decisions = _with_enough_people(decisions, session_of, treatment)
        if decisions.empty or not len(rounds := outcome.scope.rounds(decisions, design)):
            return _without_play(people)
        series = outcome.plotted(design).series
        assert series
        groups = group_outcomes(rounds, outcome.measure(design))
        groups["session"] = groups["session"].map(session_of)
        by_round = round_means([rounds], series, by=("cost",))
        return Pool(self._named(groups, side), self._named(by_round, side), people)

    def _named(self, table: pd.DataFrame, side: int) -> pd.DataFrame:
        if self.comparison.of_treatments:
            return table.assign(treatment=self.comparison.treatments[side])
        labels = {cost: cost_label(cost) for cost in table["cost"].unique()}
        return table.assign(treatment=table["cost"].map(labels))


def _kind_of_code(design: Design) -> Hashable:
    games = [block.game for block in design.each_block]
    has_talk = any(game.structure.message >= 0 or game.beliefs for game in games)
    return has_talk, frozenset(map(payoff_rule, games))


def _without_play(people: pd.DataFrame) -> Pool:
    return Pool(pd.DataFrame(), pd.DataFrame(), people)


def _with_enough_people(
    decisions: pd.DataFrame, session_of: pd.Series, design: Design
) -> pd.DataFrame:
    """Leave out the sessions that the report would set apart. Each cohort is a run here."""
    moved = decisions[decisions["source"] == HUMAN].groupby("session")["participant"].nunique()
    moved = moved.groupby(session_of[moved.index].to_numpy()).transform("sum")
    kept = moved.index[~has_too_few_people(np.asarray(moved, np.int64), design)]
    return decisions[decisions["session"].isin(kept)]


class NoOutcomeError(InputError):
    def __init__(self, pilot: Pilot) -> None:
        super().__init__(
            f"Too few groups of people have a value for the outcome {pilot.outcome.name} "
            f"({pilot.attendance}). It may need fixed groups, more rounds or more people in a "
            "group. Try another --outcome."
        )
