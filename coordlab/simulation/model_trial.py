"""Tries a design's language models before a session, with the requests that play will send."""

import json
import time
from collections.abc import Iterable, Iterator
from concurrent.futures import Future
from contextlib import suppress

from agents import LearnerError
from agents.language_model import LanguageModel
from agents.rounds import RoundError
from coordlab.design import Design
from coordlab.errors import InputError
from coordlab.loading.learners import models_named_in, new_agent, resolve_learner
from coordlab.play.board import Board
from coordlab.play.schedule import Schedule
from coordlab.policies.language_model import ModelPolicy
from coordlab.policies.model_calls import CallLog
from coordlab.policies.model_server import ModelServer
from coordlab.policies.policy import CHAT, QUIZ, InstantPolicy, Policy, Question, Said
from coordlab.simulation.with_models import Run
from coordlab.texts.prompts import prompt_writer
from coordlab.texts.study import Study

_FEWEST_SECONDS = 120  # a local server may first have to load the model
_CHAT_LINE = "This line stands for what a member writes."


def try_models(designs: Iterable[Design], study: Study) -> dict[str, str]:
    """For each model, by its name, what went wrong. The text is empty if nothing did.

    A model is asked one question of each kind. That is the one with the longest prompt, usually
    from the last round, so a context that is too short is found before the session.
    """
    write = prompt_writer(study)
    longest: dict[LanguageModel, dict[str, tuple[int, Question]]] = {}
    for design in designs:
        for question in _last_questions(design):
            prompt = write(question)
            kind, length = json.dumps(prompt.fields), len(prompt.instructions + prompt.pages)
            for model in _models_in(design):
                so_far = longest.setdefault(model, {})
                is_asked = question.stage != CHAT or model.chat_turns
                if is_asked and length > so_far.get(kind, (0, None))[0]:
                    so_far[kind] = length, question

    def problem(model: LanguageModel) -> str:
        try:
            server = ModelServer()
            for _, question in sorted(longest[model].values(), key=lambda found: found[0]):
                seconds = max(question.design.decision_seconds, _FEWEST_SECONDS)
                design = question.design.with_changes({"decision_seconds": seconds})
                timed = question._replace(design=design, deadline=time.monotonic() + seconds)
                ModelPolicy(model, server, CallLog(), write).answer(timed)
        except (InputError, LearnerError) as failure:
            return str(failure).replace(model.label, "It", 1)
        return ""

    return {model.label: problem(model) for model in longest}


def _models_in(design: Design) -> Iterator[LanguageModel]:
    for name in models_named_in(design):
        if isinstance(model := resolve_learner(name, design), LanguageModel):
            yield model


def _last_questions(design: Design) -> list[Question]:
    """The quiz, and the last question of each stage of each block, in a session of random moves."""
    everyone = list(range(1, design.participants + 1))
    board = Board(design, Schedule(design, design.seed or 1), [], everyone)
    last: dict[tuple[int, str], Question] = {}
    seats: dict[int, Policy] = {number: _Noting(board, number, last) for number in everyone}
    with suppress(RoundError):  # the questions up to a formula's failure will do
        for _ in Run(board, seats).play():
            pass
    quiz = [first._replace(stage=QUIZ, turn=0) for first in list(last.values())[:1]]
    return [*quiz, *last.values()]


class _Noting(InstantPolicy):
    """Plays at random, and notes each question under its block and stage."""

    chat_turns = 1

    def __init__(self, board: Board, number: int, notes: dict[tuple[int, str], Question]) -> None:
        super().__init__(new_agent("random", board.design, board.seed, number))
        self._notes = notes

    def ask(self, question: Question) -> Future[Said]:
        self._notes[question.now.game.block, question.stage] = question
        if question.stage != CHAT:
            return super().ask(question)
        line: Future[Said] = Future()
        line.set_result(_CHAT_LINE)
        return line
