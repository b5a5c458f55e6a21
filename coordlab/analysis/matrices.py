"""What was played in a matrix game, round by round."""

from functools import partial
from itertools import product

import numpy as np
import pandas as pd

from coordlab.analysis import series
from coordlab.analysis.outcomes import round_means
from coordlab.analysis.rounds import Rounds, Values


def actions_by_round(designs: list[Rounds]) -> pd.DataFrame:
    """The `share` of moves that were each action. Where the seats' payoffs differ, by seat."""
    game, tables = designs[0].game, []
    for seat, action in product((0,) if game.symmetric else (1, 2), game.actions):
        shares = round_means(designs, partial(series.share_of, action, seat=seat))
        tables.append(shares.rename(columns={"mean": "share"}).assign(seat=seat, action=action))
    names = ["round", *([] if game.symmetric else ["seat"]), "action", "share", "n"]
    return pd.concat(tables)[names].sort_values("round", kind="stable", ignore_index=True)


def outcomes_by_round(designs: list[Rounds]) -> pd.DataFrame:
    """The `share` of pairs at each pair of actions. A symmetric game has the lower action first."""
    game, tables = designs[0].game, []
    for one, other in product(game.actions, repeat=2):
        if one <= other or not game.symmetric:
            shares = round_means(designs, partial(_played, one, other))
            tables.append(
                shares.rename(columns={"mean": "share"}).assign(action_1=one, action_2=other)
            )
    names = ["round", "action_1", "action_2", "share", "n"]
    return pd.concat(tables)[names].sort_values("round", kind="stable", ignore_index=True)


def efficiency_by_round(designs: list[Rounds]) -> pd.DataFrame:
    return round_means(designs, series.efficiency).rename(columns={"mean": "efficiency"})


def _played(one: int, other: int, rounds: Rounds) -> Values:
    first, second = rounds.seat(1), rounds.seat(2)
    if rounds.game.symmetric:
        first, second = np.minimum(first, second), np.maximum(first, second)
    return rounds.joint((first == one) & (second == other))
