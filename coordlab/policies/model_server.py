"""The chat-completions server that the researcher has named.

The `openai` package repeats a request after a rate limit, a server error or silence, and waits for
as long as the server asks.
"""

import logging
import math
import os
import sys
import threading
import time
from collections import defaultdict
from contextvars import ContextVar
from dataclasses import dataclass
from functools import cached_property
from importlib.util import find_spec
from typing import TYPE_CHECKING, Any

from coordlab.errors import InputError
from coordlab.policies.model_replies import Reply
from coordlab.policies.model_requests import Json, Omitted, Request
from coordlab.policies.prompt_length import PromptLengths

if TYPE_CHECKING:  # it is an optional dependency
    import openai
    from openai.types.chat import ChatCompletion

URL, KEY, PARALLEL = "OPENAI_BASE_URL", "OPENAI_API_KEY", "COORDLAB_LLM_PARALLEL"
_USUAL_PARALLEL, _MOST_PARALLEL = 10, 1000
_RETRIES = 3
# A simulation has no deadline, so it goes on trying when those retries have all met a rate limit.
_RATE_LIMIT_PAUSE, _LONGEST_RATE_LIMIT = 5, 3600  # seconds
_LONGEST_ERROR = 300
_BAD_REQUEST = (400, 422)


class ServerError(Exception):
    """The server gave no reply, for the reason given."""


class RequestRefused(ServerError):
    """The server does not accept the request as it is written."""


@dataclass
class _Call:
    seconds: float  # for each try
    deadline: float  # on time.monotonic()
    last_status: int | None = None


_this_threads_call: ContextVar[_Call] = ContextVar("call")


class ModelServer:
    def __init__(self) -> None:
        given = os.environ.get(PARALLEL, "").strip() or str(_USUAL_PARALLEL)
        if not given.isdecimal() or not 1 <= int(given) <= _MOST_PARALLEL:
            raise InputError(f"{PARALLEL} = {given} is not a number from 1 to {_MOST_PARALLEL}.")
        self.parallel = int(given)
        self.slots = threading.Semaphore(self.parallel)
        self.closed = threading.Event()  # set when a simulation fails, to stop further requests
        self.allowance = math.inf  # how many more questions may be asked
        # What has been learnt about each model, by its name.
        self.prompt_lengths: defaultdict[str, PromptLengths] = defaultdict(PromptLengths)
        self._omitted: dict[str, Omitted] = {}
        self._url, self._key = (os.environ.get(name, "").strip() for name in (URL, KEY))
        self._rate_limit_announced = False

    def require(self) -> None:
        """Raise `InputError` if no request could be sent."""
        if not (find_spec("openai") and find_spec("jsonschema")):
            raise InputError(
                "A language model needs two more packages. Run: pip install openai jsonschema"
            )
        if not self._url.startswith(("http://", "https://")):
            raise InputError(
                f"A language model needs a server, and there is no default. Set {URL} to its "
                "address, such as http://localhost:8080/v1."
            )

    def reply_to(self, request: Request, seconds: float, deadline: float) -> Reply:
        """Each try has `seconds`. A refused request is tried again in simpler ways."""
        _this_threads_call.set(_Call(seconds, deadline))
        model = request.learner.model
        omitted = self._omitted.get(model, Omitted.NOTHING)
        while True:
            try:
                completion = self._completion(request.body(omitted), deadline)
                break
            except RequestRefused as refusal:
                if (simpler := request.after_refusal(omitted, str(refusal))) is None:
                    raise
                omitted = simpler
        self._omitted[model] = self._omitted.get(model, Omitted.NOTHING) | omitted
        try:
            return self._reply(completion, request, omitted)
        except (AttributeError, LookupError, TypeError):
            raise ServerError("the server's answer is not a chat completion") from None

    def _completion(self, body: Json, deadline: float) -> "ChatCompletion":
        import openai

        given_up_at = time.monotonic() + _LONGEST_RATE_LIMIT
        while True:
            try:
                return self._client.chat.completions.create(**body)
            except openai.RateLimitError as error:
                # OpenAI gives the same status for an account with no credit, which no wait mends.
                will_pass = error.code != "insufficient_quota"
                if not (will_pass and time.monotonic() < given_up_at and deadline == math.inf):
                    raise self._explained(error) from None
                self._wait_for_rate_limit()
            except (openai.OpenAIError, ValueError) as error:
                raise self._explained(error) from None

    def _wait_for_rate_limit(self) -> None:
        if not self._rate_limit_announced:
            self._rate_limit_announced = True
            print("The model's server limits the rate of calls. Waiting for it.", file=sys.stderr)
        self.closed.wait(_RATE_LIMIT_PAUSE)

    def _explained(self, error: Exception) -> ServerError:
        import openai

        call = _this_threads_call.get()
        if isinstance(error, openai.APIStatusError):
            status = error.status_code
            # A refusal of the key often quotes a piece of the key.
            said = f"check {KEY}" if status == 401 else self._without_key(error.response.text)
            kind = RequestRefused if status in _BAD_REQUEST else ServerError
            return kind(f"the server answered {status} ({' '.join(said.split())[:_LONGEST_ERROR]})")
        if self.closed.is_set():
            return ServerError("the simulation was stopped")
        if time.monotonic() >= call.deadline and call.last_status:
            return ServerError(f"the server answered {call.last_status}, and then time ran out")
        if isinstance(error, openai.APITimeoutError) or time.monotonic() >= call.deadline:
            return ServerError(f"the server was silent for {call.seconds:.0f} seconds")
        if isinstance(error, openai.APIConnectionError):
            return ServerError(f"the server at {URL} cannot be reached")
        return ServerError("the server's answer is not a chat completion")

    def _reply(self, completion: "ChatCompletion", request: Request, omitted: Omitted) -> Reply:
        choice, usage = completion.choices[0], completion.usage
        content: str | list[Json] = choice.message.refusal or choice.message.content or ""
        if isinstance(content, list):  # Mistral's reasoning models list thoughts and text apart
            content = "".join(piece["text"] for piece in content if piece["type"] == "text")
        return Reply(
            request.messages(omitted),
            self._without_key(content),
            self._without_key(completion.model or request.learner.model),
            usage.prompt_tokens if usage else None,
            usage.completion_tokens if usage else None,
            refused=bool(choice.message.refusal) or choice.finish_reason == "content_filter",
            cut_off=choice.finish_reason in ("length", "model_length"),
        )

    @cached_property
    def _client(self) -> "openai.OpenAI":
        import openai

        for name in ("httpx", "httpx2", "openai"):  # they would log each request's address
            logging.getLogger(name).setLevel(logging.WARNING)
        return openai.OpenAI(
            base_url=self._url,
            api_key=self._key or "none",
            max_retries=_RETRIES,
            http_client=openai.DefaultHttpxClient(
                event_hooks={"request": [self._before_each_try], "response": [_note_status]}
            ),
        )

    def _before_each_try(self, http_request: Any) -> None:
        """The package's retries know no deadline, and would go on when the round is long over."""
        import openai

        call = _this_threads_call.get()
        seconds = min(call.seconds, call.deadline - time.monotonic())
        if seconds <= 0 or self.closed.is_set():
            raise openai.OpenAIError
        steps = ("connect", "write", "read", "pool")
        http_request.extensions["timeout"] = dict.fromkeys(steps, seconds)

    def _without_key(self, text: str) -> str:
        # A local server's key may be a placeholder such as "x", which any reply could hold.
        hidden = text.replace(self._key, "[key]") if len(self._key) >= 8 else text
        return hidden.replace("\0", "").encode(errors="replace").decode()


def _note_status(http_response: Any) -> None:
    _this_threads_call.get().last_status = http_response.status_code
