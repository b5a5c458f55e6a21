"""Keeps admin pages out of the browser's cache, so that Back shows nothing after a logout."""

from otree.common import AUTH_COOKIE_NAME
from starlette.datastructures import MutableHeaders
from starlette.types import ASGIApp, Message, Receive, Scope, Send


class NoCachingWhileLoggedIn:
    def __init__(self, app: ASGIApp) -> None:
        self.app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_uncached(message: Message) -> None:
            logged_in = AUTH_COOKIE_NAME in scope.get("session", ())
            if message["type"] == "http.response.start" and logged_in:
                MutableHeaders(scope=message)["cache-control"] = "no-store"
            await send(message)

        await self.app(scope, receive, send_uncached)
