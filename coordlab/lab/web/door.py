"""The start links. oTree gives a seat to whatever fetches one; here a person first consents."""

import secrets
from typing import Any

from otree.database import db
from otree.models import Participant, Session
from otree.models_concrete import ParticipantVarsFromREST
from otree.room import ROOM_DICT, BaseRoom
from otree.views import participant as links
from sqlalchemy import func
from starlette.datastructures import FormData
from starlette.requests import Request
from starlette.responses import Response

from coordlab.engine import attendance, ledger, roster
from coordlab.engine.commands import LONGEST_LABEL
from coordlab.engine.roster import Caller, clean_label, same_label
from coordlab.engine.seats import Seat
from coordlab.lab.otree_compat.reach import Original, wrap
from coordlab.lab.storage import formats, lookups
from coordlab.lab.storage.state import lab
from coordlab.lab.storage.stored import Stored
from coordlab.lab.web import frame, navigation

_COOKIE, _COOKIE_SECONDS = "coordlab_browser", 90 * 24 * 3600


def install() -> None:
    wrap(links.InitializeParticipant, "dispatch", _seat_link)
    wrap(links.SessionWideLink, "dispatch", _session_link)
    wrap(links.AssignVisitorToRoom, "dispatch", _room_link)
    wrap(links, "validate_room_visitor", _in_any_letter_case)
    wrap(BaseRoom, "get_session", _until_it_is_over)


async def _seat_link(original: Original, link: Any) -> None:
    participant = lookups.find(Participant, code=link.scope["path_params"]["code"])
    if participant is None:
        return await _send(link, navigation.no_such_seat())
    if not (stored := navigation.stored_of(participant)):
        return await original(link)
    if participant._is_bot:
        seat = stored.seat_of(participant)
        seat.bot, seat.came = True, not seat.agent
        return await _send(link, _enter(stored, seat))
    return await _answer(link, stored, seat_link=participant.id_in_session)


async def _session_link(original: Original, link: Any) -> None:
    session = lookups.find(Session, _anonymous_code=link.scope["path_params"]["anonymous_code"])
    stored = _for_people(session)
    await (_answer(link, stored) if stored else original(link))


async def _room_link(original: Original, link: Any) -> None:
    """oTree's welcome page, its check of the label and its waiting page all come first."""
    room, query = ROOM_DICT.get(link.scope["path_params"]["room_name"]), _request(link).query_params
    if room and query.get("welcome_page_ok") and not links.validate_room_visitor(room, query):
        if stored := _for_people(room.get_session()):
            return await _answer(link, stored, room=room.name)
        link.scope["method"] = "GET"  # a consent form that outlived its session
    return await original(link)


def _for_people(session: Session | None) -> Stored | None:
    return lab.store.find(session.code) if session and not session.use_browser_bots else None


def _in_any_letter_case(original: Original, room: Any, query: Any) -> dict[str, str]:
    typed = str(query.get("participant_label", ""))
    listed = room.get_participant_labels() if room.has_participant_labels else []
    label = next((label for label in listed if same_label(typed, label)), typed)
    return original(room, dict(query) | {"participant_label": label})


def _until_it_is_over(original: Original, room: Any) -> Session | None:
    """oTree would go on sending the next cohort to the last one's pages."""
    session = original(room)
    stored = session and lab.store.find(session.code)
    return None if stored and stored.live.over else session


def _request(link: Any) -> Request:
    return Request(link.scope, link.receive)


async def _send(link: Any, response: Response) -> None:
    await response(link.scope, link.receive, link.send)


async def _answer(link: Any, stored: Stored, seat_link: int | None = None, room: str = "") -> None:
    request = _request(link)
    form = await request.form() if request.method == "POST" else FormData()
    # In a demo, one browser takes as many seats as it opens links.
    known = form.get("ticket") if stored.demo else request.cookies.get(_COOKIE)
    browser = str(known or secrets.token_urlsafe(16))[:64]
    label = clean_label(request.query_params.get("participant_label") or str(form.get("id", "")))
    caller = Caller(label[:LONGEST_LABEL], browser, seat_link)
    response = _respond(stored, caller, str(form.get("consent", "")), room)
    lab.store.save(stored)
    if not stored.demo:
        response.set_cookie(_COOKIE, browser, max_age=_COOKIE_SECONDS, httponly=True)
    await _send(link, response)


def _respond(stored: Stored, caller: Caller, consent: str, room: str) -> Response:
    seats, now = stored.live.roster, lab.clock()
    greeting = seats.greet(caller, now, _took_part_before(stored, caller.label))
    if isinstance(greeting, Seat):
        greeting.browser = greeting.browser or caller.browser
        return _enter(stored, greeting)
    if greeting == roster.CONSENT and consent == "yes":
        return _take_seat(stored, seats.admit(caller, now), room)
    if greeting == roster.CONSENT and consent == "no":
        seats.decline(caller)
    declined = seats.has_declined(caller)
    outcome = Caller(attendance=attendance.DECLINED if declined else greeting)
    variables = frame.session_vars(stored) | {
        "notice": greeting,
        "declined": declined,
        "online": bool(stored.live.design.completion_url),
        "fee_owed": ledger.seatless_account(stored.live, outcome).fee > 0,
        "asks_for_id": bool(stored.live.design.completion_url) and not caller.label,
        "ticket": caller.browser if stored.demo else "",
    }
    return frame.page("Consent" if greeting == roster.CONSENT else "Notice", variables)


def _take_seat(stored: Stored, seat: Seat, room: str) -> Response:
    lab.store.save(stored)  # wipes a seat that has changed hands
    participant = stored.participant(seat)
    stored.games[0].app.Player.objects_get(participant=participant, round_number=1).consent = True
    for passed in ParticipantVarsFromREST.objects_filter(room_name=room).all():
        if same_label(seat.label, passed.participant_label):
            participant.vars.update(passed.vars)
            db.delete(passed)
    return _enter(stored, seat)


def _enter(stored: Stored, seat: Seat) -> Response:
    participant = stored.participant(seat)
    participant.initialize(None)
    if not seat.left:
        stored.live.visit(seat)
        navigation.go_on(stored, participant)
    return navigation.to_current_page(participant)


def _took_part_before(stored: Stored, label: str) -> bool:
    """Desk labels recur, and recruitment IDs must not."""
    if not label or stored.demo or not stored.live.design.completion_url:
        return False
    others = db.query(Session).filter(Session.id != stored.id, Session.is_demo.is_(False))
    seated = others.join(Participant).filter(
        func.lower(Participant.label) == func.lower(label),
        Participant.visited,
        Participant.status.notin_([attendance.LATE, attendance.DECLINED]),
    )
    return db.query(seated.exists()).scalar() or any(
        same_label(label, caller["label"]) and caller["attendance"] == attendance.WITHDREW
        for (variables,) in others.with_entities(Session._vars)
        for caller in variables.get(formats.KEY, {}).get("seatless", ())
    )
