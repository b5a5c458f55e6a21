"""Our versions of oTree's views that create, edit, advance and delete sessions.

Each is a subclass that takes over the address of oTree's own view.
"""

from html import escape

import wtforms  # type: ignore[import-untyped]
from otree import settings
from otree.channels import consumers
from otree.models import Session
from otree.views import admin
from starlette.concurrency import run_in_threadpool
from starlette.requests import Request
from starlette.responses import Response

from coordlab.errors import InputError
from coordlab.lab.admin import create_page, monitor, payments_page, previews
from coordlab.lab.admin.new_sessions import FEE, RATE, checked_money
from coordlab.lab.storage import session_rows
from coordlab.lab.storage.state import lab
from coordlab.lab.storage.turns import InTurns


class SessionEditProperties(admin.SessionEditProperties):
    """The Edit tab. oTree finds the template and marks the open tab by this class's name."""

    def get_form(self) -> wtforms.Form:
        form = super().get_form()
        if lab.store.find(self.session.code):
            form[RATE].places = None  # otherwise saving the form would round the rate
            if not settings.USE_POINTS:
                del form[RATE]
        return form

    def post(self, request: Request, code: str) -> Response:
        """oTree would accept any number as the fee, and fail on an empty field."""
        if not (stored := lab.store.find(code)):
            return super().post(request, code)
        posted, config = self.get_post_data(), self.session.config
        form = self.form_class(formdata=posted)
        for key in (FEE, RATE):
            try:
                typed = {key: posted[key]} if key in posted else {}
                form[key].data = checked_money(typed).get(key, config[key])
            except InputError as error:
                form[key].errors = [escape(str(error))]
        if not settings.USE_POINTS and form[RATE].data != config[RATE]:
            form[RATE].errors = [f"{RATE} is used only with USE_POINTS = True."]
        if form[FEE].errors or form[RATE].errors:
            if not settings.USE_POINTS and not form[RATE].errors:
                del form[RATE]
            return self.form_invalid(form)
        response = self.form_valid(form)
        stored.follow_config(self.session)
        lab.store.save(stored)
        return response


class DeleteSessions(InTurns, consumers.WSDeleteSessions):
    """Deletes a few rows at a time, so that running sessions do not freeze meanwhile."""

    async def post_receive_json(self, codes: list[str]) -> None:
        await run_in_threadpool(session_rows.delete, Session.code.in_(codes))
        await self.send_json("ok")


VIEWS = [
    create_page.CreateSession,
    create_page.CreateDemoSession,
    monitor.AdvanceSession,
    SessionEditProperties,
    previews.SessionDescription,
    DeleteSessions,
    payments_page.SessionPayments,
]
