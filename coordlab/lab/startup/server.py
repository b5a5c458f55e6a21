"""Readies oTree's web server: checks, extra routes, closed gaps, and the start-up message."""

import json
import logging
import sys
from typing import Any

import otree.views.admin
from otree import settings
from otree.asgi import app
from otree.database import session_scope
from otree.session import SESSION_CONFIGS_DICT
from otree.views import rest
from starlette.responses import JSONResponse, Response
from starlette.routing import WebSocketRoute
from uvicorn.main import Server

from coordlab.lab.admin import downloads, logins
from coordlab.lab.admin import routes as admin
from coordlab.lab.admin import session_forms as admin_forms
from coordlab.lab.otree_compat.reach import Original, replace, wrap
from coordlab.lab.settings import SECRETS
from coordlab.lab.setup import credentials
from coordlab.lab.startup import bad_requests
from coordlab.lab.storage import database, session_rows, turns
from coordlab.lab.storage.state import lab
from coordlab.lab.web import chat_lines, earnings, way_out
from coordlab.lab.web.front import Front
from coordlab.lab.web.ticker import Ticker


def prepare(address: str, port: int, is_devserver: bool) -> None:
    if problems := database.problems():
        sys.exit("\n".join(problems))
    if not database.claim():
        sys.exit("Another server is using this database. Stop it, or go on with that one.")
    with session_scope():
        session_rows.delete_incomplete()
    install(is_devserver)
    if "--is-reload" not in sys.argv:
        host = "localhost" if address in ("127.0.0.1", "0.0.0.0") else address
        print(_welcome(f"http://{host}:{port}", is_devserver), flush=True)


def install(is_devserver: bool) -> None:
    for part in (turns, logins, bad_requests, admin_forms, downloads):
        part.install()
    wrap(otree.views.admin, "mk_participant_code_urls", _links_for_people_only)
    for view in (rest.RESTGetSessionInfo, rest.RESTGetSessionInfoLegacy):
        wrap(view, "inner_dispatch", _exact_money)
    wrap(Server, "shutdown", _hang_up_first)
    # A browser that goes on to the next page often does not wait for its socket's goodbye.
    sockets_log = logging.getLogger("websockets.server")
    sockets_log.addFilter(lambda record: record.msg != "closing handshake failed")
    ticker = Ticker()
    app.router.routes += [*admin.ROUTES, *chat_lines.ROUTES, *way_out.ROUTES]
    app.router.routes.append(WebSocketRoute("/seat/{code}", ticker.listen))
    app.router.on_startup += [turns.turns.start, ticker.start]
    replace(app, "middleware_stack", Front(app.middleware_stack, is_devserver))


async def _hang_up_first(original: Original, server: Server, **options: Any) -> None:
    """From Python 3.12, Ctrl-C would wait until every participant had closed their page."""
    for listener in server.servers:
        listener.close()
    for connection in list(server.server_state.connections):
        connection.shutdown()
    await original(server, **options)


def _links_for_people_only(original: Original, session: Any, request: Any) -> list[Any]:
    links = original(session, request)
    if not (stored := lab.store.find(session.code)):
        return links
    return links[: len(links) - stored.live.design.agent_seats]


def _exact_money(original: Original, view: Any, request: Any) -> Response:
    """oTree would convert `participant.payoff`, which may hold money as whole points."""
    response = original(view, request)
    if response.status_code != 200 or not (stored := lab.store.find(request.path_params["code"])):
        return response
    session = json.loads(response.body)
    bonuses = {owed.seat: float(owed.bonus) for owed in earnings.accounts(stored)}
    for person in session["participants"]:
        person["payoff_in_real_world_currency"] = bonuses.get(person["id_in_session"], 0.0)
    return JSONResponse(session)


def _welcome(url: str, is_devserver: bool) -> str:
    """Secrets from the environment are not repeated into a server's log."""
    lines = []
    if is_devserver or SECRETS[credentials.PASSWORD].from_file:
        for name, config in SESSION_CONFIGS_DICT.items():
            if config.get("agent_seats") == config["num_demo_participants"] - 1:
                lines += [f"{config['display_name']}:", f"  {url}/try/{name}?key={admin.KEY}"]
        lines += ["Run sessions (logs you in):", f"  {url}/enter?key={admin.KEY}", ""]
    for label, name in (("Password", credentials.PASSWORD), ("REST key", credentials.REST_KEY)):
        shown = SECRETS[name].value if SECRETS[name].from_file else f"as set in {name}"
        lines.append(f"{label}: {shown}")
    lines.insert(-2, f"Login: {settings.ADMIN_USERNAME} at {url}/login")
    return "\n".join([*lines, f"Data: {database.name()}", ""])
