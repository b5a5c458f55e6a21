"""Who meets whom, at what cost, in many runs at once. Live play and the simulator both draw here.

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
    design: Design, block: Block, seed: int, runs: Ints, rounds: Ints, pools: Ints,
    agents: Collection[int],
) -> Ints:  # fmt: skip
    """The participant at each [run, round, group, seat], for some rounds of a block, from 0."""
    size, shape = block.game.players, (len(runs), len(rounds), -1, block.game.players)
    if design.participants == size:
        return np.tile(pools, (*shape[:2], 1, 1))
    draws = _first_draw(design, block) + rounds
    if design.roles == "fixed":
        by_role = pools.reshape(len(pools), -1, size).swapaxes(1, 2)
        order = people_first(_shuffled(seed, runs, GROUPS, draws, by_role), agents)
        if _spreads(design, agents):
            # Every other role's agents go to the other end, and so to other groups.
            order[..., 1::2, :] = order[..., 1::2, ::-1].copy()
        return order.swapaxes(-1, -2).reshape(shape)
    order = people_first(_shuffled(seed, runs, GROUPS, draws, pools), agents)
    groups = _deal(order, size, _spreads(design, agents)).reshape(shape)
    return _seated(design, seed, runs, draws, groups)


def merge_groups(design: Design, block: Block, seed: int, runs: Ints, groups: Ints) -> Ints:
    """Neighbouring groups of [run, 1, group, seat] join, and their seats are given out again."""
    merged = groups.reshape(len(runs), 1, -1, block.game.players)
    return _seated(design, seed, runs, np.array([_first_draw(design, block)]), merged)


def deal_costs(design: Design, block: Block, seed: int, runs: Ints) -> Floats:
    """The cost at each [run, group]: the costs shuffled, then dealt round the groups."""
    groups, costs = design.participants // block.game.players, np.array(block.costs, float)
    if len(costs) == 1:
        return np.full((len(runs), groups), costs[0])
    # Groups that stay together keep their place in the deal.
    draw = max(past.number for past in design.each_block[: block.number] if past.regroup) - 1
    order = _shuffled(seed, runs, COSTS, np.array([draw]), np.arange(len(costs)))[:, 0]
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
    """Cut the last axis into sets of `size`: in runs, or like cards if they are to be spread."""
    if spread:
        return order.reshape(*order.shape[:-1], size, -1).swapaxes(-1, -2)
    return order.reshape(*order.shape[:-1], -1, size)


def _first_draw(design: Design, block: Block) -> int:
    """Draws are numbered through the session: one for each block, or for each round it may have."""
    if not block.game.rematched:
        return block.number - 1
    return sum(past.most_rounds for past in design.each_block[: block.number - 1])


def _seated(design: Design, seed: int, runs: Ints, draws: Ints, groups: Ints) -> Ints:
    if not design.draws_seats:
        return np.sort(groups)
    keys = derive(seed, runs[:, None, None, None], ROLES, draws[:, None, None], groups)
    return np.take_along_axis(groups, np.argsort(keys), axis=-1)


def _shuffled(seed: int, runs: Ints, purpose: int, draws: Ints, items: Ints) -> Ints:
    """[run, draw, ...]: `items` with their last axis in random order."""
    ones = (1,) * items.ndim
    keys = derive(seed, runs.reshape(-1, 1, *ones), purpose, draws.reshape(-1, *ones), items)
    row_starts = np.arange(0, items.size, items.shape[-1]).reshape(*items.shape[:-1], 1)
    return items.take(np.argsort(keys) + row_starts)
