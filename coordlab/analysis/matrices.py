"""What was played in a matrix game, round by round."""

from functools import partial
from itertools import product

import numpy as np
import pandas as pd

from agents.games import Game
from coordlab.analysis import efficiency, series
from coordlab.analysis.outcomes import round_means
from coordlab.analysis.rounds import Rounds, Values


def is_symmetric(game: Game) -> bool:
    """Whether both seats have the same payoffs, and the same words for their actions."""
    return game.payoffs.symmetric and game.for_seat(1).labels == game.for_seat(2).labels


def actions_by_round(designs: list[Rounds]) -> pd.DataFrame:
    """The `share` of moves that were each action. Where the seats differ, by seat."""
    game, tables = designs[0].game, []
    for seat in (0,) if is_symmetric(game) else (1, 2):
        for action in game.for_seat(seat or 1).actions:
            shares = round_means(designs, series.share("action", action, (seat,) if seat else ()))
            tables.append(shares.rename(columns={"mean": "share"}).assign(seat=seat, action=action))
    names = ["round", *([] if is_symmetric(game) else ["seat"]), "action", "share", "n"]
    return pd.concat(tables)[names].sort_values("round", kind="stable", ignore_index=True)


def outcomes_by_round(designs: list[Rounds]) -> pd.DataFrame:
    """The `share` of pairs at each pair of actions. A symmetric game has the lower action first."""
    game, tables = designs[0].game, []
    for one, other in product(game.for_seat(1).actions, game.for_seat(2).actions):
        if one <= other or not is_symmetric(game):
            shares = round_means(designs, partial(_played, one, other))
            tables.append(
                shares.rename(columns={"mean": "share"}).assign(action_1=one, action_2=other)
            )
    names = ["round", "action_1", "action_2", "share", "n"]
    return pd.concat(tables)[names].sort_values("round", kind="stable", ignore_index=True)


def efficiency_by_round(designs: list[Rounds]) -> pd.DataFrame:
    return round_means(designs, efficiency.of_groups).rename(columns={"mean": "efficiency"})


def _played(one: float, other: float, rounds: Rounds) -> Values:
    first, second = rounds.seat(1), rounds.seat(2)
    if is_symmetric(rounds.game):
        first, second = np.minimum(first, second), np.maximum(first, second)
    return rounds.joint((first == one) & (second == other))
