"""The experimenter's routes. oTree's admin report can show a page but cannot take a command."""

import hmac
from collections.abc import Mapping
from typing import Any

import otree.session
from otree import settings
from otree.common import AUTH_COOKIE_NAME, AUTH_COOKIE_VALUE
from otree.models import Session
from otree.templating import render
from otree.views.cbv import AdminView
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import HTMLResponse, RedirectResponse, Response
from starlette.routing import Route

from coordlab.engine import commands
from coordlab.engine.seats import Seat
from coordlab.errors import InputError
from coordlab.lab.admin import erasure, exports
from coordlab.lab.admin.downloads import Download
from coordlab.lab.admin.export_rows import write_csv
from coordlab.lab.admin.overview import overview
from coordlab.lab.setup import credentials
from coordlab.lab.storage.game_rows import GameRows
from coordlab.lab.storage.state import lab
from coordlab.lab.storage.stored import Stored
from coordlab.lab.web import earnings, pages
from coordlab.texts.instructions import handout

# Stands for the password in the links of the start-up message.
KEY = credentials.derived("links", [settings.SECRET_KEY])


def overview_vars(stored: Stored) -> dict[str, Any]:
    apps = [app.name for app in stored.layout.apps]
    variables = overview(stored.live, earnings.accounts(stored), apps, stored.currency)
    codes = {number: code for code, number in stored.numbers.items()}
    for seat in variables["seats"]:
        seat["link"] = f"/InitializeParticipant/{codes[seat['number']]}"
    return variables


class _LoggedIn(AdminView):
    _requires_login = True


class Control(_LoggedIn):
    def get(self, request: Request, code: str) -> Response:
        return render("lab/overview.html", overview_vars(lab.store.opened(code)))

    def post(self, request: Request, code: str) -> Response:
        stored = lab.store.opened(code)
        try:
            _carry_out(stored, self.get_post_data())
        except InputError as error:
            return Response(str(error), 400, media_type="text/plain")
        lab.advance(stored)
        return self.redirect("AdminReport", code=code)


def _carry_out(stored: Stored, form: Mapping[str, Any]) -> None:
    live, seconds, label = stored.live, str(form.get("seconds", "")), str(form.get("label", ""))
    match form.get("command"):
        case "start":
            commands.start(live)
        case "pause":
            commands.pause(live)
        case "resume":
            commands.resume(live)
        case "end":
            commands.end(live)
        case "extend":
            commands.extend(live, seconds)
        case "deadline":
            commands.set_deadline(live, seconds)
        case "release":
            commands.release(live, _seat(stored, form))
        case "end-group":
            commands.end_group(live, _seat(stored, form))
        case "no-show":
            commands.no_show(live, _seat(stored, form))
        case "move":
            commands.move(live, _seat(stored, form), label)
        case "erase" if form.get("seat"):
            erasure.erase_seat(stored, _seat(stored, form))
        case "erase":
            erasure.erase_label(stored, label)
        case _:
            raise InputError("There is no such command.")


def _seat(stored: Stored, form: Mapping[str, Any]) -> Seat:
    seats = {str(number): seat for number, seat in stored.live.seats.items()}
    if (number := str(form.get("seat", "")).strip().upper().removeprefix("P")) not in seats:
        raise InputError(f"Give a seat's number, from 1 to {len(seats)}.")
    return seats[number]


def _game(stored: Stored, request: Request) -> GameRows:
    """The game that `?app=` names, or else the first."""
    games = {game.app.__name__: game for game in stored.games}
    if (name := request.query_params.get("app", next(iter(games)))) not in games:
        raise HTTPException(404, "The session has no such game.")
    return games[name]


class Handout(_LoggedIn):
    def get(self, request: Request, code: str) -> Response:
        stored = lab.store.opened(code)
        game = _game(stored, request)
        survey = pages.worded_survey()
        return HTMLResponse(handout(game.app.Texts, game.play.design, survey, stored.currency))


class Export(_LoggedIn):
    def get(self, request: Request, code: str, name: str) -> Response:
        if name not in exports.EXPORTS:
            raise HTTPException(404)
        export, app = exports.EXPORTS[name], _game(lab.store.opened(code), request).app

        def write(file: Any) -> None:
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
    return RedirectResponse(session.get_participants()[0]._start_url(), 302)


ROUTES = [
    Route("/enter", enter),
    Route("/try/{config}", try_game),
    Route("/lab/{code}", Control),
    Route("/lab/{code}/handout", Handout),
    Route("/lab/{code}/{name}.csv", Export),
]
