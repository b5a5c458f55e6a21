"""Readies oTree's web server: checks, extra routes, closed gaps, and the start-up message."""

import logging
import sys
from typing import Any

import otree.middleware
import otree.views.admin
from otree import settings
from otree.asgi import app
from otree.channels import consumers
from otree.common import AUTH_COOKIE_NAME, AUTH_COOKIE_VALUE
from otree.session import SESSION_CONFIGS_DICT
from starlette.responses import Response
from starlette.routing import WebSocketRoute
from starlette.websockets import WebSocket
from uvicorn.main import Server

from coordlab.lab import credentials
from coordlab.lab.internals import admin, database, way_out
from coordlab.lab.internals.front import Front
from coordlab.lab.internals.reach import Original, replace, wrap
from coordlab.lab.internals.state import lab
from coordlab.lab.internals.ticker import Ticker


def prepare(address: str, port: int, is_devserver: bool) -> None:
    if problems := database.problems():
        sys.exit("\n".join(problems))
    if not database.claim():
        sys.exit("Another server is using this database. Stop it, or go on with that one.")
    install(is_devserver)
    if "--is-reload" not in sys.argv:
        host = "localhost" if address in ("127.0.0.1", "0.0.0.0") else address
        print(_welcome(f"http://{host}:{port}", is_devserver), flush=True)


def install(is_devserver: bool) -> None:
    # All requests share one database connection. One that ran outside the global lock, as exports
    # and session creation do, could roll back a participant's decision.
    replace(otree.middleware, "PATHS_WITHOUT_LOCK", set())
    replace(consumers.BaseCreateSession, "lock", otree.middleware.lock2)
    wrap(consumers._OTreeAsyncJsonWebsocketConsumer, "dispatch", _logged_in_sockets_only)
    for creator in (consumers.WSCreateSession, consumers.WSCreateDemoSession):
        wrap(creator, "send_response_to_browser", _no_traceback_for_a_bad_design)
    wrap(consumers.WSDeleteSessions, "post_receive_json", _forget_deleted)
    wrap(otree.views.admin.SessionEditProperties, "form_valid", _follow_fee)
    wrap(otree.views.admin, "mk_participant_code_urls", _links_for_people_only)
    wrap(Server, "shutdown", _hang_up_first)
    # A browser that goes on to the next page often does not wait for its socket's goodbye.
    sockets_log = logging.getLogger("websockets.server")
    sockets_log.addFilter(lambda record: record.msg != "closing handshake failed")
    ticker = Ticker()
    app.router.routes += [*admin.ROUTES, *way_out.ROUTES]
    app.router.routes.append(WebSocketRoute("/seat/{code}", ticker.listen))
    app.router.on_startup.append(ticker.start)
    replace(app, "middleware_stack", Front(app.middleware_stack, is_devserver))


async def _logged_in_sockets_only(original: Original, consumer: Any) -> None:
    """oTree closes a stranger's socket, but still acts on messages that have already arrived."""
    logged_in = consumer.scope["session"].get(AUTH_COOKIE_NAME) == AUTH_COOKIE_VALUE
    if consumer._requires_login and not logged_in:
        await WebSocket(consumer.scope, consumer.receive, consumer.send).close(1008)
    else:
        await original(consumer)


async def _no_traceback_for_a_bad_design(
    original: Original, consumer: Any, event: dict[str, str]
) -> None:
    if "CreateSessionInvalidArgs" in event.get("traceback", ""):
        event["traceback"] = " "  # the page shows no error unless it has one
    await original(consumer, event)


async def _hang_up_first(original: Original, server: Server, **options: Any) -> None:
    """From Python 3.12, Ctrl-C would wait until every participant had closed their page."""
    for listener in server.servers:
        listener.close()
    for connection in list(server.server_state.connections):
        connection.shutdown()
    await original(server, **options)


async def _forget_deleted(original: Original, consumer: Any, codes: list[str]) -> None:
    for code in codes:
        lab.store.forget(code)
    await original(consumer, codes)


def _follow_fee(original: Original, page: Any, form: Any) -> Response:
    response = original(page, form)
    if stored := lab.store.find(page.session.code):
        stored.follow_config(page.session)
        lab.store.save(stored)
    return response


def _links_for_people_only(original: Original, session: Any, request: Any) -> list[Any]:
    links = original(session, request)
    if not (stored := lab.store.find(session.code)):
        return links
    return links[: len(links) - stored.live.design.agent_seats]


def _welcome(url: str, is_devserver: bool) -> str:
    """Secrets from the environment are not repeated into a server's log."""
    lines = []
    if is_devserver or credentials.PASSWORD in credentials.from_file:
        for name, config in SESSION_CONFIGS_DICT.items():
            if config.get("agent_seats") == config["num_demo_participants"] - 1:
                lines += [f"{config['display_name']}:", f"  {url}/try/{name}?key={admin.KEY}"]
        lines += ["Run sessions (logs you in):", f"  {url}/enter?key={admin.KEY}", ""]
    secrets = credentials.load(create=False)
    for label, name in (("Password", credentials.PASSWORD), ("REST key", credentials.REST_KEY)):
        shown = secrets[name] if name in credentials.from_file else f"as set in {name}"
        lines.append(f"{label}: {shown}")
    lines.insert(-2, f"Login: {settings.ADMIN_USERNAME} at {url}/login")
    return "\n".join([*lines, f"Data: {database.name()}", ""])
