"""The groups, costs and lengths of many runs, as arrays for compiled code."""

from collections.abc import Collection

import numpy as np
from numpy.typing import NDArray

from agents.kernels import Ints
from agents.randomness import SEATS, derive
from agents.sessions import Moves, SeatedBlock, Sessions
from coordlab.design import Design
from coordlab.play.matching import deal_costs, draw_groups, form_pools, merge_groups
from coordlab.play.schedule import draw_lengths


def seat_runs(
    design: Design, seed: int, runs: Ints, first_rows: Ints, moves: Moves, agents: Collection[int]
) -> Sessions:
    """Seat the runs of one treatment. Each run's moves will start at its entry in `first_rows`."""
    everyone = np.arange(design.participants)
    pools, blocks = form_pools(design, everyone.tolist(), agents), []
    by_block = draw_lengths(design, seed, runs).T.copy()
    for block, lengths in zip(design.each_block, by_block, strict=True):
        if block.regroup or block.game.rematched:
            rounds = np.arange(lengths.max() if block.game.rematched else 1)
            groups = draw_groups(block, seed, runs, rounds, pools, agents)
        elif block.merges:
            groups = merge_groups(block, seed, runs, groups)
        seating = np.ascontiguousarray(groups.reshape(len(runs), -1, design.participants))
        costs = deal_costs(block, seed, runs)
        blocks.append(SeatedBlock(block.game, first_rows, lengths, seating, costs))
        first_rows = first_rows + lengths * design.participants
    return Sessions(design.largest_game, seat_keys(design, seed, runs), blocks, moves)


def seat_keys(design: Design, seed: int, runs: Ints) -> NDArray[np.uint64]:
    """The key to each learner's random numbers, at [run, participant]."""
    return derive(seed, runs[:, None], SEATS, np.arange(1, design.participants + 1))
