"""The agents of a live session. Each learns its seat's history from the board when it must move."""

import logging

from agents import Agent
from agents.custom import Custom
from coordlab.design import DEFAULT_AGENT
from coordlab.lab.board import Board, Move
from coordlab.lab.seats import Seat
from coordlab.lab.tables import on_grid
from coordlab.learners import resolve_learner

logger = logging.getLogger("coordlab")


class StandIns:
    def __init__(self, board: Board, seed: int, seats: dict[int, Seat]) -> None:
        self._board, self._seed = board, seed
        # Among people, a move that no slider can make would give an agent away.
        self._on_grid = any(seat.person for seat in seats.values())
        # By participant and learner: the agent, and the first period that it has yet to learn.
        self._agents: dict[tuple[int, str], tuple[Agent, int]] = {}

    def move(self, number: int, learner: str, source: str) -> Move:
        """The learner's next move in this seat, or the default agent's if it fails."""
        try:
            return Move(self.choose(number, learner), source, learner)
        except Exception as error:
            logger.error("%s %s moves for participant %d instead.", error, DEFAULT_AGENT, number)
            return Move(
                self.choose(number, DEFAULT_AGENT), source, DEFAULT_AGENT, str(error)[:1000]
            )

    def choose(self, number: int, learner: str) -> float:
        board, period = self._board, self._board.period(number)
        # Taken out while it learns, so that one that fails half-way is never used again.
        known = self._agents.pop((number, learner), None)
        agent, unseen = known or self._new(number, learner)
        if isinstance(agent.learner, Custom):
            # It starts afresh in each block, so a failure in an earlier one must not count.
            unseen = max(unseen, period - period % board.design.rounds)
        for past in range(unseen, period):
            own = board.moves[number][past].action
            agent.learn(board.game(number, past), own, board.feedback(number, past))
        self._agents[number, learner] = agent, period
        game = board.game(number, period)
        return on_grid(game, agent.choose(game)) if self._on_grid else agent.choose(game)

    def _new(self, number: int, learner: str) -> tuple[Agent, int]:
        return Agent(resolve_learner(learner, self._board.design), self._seed, number), 0
