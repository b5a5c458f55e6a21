"""oTree's forms that create, edit and delete sessions. Input is taken as meant, or refused."""

import math
from collections.abc import Iterable
from contextlib import suppress
from decimal import Decimal, InvalidOperation
from html import escape
from typing import Any

from otree import settings
from otree.channels import consumers
from otree.models import Session
from otree.session import SESSION_CONFIGS_DICT, SessionConfig
from otree.views.admin import SessionEditProperties
from starlette.concurrency import run_in_threadpool
from starlette.requests import Request
from starlette.responses import Response

from coordlab.errors import InputError
from coordlab.games import all_keys
from coordlab.lab.admin.new_sessions import FEE, RATE, checked_money
from coordlab.lab.otree_compat.reach import Original, require, wrap
from coordlab.lab.storage import session_rows
from coordlab.lab.storage.state import lab


def install() -> None:
    wrap(SessionConfig, "editable_field_html", _text_input)
    require(consumers.WSCreateSession, "create_session_then_send_start_link")
    wrap(consumers.WSCreateSession, "post_receive_json", _create_as_typed)
    for creator in (consumers.WSCreateSession, consumers.WSCreateDemoSession):
        wrap(creator, "send_response_to_browser", _no_traceback_for_a_refusal)
    wrap(SessionEditProperties, "get_form", _edit_form)
    wrap(SessionEditProperties, "post", _edit)
    wrap(consumers.WSDeleteSessions, "post_receive_json", _delete)


def _text_input(original: Original, config: SessionConfig, key: str) -> str:
    """A browser's number field drops the comma of 0,5, and oTree does not escape a value."""
    if isinstance(config[key], bool):
        return original(config, key)
    if key == RATE and not settings.USE_POINTS:
        return ""
    name = escape(config.html_field_name(key))
    named = f'id="{name}" name="{name}"'
    field = (
        f'<input type="text" {named} value="{escape(_shown(config[key]))}" class="form-control">'
    )
    if key == "treatment" and (treatments := config.get("design", {}).get("treatments")):
        field = f'<select {named} class="form-select">{_options(treatments, config[key])}</select>'
    return f'<tr><td><label for="{name}"><b>{escape(key)}</b></label></td><td>{field}</td></tr>'


def _options(treatments: Iterable[str], chosen: str) -> str:
    labels = {"": "One of those run least so far"} | {name: name for name in treatments}
    options = []
    for name, label in labels.items():
        selected = " selected" if name == chosen else ""
        options.append(f'<option value="{escape(name)}"{selected}>{escape(label)}</option>')
    return "".join(options)


def _shown(value: Any) -> str:
    return str(Decimal(value) if isinstance(value, Decimal) else value)  # without a currency sign


async def _create_as_typed(original: Original, consumer: Any, form: dict[str, Any]) -> None:
    """oTree would cut 7.5 down to 7, and take an emptied field for an unchanged one."""
    config, changes = SESSION_CONFIGS_DICT.get(str(form.get("session_config"))), {}
    try:
        for key in config.editable_fields() if config else ():
            if not isinstance(config[key], bool) and config.html_field_name(key) in form:
                typed = str(form.pop(config.html_field_name(key)))
                if typed != _shown(config[key]):
                    changes[key] = _as_configured(config, key, typed)
    except InputError as error:
        return await consumer.send_json({"error": str(error), "traceback": " "})

    def create(modified_session_config_fields: dict[str, Any], **options: Any) -> Any:
        options["modified_session_config_fields"] = modified_session_config_fields | changes
        return type(consumer).create_session_then_send_start_link(consumer, **options)

    consumer.create_session_then_send_start_link = create
    return await original(consumer, form)


def _as_configured(config: SessionConfig, key: str, typed: str) -> Any:
    """The text as a value of the config's own type. A faulty setting is left to its own check."""
    if isinstance(configured := config[key], str):
        return typed
    whole = isinstance(configured, int)
    with suppress(InvalidOperation, ValueError):
        number = Decimal(typed)
        if math.isfinite(number) and (not whole or number == int(number)):
            return int(number) if whole else float(number)
    if key in all_keys() and "design" in config:
        return typed
    kind = "a whole number" if whole else "a number with a decimal point"
    raise InputError(f"{key} = {typed!r} is not {kind}. Try {key} = {_shown(configured)}.")


async def _no_traceback_for_a_refusal(
    original: Original, consumer: Any, event: dict[str, str]
) -> None:
    if "CreateSessionInvalidArgs" in event.get("traceback", ""):
        event["traceback"] = " "  # the page shows no error unless it has one
    await original(consumer, event)


def _edit_form(original: Original, page: Any) -> Any:
    form = original(page)
    form[RATE].places = None  # or saving the form would round it
    if not settings.USE_POINTS:
        del form[RATE]
    return form


def _edit(original: Original, page: Any, request: Request, code: str) -> Response:
    """oTree would confirm any number, and fail on a blank one."""
    posted, config = page.get_post_data(), page.session.config
    form = page.form_class(formdata=posted)
    for key in (FEE, RATE):
        try:
            typed = {key: posted[key]} if key in posted else {}
            form[key].data = checked_money(typed).get(key, config[key])
        except InputError as error:
            form[key].errors = [escape(str(error))]
    if not settings.USE_POINTS and form[RATE].data != config[RATE]:
        form[RATE].errors = [f"{RATE} counts only with USE_POINTS = True."]
    if form[FEE].errors or form[RATE].errors:
        if not settings.USE_POINTS and not form[RATE].errors:
            del form[RATE]
        return page.form_invalid(form)
    response = page.form_valid(form)
    if stored := lab.store.find(code):
        stored.follow_config(page.session)
        lab.store.save(stored)
    return response


async def _delete(original: Original, consumer: Any, codes: list[str]) -> None:
    await run_in_threadpool(session_rows.delete, Session.code.in_(codes))
    await consumer.send_json("ok")
