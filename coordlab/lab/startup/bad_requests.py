"""Answers a mistyped link with a plain page, and a malformed request with its reason.

oTree would show a raw error for the first, and fail with status 500 on the second.
"""

from contextlib import suppress

from otree.room import ROOM_DICT
from otree.session import CreateSessionInvalidArgs
from otree.templating import render
from otree.views.cbv import AdminView, BaseRESTView, validate_rest_key
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import PlainTextResponse, Response
from starlette.routing import Match
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from coordlab.lab.web import navigation

_REST_TYPES = {
    "vars": dict,
    "participant_label": str,
    "participant_labels": list,
    "participant_vars": list,
    "session_vars": list,
}


class RequestCheck:
    """Middleware that refuses a request on which oTree's view would fail."""

    def __init__(self, app: ASGIApp) -> None:
        self.app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self.app(scope, receive, send)
        request = Request(scope, receive)
        unread = [{"type": "http.request", "body": await request.body()}]

        async def receive_again() -> Message:
            return unread.pop() if unread else await receive()

        return await (await _refusal(request) or self.app)(scope, receive_again, send)


async def _refusal(request: Request) -> Response | None:
    is_study_page = request.url.path.startswith("/p/")
    if request.headers.get("content-type", "").lower().startswith("multipart/"):
        try:
            form = await request.form()
        except Exception:  # the parser has no error class of its own
            return PlainTextResponse("The form cannot be read.", 400)
        if not is_study_page and not all(isinstance(value, str) for _, value in form.multi_items()):
            return PlainTextResponse("This form does not take a file.", 400)
    if is_study_page:
        return None
    view, path = _view_for(request)
    if _is_a(view, BaseRESTView):
        return validate_rest_key(request) or await _rest_refusal(request)
    if not _is_a(view, AdminView):
        return None
    if "room_name" in path and path["room_name"] not in ROOM_DICT:
        return PlainTextResponse("There is no such room.", 404)
    if request.method == "POST" and view.post is AdminView.post and view.form_class is None:
        return PlainTextResponse("This page has no form.", 405)
    return None


async def _rest_refusal(request: Request) -> Response | None:
    payload: object = None
    with suppress(ValueError):
        payload = await request.json() if await request.body() else {}
    if not isinstance(payload, dict):
        return PlainTextResponse("The body must be a JSON object.", 400)
    for key, kind in _REST_TYPES.items():
        if not isinstance(payload.get(key) or kind(), kind):
            return PlainTextResponse(f"{key} must be a {kind.__name__}.", 400)
    return None


def _view_for(request: Request) -> tuple[type[AdminView], dict[str, str]]:
    """Return the view that will get the request, if any, and the variable parts of its path."""
    for route in request.app.routes:
        match, found = route.matches(request.scope)
        if match is Match.FULL:
            return found["endpoint"], found["path_params"]
    return object, {}


def _is_a(view: object, kind: type) -> bool:
    return isinstance(view, type) and issubclass(view, kind)


async def _not_found(request: Request, error: HTTPException) -> Response:
    """Participants get a page in the study's language. Experimenters get oTree's reason."""
    if _is_a(request.scope.get("endpoint"), AdminView) or request.url.path.startswith("/api/"):
        return PlainTextResponse(error.detail, 404)
    return navigation.no_such_seat()


async def _refused_session(request: Request, error: CreateSessionInvalidArgs) -> Response:
    return PlainTextResponse(str(error), 400)


async def server_error(request: Request, error: Exception) -> Response:
    response = render("lab/Error.html", {})
    response.status_code = 500
    return response


HANDLERS = {404: _not_found, CreateSessionInvalidArgs: _refused_session}
