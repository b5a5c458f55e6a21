"""The record of play: who sat with whom, what they chose, and what that paid.

Participants count from 1. Periods count through all blocks from 0.
"""

import math
from collections.abc import Collection
from dataclasses import dataclass

import numpy as np

from agents.games import Game, feedback, placed
from agents.kernels import Floats
from coordlab.columns import HUMAN, PAYOFF_DECIMALS, TAKEOVER
from coordlab.design import Design
from coordlab.matching import deal_costs, draw_seating


@dataclass
class Move:
    action: float
    source: str
    agent: str = ""
    agent_error: str = ""  # why the default agent moved in place of the chosen one
    points: float | None = None  # None until the round is settled


class Board:
    def __init__(self, design: Design, seed: int, agents: Collection[int]) -> None:
        self.design, self._rules = design, design.rules
        first_run = np.array([1])
        seating = draw_seating(design, seed, first_run, [number - 1 for number in agents])[0]
        self._groups = (seating + 1).reshape(len(seating), design.groups, -1).tolist()
        self._places = np.argsort(seating).tolist()
        self._costs = deal_costs(design, seed, first_run)[0].tolist()
        self.moves: dict[int, list[Move]] = {n + 1: [] for n in range(design.participants)}

    def matching(self, period: int) -> int:
        """The number of the draw that made this period's groups."""
        return period if self._rules.rematched else period // self.design.rounds

    def groups(self, period: int) -> list[list[int]]:
        return self._groups[self.matching(period)]

    def place(self, number: int, period: int) -> tuple[int, int]:
        """A participant's group and seat, both from 1."""
        group, seat = divmod(self._places[self.matching(period)][number - 1], self._rules.players)
        return group + 1, seat + 1

    def members(self, number: int, period: int) -> list[int]:
        return self.groups(period)[self.place(number, period)[0] - 1]

    def game(self, number: int, period: int) -> Game:
        block, round = divmod(period, self.design.rounds)
        group, seat = self.place(number, period)
        return placed(self._rules, self._costs[block][group - 1], seat, block + 1, round + 1)

    def period(self, number: int) -> int:
        """The participant's first period that is not settled."""
        moves = self.moves[number]
        return len(moves) - (bool(moves) and moves[-1].points is None)

    def has_moved(self, number: int, period: int) -> bool:
        return len(self.moves[number]) > period

    def actions(self, number: int, period: int) -> list[float]:
        return [self.moves[member][period].action for member in self.members(number, period)]

    def feedback(self, number: int, period: int) -> Floats:
        """All that a participant, or an agent in their seat, may know of the others' moves."""
        return feedback(self.game(number, period), self.actions(number, period))

    def settle(self, members: list[int], period: int) -> None:
        """Pay a group in which everyone has moved."""
        for member in members:
            move = self.moves[member][period]
            points = self.game(member, period).payoff(move.action, self.feedback(member, period))
            move.points = float(np.round(points, PAYOFF_DECIMALS))

    def agent_in_group(self, number: int, period: int) -> bool:
        """Whether an agent has moved in this group since it was drawn, this period included."""
        drawn = period if self._rules.rematched else period - period % self.design.rounds
        return any(
            move.source != HUMAN
            for member in self.members(number, period)
            for move in self.moves[member][drawn : period + 1]
        )

    def own_points(self, number: int, periods: slice = slice(None)) -> float:
        """The points from moves that were not made for an absent person."""
        moves = self.moves[number][periods]
        total = math.fsum(move.points or 0.0 for move in moves if move.source != TAKEOVER)
        return round(total, PAYOFF_DECIMALS)
