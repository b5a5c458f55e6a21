"""The experimenter's routes. oTree's admin report can show a page but cannot take a command."""

import hmac
import io

import otree.export
import otree.session
from otree import settings
from otree.common import AUTH_COOKIE_NAME, AUTH_COOKIE_VALUE
from otree.templating import render
from otree.views.cbv import AdminView
from otree.views.export import get_csv_http_response
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import RedirectResponse, Response
from starlette.routing import Route

from coordlab.design_files import load_design
from coordlab.errors import InputError
from coordlab.lab import credentials, exports, pages
from coordlab.lab.internals import store, ticker
from coordlab.lab.internals.paging import app_templates
from coordlab.lab.overview import overview

# Stands for the password in the links of the start-up message.
KEY = credentials.derived("links", {"secret": settings.SECRET_KEY})

_EXPORTS = {"decisions": exports.decisions, "payments": exports.payments, "survey": exports.survey}


class _LoggedIn(AdminView):
    _requires_login = True


class Control(_LoggedIn):
    def get(self, request: Request, code: str) -> Response:
        stored = store.opened(code)
        return render("lab/overview.html", overview(stored.play, stored.labels()))

    def post(self, request: Request, code: str) -> Response:
        stored, form = store.opened(code), self.get_post_data()
        play = stored.play
        try:
            if form.get("command") == "start":
                play.start()
            elif form.get("command") in ("extend", "deadline"):
                changed = load_design(play.design, decision_seconds=form.get("seconds", ""))
                if form["command"] == "extend":
                    play.extend(changed.decision_seconds)
                else:
                    play.design = changed
            else:
                raise InputError("command is start, extend or deadline.")
        except InputError as error:
            return Response(str(error), 400, media_type="text/plain")
        ticker.advance(play)
        store.save(stored)
        return self.redirect("AdminReport", code=code)


class Handout(_LoggedIn):
    def get(self, request: Request, code: str) -> Response:
        stored = store.opened(code)
        app, design = stored.app, stored.play.design
        variables = pages.facts(design) | app_templates(app.__name__)
        variables |= app.Instructions.handout(design)
        variables |= {"quiz": app.Quiz.questions(design), "survey": pages.worded_survey()}
        return render("lab/Handout.html", variables)


class Download(_LoggedIn):
    def get(self, request: Request, code: str, name: str) -> Response:
        if name not in _EXPORTS:
            raise HTTPException(404)
        rows, file = _EXPORTS[name]([store.opened(code)]), io.StringIO(otree.export.BOM)
        file.seek(1)
        otree.export._export_csv(file, [map(otree.export.sanitize_for_csv, row) for row in rows])
        return get_csv_http_response(file, f"{name}-{code}")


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
    Route("/lab/{code}/{name}.csv", Download),
]
