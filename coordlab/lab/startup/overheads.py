"""Cuts work that every request would otherwise do, in the server and under `otree test`."""

import asyncio
import gc
from functools import cache, partial
from typing import Any

import otree.forms.forms
import otree.i18n
import otree.views.abstract
from otree.bots.bot import ParticipantBot
from otree.database import engine
from sqlalchemy.dialects.postgresql.psycopg2 import EXECUTEMANY_VALUES
from starlette.concurrency import run_in_threadpool
from starlette.middleware.base import BaseHTTPMiddleware
from starlette.requests import Request
from starlette.responses import Response
from starlette.types import Message, Receive, Scope, Send

from coordlab.lab.otree_compat.reach import Original, replace, wrap
from coordlab.lab.storage.models import LabPlayer
from coordlab.lab.storage.state import lab
from coordlab.lab.web.paging import GamePage

# New objects between two searches for garbage. At Python's 700 there are several in each request.
_GARBAGE_THRESHOLD = 20_000


def install() -> None:
    replace(BaseHTTPMiddleware, "call_next", _whole_response)
    wrap(ParticipantBot, "load_client", _without_proxies)
    replace(otree.views.abstract, "run_in_threadpool", _in_a_thread_if_serving)
    wrap(otree.forms.forms, "model_form", partial(_form_class, {}))
    # It would search the disk for its catalogue at each call.
    wrap(otree.i18n, "core_gettext", cache(lambda original, text: original(text)))
    gc.set_threshold(_GARBAGE_THRESHOLD)
    if engine.driver == "psycopg2":
        # Seating a session writes thousands of rows, which would each be a trip to the database.
        replace(engine.dialect, "executemany_mode", EXECUTEMANY_VALUES)
        replace(engine.dialect, "supports_sane_multi_rowcount", False)


class _Recorded(Response):
    def __init__(self, messages: list[Message], failure: Exception | None) -> None:
        self.messages, self.failure, self.status_code = messages, failure, messages[0]["status"]

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        for message in self.messages:
            await send(message)
        if self.failure:  # its error page has been sent, and the server is yet to log it
            raise self.failure


async def _whole_response(middleware: BaseHTTPMiddleware, request: Request) -> Response:
    """Starlette would stream each page through a queue and three tasks, in each of two layers."""
    messages: list[Message] = []

    async def record(message: Message) -> None:
        messages.append(message)

    try:
        # In a task of its own, so that it cannot swap the outer layer's database session.
        await asyncio.ensure_future(middleware.app(request.scope, request.receive, record))
    except Exception as failure:
        if not messages:
            raise
        return _Recorded(messages, failure)
    return _Recorded(messages, None)


def _form_class(
    built: dict[tuple[Any, ...], type], original: Original, model: type, obj: Any, only: list[str]
) -> Any:
    """oTree builds it for each request, though only a function such as `guess_max` changes it."""
    app = obj.get_user_defined_target()
    varies = any(hasattr(app, f"{name}_{of}") for name in only for of in ("choices", "min", "max"))
    if varies or not isinstance(obj, LabPlayer):
        return original(model, obj, only)
    if (model, *only) not in built:
        built[model, *only] = original(model, obj, only)
    return built[model, *only]


async def _in_a_thread_if_serving(work: Any, *arguments: Any) -> Any:
    """Among bots nothing else is waiting, and a game's page starts no event loop of its own."""
    if not lab.ticking and isinstance(getattr(work, "__self__", None), GamePage):
        return work(*arguments)
    return await run_in_threadpool(work, *arguments)


def _without_proxies(original: Original, bot: Any) -> None:
    """A bot's requests never leave the process, yet each would search the environment for one."""
    original(bot)
    bot._client.trust_env = False
