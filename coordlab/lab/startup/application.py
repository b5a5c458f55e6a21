"""The web application that the server runs: oTree's routes, with our views and middleware."""

import sys

import otree.asgi
from otree import settings
from otree.database import session_scope
from otree.errorpage import OTreeServerErrorMiddleware
from otree.patch import ExceptionMiddleware
from otree.session import SESSION_CONFIGS_DICT
from starlette.applications import Starlette
from starlette.routing import Router, WebSocketRoute
from starlette.types import ASGIApp

from coordlab.lab.admin import create_page, downloads, logins, previews, rest, session_forms
from coordlab.lab.admin import routes as admin
from coordlab.lab.admin.no_caching import NoCachingWhileLoggedIn
from coordlab.lab.otree_compat.views import with_views
from coordlab.lab.settings import SECRETS
from coordlab.lab.setup import credentials
from coordlab.lab.startup import bad_requests
from coordlab.lab.storage import database, session_rows
from coordlab.lab.web import calculating, chat_lines, door, way_out
from coordlab.lab.web.front import Front
from coordlab.lab.web.ticker import Ticker
from coordlab.lab.web.transactions import Transactions

# Each is a subclass of one of oTree's views, and answers at that view's address.
VIEWS = [*door.VIEWS, *session_forms.VIEWS, *downloads.VIEWS, *rest.VIEWS, logins.Logout]


class _Application(Starlette):
    router: Router

    def __init__(self, is_devserver: bool) -> None:
        self.is_devserver, ticker = is_devserver, Ticker()
        routes = with_views(otree.asgi.app.routes, VIEWS)
        routes += [
            *admin.ROUTES,
            *previews.ROUTES,
            *calculating.ROUTES,
            *chat_lines.ROUTES,
            *way_out.ROUTES,
        ]
        routes.append(WebSocketRoute("/seat/{code}", ticker.listen))
        super().__init__(settings.DEBUG, routes, on_startup=[ticker.start])

    def build_middleware_stack(self) -> ASGIApp:
        """A request passes through these layers from the last to the first."""
        app: ASGIApp = ExceptionMiddleware(self.router, bad_requests.HANDLERS, self.debug)
        app = logins.Logins(app, self.routes)
        app = logins.Cookies(app)
        app = OTreeServerErrorMiddleware(app, bad_requests.server_error, self.debug)
        app = Transactions(app, jobs=rest.JOBS)
        app = bad_requests.RequestCheck(app)
        app = NoCachingWhileLoggedIn(app)
        return Front(app, self.is_devserver)


def application(is_devserver: bool) -> Starlette:
    create_page.use_game_configs()
    return _Application(is_devserver)


def take_database() -> None:
    """Stop with a message unless this server can safely be the database's only one."""
    if problems := database.problems():
        sys.exit("\n".join(problems))
    if not database.claim():
        sys.exit("Another server is using this database. Stop it, or go on with that one.")
    with session_scope():
        session_rows.delete_incomplete()


def welcome(address: str, port: int, is_devserver: bool) -> str:
    """The start-up message. It leaves out secrets that come from environment variables."""
    url = f"http://{'localhost' if address in ('127.0.0.1', '0.0.0.0') else address}:{port}"
    lines = []
    if is_devserver or SECRETS[credentials.PASSWORD].from_file:
        for name, config in SESSION_CONFIGS_DICT.items():
            if config.get("agent_seats") == config["num_demo_participants"] - 1:
                lines += [f"{config['display_name']}:", f"  {url}/try/{name}?key={admin.KEY}"]
        lines += ["Run sessions (logs you in):", f"  {url}/enter?key={admin.KEY}", ""]
    lines.append(f"Login: {settings.ADMIN_USERNAME} at {url}/login")
    for label, name in (("Password", credentials.PASSWORD), ("REST key", credentials.REST_KEY)):
        shown = SECRETS[name].value if SECRETS[name].from_file else f"as set in {name}"
        lines.append(f"{label}: {shown}")
    return "\n".join([*lines, f"Data: {database.name()}", ""])
