"""A language model in a seat: its prompts, its attempts, and which replies count."""

import json
import time
from collections.abc import Callable, Sequence
from concurrent.futures import Future
from dataclasses import replace
from pathlib import Path
from statistics import fmean
from typing import Any, NamedTuple

from agents import Learner, LearnerError
from agents.games import LEADER
from agents.language_model import LanguageModel
from coordlab.design import Design
from coordlab.errors import InputError
from coordlab.inputs.text_files import read_text
from coordlab.play.schedule import Schedule
from coordlab.policies.model_calls import CallLog, ModelCall
from coordlab.policies.model_server import ModelServer, ServerError
from coordlab.policies.policy import CHAT, QUIZ, Question, in_background

ATTEMPTS = 4
LONGEST_PERSONA = 20_000
_FIRST_PAUSE = 0.5  # seconds after a server's failure, doubling
_SHARE_OF_TIME = 2 / 3  # of decision_seconds for one attempt, which leaves room for another
_TRIAL_SECONDS = 60

Message = dict[str, str]


class Prompt(NamedTuple):
    """A question in the words of the participants' pages."""

    instructions: str
    pages: str
    fields: dict[str, dict[str, Any]]  # the JSON schema of each key of the reply
    reminder: str  # follows a reply that will not do
    actions: dict[str, float]  # by their words, where they have any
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
        self.quiz: Future[Any] | None = None

    def ask(self, question: Question) -> Future[Any]:
        """The quiz goes beside the first question."""
        answer = in_background(self._answer, question)
        self.quiz = self.quiz or in_background(self._answer, question._replace(stage=QUIZ, turn=0))
        return answer

    def _answer(self, question: Question) -> Any:
        prompt = self._write(question)
        opening = "\n\n".join(filter(None, [persona_of(self._learner), prompt.instructions]))
        messages = [_message("system", opening), _message("user", prompt.pages)]
        game = question.now.game
        when = (0, 0) if question.stage == QUIZ else (game.block, game.round)
        seat = question.run, question.seed, question.participant
        place = *seat, *when, question.stage, question.turn
        key = self._log.question([*place, self._learner.label], _json(messages))
        if key not in self._log.answers:
            self._server.require()
            blank = ModelCall(*place, self._learner.label, key, 0, "")
            self._server.allowance -= 1
            if self._server.allowance < 0:
                raise LearnerError("the ceiling of calls is reached. Raise it with --max-calls.")
            with self._server.slots:
                self._attempt(question, prompt, messages, blank)
        value, *_ = json.loads(self._log.answers[key]).values()
        return value if question.stage == CHAT else prompt.actions.get(value, value)

    def _attempt(
        self, question: Question, prompt: Prompt, messages: list[Message], blank: ModelCall
    ) -> None:
        """Until the log has an answer."""
        cause, limit = "its turn at the server never came", question.design.decision_seconds
        for attempt in range(1, ATTEMPTS + 1):
            began = time.monotonic()
            if self._server.closed or began >= question.deadline:
                break
            call, pause = replace(blank, attempt=attempt, prompt=_json(messages)), 0.0
            seconds = min(_SHARE_OF_TIME * limit, question.deadline - began)
            try:
                call = self._call(call, prompt, messages, seconds)
                messages = [*messages, _message("assistant", call.reply or "-")]
                messages.append(_message("user", prompt.reminder))
            except ServerError as error:
                call = replace(call, error=str(error))
                pause = max(error.wait, _FIRST_PAUSE * 2 ** (attempt - 1))
                pause = float("inf") if error.lasting else pause
            if call.answer and time.monotonic() > question.deadline:
                call = replace(call, answer="", error="the reply came too late")
            self._log.keep(replace(call, seconds=round(time.monotonic() - began, 3)))
            if call.answer:
                return
            cause = f"{call.error}, at attempt {attempt}"
            if attempt == ATTEMPTS or pause > min(limit, question.deadline - time.monotonic()):
                break
            time.sleep(pause)
        raise LearnerError(f"{self._learner.label} gave no {question.stage}: {cause}.")

    def _call(
        self, call: ModelCall, prompt: Prompt, messages: list[Message], seconds: float
    ) -> ModelCall:
        schema = schema_of(prompt.fields)
        reply = self._server.complete(seconds, **request(self._learner, messages, schema))
        call = replace(
            call,
            reply=reply.text,
            model=reply.model,
            prompt_tokens=reply.prompt_tokens,
            completion_tokens=reply.completion_tokens,
        )
        if reply.refused:
            return replace(call, error="the model refused")
        try:
            answer = accepted(reply.text, schema)
        except ValueError as fault:
            return replace(call, error=str(fault))
        if prompt.quiz:
            given = zip(prompt.quiz, answer.values(), strict=True)
            call = replace(call, quiz_score=fmean(is_right(value) for is_right, value in given))
        return replace(call, answer=json.dumps(answer))


def calls_needed(design: Design, learners: Sequence[Learner], seed: int, run: int) -> int:
    """At most, without retries: a quiz for each model, and each stage of each round."""
    models = [learner for learner in learners if isinstance(learner, LanguageModel)]
    calls = len(models)
    for period in Schedule(design, seed, run).periods if models else ():
        game = period.block.game
        senders = design.participants // (game.players if game.messages == LEADER else 1)
        per_stage = {
            CHAT: sum(model.chat_turns for model in models),
            "message": min(len(models), senders),
        }
        calls += sum(per_stage.get(stage, len(models)) for stage in period.stages)
    return calls


def try_server(learner: LanguageModel) -> str:
    """What went wrong with one small call, if anything."""
    schema = schema_of({"action": {"type": "integer", "enum": [1, 2]}})
    messages = [_message("user", 'Reply with {"action": 1} or {"action": 2}, and nothing else.')]
    try:
        server = ModelServer()
        server.require()
        accepted(server.complete(_TRIAL_SECONDS, **request(learner, messages, schema)).text, schema)
    except (ServerError, ValueError) as failure:
        return str(failure)
    return ""


def schema_of(fields: dict[str, Any]) -> dict[str, Any]:
    return {
        "type": "object",
        "properties": fields,
        "required": list(fields),
        "additionalProperties": False,
    }


def request(
    learner: LanguageModel, messages: list[Message], schema: dict[str, Any]
) -> dict[str, Any]:
    form = {"name": "answer", "strict": True, "schema": schema}
    return {
        "model": learner.model,
        "temperature": learner.temperature,
        "messages": messages,
        "response_format": {"type": "json_schema", "json_schema": form},
    }


def accepted(reply: str, schema: dict[str, Any]) -> dict[str, Any]:
    """The schema's keys from a reply. Some servers ignore the schema, and let words surround it."""
    import jsonschema

    reply = reply.rpartition("</think>")[2]
    try:
        found = json.loads(reply[reply.index("{") : reply.rindex("}") + 1], parse_constant=str)
        answer = {key: found[key] for key in schema["properties"] if key in found}
        jsonschema.validate(answer, schema)
    except jsonschema.ValidationError as fault:
        raise ValueError(f"the answer is not allowed ({fault.message[-200:]})") from None
    except (ValueError, RecursionError):
        raise ValueError("the reply holds no JSON object") from None
    return answer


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


def _message(role: str, content: str) -> Message:
    return {"role": role, "content": content}


def _json(messages: list[Message]) -> str:
    return json.dumps(messages, ensure_ascii=False)
