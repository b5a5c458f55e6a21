"""Logins that end at logout. A copy of oTree's own cookie would stay valid after that."""

import secrets
from collections.abc import Iterable, Mapping

import itsdangerous  # type: ignore[import-untyped]
from otree.common import AUTH_COOKIE_NAME, AUTH_COOKIE_VALUE
from otree.database import engine
from otree.views import admin
from otree.views.cbv import AdminView
from sqlalchemy import Column, MetaData, String, Table
from starlette.middleware.sessions import SessionMiddleware
from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import BaseRoute, Match, WebSocketRoute
from starlette.types import ASGIApp, Message, Receive, Scope, Send
from starlette.websockets import WebSocket

from coordlab.lab.otree_compat.rows import transaction
from coordlab.lab.otree_compat.views import COOKIE_SECRET, requires_login

_TOKEN = "login"
# Tokens are in the database, so that the experimenter stays logged in through a restart.
_TABLE = Table("coordlab_login", MetaData(), Column("token", String, primary_key=True))


def is_in(cookie: Mapping[str, object]) -> bool:
    return cookie.get(AUTH_COOKIE_NAME) == AUTH_COOKIE_VALUE


class LoggedIn(AdminView):
    """The base class of our pages for the experimenter."""

    def intercept_dispatch(self, **path: str) -> Response | None:
        return None if is_in(self.request.session) else self.redirect("Login")


class Cookies(SessionMiddleware):
    """Ignores another program's cookie of the same name, on which Starlette would fail."""

    def __init__(self, app: ASGIApp) -> None:
        super().__init__(app, COOKIE_SECRET)
        self.signer = _Signer(COOKIE_SECRET)


class _Signer(itsdangerous.TimestampSigner):
    def unsign(self, value: bytes, max_age: int) -> bytes:
        try:
            return super().unsign(value, max_age)
        except itsdangerous.BadSignature as error:
            raise itsdangerous.BadTimeSignature(str(error)) from None  # Starlette expects only this


class Logins:
    """Middleware that gives each login a token, and accepts only tokens that are still valid."""

    def __init__(self, app: ASGIApp, routes: Iterable[BaseRoute]) -> None:
        _TABLE.create(engine, checkfirst=True)
        self.app = app
        self._tokens = {token for (token,) in engine.execute(_TABLE.select()).fetchall()}
        self._admin_sockets = [
            route
            for route in routes
            if isinstance(route, WebSocketRoute) and requires_login(route.endpoint)
        ]

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        cookie = scope.get("session", {})
        if cookie.get(_TOKEN) not in self._tokens:
            cookie.pop(AUTH_COOKIE_NAME, None)
        if scope["type"] == "http":
            await self._follow_request(scope, receive, send)
        elif any(route.matches(scope)[0] is Match.FULL for route in self._admin_sockets):
            await self._guard_socket(scope, receive, send)
        else:
            await self.app(scope, receive, send)

    async def _follow_request(self, scope: Scope, receive: Receive, send: Send) -> None:
        cookie = scope["session"]
        was_in = is_in(cookie)

        async def noting_changes(message: Message) -> None:
            if message["type"] == "http.response.start" and is_in(cookie) != was_in:
                if was_in:
                    self._tokens.discard(token := cookie.pop(_TOKEN))
                    transaction().execute(_TABLE.delete().where(_TABLE.c.token == token))
                else:
                    cookie[_TOKEN] = token = secrets.token_urlsafe()
                    transaction().execute(_TABLE.insert(), {"token": token})
                    self._tokens.add(token)
            await send(message)

        await self.app(scope, receive, noting_changes)

    async def _guard_socket(self, scope: Scope, receive: Receive, send: Send) -> None:
        """oTree closes a stranger's socket, but still acts on messages that it has received."""
        if not is_in(scope["session"]):
            return await WebSocket(scope, receive, send).close(1008)
        token = scope["session"][_TOKEN]

        async def receive_until_logout() -> Message:
            message = await receive()
            return message if token in self._tokens else {"type": "websocket.disconnect"}

        async def send_until_logout(message: Message) -> None:
            if token in self._tokens:
                await send(message)

        return await self.app(scope, receive_until_logout, send_until_logout)


class Logout(admin.Logout):
    def get(self, request: Request) -> Response:
        """oTree's page fails for someone who is not logged in."""
        request.session.setdefault(AUTH_COOKIE_NAME, "")
        return super().get(request)
