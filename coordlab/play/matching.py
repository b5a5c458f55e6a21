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

# A draw of groups has a number below 10**7. These two numbers stand for other draws.
_ROTA, _ORDER = 10**9, 10**9 + 1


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
    return seat_groups(block, seed, runs, draws, groups)


def draw_strangers(
    block: Block, seed: int, runs: Ints, rounds: Ints, met_before: Ints, pools: Ints
) -> Ints:
    """The participant at each [run, round, pair, seat], for some rounds of perfect strangers.

    `met_before` is the number of such rounds in each run's blocks that are listed before this one.
    Each pool's members are put in a random order once, and then follow a fixed rota.
    """
    size, turns = pools.shape[1], met_before[:, None] + rounds
    fixed = block.design.roles == "fixed"
    sides = pools.reshape(len(pools), -1, 2).swapaxes(1, 2) if fixed else pools
    order = _shuffled(seed, runs, GROUPS, np.array([_ROTA]), sides).reshape(len(runs), 1, -1, size)
    places = (_rota_of_two_sides if fixed else _round_robin)(size, turns)
    pairs = np.take_along_axis(order, places.reshape(*turns.shape, 1, size), axis=-1)
    pairs = pairs.reshape(*turns.shape, -1, 2)
    return pairs if fixed else seat_groups(block, seed, runs, block.first_draw + rounds, pairs)


def _round_robin(size: int, turns: Ints) -> Ints:
    """[..., pair, 2]: the circle method of tournaments, in which all meet in `size` - 1 turns."""
    steps, turns = np.arange(size // 2), turns[..., None]
    places = np.stack([turns + steps, turns - steps], axis=-1) % (size - 1)
    places[..., 0, 1] = size - 1  # this member stays in place while the others move round
    return places


def _rota_of_two_sides(size: int, turns: Ints) -> Ints:
    """[..., pair, 2]: the first half stay in place, and the second half move on by one."""
    half = size // 2
    moving = half + (np.arange(half) + turns[..., None]) % half
    return np.stack([np.broadcast_to(np.arange(half), moving.shape), moving], axis=-1)


def draw_order(design: Design, seed: int, runs: Ints, pools: int) -> Ints:
    """The listed block, counted from 0, that is played at each [run, pool, position]."""
    shuffled = np.array([block.shuffled for block in design.each_block])
    blocks = np.arange(len(shuffled))
    if not shuffled.any():
        return np.broadcast_to(blocks, (len(runs), pools, len(blocks)))
    keys = derive(seed, runs[:, None, None], GROUPS, _ORDER, np.arange(pools)[:, None], blocks)
    # Practice is listed first, and stays first.
    return np.argsort(keys * shuffled, axis=-1, kind="stable")


def merge_groups(block: Block, seed: int, runs: Ints, groups: Ints) -> Ints:
    """Neighbouring groups of [run, 1, group, seat] join, and their seats are given out again."""
    merged = groups.reshape(len(runs), 1, -1, block.game.players)
    return seat_groups(block, seed, runs, np.array([block.first_draw]), merged)


def seat_groups(block: Block, seed: int, runs: Ints, draws: Ints, groups: Ints) -> Ints:
    """The groups at [run, round, group, member], with each group's members in seat order."""
    if not block.draws_seats:
        return np.sort(groups)
    keys = derive(seed, runs[:, None, None, None], ROLES, draws[:, None, None], groups)
    return np.take_along_axis(groups, np.argsort(keys), axis=-1)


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


def _shuffled(seed: int, runs: Ints, purpose: int, draws: Ints, items: Ints) -> Ints:
    """[run, draw, ...]: `items` with their last axis in random order."""
    ones = (1,) * items.ndim
    keys = derive(seed, runs.reshape(-1, 1, *ones), purpose, draws.reshape(-1, *ones), items)
    row_starts = np.arange(0, items.size, items.shape[-1]).reshape(*items.shape[:-1], 1)
    return items.take(np.argsort(keys) + row_starts)
