"""What a seat's policy is asked, and the simplest one that answers."""

import math
import threading
from collections.abc import Callable
from concurrent.futures import Future
from typing import Any, NamedTuple, Protocol

from agents import Agent
from coordlab.design import Design
from coordlab.play.board import Board, Seen

CHAT, QUIZ = "chat", "quiz"


class Question(NamedTuple):
    """It holds all that the seat may know, and nothing that the session goes on to change."""

    design: Design
    seed: int
    run: int
    participant: int
    stage: str  # a round's stage, or QUIZ
    past: tuple[Seen, ...]
    now: Seen
    turn: int = 0  # in a chat
    deadline: float = math.inf  # on time.monotonic()

    @classmethod
    def on(cls, board: Board, participant: int, stage: str) -> "Question":
        past, now = board.past(participant), board.seen(participant, board.period(participant))
        return cls(board.design, board.seed, board.run, participant, stage, past, now)


class Policy(Protocol):
    chat_turns: int

    def ask(self, question: Question) -> Future[Any]:
        """An action, or a line of chat. Where the policy fails, `LearnerError` takes its place."""


class InstantPolicy:
    """Answers in the caller's own thread."""

    chat_turns = 0

    def __init__(self, agent: Agent) -> None:
        self._agent = agent

    def ask(self, question: Question) -> Future[Any]:
        answer: Future[Any] = Future()
        _fulfil(answer, self._answer, question)
        return answer

    def _answer(self, question: Question) -> float:
        self._agent.replay(seen.turn for seen in question.past)
        return self._agent.answer(question.stage, question.now.game, question.now.heard)


def in_background(work: Callable[..., Any], *arguments: Any) -> Future[Any]:
    """An executor's threads would keep the program from ending while a learner hangs."""
    result: Future[Any] = Future()
    threading.Thread(target=_fulfil, args=(result, work, *arguments), daemon=True).start()
    return result


def _fulfil(result: Future[Any], work: Callable[..., Any], *arguments: Any) -> None:
    try:
        result.set_result(work(*arguments))
    except Exception as error:
        result.set_exception(error)
