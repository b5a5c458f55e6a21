"""The figures by which simulated play is compared with people's.

A figure is a distribution over keys, or a set of means. The corpus defines the first three.

| Figure | Is |
|---|---|
| opening | The distribution of moves in the first round of each block |
| late | That of groups' outcomes in the second half of each block |
| repeats | Whether a move in that half repeats the person's last |
| messages, kept word | The distribution of messages, and whether the action equals the message |
| action, payoff | Means over rounds, with keys such as "5-15", as shares of the range |
"""

from collections.abc import Mapping
from functools import cached_property

import numpy as np
import pandas as pd

from agents.kernels import Floats, Ints
from agents.payoffs import payoff_range
from coordlab.design import Design

SCORED, MEANS = ("opening", "late", "repeats"), ("action", "payoff")
Figure = dict[str, float]
Columns = Mapping[str, Floats]  # action, payoff and message, in the order of the table's rows

_BASE = 16  # a pair of numbers below this is coded as one number
_GROUP = ["session", "block", "round", "group"]


class Layout:
    """Which rows of a table count for each figure. It is found once, and serves for many plays.

    A group's `outcome` is the `cell` of a matrix, the `pair` of moves in any order, their `min` or
    their `sum`. With `row`, only the moves of seat 1 count.
    """

    def __init__(self, table: pd.DataFrame, design: Design, outcome: str) -> None:
        self._outcome, self._game = outcome, design.rules
        rows = table.assign(row=np.arange(len(table))).sort_values([*_GROUP, "seat"])
        before = rows.groupby(["session", "block", "participant"])["row"].shift()
        is_late = (rows["round"] > max(1, design.rounds // 2)) & before.notna()
        is_first = (rows["round"] == 1) & ((rows["seat"] == 1) | (outcome != "row"))
        self._rounds, self._seats = table["round"].to_numpy(), table["seat"].to_numpy(int)
        self.first, self.late = rows["row"][is_first].to_numpy(), rows["row"][is_late].to_numpy()
        self._before = before[is_late].to_numpy(int)
        self._starts = np.flatnonzero(~rows[is_late].duplicated(_GROUP))

    def codes(self, name: str, columns: Columns) -> Ints:
        """What a distribution counts, as whole numbers."""
        actions = columns["action"]
        if name == "opening":
            first = actions[self.first].astype(int)
            return first + _BASE * self._seats[self.first] if self._outcome == "cell" else first
        if name == "late":
            return self._outcomes(actions[self.late].astype(int))
        if name == "repeats":
            return (actions[self.late] == actions[self._before]).astype(int)
        messages = columns["message"]
        return (messages if name == "messages" else messages == actions).astype(int)

    def _outcomes(self, moves: Ints) -> Ints:
        if self._outcome in ("min", "sum"):
            return (np.minimum if self._outcome == "min" else np.add).reduceat(moves, self._starts)
        one, other = moves[self._starts], moves[self._starts + 1]
        if self._outcome == "pair":
            one, other = np.minimum(one, other), np.maximum(one, other)
        return _BASE * one + other

    def distribution(self, name: str, columns: Columns) -> dict[int, float]:
        shares = np.bincount(codes := self.codes(name, columns)) / len(codes)
        return {code: share for code, share in enumerate(shares.tolist()) if share}

    def mean(self, name: str, rounds: str, columns: Columns) -> float:
        first, last = map(int, rounds.split("-"))
        values = columns[name][(first <= self._rounds) & (self._rounds <= last)]
        return float(self.as_share(name, values.mean()))

    def as_share(self, name: str, values: Floats) -> Floats:
        low, high = self.ranges[name]
        return (values - low) / (high - low)

    @cached_property
    def ranges(self) -> dict[str, tuple[float, float]]:
        game = self._game
        return {"action": (game.lowest, game.highest), "payoff": payoff_range(game) or (0, np.nan)}

    def group_means(self, values: Floats) -> Floats:
        """The mean of each late round of a group, in the order of the codes of `late`."""
        return np.add.reduceat(values[self.late], self._starts) / self._game.players


def code_of(key: str) -> int:
    """The number for one of the corpus's keys, such as "7", "1,2", "2:1" or "True"."""
    if key in ("True", "False"):
        return int(key == "True")
    *seat_or_move, last = map(int, key.replace(":", ",").split(","))
    return _BASE * sum(seat_or_move) + last
