"""Runs in which a language model sits. They go question by question, as a live session does."""

import sys
from collections.abc import Collection, Iterator, Sequence
from concurrent.futures import Future, wait
from itertools import zip_longest
from pathlib import Path

from agents import Agent, Learner, LearnerError
from agents.kernels import Floats
from agents.language_model import LanguageModel
from agents.rounds import RoundError
from coordlab.design import Design
from coordlab.errors import InputError
from coordlab.play.board import Board
from coordlab.play.columns import AGENT
from coordlab.play.dealing import Cohort
from coordlab.play.schedule import Schedule
from coordlab.policies.language_model import ModelPolicy, persona_of
from coordlab.policies.model_calls import CallFile
from coordlab.policies.model_server import ModelServer
from coordlab.policies.policy import CHAT, InstantPolicy, Policy, Question, Said
from coordlab.texts.prompts import prompt_writer
from coordlab.texts.study import Study


class Models:
    """What a simulation's language models share: the server, the file of calls, and the texts."""

    def __init__(self, calls: Path) -> None:
        self.file, self._server = CallFile(calls), ModelServer()
        self._write = prompt_writer(Study())

    def allow(self, needed: int, max_calls: int) -> None:
        """Print the number of calls, and refuse more than `max_calls` new ones."""
        kept = len(self.file.answers)
        if needed - kept > max_calls:
            raise InputError(
                f"This needs up to {needed:,} calls to a language model, and the limit is "
                f"{max_calls:,}. Try fewer runs, or --max-calls {needed} (max_calls in Python)."
            )
        if not kept:
            self._server.require()
        self._server.allowance = max_calls
        print(
            f"Up to {needed:,} calls to a language model, besides retries. They are kept in "
            f"{self.file.path}, which holds {kept:,} answers so far.",
            file=sys.stderr,
        )

    def play(
        self,
        design: Design,
        learners: Sequence[Learner],
        seed: int,
        cohorts: Sequence[Cohort],
        agents: Collection[int],
    ) -> Iterator[list[Floats]]:
        """For each cohort, the table of each group's round, in the order of the decisions table."""
        seated = dict.fromkeys(learner.label for learner in learners)
        design = design.with_changes({"agent": "; ".join(seated)})  # for the instructions
        for first in range(0, len(cohorts), self._server.parallel):
            games = []
            for cohort in cohorts[first : first + self._server.parallel]:
                everyone, schedule = list(cohort.members), Schedule(design, seed, cohort.run)
                own_agents = [everyone[index] for index in agents]
                board = Board(design, schedule, own_agents, everyone, cohort=cohort)
                seats = zip(everyone, learners, strict=True)
                games.append(Run(board, {n: self._policy(own, board, n) for n, own in seats}))
            try:
                # While one run takes its answers, the other runs' calls are under way.
                for _ in zip_longest(*(game.play() for game in games)):
                    pass
            except BaseException:
                self._server.closed.set()
                wait([answer for game in games for answer in game.asked])  # to keep the answers
                raise
            yield from (game.tables() for game in games)

    def _policy(self, learner: Learner, board: Board, number: int) -> Policy:
        if not isinstance(learner, LanguageModel):
            return InstantPolicy(Agent(learner, *board.learner_key(number), board.design.sizes))
        persona_of(learner)
        return ModelPolicy(learner, self._server, self.file, self._write)


class Run:
    """One simulated session, in which each seat's policy is asked each question."""

    def __init__(self, board: Board, policies: dict[int, Policy]) -> None:
        self._board, self._policies = board, policies
        self.asked: list[Future[Said]] = []

    def play(self) -> Iterator[None]:
        """It yields after asking the open questions, and takes the answers when it goes on."""
        board, everyone = self._board, list(self._policies)
        board.draw_all()
        for period in range(len(board.periods_of(everyone[0]))):
            rounds = {number: board.group_round(number, period) for number in everyone}
            for number in everyone:
                board.begin_move(number, AGENT)
            chatting = [number for number in everyone if CHAT in rounds[number].group.period.stages]
            turns = {number: self._policies[number].chat_turns for number in chatting}
            for turn in range(max(turns.values(), default=0)):
                yield from self._ask(period, {n: CHAT for n in chatting if turn < turns[n]}, turn)
            while stages := {n: stage for n in everyone if (stage := rounds[n].next_stage(n))}:
                yield from self._ask(period, stages)
            for round in dict.fromkeys(rounds.values()):
                if not round.settle():
                    raise RoundError(round.failure)
                board.pay(round)

    def tables(self) -> list[Floats]:
        board = self._board
        return [board.round(g.members[0], g.period.index).table for g in board.groups_as_listed()]

    def _ask(self, period: int, stages: dict[int, str], turn: int = 0) -> Iterator[None]:
        """Ask each of these participants their stage, yield once, and record the answers."""
        board, policies = self._board, self._policies
        answers = {
            number: policies[number].ask(Question.on(board, number, stage)._replace(turn=turn))
            for number, stage in stages.items()
        }
        quizzes = (getattr(policy, "quiz", None) for policy in policies.values())
        self.asked = [*answers.values(), *filter(None, quizzes)]
        yield
        for asked in self.asked:
            if isinstance(failure := asked.exception(), LearnerError):
                run = board.cohort.session
                raise LearnerError(f"In round {period + 1} of run {run}, {failure}")
            asked.result()
        for number, answer in answers.items():
            if stages[number] == CHAT:
                board.say(number, str(answer.result()), once=True)
            else:
                board.record(number, stages[number], float(answer.result()))
