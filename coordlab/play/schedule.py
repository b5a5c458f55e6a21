"""What happens in each period of a session, drawn from its design and seed.

Live play walks a `Schedule`. The simulator makes the same draws for many runs at once, through the
functions at the end. Participants count from 1, and periods through all blocks from 0.
"""

import math
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from agents.games import Game, placed
from agents.kernels import Ints
from agents.randomness import GROUPS, LENGTHS, PAYMENT, ROLES, SPARES, derive, fractions
from coordlab.design import Block, Design
from coordlab.play.matching import deal_costs, draw_groups, form_pools, merge_groups


@dataclass(frozen=True)
class Period:
    index: int
    block: Block
    round: int
    paid: bool  # whether it counts for money, after the draw
    last: bool  # of its block
    since: int  # the first period that a learner still remembers

    @property
    def stages(self) -> tuple[str, ...]:
        return self.block.stages

    @property
    def regrouped(self) -> bool:
        """Whether groups are drawn or merged at its start."""
        block = self.block
        return block.game.rematched or (self.round == 1 and (block.regroup or block.merges))


@dataclass(frozen=True)
class Group:
    period: Period
    number: int
    members: tuple[int, ...]  # by seat
    matching_group: int
    cost: float
    unchanged: bool  # whether it has the same members as in the period before

    def game(self, participant: int) -> Game:
        block, seat = self.period.block, self.members.index(participant) + 1
        return placed(block.game, self.cost, seat, block.number, self.period.round)


class Schedule:
    def __init__(
        self, design: Design, seed: int, run: int = 1, session_seed: int | None = None
    ) -> None:
        """The games of one session share a `session_seed`, so that matching groups stay apart."""
        self.design, self.seed, self.run = design.arm(), seed, run
        self.session_seed = seed if session_seed is None else session_seed
        runs = np.array([run])
        lengths = draw_lengths(self.design, seed, runs)[0].tolist()
        drawn = draw_payment(self.design, seed, runs)[0]
        # The block and round that are paid, where there is a draw. None stands for all its rounds.
        self.drawn = (int(drawn[0]), int(drawn[1]) or None) if drawn[0] else None
        periods: list[Period] = []
        for block, length in zip(self.design.each_block, lengths, strict=True):
            since = len(periods) if block.regroup else periods[-1].since
            for round in range(1, length + 1):
                paid = bool(block.paid and is_drawn(drawn, block.number, round))
                periods.append(Period(len(periods), block, round, paid, round == length, since))
        self.periods = tuple(periods)
        self.paid = [period.paid for period in periods]

    def starters(self, ready: Collection[int], agents: Collection[int] = ()) -> list[int]:
        """As many of `ready` as make whole matching groups, or whole groups in every block."""
        unit = self.design.seats_that_start_together
        return sorted(self.by_lot(ready, agents, 0)[: len(ready) // unit * unit])

    def seating(
        self,
        agents: Collection[int] = (),
        starters: Collection[int] | None = None,
        shuffled: bool = False,
    ) -> "Seating":
        everyone = range(1, self.design.participants + 1)
        return Seating(self, agents, everyone if starters is None else starters, shuffled)

    def by_lot(self, seats: Collection[int], agents: Collection[int], block: int) -> list[int]:
        """The order in which seats get a place when there are too many: people first, at random."""
        keys = derive(self.seed, self.run, SPARES, block, np.array(list(seats), np.int64))
        lots = dict(zip(seats, keys.tolist(), strict=True))
        return sorted(seats, key=lambda seat: (seat in agents, lots[seat]))


class Seating:
    """A session's groups. The seats that start fix its matching groups and roles.

    These go by participant number, unless the seating is `shuffled`. A session of people needs
    that, because their numbers follow the order in which they arrived.
    """

    def __init__(
        self, schedule: Schedule, agents: Collection[int], starters: Collection[int], shuffled: bool
    ) -> None:
        self._schedule, self._design, self._agents = schedule, schedule.design, set(agents)
        self._agent_indices = [seat - 1 for seat in agents]
        self._runs = np.array([schedule.run])
        self._shuffled, indices = shuffled, sorted(seat - 1 for seat in starters)
        if shuffled:
            count = self._design.participants
            indices.sort(key=_lots(schedule.session_seed, schedule.run, GROUPS, count).__getitem__)
            self._seat_lots = _lots(schedule.seed, schedule.run, ROLES, count)
        pools = form_pools(self._design, indices, self._agent_indices) if indices else ()
        self.matching_groups: list[list[int]] = [(pool + 1).tolist() for pool in pools]
        self._costs = [
            deal_costs(block, schedule.seed, self._runs)[0].tolist()
            for block in self._design.each_block
        ]
        self._with_everyone: list[list[Group]] = []

    def groups(
        self,
        period: int,
        in_play: Collection[int] | None = None,
        before: Sequence[Group] | None = None,
        rounds_lost: Mapping[int, int] | None = None,
    ) -> list[Group]:
        """The period's groups among the seats `in_play`. Whoever is in none sits out.

        `before` are the groups of the period before, which are needed once somebody has been lost.
        Groups that stay together play only while they are whole. Where some seats must sit out,
        those with the most `rounds_lost` get a place first.
        """
        if in_play is None and before is None:
            known = self._with_everyone
            while len(known) <= period:
                known.append(self.groups(len(known), None, known[-1] if known else []))
            return known[period]
        if before is None:
            before = self.groups(period - 1) if period else []
        now, earlier = self._schedule.periods[period], {frozenset(g.members) for g in before}
        costs, groups = self._costs[now.block.number - 1], []
        for index, pool in enumerate(self.matching_groups):
            playing = set(pool) if in_play is None else set(pool).intersection(in_play)
            whole = [group for group in before if playing.issuperset(group.members)]
            numbered = {group.number: group.members for group in whole}
            if now.regrouped:
                if _merges(now):
                    found = self._merged(now, whole)
                else:
                    found = self._drawn(now, pool, playing, rounds_lost or {})
                if self._shuffled:
                    found = [self._seated_by_chance(now.block, members) for members in found]
                numbered = dict(enumerate(found, index * len(pool) // now.block.game.players + 1))
            for number, members in numbered.items():
                unchanged = frozenset(members) in earlier
                groups.append(Group(now, number, members, index + 1, costs[number - 1], unchanged))
        return groups

    def _drawn(
        self, now: Period, pool: list[int], playing: set[int], rounds_lost: Mapping[int, int]
    ) -> list[tuple[int, ...]]:
        schedule, size = self._schedule, now.block.game.players
        roles = size if self._design.roles == "fixed" else 1
        by_role = [[seat for seat in pool[role::roles] if seat in playing] for role in range(roles)]
        places = min(map(len, by_role)) * roles // size * size // roles  # for each role
        if not places:
            return []
        if places * roles < len(playing):
            by_role = [self._in_turn(now, seats, rounds_lost)[:places] for seats in by_role]
        members = np.array(by_role).T.reshape(1, -1) - 1
        rounds = np.array([now.round - 1])
        groups = draw_groups(
            now.block, schedule.seed, self._runs, rounds, members, self._agent_indices
        )
        return list(map(tuple, (groups[0, 0] + 1).tolist()))

    def _in_turn(self, now: Period, seats: list[int], rounds_lost: Mapping[int, int]) -> list[int]:
        """People before agents, then those who have lost most rounds, and otherwise by lot."""
        by_lot = self._schedule.by_lot(seats, self._agents, now.block.number)
        return sorted(by_lot, key=lambda seat: (seat in self._agents, -rounds_lost.get(seat, 0)))

    def _seated_by_chance(self, block: Block, members: tuple[int, ...]) -> tuple[int, ...]:
        """Seats that would go by participant number, with agents last, go by lot instead."""
        if self._design.roles == "fixed":  # the same lots for every group, so that roles are kept
            places = sorted(range(len(members)), key=self._seat_lots.__getitem__)
            return tuple(members[place] for place in places)
        if block.draws_seats and len(members) < self._design.participants:
            return members
        return tuple(sorted(members, key=lambda member: self._seat_lots[member - 1]))

    def _merged(self, now: Period, whole: list[Group]) -> list[tuple[int, ...]]:
        seats, size = [seat for group in whole for seat in group.members], now.block.game.players
        if len(seats) < size:
            return []
        joining = np.array(seats[: len(seats) // size * size]) - 1
        groups = merge_groups(now.block, self._schedule.seed, self._runs, joining)
        return list(map(tuple, (groups[0, 0] + 1).tolist()))


def _lots(seed: int, run: int, purpose: int, count: int) -> list[int]:
    """A random key for each of `count` things, by which they can be sorted."""
    return derive(seed, run, purpose, np.arange(count)).tolist()


def _merges(period: Period) -> bool:
    return period.round == 1 and period.block.merges


def draw_lengths(design: Design, seed: int, runs: Ints) -> Ints:
    """The rounds played at each [run, block]. Near the ceiling, only further rounds are cut."""
    sure = np.array([block.game.rounds for block in design.each_block], np.int64)
    if not design.continuation:
        return np.broadcast_to(sure, (len(runs), len(sure)))
    draws = fractions(derive(seed, runs[:, None], LENGTHS, np.arange(len(sure))))
    further = np.floor(np.log1p(-draws) / math.log(design.continuation)).astype(np.int64)
    so_far = np.minimum(further.cumsum(axis=1), design.most_periods - design.periods)
    return sure + np.diff(so_far, axis=1, prepend=0)


def draw_payment(design: Design, seed: int, runs: Ints) -> Ints:
    """[run, 2]: the block and the round that are drawn for payment. 0 stands for all."""
    paid = [block for block in design.each_block if block.paid]
    choices = [(0, 0)]
    if design.pay == "random_block":
        choices = [(block.number, 0) for block in paid]
    elif design.pay == "random_round":
        choices = [(block.number, n + 1) for block in paid for n in range(block.game.rounds)]
    picks = fractions(derive(seed, runs, PAYMENT)) * len(choices)
    return np.array(choices, np.int64)[picks.astype(np.int64)]


def is_drawn(drawn: Ints, block: int | np.ndarray, round: int | np.ndarray) -> Ints:
    """Whether the given rounds are paid under these rows of `draw_payment`."""
    blocks, rounds = drawn[..., 0], drawn[..., 1]
    return ((blocks == 0) | (blocks == block)) & ((rounds == 0) | (rounds == round))
