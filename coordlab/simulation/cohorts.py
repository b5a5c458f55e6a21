"""The cohorts of many runs in one list. The simulator plays each of them as a run of its own."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from agents import Learner
from agents.kernels import Ints
from coordlab.design import Design
from coordlab.play.dealing import Cohort, deal
from coordlab.play.schedule import draw_lengths
from coordlab.simulation.recording import Columns


class Arm(NamedTuple):
    """One treatment for one size of cohort, and who plays it."""

    design: Design
    learners: tuple[Learner, ...]  # one for each participant
    treatment: Design  # with all the session's seats

    @property
    def agents(self) -> range:
        """The design's `agent_seats`, counted from 0. They are packed or spread over the groups."""
        return range(self.design.participants - self.design.agent_seats, self.design.participants)


class Cohorts(NamedTuple):
    """In the order of the decisions table. Most designs have one for each run."""

    sessions: Ints
    runs: Ints  # as in `Cohort`
    arms: Ints
    rows: Ints
    before: Ints  # at [3, cohort]: the seats, groups and matching groups of earlier cohorts
    seats: Ints
    members: Ints  # at [run, ...]: the participants of the run's cohorts, one cohort after another
    first_of_each_run: Ints

    def renumber(self, columns: Columns) -> None:
        """Turn the numbers that each cohort has given its seats and groups into the session's."""
        if (self.runs == self.sessions).all():
            return
        seats, groups, matching_groups = self.before
        first_members = self._run_indices * self.members.shape[1] + seats - 1
        places = columns["participant"] + first_members.repeat(self.rows)
        columns["participant"][:] = self.members.take(places)
        columns["group"] += groups.repeat(self.rows)
        columns["matching_group"] += matching_groups.repeat(self.rows)

    def of_arm(self, arm: int) -> list[Cohort]:
        found, run_indices = [], self._run_indices
        for index in np.flatnonzero(self.arms == arm):
            before = self.before[:, index].tolist()
            members = self.members[run_indices[index], before[0] :][: self.seats[index]]
            found.append(Cohort(members.tolist(), int(self.runs[index]), *before))
        return found

    @property
    def _run_indices(self) -> Ints:
        return np.searchsorted(self.first_of_each_run, np.arange(len(self.runs)), "right") - 1


def cohort_sizes(treatments: Sequence[Design]) -> Iterator[tuple[Design, int]]:
    """Each treatment with each number of seats that a cohort of it can have."""
    for treatment in treatments:
        size, seats = treatment.seats_that_start_together, treatment.participants
        if treatment.start == "when_full":
            yield treatment, size
        elif treatment.assign == "session":
            yield treatment, seats
        else:
            blocks, left = divmod(seats, sum(t.seats_that_start_together for t in treatments))
            yield treatment, blocks * size
            if size <= left:
                yield treatment, (blocks + 1) * size


def cohorts_of(arms: Sequence[Arm], seed: int, runs: Ints) -> Cohorts:
    treatments = list({arm.treatment.treatment: arm.treatment for arm in arms}.values())
    if any(treatment.is_dealt for treatment in treatments):
        return _dealt(arms, treatments, seed, runs)
    own_arms, count = (runs - 1) % len(arms), len(runs)
    seats = np.array([arm.design.participants for arm in arms])[own_arms]
    members = np.broadcast_to(np.arange(1, seats.max() + 1), (count, seats.max()))
    rows, before = _rows(arms, own_arms, seed, runs), np.zeros((3, count), np.int64)
    return Cohorts(runs, runs, own_arms, rows, before, seats, members, np.arange(count))


def _dealt(arms: Sequence[Arm], treatments: list[Design], seed: int, runs: Ints) -> Cohorts:
    """Unless treatments are dealt within sessions, they go to the runs in turn."""
    together = [treatments] if treatments[0].assign != "session" else [[t] for t in treatments]
    widest = max(treatment.participants for treatment in treatments)
    members, found = np.zeros((len(runs), widest), np.int64), []
    for turn, offered in enumerate(together):
        if not len(indices := np.flatnonzero((runs - 1) % len(together) == turn)):
            continue
        dealt = deal(offered, seed, runs[indices])
        unused_last = dealt.places % (dealt.seats.shape[1] + 1)
        members[indices, : unused_last.shape[1]] = np.argsort(unused_last, kind="stable") + 1
        own_arms, names = np.zeros_like(dealt.arms), np.array([t.treatment for t in offered])
        for index, arm in enumerate(arms):
            has_size = dealt.seats == arm.design.participants
            own_arms[has_size & (names[dealt.arms] == arm.design.treatment)] = index
        facts = indices[:, None], dealt.runs, own_arms, dealt.seats, *dealt.before(offered)
        found.append(np.array(np.broadcast_arrays(*facts))[:, dealt.seats > 0])
    listed = np.hstack(found)
    listed = listed[:, np.argsort(listed[0], kind="stable")]
    indices, own_runs, own_arms, seats = listed[:4]
    rows, firsts = _rows(arms, own_arms, seed, own_runs), indices.searchsorted(range(len(runs)))
    return Cohorts(runs[indices], own_runs, own_arms, rows, listed[4:], seats, members, firsts)


def _rows(arms: Sequence[Arm], own_arms: Ints, seed: int, runs: Ints) -> Ints:
    rows = np.empty(len(runs), np.int64)
    for index, arm in enumerate(arms):
        lengths = draw_lengths(arm.design, seed, runs[own_arms == index])
        rows[own_arms == index] = lengths.sum(axis=1) * arm.design.participants
    return rows
