"""The agents of a live session. Each learns its seat's history when it must answer."""

import logging

from agents import Agent
from coordlab.lab.board import Board, Move
from coordlab.lab.tables import on_grid
from coordlab.learners import new_agent

logger = logging.getLogger("coordlab")


class StandIns:
    def __init__(self, board: Board, seed: int, among_people: bool) -> None:
        self._board, self._seed, self._among_people = board, seed, among_people
        # By participant and learner: the agent, and the first period that it has yet to learn.
        self._agents: dict[tuple[int, str], tuple[Agent, int]] = {}

    def fill_in(self, number: int, move: Move, stage: str) -> None:
        """Give the design's agent's answer, or the default agent's if that fails."""
        design = self._board.design
        try:
            answer = self.answer(number, design.agent, stage)
        except Exception as error:
            logger.error("%s %s moves for P%d instead.", error, design.default_agent, number)
            answer = self.answer(number, design.default_agent, stage)
            move.agent, move.agent_error = design.default_agent, str(error)[:1000]
        setattr(move, stage, answer)

    def answer(self, number: int, learner: str, stage: str) -> float:
        board, period = self._board, self._board.period(number)
        # Taken out while it learns, so that one that fails half-way is never used again.
        known = self._agents.pop((number, learner), None)
        agent, unseen = known or (new_agent(learner, board.design, self._seed, number), 0)
        played = (past for past in range(unseen, period) if board.moves[number][past].played)
        agent.replay([board.turn(number, past) for past in played])
        self._agents[number, learner] = agent, period
        game = board.game(number, period)
        if stage == "message":
            answer = agent.message(game)
        else:
            ask = agent.belief if stage == "belief" else agent.choose
            answer = ask(game, board.heard(number, period))
        # Among people, a number that no slider can set would give an agent away.
        return on_grid(game, answer) if self._among_people else answer
