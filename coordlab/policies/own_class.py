"""A researcher's class in a live seat. It runs in other processes, one step at a time.

The agent's state is saved after each step. If a step hangs or ends its process, only that step is
lost. After a restart of the server, the agent goes on from its saved state.
"""

import pickle
import sys
import threading
from collections.abc import Callable
from concurrent.futures import Future, wait
from contextlib import suppress
from functools import cache
from typing import NamedTuple, cast

from agents import Agent, Game, LearnerError
from coordlab.design import Design
from coordlab.errors import InputError
from coordlab.loading.learners import new_agent, resolve_learner
from coordlab.policies.policy import Question, Said, in_background
from coordlab.policies.workers import Worker, WorkerLost, WorkerPool, packed

CHECK_SECONDS = 30  # to import the class and create it
MOST_STATE_BYTES = 1_000_000

Step = tuple[object, ...]  # the name of a method of `Agent`, and its arguments


class Memory(NamedTuple):
    state: bytes | None = None  # the pickled agent
    steps: tuple[Step, ...] = ()  # taken since then, if the agent can no longer be pickled
    rounds_learnt: int = 0


class ClassPolicy:
    chat_turns = 0

    def __init__(self, spec: str, memory: Memory, keep: Callable[[Memory], None]) -> None:
        self._spec, self._memory, self._keep = spec, memory, keep
        self._worker: Worker | None = None  # kept while it holds an agent that cannot be pickled
        self._busy = threading.Lock()

    def ask(self, question: Question) -> Future[Said]:
        return in_background(self._answer, question)

    def _answer(self, question: Question) -> float:
        """First replay missed rounds. That goes on past the deadline, to be ready for the next."""
        with self._busy:
            for seen in question.past[self._memory.rounds_learnt :]:
                with suppress(LearnerError):
                    self._take(question, ("rehearse", seen.game), seen.game)
                self._memory = self._memory._replace(rounds_learnt=self._memory.rounds_learnt + 1)
                with suppress(LearnerError):
                    following = seen.game._replace(round=seen.game.round + 1)
                    self._take(question, ("learn", seen.game), following)
            game = question.now.game
            return cast(float, self._take(question, ("answer", game), game))

    def _take(self, question: Question, step: Step, at_stake: Game) -> object:
        """If the step hangs or ends its process, the agent gives no answer in round `at_stake`."""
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
        assert worker, "This pool never offers the server's own process."
        seat = self._spec, design, *question.learner_key
        worker.call(_restore, self._memory.state, seat, seconds=CHECK_SECONDS)
        for step in self._memory.steps:
            worker.call(_step, step, seconds=design.decision_seconds)
        return worker


def checked_label(spec: str, design: Design, meanwhile: Callable[[], object]) -> str:
    """Create the class for each block in another process, and return its full name."""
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
    return WorkerPool(_load_agents)


# The rest runs in a worker.

_held: list[Agent] = []


def _load_agents() -> None:
    """Calling this imports the module, so that no agent's time is spent on that."""
    sys.path.append("")  # the study's folder, where a researcher's module is


def _label(spec: str, design: Design) -> str:
    return resolve_learner(spec, design).label


def _restore(state: bytes | None, seat: tuple[str, Design, int, int, int]) -> None:
    _held[:] = [pickle.loads(state) if state else new_agent(*seat)]


def _step(step: Step) -> tuple[object, bytes | None]:
    (agent,), (method, *arguments) = _held, step
    try:
        outcome = getattr(agent, str(method))(*arguments)
    except LearnerError as failure:
        outcome = failure
    with suppress(Exception):  # an agent with an open file or a connection cannot be pickled
        if len(state := packed(agent)) <= MOST_STATE_BYTES:
            pickle.loads(state)
            return outcome, state
    return outcome, None
