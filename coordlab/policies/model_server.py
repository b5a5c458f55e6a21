"""The chat-completions server that the researcher has named."""

import logging
import math
import os
import threading
from functools import cached_property
from importlib.util import find_spec
from typing import Any, NamedTuple

from coordlab.errors import InputError

URL, KEY, PARALLEL = "OPENAI_BASE_URL", "OPENAI_API_KEY", "COORDLAB_LLM_PARALLEL"
_USUAL_PARALLEL, _MOST_PARALLEL = 10, 1000
_LONGEST_ERROR = 300
_PASSING = (408, 409, 429)  # statuses below 500 that another attempt may get past


class Reply(NamedTuple):
    text: str
    model: str  # as the server names it
    prompt_tokens: int | None
    completion_tokens: int | None
    refused: bool = False


class ServerError(Exception):
    def __init__(self, cause: str, lasting: bool = False, wait: float = 0.0) -> None:
        """`wait` is how many seconds the server asked for."""
        super().__init__(cause)
        self.lasting, self.wait = lasting, wait


class ModelServer:
    def __init__(self) -> None:
        given = os.environ.get(PARALLEL, "").strip() or str(_USUAL_PARALLEL)
        if not given.isdecimal() or not 1 <= int(given) <= _MOST_PARALLEL:
            raise InputError(f"{PARALLEL} = {given} is no number from 1 to {_MOST_PARALLEL}.")
        self.parallel = int(given)
        self.slots = threading.Semaphore(self.parallel)
        self.closed = False  # once a simulation has failed, no further call is made
        self.allowance = math.inf  # how many more questions may be put
        self._url, self._key = (os.environ.get(name, "").strip() for name in (URL, KEY))

    def require(self) -> None:
        """Refuse, without sending anything, if no call could be made."""
        if not (find_spec("openai") and find_spec("jsonschema")):
            raise InputError("A language model needs more. Run: pip install openai jsonschema")
        if not self._url.startswith(("http://", "https://")):
            raise InputError(
                f"A language model needs a server, and there is no default. Set {URL} to its "
                "address, such as http://localhost:8080/v1."
            )

    def complete(self, seconds: float, **request: Any) -> Reply:
        """One attempt."""
        import openai

        try:
            done = self._client.chat.completions.create(timeout=seconds, **request)
            message, usage = done.choices[0].message, done.usage
            read, written = (
                (usage.prompt_tokens, usage.completion_tokens) if usage else (None, None)
            )
            text = self._without_key(message.refusal or message.content or "")
            model = self._without_key(done.model or request["model"])
            return Reply(text, model, read, written, refused=bool(message.refusal))
        except openai.APITimeoutError:
            raise ServerError(f"the server was silent for {seconds:.0f} seconds") from None
        except openai.APIConnectionError:
            raise ServerError(f"the server at {URL} cannot be reached") from None
        except openai.APIStatusError as error:
            status, wait = error.status_code, error.response.headers.get("retry-after", "")
            # A refusal of the key often quotes a part of it.
            said = f"check {KEY}" if status == 401 else self._without_key(error.response.text)
            raise ServerError(
                f"the server answered {status} ({' '.join(said.split())[:_LONGEST_ERROR]})",
                lasting=status < 500 and status not in _PASSING,
                wait=float(wait) if wait.isdecimal() else 0.0,
            ) from None
        except (openai.APIError, AttributeError, LookupError, TypeError, ValueError):
            raise ServerError("the server's answer is no chat completion") from None

    @cached_property
    def _client(self) -> Any:
        import openai

        for name in ("httpx", "httpx2"):  # they would log each request's address
            logging.getLogger(name).setLevel(logging.WARNING)
        return openai.OpenAI(base_url=self._url, api_key=self._key or "none", max_retries=0)

    def _without_key(self, text: str) -> str:
        # A local server's key may be a placeholder such as "x", which any reply could hold.
        hidden = text.replace(self._key, "[key]") if len(self._key) >= 8 else text
        return hidden.replace("\0", "").encode(errors="replace").decode()
