"""What a matching group plays in each period of a session, drawn from the design and the seed.

Live play walks a `Schedule`. The simulator makes the same draws for many runs at once, through the
functions at the end. Participants count from 1, and periods through all blocks from 0.
"""

import math
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from itertools import takewhile

import numpy as np

from agents.kernels import Ints
from agents.randomness import LENGTHS, PAYMENT, SPARES, derive, fractions
from coordlab.design import Block, Design
from coordlab.play import matching


@dataclass(frozen=True)
class Period:
    index: int
    block: Block
    position: int  # of the block in the order in which it is played, from 1
    round: int
    paid: bool  # whether it counts for money, after the draw
    last: bool  # of its block
    since: int  # the first period that a learner still remembers

    @property
    def stages(self) -> tuple[str, ...]:
        return self.block.stages

    @property
    def merges(self) -> bool:
        """Whether groups merge at its start."""
        return self.round == 1 and self.block.merges

    @property
    def regrouped(self) -> bool:
        """Whether groups are drawn or merged at its start."""
        block = self.block
        return block.game.rematched or self.merges or (self.round == 1 and block.regroup)


class Schedule:
    """One matching group's periods. All play the same blocks, at the same lengths."""

    def __init__(
        self,
        design: Design,
        seed: int,
        run: int = 1,
        session_seed: int | None = None,
        matching_group: int = 1,
    ) -> None:
        """The games of one session share a `session_seed`, so that matching groups stay apart."""
        self.design, self.seed, self.run = design.arm(), seed, run
        self.session_seed = seed if session_seed is None else session_seed
        runs = np.array([run])
        self.lengths: list[int] = draw_lengths(self.design, seed, runs)[0].tolist()  # as listed
        drawn = draw_payment(self.design, seed, runs)[0]
        # The block and round that are paid, where there is a draw. None stands for all its rounds.
        self.drawn = (int(drawn[0]), int(drawn[1]) or None) if drawn[0] else None
        order = matching.draw_order(self.design, seed, runs, matching_group)[0, -1].tolist()
        periods: list[Period] = []
        for position, listed in enumerate(order, 1):
            block, length = self.design.each_block[listed], self.lengths[listed]
            since = len(periods) if block.regroup else periods[-1].since
            for round in range(1, length + 1):
                paid, last = (
                    bool(block.paid and is_drawn(drawn, block.number, round)),
                    round == length,
                )
                periods.append(Period(len(periods), block, position, round, paid, last, since))
        self.periods = tuple(periods)
        self.paid = [period.paid for period in periods]

    def of_matching_group(self, number: int) -> "Schedule":
        """The schedule of another matching group in the same session."""
        if not self.design.shuffles_blocks:
            return self
        return Schedule(self.design, self.seed, self.run, self.session_seed, number)

    def stretch(self, first: int) -> range:
        """From a period up to the next at which groups are drawn or a block begins."""
        later = takewhile(lambda p: p.round > 1 and not p.regrouped, self.periods[first + 1 :])
        return range(first, first + 1 + len(list(later)))

    def drawn_at(self, period: int) -> int:
        """The period in which this period's groups were drawn or merged."""
        while period and not self.periods[period].regrouped:
            period -= 1
        return period

    def starters(self, ready: Collection[int], agents: Collection[int] = ()) -> list[int]:
        """As many of `ready` as make whole matching groups, or whole groups in every block."""
        unit = self.design.seats_that_start_together
        return sorted(self.by_lot(ready, agents, 0)[: len(ready) // unit * unit])

    def by_lot(self, seats: Collection[int], agents: Collection[int], block: int) -> list[int]:
        """The order in which seats get a place when there are too many: people first, at random."""
        keys = derive(self.seed, self.run, SPARES, block, np.array(list(seats), np.int64))
        lots = dict(zip(seats, keys.tolist(), strict=True))
        return sorted(seats, key=lambda seat: (seat in agents, lots[seat]))


def draw_seatings(
    design: Design, seed: int, runs: Ints, agents: Collection[int] = ()
) -> Iterator[Ints]:
    """For each block as listed, the participant at each [run, round, group, seat], from 0.

    Where groups stay together, there is one round, which stands for all the rounds of the block.
    """
    pools = matching.form_pools(design, range(design.participants), agents)
    met_before = np.zeros(len(runs), np.int64)
    for block, lengths in zip(design.each_block, draw_lengths(design, seed, runs).T, strict=True):
        rounds = np.arange(lengths.max() if block.game.rematched else 1)
        if block.perfect_strangers:
            groups = matching.draw_strangers(block, seed, runs, rounds, met_before, pools)
            met_before = met_before + lengths
        elif block.regroup or block.game.rematched:
            groups = matching.draw_groups(block, seed, runs, rounds, pools, agents)
        elif block.merges:
            groups = matching.merge_groups(block, seed, runs, groups)
        yield groups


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
