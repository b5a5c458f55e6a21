"""Efficiency: a group's mean payoff, from 0 at the least that the rules allow to 1 at the most."""

from collections.abc import Hashable
from functools import lru_cache

import numpy as np
import pandas as pd

from agents.games import Game
from coordlab.analysis.rounds import Rounds, Values
from coordlab.design import Block


@lru_cache(maxsize=4096)
def joint_range(game: Game) -> tuple[float, float] | None:
    """The lowest and the highest mean payoff that the group can have, if they can be found."""
    return game.payoffs.joint_range(game)


def is_known(game: Game) -> bool:
    return joint_range(game) is not None


def scale(block: Block) -> Hashable:
    """The payoffs that 0 and 1 stand for."""
    ranges = (joint_range(block.game._replace(cost=cost)) or () for cost in block.costs)
    return frozenset(tuple(round(end, 9) for end in ends) for ends in ranges)


def of_groups(rounds: Rounds) -> Values:
    """A round is measured against what the group could have earned with that round's draws."""
    game = rounds.game
    if not is_known(game):
        return rounds.nothing()
    draws = [draw for draw in game.structure.draws if draw.name in game.payoffs.reads]
    facts = [rounds.cost, rounds.sizes]
    facts += [getattr(rounds, name) for name in ("block", "round") if name in game.payoffs.reads]
    for draw in draws:
        seats = range(1, game.players + 1) if draw.each == "seat" else (1,)
        facts += [rounds.seat(seat, draw.name) for seat in seats]
    case = np.zeros(len(rounds), np.int64)
    for fact in facts:
        codes, values = pd.factorize(fact, use_na_sentinel=False)
        case = pd.factorize(case * len(values) + codes)[0]
    entries = np.unique(case, return_index=True)[1].tolist()
    names = [draw.name for draw in draws]
    ranges = [joint_range(_game_of(rounds, entry, names)) or (np.nan, np.nan) for entry in entries]
    worst, best = np.array(ranges)[case].T
    earned = rounds.over_seats(np.add, rounds.column("payoff")) / rounds.sizes
    return rounds.joint((earned - worst) / np.where(best > worst, best - worst, np.nan))


def _game_of(rounds: Rounds, entry: int, draws: list[str]) -> Game:
    """The game of one group's round, whose table holds these draws."""
    game, start, size = rounds.game, rounds.starts[entry], int(rounds.sizes[entry])
    game = game if size == game.players else game.resized(size)
    table = game.structure.blank_table()
    for name in draws:
        table[game.structure.column(name)] = rounds.column(name)[start : start + size]
    block, round = int(rounds.block[entry]), int(rounds.round[entry])
    return game._replace(table=table, cost=float(rounds.cost[entry]), block=block, round=round)
