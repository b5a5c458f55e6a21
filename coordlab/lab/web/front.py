"""What happens to a request before oTree takes its global lock for it."""

from contextlib import nullcontext
from functools import partial
from urllib.parse import parse_qsl, urlencode

from otree.common2 import static_files_app
from starlette.responses import PlainTextResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from coordlab.engine.roster import clean_label
from coordlab.lab.storage.state import ARRIVED_AT, lab

MAX_BODY_BYTES = 1_000_000
_LABELS = ("participant_label", "prolific_pid")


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
            await self._once_arrived(_with_one_label(scope), receive, send)
            lab.woken.set()

    def _from_reloader(self, scope: Scope) -> bool:
        """devserver asks itself for its process number there, with no login."""
        return self.is_devserver and scope["client"][0] == "127.0.0.1"

    async def _static(self, scope: Scope, receive: Receive, send: Send) -> None:
        """Styles and scripts need no database, and need not be fetched again for each page."""

        async def send_cacheable(message: Message) -> None:
            if message["type"] == "http.response.start":
                lifetime = b"no-cache" if self.is_devserver else b"max-age=600"
                message["headers"] = [*message["headers"], (b"cache-control", lifetime)]
            await send(message)

        inner = {**scope, "path": scope["path"].removeprefix("/static")}
        await static_files_app(inner, receive, send_cacheable)

    async def _once_arrived(self, scope: Scope, receive: Receive, send: Send) -> None:
        """oTree reads a form under its lock, so one stalled upload would stop every session."""
        body, message = bytearray(), {"more_body": True}
        while message.get("more_body"):
            message = dict(await receive())
            if message["type"] == "http.disconnect":
                return
            body += message.get("body", b"")  # type: ignore[arg-type]
            if len(body) > MAX_BODY_BYTES:
                await PlainTextResponse("The form is too large.", 413)(scope, receive, send)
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


def _with_one_label(scope: Scope) -> Scope:
    """oTree keeps `participant_label` alone of a link's parameters, and takes it as it is typed."""
    query = parse_qsl(scope["query_string"].decode("latin-1"), keep_blank_values=True)
    labels = [clean_label(text) for name in _LABELS for key, text in query if key.lower() == name]
    if labels:
        # A recruitment site's placeholder that was never filled in is nobody's ID.
        label = next((label for label in labels if label and "{{" not in label), "")
        rest = [(key, text) for key, text in query if key.lower() not in _LABELS]
        scope["query_string"] = urlencode([*rest, ("participant_label", label)]).encode()
    return scope
