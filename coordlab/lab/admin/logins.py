"""Logins that the server can end. oTree's cookie is the same for all, and outlives a logout."""

import secrets
from collections.abc import Mapping
from functools import partial
from typing import Any

import itsdangerous  # type: ignore[import-untyped]
import starlette.middleware.sessions
from otree.channels.consumers import _OTreeAsyncJsonWebsocketConsumer
from otree.common import AUTH_COOKIE_NAME, AUTH_COOKIE_VALUE
from otree.database import db, engine
from otree.patch import ExceptionMiddleware
from otree.views.admin import Logout
from sqlalchemy import Column, MetaData, String, Table
from starlette.requests import Request
from starlette.types import Message, Receive, Scope, Send
from starlette.websockets import WebSocket

from coordlab.lab.otree_compat.reach import Original, replace, wrap

_TOKEN = "login"
# In the database, so that the experimenter stays logged in through a restart.
_TABLE = Table("coordlab_login", MetaData(), Column("token", String, primary_key=True))


def install() -> None:
    _TABLE.create(engine, checkfirst=True)
    tokens = {token for (token,) in engine.execute(_TABLE.select()).fetchall()}
    # It is the layer just inside the one that reads and writes the cookie.
    wrap(ExceptionMiddleware, "__call__", partial(_follow_logins, tokens))
    wrap(_OTreeAsyncJsonWebsocketConsumer, "dispatch", partial(_only_while_logged_in, tokens))
    wrap(Logout, "get", _log_anyone_out)
    # Another program's cookie named "session" on this host would give a 500 on every page.
    replace(starlette.middleware.sessions, "BadTimeSignature", itsdangerous.BadSignature)


def is_in(cookie: Mapping[str, Any]) -> bool:
    return cookie.get(AUTH_COOKIE_NAME) == AUTH_COOKIE_VALUE


async def _follow_logins(
    tokens: set[str], original: Original, layer: Any, scope: Scope, receive: Receive, send: Send
) -> None:
    cookie = scope.get("session", {})
    if cookie.get(_TOKEN) not in tokens:
        cookie.pop(AUTH_COOKIE_NAME, None)
    was_in = is_in(cookie)

    async def noting_changes(message: Message) -> None:
        if message["type"] == "http.response.start" and is_in(cookie) != was_in:
            if was_in:
                tokens.discard(token := cookie.pop(_TOKEN))
                db._db.execute(_TABLE.delete().where(_TABLE.c.token == token))
            else:
                cookie[_TOKEN] = token = secrets.token_urlsafe()
                db._db.execute(_TABLE.insert(), {"token": token})
                tokens.add(token)
        await send(message)

    await original(layer, scope, receive, noting_changes)


async def _only_while_logged_in(tokens: set[str], original: Original, consumer: Any) -> None:
    """oTree closes a stranger's socket, but still acts on messages that have already arrived."""
    cookie, receive, send = consumer.scope["session"], consumer.receive, consumer.send
    if not consumer._requires_login:
        return await original(consumer)
    if not is_in(cookie):
        return await WebSocket(consumer.scope, receive, send).close(1008)

    async def receive_until_logout() -> Message:
        message = await receive()
        return message if cookie[_TOKEN] in tokens else {"type": "websocket.disconnect"}

    async def send_until_logout(message: Message) -> None:
        if cookie[_TOKEN] in tokens:
            await send(message)

    consumer.receive, consumer.send = receive_until_logout, send_until_logout
    return await original(consumer)


def _log_anyone_out(original: Original, view: Any, request: Request) -> Any:
    """oTree's page fails for someone who is not logged in."""
    request.session.setdefault(AUTH_COOKIE_NAME, "")
    return original(view, request)
