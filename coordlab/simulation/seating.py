"""The groups, costs, lengths and order of blocks of many runs, as arrays for compiled code."""

from collections.abc import Collection

import numpy as np
from numpy.typing import NDArray

from agents.kernels import Floats, Ints
from agents.randomness import DRAWS, SEATS, derive
from agents.sessions import SeatedBlock, Sessions
from coordlab.design import Design
from coordlab.play.matching import deal_costs, draw_order
from coordlab.play.schedule import draw_lengths, draw_seatings


def seat_runs(
    design: Design, seed: int, runs: Ints, first_rows: Ints, table: Floats, agents: Collection[int]
) -> Sessions:
    """Seat the runs of one treatment. Each run's moves will start at its entry in `first_rows`."""
    lengths, blocks = draw_lengths(design, seed, runs), []
    pools = design.participants // (design.matching_group or design.participants)
    # These three are at [run, matching group, ...]: by position, and then by block as listed.
    order = draw_order(design, seed, runs, pools)
    in_order = np.take_along_axis(lengths[:, None, :], order, axis=2)
    positions = np.argsort(order, axis=2)
    earlier = np.take_along_axis(in_order.cumsum(axis=2) - in_order, positions, axis=2)
    seatings = draw_seatings(design, seed, runs, agents)
    for index, (block, groups) in enumerate(zip(design.each_block, seatings, strict=True)):
        count = design.participants // block.game.players
        pool_of = np.arange(count) * pools // count
        seated = SeatedBlock(
            game=block.game,
            first_rows=first_rows,
            lengths=lengths[:, index].copy(),
            seating=np.ascontiguousarray(groups.reshape(len(runs), -1, design.participants)),
            costs=deal_costs(block, seed, runs),
            matching_groups=pool_of + 1,
            positions=np.ascontiguousarray(positions[:, pool_of, index] + 1),
            earlier_rounds=np.ascontiguousarray(earlier[:, pool_of, index]),
        )
        blocks.append(seated)
        first_rows = first_rows + seated.lengths * design.participants
    return Sessions(
        design.sizes, seat_keys(design, seed, runs), derive(seed, runs, DRAWS), blocks, table
    )


def seat_keys(design: Design, seed: int, runs: Ints) -> NDArray[np.uint64]:
    """The key to each learner's random numbers, at [run, participant]."""
    return derive(seed, runs[:, None], SEATS, np.arange(1, design.participants + 1))
