"""A language model in a seat: how it is asked, and how often it may try."""

import json
import time
from collections import Counter
from collections.abc import Callable, Sequence
from concurrent.futures import Future
from dataclasses import dataclass, replace
from pathlib import Path
from statistics import fmean
from typing import NamedTuple

from agents import Learner, LearnerError
from agents.language_model import LanguageModel
from coordlab.design import Design
from coordlab.errors import InputError
from coordlab.inputs.text_files import read_text
from coordlab.play.schedule import Schedule
from coordlab.policies.model_calls import CallLog, ModelCall
from coordlab.policies.model_replies import NoAnswer, Reply, answer_in
from coordlab.policies.model_requests import Json, Message, Omitted, Request
from coordlab.policies.model_server import ModelServer, RequestRefused, ServerError
from coordlab.policies.policy import CHAT, QUIZ, Question, Said, in_background

ATTEMPTS = 4  # at a reply that can be used
LENGTH_TEST = "length_test"  # the stage of a call that only tests whether a prompt is read whole
LONGEST_PERSONA = 20_000
_SHARE_OF_TIME = 2 / 3  # of decision_seconds for one try, which leaves time for another
_LONGEST_QUOTED_REPLY = 300


class Prompt(NamedTuple):
    """A question in the words of the participants' pages."""

    instructions: str
    pages: str
    fields: dict[str, Json]  # the JSON schema of each key of the reply
    reminder: str  # follows a reply that cannot be used
    actions: dict[str, float]  # by their labels, where they have labels
    quiz: Sequence[Callable[[object], bool]]  # for each question, whether an answer is right


class ModelPolicy:
    def __init__(
        self,
        learner: LanguageModel,
        server: ModelServer,
        log: CallLog,
        write: Callable[[Question], Prompt],
    ) -> None:
        self._learner, self._server, self._log, self._write = learner, server, log, write
        self.chat_turns = learner.chat_turns
        self.quiz: Future[Said] | None = None

    def ask(self, question: Question) -> Future[Said]:
        """The model takes the quiz at the same time as its first question."""
        answer = in_background(self.answer, question)
        self.quiz = self.quiz or in_background(self.answer, question._replace(stage=QUIZ, turn=0))
        return answer

    def answer(self, question: Question) -> Said:
        """From the log if the question was answered before, and otherwise from the server."""
        prompt, label = self._write(question), self._learner.label
        if not prompt.fields:  # a wording may have no quiz
            return ""
        opening = "\n\n".join(filter(None, [persona_of(self._learner), prompt.instructions]))
        request = Request(self._learner, opening, prompt.pages, prompt.fields)
        game = question.now.game
        when = (0, 0) if question.stage == QUIZ else (game.block, game.round)
        seat = question.run, question.seed, question.participant
        place = *seat, *when, question.stage, question.turn
        key = self._log.question([*place, label], _as_json(request.messages()))
        if key not in self._log.answers:
            self._server.require()
            self._server.allowance -= 1
            if self._server.allowance < 0:
                raise LearnerError("the limit on calls is reached. Raise it with --max-calls.")
            blank = ModelCall(*place, label, key, attempt=0, prompt="")
            with self._server.slots:
                _Attempts(self._server, self._log, question, prompt, blank).make(request)
        value, *_ = json.loads(self._log.answers[key]).values()
        return value if question.stage == CHAT else prompt.actions.get(value, value)


@dataclass
class _Attempts:
    """The calls for one question. Each is kept in the log, whatever comes of it."""

    server: ModelServer
    log: CallLog
    question: Question
    prompt: Prompt
    blank: ModelCall  # what the records of these calls have in common

    def make(self, first: Request) -> None:
        """Returns when the log has an answer."""
        request, cause = first, "other calls kept the server busy until its time ran out"
        for attempt in range(1, ATTEMPTS + 1):
            if self.server.closed.is_set() or time.monotonic() >= self.question.deadline:
                break
            call, worth_repeating = self._attempt(request, attempt)
            self.log.keep(call)
            if call.answer:
                return
            cause = call.error if attempt == 1 else f"{call.error}, at attempt {attempt}"
            if not worth_repeating:
                break
            # It stays one message, since Ollama would drop an earlier one from a long conversation.
            quoted = json.dumps(call.reply[-_LONGEST_QUOTED_REPLY:], ensure_ascii=False)
            request = replace(first, pages=f"{first.pages}\n\n> {quoted}\n{self.prompt.reminder}")
        raise LearnerError(f"{first.learner.label} gave no {self.question.stage}: {cause}.")

    def _attempt(self, request: Request, number: int) -> tuple[ModelCall, bool]:
        """The record of one call, and whether another attempt could do better."""
        call = replace(self.blank, attempt=number, prompt=_as_json(request.messages()))
        began = time.monotonic()
        try:
            call, reply = self._send(request, call)
            lengths = self.server.prompt_lengths[request.learner.model]
            if lengths.was_cut(request, reply.prompt_tokens, self._count_tokens):
                return replace(call, error=_too_long(reply)), False
            answer = answer_in(reply, request.schema())
        except ServerError as error:  # the request has been repeated already, where that can help
            return replace(call, error=_advised(error, request), seconds=_since(began)), False
        except NoAnswer as fault:
            return replace(call, error=str(fault)), True
        if time.monotonic() > self.question.deadline:
            return replace(call, error="the reply came too late"), False
        if self.prompt.quiz:
            given = zip(self.prompt.quiz, answer.values(), strict=True)
            call = replace(call, quiz_score=fmean(is_right(value) for is_right, value in given))
        return replace(call, answer=json.dumps(answer)), False

    def _count_tokens(self, request: Request) -> int | None:
        try:
            call, reply = self._send(request, replace(self.blank, stage=LENGTH_TEST, attempt=1))
        except RequestRefused:  # a server that refuses long prompts does not shorten them
            return None
        self.log.keep(call)
        return reply.prompt_tokens

    def _send(self, request: Request, call: ModelCall) -> tuple[ModelCall, Reply]:
        began, seconds = time.monotonic(), _SHARE_OF_TIME * self.question.design.decision_seconds
        reply = self.server.reply_to(request, seconds, self.question.deadline)
        call = replace(
            call,
            prompt=_as_json(reply.messages),
            reply=reply.text,
            model=reply.model,
            prompt_tokens=reply.prompt_tokens,
            completion_tokens=reply.completion_tokens,
            seconds=_since(began),
        )
        return call, reply


def _too_long(reply: Reply) -> str:
    return (
        f"the prompt is too long for the server, which read only {reply.prompt_tokens:,} tokens "
        "of it. Give the model a longer context (for Ollama, set OLLAMA_CONTEXT_LENGTH)"
    )


def _advised(error: ServerError, request: Request) -> str:
    if "temperature" in str(error) and "temperature" in request.body(Omitted.NOTHING):
        return f"{error}. Leave temperature out of the agent's name"
    return str(error)


def _since(began: float) -> float:
    return round(time.monotonic() - began, 3)


def _as_json(messages: list[Message]) -> str:
    return json.dumps(messages, ensure_ascii=False)


def calls_needed(design: Design, learners: Sequence[Learner], seed: int, run: int) -> int:
    """The most calls that one run needs without retries: each model's quiz, and each stage."""
    models = [learner for learner in learners if isinstance(learner, LanguageModel)]
    calls = len(models)
    for period in Schedule(design, seed, run).periods if models else ():
        game, asked = period.block.game, Counter[str]()
        for step in game.structure.steps:
            asked[step.stage.name] += len(step.seats) * design.participants // game.players
        calls += sum(min(len(models), seats) for seats in asked.values())
        calls += sum(model.chat_turns for model in models) if CHAT in period.stages else 0
    return calls


def persona_of(learner: LanguageModel) -> str:
    if not learner.persona:
        return ""
    path = Path(learner.persona)
    if not path.is_file() or path.stat().st_size > LONGEST_PERSONA:
        raise InputError(
            f"agent: persona={path} must be a text file of at most {LONGEST_PERSONA:,} bytes, "
            f"looking from {Path.cwd()}."
        )
    return read_text(path).replace("\r\n", "\n").strip()
