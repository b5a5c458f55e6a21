"""The outermost middleware. It does all that can be done before a request takes oTree's lock."""

import math
from contextlib import nullcontext
from functools import partial

from otree.common2 import static_files_app
from otree.database import session_scope
from otree.middleware import lock2
from otree.models import Participant
from otree.views.cbv import validate_rest_key
from starlette.requests import Request
from starlette.responses import PlainTextResponse
from starlette.routing import Match
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from coordlab.lab.storage import lookups
from coordlab.lab.storage.state import ARRIVED_AT, lab
from coordlab.lab.web import navigation
from coordlab.lab.web.paging import GamePage

_SMALL_FORM_BYTES = 1_000_000
_LARGE_FORM_BYTES = 100_000_000  # for a study's own fields, such as a drawing or a recording
_CACHED = ("/static/coordlab/", "/static/otree/", "/static/bootstrap5/")


class Front:
    def __init__(self, app: ASGIApp, is_devserver: bool) -> None:
        self.app, self.is_devserver = app, is_devserver

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "websocket":
            await self.app(scope, partial(_message_or_goodbye, receive), send)
        elif scope["type"] != "http":
            await self.app(scope, receive, send)
        elif scope["path"].startswith("/static/"):
            await self._static(scope, receive, send)
        elif scope["path"].rstrip("/") == "/SaveDB" and not self._from_reloader(scope):
            await PlainTextResponse("Forbidden", 403)(scope, receive, send)
        else:
            await self._once_arrived(scope, receive, send)
            lab.woken.set()

    def _from_reloader(self, scope: Scope) -> bool:
        """Before a restart, devserver asks /SaveDB for the server's process ID, without a login."""
        return self.is_devserver and scope["client"][0] == "127.0.0.1"

    async def _static(self, scope: Scope, receive: Receive, send: Send) -> None:
        """Files need no database. Browsers may keep ours and oTree's, but not the study's own."""

        async def send_cacheable(message: Message) -> None:
            if message["type"] == "http.response.start" and scope["path"].startswith(_CACHED):
                lifetime = b"no-cache" if self.is_devserver else b"max-age=600"
                message["headers"] = [*message["headers"], (b"cache-control", lifetime)]
            await send(message)

        inner = {**scope, "path": scope["path"].removeprefix("/static")}
        await static_files_app(inner, receive, send_cacheable)

    async def _once_arrived(self, scope: Scope, receive: Receive, send: Send) -> None:
        """oTree reads a form under its lock, so one stalled upload would stop every session."""
        body, message = bytearray(), {"more_body": True}
        limit: float | None = None  # looked up only for a large form
        while message.get("more_body"):
            message = dict(await receive())
            if message["type"] == "http.disconnect":
                return
            body += message.get("body", b"")  # type: ignore[arg-type]
            if len(body) > _SMALL_FORM_BYTES:
                limit = limit or await _size_limit(scope)
                if len(body) > limit:
                    refusal = f"The form is too large. The limit is {limit / 1e6:.0f} MB."
                    await PlainTextResponse(refusal, 413)(scope, receive, send)
                    return
        unread = [{"type": "http.request", "body": bytes(body)}]

        async def receive_again() -> Message:
            return unread.pop() if unread else await receive()

        # A form counts from when it arrived, however long it then waits for the lock.
        scope[ARRIVED_AT] = lab.clock()
        is_answer = scope["method"] == "POST" and scope["path"].startswith("/p/")
        with lab.reading_form(scope[ARRIVED_AT]) if is_answer else nullcontext():
            await self.app(scope, receive_again, send)


async def _message_or_goodbye(receive: Receive) -> Message:
    """A page that vanishes while its socket closes would put a traceback in the log."""
    try:
        return await receive()
    except OSError:
        return {"type": "websocket.disconnect", "code": 1006}


async def _size_limit(scope: Scope) -> float:
    """A large body needs the REST key, or a participant's page with the study's own fields."""
    if scope["path"].startswith("/api/") and not validate_rest_key(Request(scope)):
        return math.inf
    matches = (route.matches(scope) for route in scope["app"].routes)
    found: Scope = next((found for match, found in matches if match is Match.FULL), {})
    if not (code := found.get("path_params", {}).get("participant_code")):
        return _SMALL_FORM_BYTES
    async with lock2:
        with session_scope():
            if not (participant := lookups.find(Participant, code=code)):
                return _SMALL_FORM_BYTES
            if not navigation.stored_of(participant):
                return math.inf  # as in plain oTree
    page = found["endpoint"]
    return _SMALL_FORM_BYTES if _has_only_our_fields(page) else _LARGE_FORM_BYTES


def _has_only_our_fields(page: type) -> bool:
    if not issubclass(page, GamePage) or hasattr(page, "get_form_fields"):
        return False
    return set(page.form_fields) <= {"message", "belief", "action"}
