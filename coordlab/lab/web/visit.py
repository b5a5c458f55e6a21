"""What a start link shows: the consent form, the person's own page, or why they get no seat.

oTree gives a seat to any program that fetches a link. Here only a person who agrees gets one.
"""

import secrets
from dataclasses import dataclass
from urllib.parse import urlencode

from otree.database import db
from otree.models_concrete import ParticipantVarsFromREST
from starlette.datastructures import FormData
from starlette.requests import Request
from starlette.responses import Response

from coordlab.engine import attendance
from coordlab.engine.commands import LONGEST_LABEL
from coordlab.engine.roster import CONSENT, Caller, clean_label, same_label
from coordlab.engine.seats import Seat
from coordlab.lab.otree_compat.rows import link_code
from coordlab.lab.storage import other_sessions
from coordlab.lab.storage.state import lab
from coordlab.lab.storage.stored import Stored
from coordlab.lab.web import frame, navigation
from coordlab.pages import arriving
from coordlab.texts.wording import worded

_COOKIE, _COOKIE_SECONDS = "coordlab_browser", 90 * 24 * 3600


@dataclass
class Visit:
    """One request for a start link of a session that has a game."""

    stored: Stored
    request: Request
    form: FormData  # empty unless the request is a POST
    caller: Caller
    room: str = ""

    @classmethod
    async def read(
        cls, stored: Stored, request: Request, seat_link: int | None = None, room: str = ""
    ) -> "Visit":
        form = await request.form() if request.method == "POST" else FormData()
        # A demo uses no cookie, so that one browser can take a seat for each link that it opens.
        known = form.get("ticket") if stored.demo else request.cookies.get(_COOKIE)
        browser = str(known or secrets.token_urlsafe(16))[:64]
        label = clean_label(request.query_params.get("participant_label") or _typed_id(form))
        return cls(stored, request, form, Caller(label[:LONGEST_LABEL], browser, seat_link), room)

    def answer(self) -> Response:
        if "consent_form" in self.form:
            return self._hear_consent_form()
        with worded(self.stored.wording):
            response = self._page()
        lab.store.save(self.stored)
        if not self.stored.demo:
            browser = self.caller.browser
            response.set_cookie(_COOKIE, browser, max_age=_COOKIE_SECONDS, httponly=True)
        return response

    def _hear_consent_form(self) -> Response:
        """The form's script reports that it is still open, or that it is closing."""
        roster, caller = self.stored.live.roster, self.caller
        roster.close_consent_form(caller)
        if self.form["consent_form"] == "open" and not roster.own_seat(caller):
            caller.erased = "erased" in self.form
            roster.hear_consent_form(caller, lab.clock())
        is_out_of_date = roster.closed or self.form.get("fee") != arriving.fee_shown(
            self.stored.live
        )
        return Response(status_code=205 if is_out_of_date else 204)

    def _page(self) -> Response:
        roster, caller, now = self.stored.live.roster, self.caller, lab.clock()
        records = (
            [] if roster.own_seat(caller) else other_sessions.records(self.stored, caller.label)
        )
        caller.erased = any(record.person.erased for record in records)
        greeting = roster.greet(caller, now, took_part=any(record.joined for record in records))
        roster.close_consent_form(caller)
        if isinstance(greeting, Seat):
            greeting.browser = greeting.browser or caller.browser
            return _enter(self.stored, greeting)
        if greeting != CONSENT:
            return self._notice(greeting, records)
        match self.form.get("consent"):
            case "yes" if not self._needs_id():
                return self._take_seat(roster.admit(caller, now))
            case "no":
                roster.decline(caller)
                greeting = roster.greet(caller, now)
                if isinstance(greeting, Seat):
                    return _enter(self.stored, greeting)
                if greeting != CONSENT:
                    return self._notice(greeting, records)
        return self._consent_form()

    def _needs_id(self) -> bool:
        """Online, a person without an ID cannot be paid their bonus."""
        live, caller = self.stored.live, self.caller
        has_label = caller.label or (caller.link and live.seats[caller.link].label)
        return bool(live.design.completion_url) and not has_label

    def _consent_form(self) -> Response:
        live, caller = self.stored.live, self.caller
        known = live.roster.listed(caller) or Caller()
        declined = known.attendance == attendance.DECLINED or self.form.get("consent") == "no"
        if not declined and self.request.method != "HEAD":
            live.roster.hear_consent_form(caller, lab.clock())
        variables = {
            "declined": declined,
            "asks_for_id": self._needs_id(),
            "id_missing": self.form.get("consent") == "yes",
            "typed_id": _typed_id(self.form),
            "ticket": caller.browser if self.stored.demo else "",
            "erased": caller.erased,
        }
        return frame.page(
            "Consent", arriving.consent(live, self.stored.currency, known) | variables
        )

    def _notice(self, notice: str, records: list[other_sessions.Record]) -> Response:
        live = self.stored.live
        known = live.roster.listed(self.caller) or Caller(attendance=notice)
        variables = {
            "seat_link": bool(self.caller.link),
            "own_session": self._link_to_own_session(records),
        }
        general = arriving.notice(live, self.stored.currency, known, notice)
        return frame.page("Notice", general | variables)

    def _link_to_own_session(self, records: list[other_sessions.Record]) -> str:
        """A room's link may lead to a new session by now. Only their own browser is shown this."""
        query = urlencode({"participant_label": self.caller.label})
        for record in records:
            if record.joined and record.person.browser == self.caller.browser:
                return f"/join/{link_code(record.session)}?{query}"
        return ""

    def _take_seat(self, seat: Seat) -> Response:
        stored = self.stored
        lab.store.save(stored)  # first, because this deletes what the seat's last holder left
        participant = stored.participant(seat)
        first_round = stored.games[0].app.Player.objects_get(
            participant=participant, round_number=1
        )
        first_round.consent = True
        for passed in ParticipantVarsFromREST.objects_filter(room_name=self.room).all():
            if same_label(seat.label, passed.participant_label):
                participant.vars.update(passed.vars)
                db.delete(passed)
        return _enter(stored, seat)


def _enter(stored: Stored, seat: Seat) -> Response:
    """Send the seat's holder to the page that they should be on."""
    participant = stored.participant(seat)
    participant.initialize(None)
    if not seat.left:
        stored.live.visit(seat)
        navigation.go_on(stored, participant)
    return navigation.to_current_page(participant)


def _typed_id(form: FormData) -> str:
    """A recruitment site's placeholder, such as {{%PROLIFIC_PID%}}, is nobody's ID."""
    typed = clean_label(str(form.get("id", "")))
    return typed if "{{" not in typed and any(map(str.isalnum, typed)) else ""
