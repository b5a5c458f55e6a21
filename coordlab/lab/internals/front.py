"""What happens to a request before oTree takes its global lock for it."""

import re

from otree.common2 import static_files_app
from starlette.responses import PlainTextResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from coordlab.lab.internals import ticker

MAX_BODY_BYTES = 1_000_000


class Front:
    def __init__(self, app: ASGIApp, is_devserver: bool) -> None:
        self.app, self.is_devserver = app, is_devserver

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            await self.app(scope, receive, send)
        elif scope["path"].startswith("/static/"):
            await self._static(scope, receive, send)
        elif scope["path"].rstrip("/") == "/SaveDB" and not self._from_reloader(scope):
            await PlainTextResponse("Forbidden", 403)(scope, receive, send)
        else:
            await self._once_arrived(_with_prolific_label(scope), receive, send)
            ticker.wake()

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

        await self.app(scope, receive_again, send)


def _with_prolific_label(scope: Scope) -> Scope:
    """oTree keeps `participant_label` alone of a link's parameters."""
    if b"participant_label=" not in scope["query_string"]:
        query = re.sub(rb"(?i)\bPROLIFIC_PID=", b"participant_label=", scope["query_string"])
        scope["query_string"] = query
    return scope
