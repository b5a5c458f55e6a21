"""Works out what a table's moves should have paid, with the game's own payoff function."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from agents import Game
from agents.games import ORDER_STATISTIC, payoff
from agents.rounds import PAYOFF_DECIMALS
from coordlab.design import Block, Design

# `run` numbers the sessions of a file, whose names may repeat.
GROUP = ["run", "block", "group"]
GROUP_ROUND = [*GROUP, "round"]
# A spreadsheet keeps about nine digits of a number that it saves as text.
PRECISION = 1e-6


def with_group_facts(moves: pd.DataFrame) -> pd.DataFrame:
    """Add each round's number of seats, its statistics and, in a pair, the other's action."""
    actions = moves.groupby(GROUP_ROUND, sort=False)["action"]
    lowest, highest = actions.transform("min"), actions.transform("max")
    return moves.assign(
        size=actions.transform("size"),
        group_minimum=lowest,
        group_median=actions.transform("median"),
        group_maximum=highest,
        other=highest.where(moves["action"] == lowest, lowest),
    )


def by_rules(moves: pd.DataFrame, design: Design) -> Iterator[tuple[Block, pd.DataFrame]]:
    """The moves of each set of blocks that share their settings, with one of those blocks."""
    alike: dict[Design, list[Block]] = {}
    for block in design.each_block:
        alike.setdefault(block.design, []).append(block)
    for blocks in alike.values():
        own = moves["block"].isin([block.number for block in blocks])
        if own.any():
            yield blocks[0], moves if own.all() else moves[own]


def met(moves: pd.DataFrame, game: Game) -> pd.Series:
    """What each action was played against."""
    return moves[f"group_{game.statistic_name}" if game.form == ORDER_STATISTIC else "other"]


def due(moves: pd.DataFrame, game: Game) -> pd.Series:
    """The game's payoff for each row, worked out once for each case that occurs."""
    cases = pd.DataFrame(
        {
            "cost": moves["cost"].fillna(game.cost) if "cost" in moves else game.cost,
            "seat": 1 if game.symmetric else moves["seat"].clip(1, 2),
            "own": moves["action"].clip(game.lowest, game.highest),
            "other": met(moves, game).clip(game.lowest, game.highest),
        }
    )
    case = cases.groupby(list(cases), sort=False).ngroup()
    cases = cases[~case.duplicated()]
    games = {cost: game._replace(cost=cost) for cost in cases["cost"].unique().tolist()}
    rows = zip(*(cases[name].tolist() for name in cases), strict=True)
    paid = [payoff(games[cost], seat, own, other) for cost, seat, own, other in rows]
    return pd.Series(np.round(paid, PAYOFF_DECIMALS)[case.to_numpy()], moves.index)


def contradicts(moves: pd.DataFrame, game: Game) -> pd.Series:
    expected = due(moves, game)
    return (moves["payoff"] - expected).abs() > PRECISION * max(1, expected.abs().median())


def allows(game: Game, actions: pd.Series) -> pd.Series:
    return actions.between(game.lowest, game.highest) & ((actions % 1 == 0) | (not game.levels))
