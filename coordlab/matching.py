"""Who meets whom, at what cost. Live sessions and the simulator both draw it here."""

import secrets
from collections.abc import Collection

import numpy as np

from agents.chance import COSTS, GROUPS, derive
from agents.kernels import Floats, Ints
from coordlab.design import Design


def draw_seed() -> int:
    return secrets.randbelow(10**9)


def draw_seating(design: Design, seed: int, runs: Ints, agents: Collection[int] = ()) -> Ints:
    """The participant, from 0, at each [run, matching, place].

    There is a matching for each block, or for each round. Places count through the groups and
    their seats, and a group's seats go by participant number. `agents` are the participants, from
    0, to pack or spread; with none or all of them the draw is the same.
    """
    matchings = design.periods if design.matching == "round" else design.blocks
    size = design.group_size
    if design.groups == 1:
        return np.tile(np.arange(size), (len(runs), matchings, 1))
    order = _shuffles(seed, runs, GROUPS, matchings, design.participants)
    if 0 < len(agents) < design.participants:
        people_first = np.argsort(np.isin(order, list(agents)), axis=-1, kind="stable")
        order = np.take_along_axis(order, people_first, axis=-1)
        if design.agent_placement == "spread":
            order = order.reshape(len(runs), matchings, size, -1).swapaxes(2, 3)
    return np.sort(order.reshape(len(runs), matchings, -1, size)).reshape(len(runs), matchings, -1)


def deal_costs(design: Design, seed: int, runs: Ints) -> Floats:
    """The cost at each [run, block, group]: the costs shuffled, then dealt round the groups."""
    if len(design.costs) == 1:
        return np.full((len(runs), design.blocks, design.groups), design.rules.cost)
    order = _shuffles(seed, runs, COSTS, design.blocks, len(design.costs))
    dealt = order[:, :, np.arange(design.groups) % len(design.costs)]
    return np.ascontiguousarray(np.array(design.costs)[dealt])


def _shuffles(seed: int, runs: Ints, purpose: int, draws: int, items: int) -> Ints:
    keys = derive(seed, runs[:, None, None], purpose, np.arange(draws)[:, None], np.arange(items))
    return np.argsort(keys, axis=-1)
