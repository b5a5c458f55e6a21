"""Who meets whom, at what cost, in many runs at once. Live play and the simulator both use it.

Participants count from 0. A pool is a matching group: an array of its members, in which member i
has the seat i modulo the group size if roles are fixed.
"""

import secrets
from collections.abc import Collection, Sequence

import numpy as np

from agents.kernels import Floats, Ints
from agents.randomness import COSTS, GROUPS, ROLES, derive
from coordlab.design import Block, Design


def draw_seed() -> int:
    return secrets.randbelow(10**9)


def form_pools(design: Design, starters: Sequence[int], agents: Collection[int]) -> Ints:
    """[pool, member]. They go by participant number, with the agents packed or spread."""
    order = people_first(np.array(starters, np.int64), agents)
    spread = _spreads(design, agents)
    pools = _deal(order, design.matching_group or len(order), spread)
    if design.roles == "fixed":
        pools = _deal(pools, design.rules.players, spread).reshape(pools.shape)
    return pools


def draw_groups(
    block: Block, seed: int, runs: Ints, rounds: Ints, pools: Ints, agents: Collection[int]
) -> Ints:
    """The participant at each [run, round, group, seat], for some rounds of a block, from 0."""
    design, size = block.design, block.game.players
    shape = len(runs), len(rounds), -1, size
    if design.participants == size:
        return np.repeat(pools, len(runs) * len(rounds), axis=0).reshape(shape)
    draws = block.first_draw + rounds
    if design.roles == "fixed":
        by_role = pools.reshape(len(pools), -1, size).swapaxes(1, 2)
        order = people_first(_shuffled(seed, runs, GROUPS, draws, by_role), agents)
        if _spreads(design, agents):
            # Every second role is put in reverse order, so that its agents go to different groups.
            order[..., 1::2, :] = order[..., 1::2, ::-1].copy()
        return order.swapaxes(-1, -2).reshape(shape)
    order = people_first(_shuffled(seed, runs, GROUPS, draws, pools), agents)
    groups = _deal(order, size, _spreads(design, agents)).reshape(shape)
    return _seated(block, seed, runs, draws, groups)


def merge_groups(block: Block, seed: int, runs: Ints, groups: Ints) -> Ints:
    """Neighbouring groups of [run, 1, group, seat] join, and their seats are given out again."""
    merged = groups.reshape(len(runs), 1, -1, block.game.players)
    return _seated(block, seed, runs, np.array([block.first_draw]), merged)


def deal_costs(block: Block, seed: int, runs: Ints) -> Floats:
    """The cost at each [run, group]: the costs shuffled, then dealt round the groups."""
    groups, costs = block.design.participants // block.game.players, np.array(block.costs, float)
    if len(costs) == 1:
        return np.full((len(runs), groups), costs[0])
    # Groups that stay together get the same position in the list of costs as before.
    draw = np.array([block.fresh_start - 1])
    order = _shuffled(seed, runs, COSTS, draw, np.arange(len(costs)))[:, 0]
    return np.ascontiguousarray(costs[order[:, np.arange(groups) % len(costs)]])


def people_first(order: Ints, agents: Collection[int]) -> Ints:
    if not len(agents):
        return order
    moves = np.argsort(np.isin(order, list(agents)), axis=-1, kind="stable")
    return np.take_along_axis(order, moves, axis=-1)


def _spreads(design: Design, agents: Collection[int]) -> bool:
    """With no agents, or nothing but agents, the placement makes no difference to the draw."""
    mixed = 0 < len(agents) < design.participants
    return design.agent_placement == "spread" and mixed


def _deal(order: Ints, size: int, spread: bool) -> Ints:
    """Cut the last axis into sets of `size`: neighbours together, or dealt out like cards."""
    if spread:
        return order.reshape(*order.shape[:-1], size, -1).swapaxes(-1, -2)
    return order.reshape(*order.shape[:-1], -1, size)


def _seated(block: Block, seed: int, runs: Ints, draws: Ints, groups: Ints) -> Ints:
    if not block.draws_seats:
        return np.sort(groups)
    keys = derive(seed, runs[:, None, None, None], ROLES, draws[:, None, None], groups)
    return np.take_along_axis(groups, np.argsort(keys), axis=-1)


def _shuffled(seed: int, runs: Ints, purpose: int, draws: Ints, items: Ints) -> Ints:
    """[run, draw, ...]: `items` with their last axis in random order."""
    ones = (1,) * items.ndim
    keys = derive(seed, runs.reshape(-1, 1, *ones), purpose, draws.reshape(-1, *ones), items)
    row_starts = np.arange(0, items.size, items.shape[-1]).reshape(*items.shape[:-1], 1)
    return items.take(np.argsort(keys) + row_starts)
