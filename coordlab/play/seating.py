"""One session's groups, among the people who are still there. Participants count from 1."""

from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import combinations, product

import numpy as np

from agents import Game
from agents.kernels import Ints
from agents.randomness import GROUPS, ROLES, derive
from coordlab.design import Block
from coordlab.play import matching
from coordlab.play.dealing import Cohort
from coordlab.play.schedule import Period, Schedule

Members = tuple[int, ...]  # by seat
GroupKey = tuple[int, int]  # a period, and a group's `number_in_period`


@dataclass(frozen=True)
class Group:
    period: Period
    number: int  # within its block and round, as the decisions table has it
    # Two matching groups that play different blocks in one period may both have a group with the
    # same `number`. They never have one with the same `number_in_period`.
    number_in_period: int
    members: Members
    matching_group: int
    cost: float
    unchanged: bool  # whether it has the same members as in the period before
    in_cohort: "Group | None" = None  # the same group in its cohort's own numbers, if those differ

    @property
    def as_drawn(self) -> "Group":
        return self.in_cohort or self

    def in_session(self, cohort: Cohort) -> "Group":
        """A group that was drawn in its cohort's own numbers, in those of the session."""
        if cohort.run == cohort.session:
            return self
        return replace(
            self,
            number=self.number + cohort.groups_before,
            number_in_period=self.number_in_period + cohort.seats_before // 2,
            members=tuple(cohort.members[member - 1] for member in self.members),
            matching_group=self.matching_group + cohort.matching_groups_before,
            in_cohort=self,
        )

    @property
    def key(self) -> GroupKey:
        return self.period.index, self.number_in_period

    def game(self, participant: int) -> Game:
        """As the participant meets it before anything is drawn or answered."""
        game = self.period.block.game._replace(cost=self.cost, round=self.period.round)
        return game.at_position(self.period.position).for_seat(self.members.index(participant) + 1)


class Seating:
    """A session's matching groups. The seats that start fix them, and any fixed roles.

    These go by participant number, unless the seating is `shuffled`. A session of people needs
    that, because their numbers follow the order in which they arrived.
    """

    def __init__(
        self,
        schedule: Schedule,
        agents: Collection[int] = (),
        starters: Collection[int] | None = None,
        shuffled: bool = False,
    ) -> None:
        """`agents` are the seats to pack or spread. By default, every seat starts."""
        design = schedule.design
        seats = range(1, design.participants + 1) if starters is None else starters
        indices, seat_lots = sorted(seat - 1 for seat in seats), None
        if shuffled:
            count = design.participants
            indices.sort(key=_lots(schedule.session_seed, schedule.run, GROUPS, count).__getitem__)
            seat_lots = _lots(schedule.seed, schedule.run, ROLES, count)
        pools = matching.form_pools(design, indices, [n - 1 for n in agents]) if indices else ()
        runs = np.array([schedule.run])
        costs = [
            matching.deal_costs(block, schedule.seed, runs)[0].tolist()
            for block in design.each_block
        ]
        self.matching_groups = [
            MatchingGroup(
                number,
                (pool + 1).tolist(),
                schedule.of_matching_group(number),
                set(agents),
                costs,
                seat_lots,
            )
            for number, pool in enumerate(pools, 1)
        ]
        self._with_everyone: list[list[list[Group]]] = []  # by period and matching group

    def groups(self, period: int) -> list[Group]:
        """The period's groups in a session in which nobody is ever missing."""
        known = self._with_everyone
        while len(known) <= period:
            before = known[-1] if known else [[] for _ in self.matching_groups]
            pools = zip(self.matching_groups, before, strict=True)
            known.append([pool.groups(len(known), set(pool.members), own) for pool, own in pools])
        return [group for groups in known[period] for group in groups]


@dataclass(frozen=True)
class MatchingGroup:
    number: int
    members: list[int]  # if roles are fixed, member i has the seat i modulo the group size
    schedule: Schedule
    agents: Collection[int]
    costs: Sequence[Sequence[float]]  # by block, and by group in the whole session
    seat_lots: Sequence[int] | None  # by participant; None if seats may go by participant number

    def groups(
        self,
        period: int,
        playing: set[int],
        before: Sequence[Group],
        rounds_lost: Mapping[int, int] | None = None,
        met: Collection[frozenset[int]] = (),
    ) -> list[Group]:
        """The period's groups among the members who are `playing`. Whoever is in none sits out.

        `before` are the groups of the period before. Groups that stay together play only while
        they are whole. Where some must sit out, those with the most `rounds_lost` get a place
        first. `met` are the pairs that have been drawn as perfect strangers.
        """
        now, earlier = self.schedule.periods[period], {frozenset(g.members) for g in before}
        whole = [group for group in before if playing.issuperset(group.members)]
        numbered = {group.number: group.members for group in whole}
        in_earlier_pools = (self.number - 1) * len(self.members) // now.block.game.players
        if now.regrouped:
            if now.block.perfect_strangers:
                found = self._strangers(now, playing, met)
            elif now.merges:
                found = self._merged(now, whole)
            else:
                found = self._drawn(now, playing, rounds_lost or {})
            found = [self._seated_by_chance(now.block, members) for members in found]
            numbered = dict(enumerate(found, in_earlier_pools + 1))
        shift = 0
        if now.block.shuffled:  # no matching group has more groups than pairs of members
            shift = (self.number - 1) * len(self.members) // 2 - in_earlier_pools
        return [
            Group(
                period=now,
                number=number,
                number_in_period=number + shift,
                members=members,
                matching_group=self.number,
                cost=self.costs[now.block.number - 1][number - 1],
                unchanged=frozenset(members) in earlier,
            )
            for number, members in numbered.items()
        ]

    @property
    def _seed_and_runs(self) -> tuple[int, Ints]:
        return self.schedule.seed, np.array([self.schedule.run])

    def _drawn(
        self, now: Period, playing: set[int], rounds_lost: Mapping[int, int]
    ) -> list[Members]:
        size = now.block.game.players
        roles = size if self.schedule.design.roles == "fixed" else 1
        by_role = [self._with_role(role, roles, playing) for role in range(roles)]
        places = min(map(len, by_role)) * roles // size * size // roles  # for each role
        if not places:
            return []
        if places * roles < len(playing):
            by_role = [self._in_turn(now, seats, rounds_lost)[:places] for seats in by_role]
        pool, rounds = np.array(by_role).T.reshape(1, -1) - 1, np.array([now.round - 1])
        agents = [number - 1 for number in self.agents]
        return _listed(matching.draw_groups(now.block, *self._seed_and_runs, rounds, pool, agents))

    def _with_role(self, role: int, roles: int, among: Collection[int]) -> list[int]:
        return [seat for seat in self.members[role::roles] if seat in among]

    def _in_turn(self, now: Period, seats: list[int], rounds_lost: Mapping[int, int]) -> list[int]:
        """People before agents, then those who have lost most rounds, and otherwise by lot."""
        by_lot = self.schedule.by_lot(seats, self.agents, now.block.number)
        return sorted(by_lot, key=lambda seat: (seat in self.agents, -rounds_lost.get(seat, 0)))

    def _merged(self, now: Period, whole: list[Group]) -> list[Members]:
        seats, size = [seat for group in whole for seat in group.members], now.block.game.players
        if len(seats) < size:
            return []
        joining = np.array(seats[: len(seats) // size * size]) - 1
        return _listed(matching.merge_groups(now.block, *self._seed_and_runs, joining))

    def _strangers(
        self, now: Period, playing: set[int], met: Collection[frozenset[int]]
    ) -> list[Members]:
        """The rota's pairs that can play, and new pairs among those whom that leaves alone."""
        planned = self._rota(now)
        pairs = [pair for pair in planned if playing >= set(pair) and frozenset(pair) not in met]
        alone = playing.difference(*pairs)
        for pair in self._other_pairs(now, alone, met) if len(alone) > 1 else ():
            if alone >= set(pair):
                alone -= set(pair)
                pairs.append(self._seated_pair(now, pair))
        return pairs

    def _rota(self, now: Period) -> list[Members]:
        listed_before = self.schedule.design.each_block[: now.block.number - 1]
        lengths = zip(listed_before, self.schedule.lengths, strict=False)
        met_before = np.array([sum(length for block, length in lengths if block.perfect_strangers)])
        rounds, pool = np.array([now.round - 1]), np.array([self.members]) - 1
        seed, runs = self._seed_and_runs
        return _listed(matching.draw_strangers(now.block, seed, runs, rounds, met_before, pool))

    def _other_pairs(
        self, now: Period, alone: set[int], met: Collection[frozenset[int]]
    ) -> list[Members]:
        """The pairs that have not met, best first.

        People come before agents. A pair that the rota has for a later round comes late, because
        both would then be alone in that round. Those who have had the fewest partners come early.
        """
        later = (p for p in self.schedule.periods[now.index + 1 :] if p.block.perfect_strangers)
        planned = {frozenset(pair) for period in later for pair in self._rota(period)}
        partners = Counter(member for pair in met for member in pair)
        pairs: list[Members] = list(combinations(self._with_role(0, 1, alone), 2))
        if self.schedule.design.roles == "fixed":
            pairs = list(product(self._with_role(0, 2, alone), self._with_role(1, 2, alone)))
        return sorted(
            (pair for pair in pairs if frozenset(pair) not in met),
            key=lambda pair: (
                sum(member in self.agents for member in pair),
                frozenset(pair) in planned,
                sum(partners[member] for member in pair),
            ),
        )

    def _seated_pair(self, now: Period, pair: Members) -> Members:
        if self.schedule.design.roles == "fixed":
            return pair
        draws, groups = np.array([now.block.first_draw + now.round - 1]), np.array([[[pair]]]) - 1
        return _listed(matching.seat_groups(now.block, *self._seed_and_runs, draws, groups))[0]

    def _seated_by_chance(self, block: Block, members: Members) -> Members:
        """Seats that would go by participant number, with agents last, go by lot instead."""
        lots, design = self.seat_lots, self.schedule.design
        if lots is None:
            return members
        if design.roles == "fixed":  # the same lots for every group, so that roles are kept
            places = sorted(range(len(members)), key=lots.__getitem__)
            return tuple(members[place] for place in places)
        if block.draws_seats and len(members) < design.participants:
            return members
        return tuple(sorted(members, key=lambda member: lots[member - 1]))


def _listed(groups: Ints) -> list[Members]:
    """The groups of an array that `matching` made for one run and one round."""
    return list(map(tuple, (groups[0, 0] + 1).tolist()))


def _lots(seed: int, run: int, purpose: int, count: int) -> list[int]:
    """A random key for each of `count` things, by which they can be sorted."""
    return derive(seed, run, purpose, np.arange(count)).tolist()
