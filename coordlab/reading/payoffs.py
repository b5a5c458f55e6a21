"""The facts of each group's round, and single rows' payoffs, from which a game is inferred."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from agents.definitions import Actions
from agents.games import Game
from agents.payoffs import PAYOFF_DECIMALS
from coordlab.design import Block, Design

# `run` numbers the sessions of a file, whose names may repeat.
GROUP = ["run", "block", "group"]
GROUP_ROUND = [*GROUP, "round"]
GROUP_FACTS = ["size", "group_minimum", "group_median", "group_maximum", "other"]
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
    alike: dict[object, list[Block]] = {}
    for block in design.each_block:
        number = block.number if "block" in block.game.payoffs.reads else 0
        alike.setdefault((block.design, number), []).append(block)
    for blocks in alike.values():
        own = moves["block"].isin([block.number for block in blocks])
        if own.any():
            yield blocks[0], moves if own.all() else moves[own]


def met(moves: pd.DataFrame, game: Game) -> pd.Series:
    """What each action was played against."""
    has_statistic = "minimum" in game.payoffs.columns
    return moves[f"group_{game.payoffs.statistic_name}" if has_statistic else "other"]


def due(moves: pd.DataFrame, game: Game) -> pd.Series:
    """Each row's payoff against what it `met`, worked out once for each case that occurs."""
    cases = pd.DataFrame(
        {
            "cost": moves["cost"].fillna(game.cost) if "cost" in moves else game.cost,
            "seat": moves["seat"].clip(1, 2) if game.payoffs.seats_differ else 1,
            "own": moves["action"].clip(game.lowest, game.highest),
            "other": met(moves, game).clip(game.lowest, game.highest),
        }
    )
    case = cases.groupby(list(cases), sort=False).ngroup()
    cases = cases[~case.duplicated()]
    rows = list(zip(*(cases[name].tolist() for name in cases), strict=True))
    places = {(cost, seat) for cost, seat, _, _ in rows}
    games = {(cost, seat): game._replace(cost=cost).for_seat(seat) for cost, seat in places}
    paid = [games[cost, seat].payoff(own, [other]) for cost, seat, own, other in rows]
    return pd.Series(np.round(paid, PAYOFF_DECIMALS)[case.to_numpy()], moves.index)


def contradicts(moves: pd.DataFrame, game: Game) -> pd.Series:
    return differ(moves["payoff"], due(moves, game))


def differ(recorded: pd.Series, expected: pd.Series) -> pd.Series:
    return (recorded - expected).abs() > PRECISION * max(1, expected.abs().median())


def allows(actions: Actions, answers: pd.Series) -> pd.Series:
    if not actions.values:
        return answers.between(actions.lowest, actions.highest)
    # A file may hold 0.30000000000000004 for 0.3.
    return answers.round(PAYOFF_DECIMALS).isin(np.round(actions.values, PAYOFF_DECIMALS))
