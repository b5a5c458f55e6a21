"""The experimenter's routes. oTree's admin report can show a page but cannot take a command."""

import hmac
from typing import TextIO

import otree.session
from otree import settings
from otree.common import AUTH_COOKIE_NAME, AUTH_COOKIE_VALUE
from otree.models import Session
from otree.templating import render
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import HTMLResponse, RedirectResponse, Response
from starlette.routing import Route

from coordlab.errors import InputError
from coordlab.lab.admin import exports, logins, orders, wording_export
from coordlab.lab.admin.downloads import Download
from coordlab.lab.admin.export_rows import write_csv
from coordlab.lab.admin.overview import Variables, overview
from coordlab.lab.setup import credentials
from coordlab.lab.storage.game_rows import GameRows
from coordlab.lab.storage.state import lab
from coordlab.lab.storage.stored import Stored
from coordlab.lab.web import earnings

# The links in the start-up message carry this key in place of the password.
KEY = credentials.derived("links", [settings.SECRET_KEY])


def overview_vars(stored: Stored) -> Variables:
    apps = [app.name for app in stored.layout.apps]
    links = {number: _seat_link(code) for code, number in stored.numbers.items()}
    return overview(stored.live, earnings.accounts(stored), apps, links, stored.currency)


def _seat_link(participant_code: str) -> str:
    return f"/InitializeParticipant/{participant_code}"


class Control(logins.LoggedIn):
    def get(self, request: Request, code: str) -> Response:
        return render("lab/overview.html", overview_vars(lab.store.opened(code)))

    def post(self, request: Request, code: str) -> Response:
        """With `ask`, return the command's question and do nothing else.

        The page then sends that question back as `confirmed`. If the seat has changed hands in
        the meantime, the question is a different one, and the command is refused.
        """
        stored = lab.store.opened(code)
        form = {name: str(value) for name, value in self.get_post_data().items()}
        try:
            order = orders.read(stored, form)
            if form.get("ask"):
                return Response(order.question, media_type="text/plain")
            if order.names_a_person and form.get("confirmed", order.question) != order.question:
                raise InputError("The situation has just changed, so nothing was done. Try again.")
            order.carry_out()
        except InputError as error:
            return Response(str(error), 400, media_type="text/plain")
        lab.advance(stored)
        return self.redirect("AdminReport", code=code)


def _game(stored: Stored, request: Request) -> GameRows:
    """Return the game that `?app=` names, or else the first game."""
    games = {game.app.__name__: game for game in stored.games}
    if (name := request.query_params.get("app", next(iter(games)))) not in games:
        raise HTTPException(404, "The session has no such game.")
    return games[name]


class Handout(logins.LoggedIn):
    def get(self, request: Request, code: str) -> Response:
        stored = lab.store.opened(code)
        game = _game(stored, request)
        arms = {str(setup.arm + 1): setup for setup in game.setups}
        if not (setup := arms.get(request.query_params.get("arm", "1"))):
            raise HTTPException(404, "The session has no such treatment.")
        return HTMLResponse(wording_export.printed(stored, game, setup))


class WordingArchive(logins.LoggedIn):
    def get(self, request: Request, code: str) -> Response:
        archive = wording_export.archive(lab.store.opened(code))
        headers = {"Content-Disposition": f'attachment; filename="wording-{code}.zip"'}
        return Response(archive, headers=headers, media_type="application/zip")


class Export(logins.LoggedIn):
    def get(self, request: Request, code: str, name: str) -> Response:
        if name not in exports.EXPORTS:
            raise HTTPException(404)
        export, app = exports.EXPORTS[name], _game(lab.store.opened(code), request).app

        def write(file: TextIO) -> None:
            stored = Stored(Session.objects_get(code=code), lab.clock)
            (game,) = (game for game in stored.games if game.app is app)
            write_csv(file, exports.table(export, lambda: export(stored, game)))

        return Download.csv(write, f"{name}-{code}", for_excel=True)


def _has_key(request: Request) -> bool:
    return hmac.compare_digest(request.query_params.get("key", "").encode(), KEY.encode())


async def enter(request: Request) -> Response:
    if _has_key(request):
        request.session[AUTH_COOKIE_NAME] = AUTH_COOKIE_VALUE
    return RedirectResponse("/demo" if _has_key(request) else "/login", 302)


async def try_game(request: Request) -> Response:
    """Create a demo session, and go to its first seat."""
    name = request.path_params["config"]
    if not _has_key(request) or name not in otree.session.SESSION_CONFIGS_DICT:
        return RedirectResponse("/login", 302)
    session = otree.session.create_session(name, is_demo=True)
    return RedirectResponse(_seat_link(session.get_participants()[0].code), 302)


ROUTES = [
    Route("/enter", enter),
    Route("/try/{config}", try_game),
    Route("/lab/{code}", Control),
    Route("/lab/{code}/handout", Handout),
    Route("/lab/{code}/wording.zip", WordingArchive),
    Route("/lab/{code}/{name}.csv", Export),
]
