"""Answers to malformed requests, to which oTree gives a 500, and the page for a real failure."""

from contextlib import suppress
from typing import Any

import otree.asgi
from otree.room import ROOM_DICT
from otree.session import CreateSessionInvalidArgs
from otree.templating import ibis_loader
from otree.views.admin import AdvanceSession
from otree.views.cbv import AdminView, BaseRESTView, validate_rest_key
from starlette.concurrency import run_in_threadpool
from starlette.datastructures import FormData
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import PlainTextResponse, Response

from coordlab.lab.otree_compat.reach import Original, replace, require, wrap
from coordlab.lab.web import navigation

_REST_TYPES = {
    "vars": dict,
    "participant_label": str,
    "participant_labels": list,
    "participant_vars": list,
    "session_vars": list,
}


def install() -> None:
    require(BaseRESTView, "inner_dispatch")
    require(AdminView, "_is_unauthorized")
    wrap(BaseRESTView, "dispatch", _rest)
    wrap(Request, "form", _form_of_texts)
    wrap(Request, "json", _json_object)
    wrap(AdminView, "post", _only_with_a_form)
    wrap(AdminView, "inner_dispatch", _known_room)
    wrap(AdvanceSession, "post", _with_a_mode)
    otree.asgi.app.add_exception_handler(404, _not_found)
    error_page = ibis_loader.load("lab/Error.html").render({}, strict_mode=True)
    replace(otree.asgi, "HTML_500_PAGE", error_page)


def _not_found(request: Request, error: HTTPException) -> Response:
    """A participant with a mistyped link gets a page. Programs and experimenters get the reason."""
    view = request.scope.get("endpoint")
    is_admin_page = isinstance(view, type) and issubclass(view, AdminView)
    if is_admin_page or request.url.path.startswith("/api/"):
        return PlainTextResponse(error.detail, 404)
    return navigation.no_such_seat()


async def _rest(original: Original, view: Any) -> None:
    """The key is checked before the body is read. In a thread, a long job can take turns."""
    request = view.request = Request(view.scope, view.receive)
    if not (response := validate_rest_key(request)):
        view._payload = await request.json() if await request.body() else {}
        for key, kind in _REST_TYPES.items():
            if not isinstance(view._payload.get(key) or kind(), kind):
                raise HTTPException(400, f"{key} must be a {kind.__name__}.")
        try:
            response = await run_in_threadpool(view.inner_dispatch, request)
        except CreateSessionInvalidArgs as refusal:
            raise HTTPException(400, str(refusal)) from None
    await response(view.scope, view.receive, view.send)


async def _json_object(original: Original, request: Request) -> dict[str, Any]:
    with suppress(ValueError):
        if isinstance(payload := await original(request), dict):
            return payload
    raise HTTPException(400, "The body must be a JSON object.")


async def _form_of_texts(original: Original, request: Request) -> FormData:
    """No page takes a file."""
    with suppress(Exception):  # the parsers have no error of their own
        form = await original(request)
        if all(isinstance(value, str) for _, value in form.multi_items()):
            return form
    raise HTTPException(400, "The form cannot be read.")


def _only_with_a_form(original: Original, view: Any, *request: Any, **path: str) -> Response:
    if view.form_class is None:
        raise HTTPException(405)
    return original(view, *request, **path)


def _known_room(original: Original, view: Any, request: Request) -> Any:
    room = request.path_params.get("room_name")
    if room and room not in ROOM_DICT and not view._is_unauthorized():
        raise HTTPException(404, "There is no such room.")
    return original(view, request)


def _with_a_mode(original: Original, view: Any, request: Request, code: str) -> Response:
    form = view.get_post_data()
    if "advancemode" not in form and not form.get("selected_participant"):
        raise HTTPException(400, "Give advancemode or selected_participant.")
    return original(view, request, code)
