"""What was played in a matrix game, round by round."""

from itertools import product

import numpy as np
import pandas as pd

from coordlab.analysis import series
from coordlab.analysis.rounds import Rounds, Values, pooled


def actions_by_round(designs: list[Rounds]) -> pd.DataFrame:
    """The `share` of moves that were each action. Where the seats' payoffs differ, by seat."""
    game, tables = designs[0].game, []
    for seat, action in product((0,) if game.symmetric else (1, 2), game.actions):
        shares = [series.share_of(action, rounds, seat) for rounds in designs]
        tables.append(_by_round(designs, shares, "share").assign(seat=seat, action=action))
    names = ["round", *([] if game.symmetric else ["seat"]), "action", "share", "n"]
    return pd.concat(tables)[names].sort_values("round", kind="stable", ignore_index=True)


def outcomes_by_round(designs: list[Rounds]) -> pd.DataFrame:
    """The `share` of pairs at each pair of actions. A symmetric game has the lower action first."""
    game, tables = designs[0].game, []
    moves = [np.array([rounds.seat(1), rounds.seat(2)]) for rounds in designs]
    if game.symmetric:
        moves = [np.sort(both, axis=0) for both in moves]
    for one, other in product(game.actions, repeat=2):
        if one <= other or not game.symmetric:
            shares = [
                rounds.joint((first == one) & (second == other))
                for rounds, (first, second) in zip(designs, moves, strict=True)
            ]
            tables.append(_by_round(designs, shares, "share").assign(action_1=one, action_2=other))
    names = ["round", "action_1", "action_2", "share", "n"]
    return pd.concat(tables)[names].sort_values("round", kind="stable", ignore_index=True)


def efficiency_by_round(designs: list[Rounds]) -> pd.DataFrame:
    return _by_round(designs, [series.efficiency(rounds) for rounds in designs], "efficiency")


def _by_round(designs: list[Rounds], values: list[Values], name: str) -> pd.DataFrame:
    joined = Values(*map(np.concatenate, zip(*values, strict=True)))
    mean, n = pooled(joined, np.concatenate([rounds.round for rounds in designs]))
    return pd.DataFrame({"round": np.arange(len(n)), name: mean, "n": n.astype(np.int64)})[n > 0]
