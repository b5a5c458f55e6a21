"""Which seats of a session play which treatment, and start together.

Those seats are a cohort. A usual session is one cohort. Under `start = "when_full"` each matching
group is a cohort, and otherwise, under `assign = "matching_group"`, each treatment's seats are. A
cohort plays as a session of its size would, so it has its own lengths, draws and paid round.
"""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from agents.kernels import Floats, Ints
from agents.randomness import ARMS, derive, fractions
from coordlab.design import Design

NO_COHORT = -1
# A cohort draws as a run would whose number no simulation can reach.
_RUNS_APART = 2**40


@dataclass(frozen=True)
class Cohort:
    """It numbers its own seats and groups from 1. These turn that into the session's numbers."""

    members: Sequence[int]
    run: int = 1  # from which its random draws are derived
    seats_before: int = 0
    groups_before: int = 0
    matching_groups_before: int = 0

    @property
    def session(self) -> int:
        return self.run % _RUNS_APART


class Deal(NamedTuple):
    """The cohorts of full sessions, at [run, cohort]. One that does not fit has no seats."""

    arms: Ints
    seats: Ints
    runs: Ints
    places: Ints  # at [run, seat]: the cohort of each seat, if all come and nobody leaves

    def before(self, arms: Sequence[Design]) -> tuple[Ints, Ints, Ints]:
        """How many seats, groups and matching groups the earlier cohorts have in this game."""
        sizes = np.array([min(block.game.players for block in arm.each_block) for arm in arms])
        pools = np.array([arm.matching_group or 0 for arm in arms])[self.arms]
        pools = np.where(pools, pools, np.maximum(self.seats, 1))
        counts = np.array([self.seats, self.seats // sizes[self.arms], self.seats // pools])
        seats, groups, matching_groups = counts.cumsum(axis=2) - counts
        return seats, groups, matching_groups

    def cohorts(self, arms: Sequence[Design], row: int = 0) -> list[Cohort]:
        """One run's cohorts, with the members that they have if all come."""
        numbers = zip(self.runs[row], *(each[row] for each in self.before(arms)), strict=True)
        return [
            Cohort((np.flatnonzero(self.places[row] == index) + 1).tolist(), *map(int, own))
            for index, own in enumerate(numbers)
        ]


def deal(arms: Sequence[Design], seed: int, runs: Ints) -> Deal:
    """Deal matching groups in randomly permuted blocks, which hold one of each treatment."""
    design, rows = arms[0], len(runs)
    if not design.is_dealt:
        places = np.zeros((rows, design.participants), np.int64)
        return Deal(places[:, :1], places[:, :1] + design.participants, runs[:, None], places)
    sizes = np.array([arm.seats_that_start_together for arm in arms])
    whole_blocks, left = divmod(design.participants, int(sizes.sum()))
    blocks, listed = np.arange(whole_blocks + 1), np.arange(len(arms))
    order = np.argsort(derive(seed, runs[:, None, None], ARMS, 0, blocks[:, None], listed))
    seats, room = sizes[order], np.full(rows, left)
    for last in seats[:, -1].T:  # the last block has only the groups that still fit
        last *= last <= room
        room -= last
    if design.start == "when_full":
        order, seats = order.reshape(rows, -1), seats.reshape(rows, -1)
    else:
        seats = np.take_along_axis(seats, np.argsort(order), axis=2).sum(axis=1)
        order = np.tile(listed, (rows, 1))
    own_runs = runs[:, None] + _RUNS_APART * np.arange(1, seats.shape[1] + 1)
    return Deal(order, seats, own_runs, _places(design, sizes, seats, seed, runs))


def as_played(arms: Sequence[Design], seed: int = 0) -> list[Design]:
    """Each treatment as its cohorts play it in a live session with this seed."""
    if len(arms) > 1 and arms[0].assign == "session":
        return [as_played([arm], seed)[0] for arm in arms]
    dealt = deal(arms, seed, np.array([1]))
    return [arm.for_seats(int(dealt.seats[dealt.arms == n].max())) for n, arm in enumerate(arms)]


def open_places(places: Iterable[int], holders: Mapping[int, int]) -> list[int]:
    """The indices of the places that are left, when each arm's holders take its first ones.

    `places` names an arm for each person. A newcomer who takes the first that is left replaces
    whoever has dropped out, and otherwise goes on with the permuted blocks.
    """
    unplaced, found = dict(holders), []
    for index, arm in enumerate(places):
        if unplaced.get(arm, 0) > 0:
            unplaced[arm] -= 1
        else:
            found.append(index)
    return found


def _places(design: Design, sizes: Ints, seats: Ints, seed: int, runs: Ints) -> Ints:
    """People's seats come before agents'. Individuals are dealt in permuted blocks too."""
    agents = seats * design.agent_seats // design.participants
    cohorts, nth = np.arange(seats.shape[1])[:, None], np.arange(seats.max())
    one_by_one = turns = cohorts + np.zeros((*seats.shape, len(nth)))
    if design.start == "together":
        in_a_block = sizes // np.gcd.reduce(sizes)
        lots = fractions(derive(seed, runs[:, None, None], ARMS, 1, cohorts, nth))
        turns = nth // in_a_block[:, None] + lots
    people = design.participants - design.agent_seats
    return np.hstack(
        [_in_turn(turns, seats - agents, people), _in_turn(one_by_one, agents, design.agent_seats)]
    )


def _in_turn(turns: Floats, counts: Ints, length: int) -> Ints:
    """[run, place]: the cohorts, sorted by the turns at [run, cohort, member] that they use."""
    most = turns.shape[2]
    used = np.where(np.arange(most) < counts[..., None], turns, np.inf).reshape(len(turns), -1)
    used = np.pad(used, ((0, 0), (0, length)), constant_values=np.inf)
    order = np.argsort(used, kind="stable")[:, :length]
    return np.where(np.take_along_axis(used, order, axis=1) < np.inf, order // most, NO_COHORT)
