"""A researcher's class in a live seat. It runs in other processes, one step at a time.

Its state is copied out after each step. So a step that hangs or exits loses nothing but itself, and
after a restart the class goes on from where it was.
"""

import pickle
import sys
import threading
from collections.abc import Callable
from concurrent.futures import Future, wait
from contextlib import suppress
from functools import cache
from typing import Any, NamedTuple

from agents import Agent, LearnerError
from coordlab.design import Design
from coordlab.errors import InputError
from coordlab.loading.learners import new_agent, resolve_learner
from coordlab.policies.policy import Question, in_background
from coordlab.policies.workers import Worker, WorkerLost, WorkerPool, packed

CHECK_SECONDS = 30  # to import the class and create it
MOST_STATE_BYTES = 1_000_000

Step = tuple[Any, ...]  # the name of a method of `Agent`, and its arguments


class Memory(NamedTuple):
    state: bytes | None = None  # the agent, as last copied out
    steps: tuple[Step, ...] = ()  # taken since, where it could not be copied
    rounds_learnt: int = 0


class ClassPolicy:
    chat_turns = 0

    def __init__(self, spec: str, memory: Memory, keep: Callable[[Memory], None]) -> None:
        self._spec, self._memory, self._keep = spec, memory, keep
        self._worker: Worker | None = None  # kept for as long as it alone holds the agent
        self._busy = threading.Lock()

    def ask(self, question: Question) -> Future[Any]:
        return in_background(self._answer, question)

    def _answer(self, question: Question) -> float:
        """Catching up goes on past the deadline, so that a later round can be answered in time."""
        with self._busy:
            for seen in question.past[self._memory.rounds_learnt :]:
                with suppress(LearnerError):
                    self._take(question, ("answer", "action", seen.game, seen.heard), seen.game)
                self._memory = self._memory._replace(rounds_learnt=self._memory.rounds_learnt + 1)
                with suppress(LearnerError):
                    following = seen.game._replace(round=seen.game.round + 1)
                    self._take(question, ("learn", *seen.turn), following)
            now = question.now
            return self._take(question, ("answer", question.stage, now.game, now.heard), now.game)

    def _take(self, question: Question, step: Step, at_stake: Any) -> Any:
        """If the step is lost, so are the answers of the round `at_stake`."""
        seconds, memory = question.design.decision_seconds, self._memory
        try:
            worker = self._worker or self._restored(question)
            outcome, state = worker.call(_step, step, seconds=seconds)
        except WorkerLost as lost:
            outcome, self._worker = LearnerError(f"{self._spec} {lost}."), None
            self._memory = memory._replace(steps=(*memory.steps, ("give_up", at_stake, outcome)))
        else:
            self._worker = None if state else worker
            if state:
                _pool().give_back(worker)
                self._memory = Memory(state, (), memory.rounds_learnt)
            else:
                self._memory = memory._replace(steps=(*memory.steps, step))
        self._keep(self._memory)
        if isinstance(outcome, LearnerError):
            raise outcome
        return outcome

    def _restored(self, question: Question) -> Worker:
        worker, design = _pool().take(), question.design
        seat = self._spec, design, question.seed, question.participant
        worker.call(_restore, self._memory.state, seat, seconds=CHECK_SECONDS)
        for step in self._memory.steps:
            worker.call(_step, step, seconds=design.decision_seconds)
        return worker


def checked_label(spec: str, design: Design, meanwhile: Callable[[], object]) -> str:
    """The class's full name, once another process has created it for each block of the design."""
    checking = in_background(_check, spec, design)
    while not wait([checking], 0.02).done:
        meanwhile()
    return checking.result()


def _check(spec: str, design: Design) -> str:
    worker = Worker()
    try:
        return worker.call(_label, spec, design, seconds=CHECK_SECONDS)
    except WorkerLost as lost:
        raise InputError(f"agent: {spec} could not be created. It {lost}.") from None
    finally:
        worker.close()


@cache
def _pool() -> WorkerPool:
    return WorkerPool(_ready)


# The rest runs in a worker.

_held: list[Agent] = []


def _ready() -> None:
    sys.path.append("")  # the study's folder


def _label(spec: str, design: Design) -> str:
    return resolve_learner(spec, design).label


def _restore(state: bytes | None, seat: tuple[str, Design, int, int]) -> None:
    _held[:] = [pickle.loads(state) if state else new_agent(*seat)]


def _step(step: Step) -> tuple[Any, bytes | None]:
    (agent,), (method, *arguments) = _held, step
    try:
        outcome = getattr(agent, method)(*arguments)
    except LearnerError as failure:
        outcome = failure
    with suppress(Exception):  # it may hold a file, a connection or a generator
        if len(state := packed(agent)) <= MOST_STATE_BYTES:
            pickle.loads(state)
            return outcome, state
    return outcome, None
