"""The agents of a live session. If one fails or takes too long, the default agent answers."""

import time
from collections.abc import Callable
from concurrent.futures import Future, wait
from dataclasses import dataclass
from functools import cache, partial
from typing import Any

from agents import Game, LearnerError
from agents.language_model import LanguageModel
from coordlab.design import DEFAULT_AGENT, Design
from coordlab.loading.learners import is_class, new_agent, resolve_learner
from coordlab.play.board import Board
from coordlab.policies.language_model import ModelPolicy, Prompt
from coordlab.policies.model_calls import CallLog
from coordlab.policies.model_server import ModelServer
from coordlab.policies.own_class import ClassPolicy, Memory
from coordlab.policies.policy import CHAT, InstantPolicy, Policy, Question, Said
from coordlab.texts.tables import on_grid

_GRACE_SECONDS = 0.5  # after the deadline, so that a policy has time to say why it missed it
_LONGEST_ERROR = 1000


@dataclass(frozen=True)
class Answer:
    value: Any  # an action, or a line of chat
    error: str = ""  # if not empty, why the default agent had to answer


@dataclass
class _Asked:
    game: Game
    answer: Future[Said]
    given_up_at: float
    awaited: bool = False


class StandIns:
    def __init__(
        self, board: Board, among_people: bool, prompt: Callable[[Question], Prompt]
    ) -> None:
        """`prompt` writes what a language model reads."""
        self._prompt = prompt
        self._board, self._among_people = board, among_people
        self._policies: dict[tuple[int, str], Policy] = {}  # by participant and learner
        self._asked: dict[tuple[int, int, str, int], _Asked] = {}
        # What must outlast a restart. The store fills these in, and writes what is unsaved.
        self.calls = CallLog()
        self.memories: dict[tuple[int, str], Memory] = {}
        self.unsaved_memories: dict[tuple[int, str], Memory] = {}

    def answer(
        self, design: Design, number: int, learner: str, stage: str, turn: int = 0
    ) -> Answer | None:
        """None while the learner is thinking. `design` has the present time limit."""
        key = number, self._board.period(number), stage, turn
        if key not in self._asked:
            deadline = time.monotonic() + design.decision_seconds
            question = Question.on(self._board, number, stage)
            question = question._replace(design=design, turn=turn, deadline=deadline)
            asking = self._ask(number, learner, question)
            self._asked[key] = _Asked(question.now.game, asking, deadline + _GRACE_SECONDS)
        asked = self._asked[key]
        if not asked.answer.done() and time.monotonic() < asked.given_up_at:
            return None
        try:
            return Answer(self._as_given(asked.game, asked.answer.result(0)))
        except TimeoutError:
            cause = f"{learner} gave no answer within {design.decision_seconds} seconds."
        except Exception as error:
            cause = str(error)[:_LONGEST_ERROR]
        return Answer("" if stage == CHAT else self.default_answer(number, stage), cause)

    def default_answer(self, number: int, stage: str) -> float:
        question = Question.on(self._board, number, stage)
        answer = self._ask(number, DEFAULT_AGENT, question).result()
        return self._as_given(question.now.game, answer)

    def chat_turns(self, number: int, learner: str) -> int:
        return self._policy(number, learner).chat_turns

    def wait(self) -> bool:
        """Wait for the answers to new questions. Returns whether there were any."""
        new = [asked for asked in self._asked.values() if not asked.awaited]
        for asked in new:
            wait([asked.answer], max(asked.given_up_at - time.monotonic(), 0))
            asked.awaited = True
        for policy in self._policies.values() if new else ():
            wait(filter(None, [getattr(policy, "quiz", None)]))
        return bool(new)

    def forget(self, numbers: list[int]) -> None:
        """Drop the questions of seats whose round is over."""
        self._asked = {key: asked for key, asked in self._asked.items() if key[0] not in numbers}

    def _ask(self, number: int, learner: str, question: Question) -> Future[Said]:
        try:
            return self._policy(number, learner).ask(question)
        except ValueError as error:  # for example, its file has been deleted
            failed: Future[Said] = Future()
            failed.set_exception(LearnerError(str(error)))
            return failed

    def _policy(self, number: int, learner: str) -> Policy:
        key, board = (number, learner), self._board
        if key in self._policies:
            return self._policies[key]
        policy: Policy
        if is_class(learner):
            keep: Callable[[Memory], None] = partial(self.unsaved_memories.__setitem__, key)
            policy = ClassPolicy(learner, self.memories.get(key, Memory()), keep)
        elif isinstance(known := resolve_learner(learner, board.design), LanguageModel):
            policy = ModelPolicy(known, _model_server(), self.calls, self._prompt)
        else:
            policy = InstantPolicy(new_agent(known, board.design, *board.learner_key(number)))
        return self._policies.setdefault(key, policy)

    def _as_given(self, game: Game, answer: Said) -> Any:
        if isinstance(answer, str):
            return answer
        # Among people, a number that no slider can set would give an agent away.
        return on_grid(game, answer) if self._among_people else float(answer)


@cache
def _model_server() -> ModelServer:
    """One for all sessions, since it limits how many calls run at the same time."""
    return ModelServer()
