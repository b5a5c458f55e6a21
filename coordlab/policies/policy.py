"""The question that a seat's policy is asked, and the policy of a built-in learner."""

import math
import threading
from collections.abc import Callable
from concurrent.futures import Future
from typing import NamedTuple, Protocol, TypeVar

from agents import Agent
from agents.definitions import CHAT as CHAT
from coordlab.design import Design
from coordlab.play.board import Board, Seen

QUIZ = "quiz"

Said = float | str  # an action, or a line of chat
_Result = TypeVar("_Result")


class Question(NamedTuple):
    """A copy of all that the seat may know, which another thread can read while play goes on."""

    design: Design
    seed: int
    run: int
    participant: int
    stage: str  # a round's stage, or QUIZ
    past: tuple[Seen, ...]
    now: Seen
    learner_key: tuple[int, int, int] = (0, 1, 1)  # as `Board.learner_key` gives it
    turn: int = 0  # in a chat
    deadline: float = math.inf  # on time.monotonic()

    @classmethod
    def on(cls, board: Board, participant: int, stage: str) -> "Question":
        period = board.period(participant)
        past, now = board.past(participant), board.seen(participant, period)
        if stage != CHAT and (game := board.group_round(participant, period).question(participant)):
            now = now._replace(game=game)
        run, key = board.cohort.session, board.learner_key(participant)
        return cls(board.design, board.seed, run, participant, stage, past, now, key)


class Policy(Protocol):
    chat_turns: int

    def ask(self, question: Question) -> Future[Said]:
        """If the policy fails, the future holds a `LearnerError`."""


class InstantPolicy:
    """Answers in the caller's own thread."""

    chat_turns = 0

    def __init__(self, agent: Agent) -> None:
        self._agent = agent

    def ask(self, question: Question) -> Future[Said]:
        answer: Future[Said] = Future()
        _fulfil(answer, self._answer, question)
        return answer

    def _answer(self, question: Question) -> float:
        self._agent.replay(seen.game for seen in question.past)
        return self._agent.answer(question.now.game)


def in_background(work: Callable[..., _Result], *arguments: object) -> Future[_Result]:
    """In a daemon thread. With an executor, a learner that hangs would keep the program running."""
    result: Future[_Result] = Future()
    threading.Thread(target=_fulfil, args=(result, work, *arguments), daemon=True).start()
    return result


def _fulfil(result: Future[_Result], work: Callable[..., _Result], *arguments: object) -> None:
    try:
        result.set_result(work(*arguments))
    except Exception as error:
        result.set_exception(error)
