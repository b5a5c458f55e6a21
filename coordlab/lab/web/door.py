"""Our versions of oTree's three start links: a seat's own, the session-wide link, and a room's.

oTree's own views still answer for bots, and for a session without a game.
"""

from collections.abc import Awaitable, Callable
from html import escape
from urllib.parse import parse_qsl, urlencode

from otree.models import Participant, Session
from otree.models_concrete import RoomToSession
from otree.room import ROOM_DICT, BaseRoom
from otree.templating import render
from otree.views import participant as views
from sqlalchemy import event
from starlette.endpoints import HTTPEndpoint
from starlette.requests import Request
from starlette.responses import HTMLResponse, JSONResponse, RedirectResponse, Response
from starlette.types import Scope

from coordlab.engine.positions import Activity
from coordlab.engine.roster import HAD_A_SEAT, clean_label, same_label
from coordlab.lab.otree_compat.participants import is_bot
from coordlab.lab.otree_compat.patching import Original, wrap
from coordlab.lab.otree_compat.rows import LINK_CODE
from coordlab.lab.otree_compat.table import Patch
from coordlab.lab.storage import lookups
from coordlab.lab.storage.state import lab
from coordlab.lab.storage.stored import Stored
from coordlab.lab.web import frame, navigation
from coordlab.lab.web.visit import Visit
from coordlab.texts.language import say

# After the last round, a room's link leads a desk back to its own pages for this long.
# The next cohort uses the same desks and browsers, so only time can tell it from the last.
_RETURN_SECONDS = 15 * 60
_LABELS = ("participant_label", "prolific_pid")


def install() -> None:
    wrap(Patch.ROOM_SESSION, _session_until_over)
    event.listen(Participant.label, "set", _follow_label)
    event.listen(Participant.visited, "set", _seat_bot)


class SeatLink(views.InitializeParticipant):
    async def dispatch(self) -> None:
        await _dispatch(self, _seat_link)


class SessionLink(views.SessionWideLink):
    async def dispatch(self) -> None:
        await _dispatch(self, _session_link)


class RoomLink(views.AssignVisitorToRoom):
    scope: Scope

    async def dispatch(self) -> None:
        if not _has_plain_session(self.scope["path_params"]["room_name"]):
            self.scope = _with_one_label(self.scope)  # oTree's welcome page needs the label too
        await _dispatch(self, _room_link)


VIEWS = [SeatLink, SessionLink, RoomLink]


async def _dispatch(
    view: HTTPEndpoint, answer: Callable[[Request], Awaitable[Response | None]]
) -> None:
    """If `answer` returns None, oTree's own view answers."""
    if response := await answer(Request(_with_one_label(view.scope), view.receive)):
        await response(view.scope, view.receive, view.send)
    else:
        await HTTPEndpoint.dispatch(view)


def _with_one_label(scope: Scope) -> Scope:
    """Return a copy of the request in which `participant_label` has the link's cleaned label."""
    query = parse_qsl(scope["query_string"].decode("latin-1"), keep_blank_values=True)
    labels = [clean_label(text) for name in _LABELS for key, text in query if key.lower() == name]
    if not labels:
        return scope
    # A recruitment site's placeholder that was never filled in is nobody's ID.
    label = next((label for label in labels if label and "{{" not in label), "")
    rest = [(key, text) for key, text in query if key.lower() not in _LABELS]
    return {**scope, "query_string": urlencode([*rest, ("participant_label", label)]).encode()}


def _has_plain_session(room_name: str) -> bool:
    entry = RoomToSession.objects_filter(room_name=room_name).first()
    return bool(entry) and not _with_people(entry.session)


async def _seat_link(request: Request) -> Response | None:
    code = request.path_params["code"]
    participant = lookups.find(Participant, code=code) if code.isalnum() else None
    if participant is None:
        return navigation.no_such_seat()
    if is_bot(participant) or not (stored := navigation.stored_of(participant)):
        return None
    return (await Visit.read(stored, request, participant.id_in_session)).answer()


async def _session_link(request: Request) -> Response | None:
    code = request.path_params["anonymous_code"]
    session = lookups.find(Session, **{LINK_CODE: code}) if code.isalnum() else None
    if session is None:
        return navigation.no_such_seat()
    stored = _with_people(session)
    return (await Visit.read(stored, request)).answer() if stored else None


async def _room_link(request: Request) -> Response | None:
    """oTree's welcome page and its check of the label come before the consent form."""
    if not (room := ROOM_DICT.get(request.path_params["room_name"])):
        return navigation.no_such_seat()
    entry = RoomToSession.objects_filter(room_name=room.name).first()
    stored = entry and _with_people(entry.session)
    if entry and not stored:
        return None
    query = dict(request.query_params)
    if not query.get("welcome_page_ok"):
        return await _check_welcome_form(room, request) if request.method == "POST" else None
    if views.validate_room_visitor(room, _with_listed_label(room, query)):
        return _unknown_label()
    if (listed := _with_listed_label(room, query)) != query:
        return RedirectResponse(f"?{request.url.include_query_params(**listed).query}", 302)
    if not stored:
        return _waiting_page(request)
    visit = await Visit.read(stored, request, room=room.name)
    return _after_the_end(visit) if stored.live.over else visit.answer()


def _with_people(session: Session) -> Stored | None:
    return None if session.use_browser_bots else lab.store.find(session.code)


def _with_listed_label(room: BaseRoom, query: dict[str, str]) -> dict[str, str]:
    """Spell the label as the room's label file does, whatever its letter case in the link."""
    typed = str(query.get("participant_label", ""))
    labels = room.get_participant_labels() if room.has_participant_labels else []
    spellings = [label for label in labels if same_label(typed, label)]
    return (
        query | {"participant_label": spellings[0]} if spellings and typed not in labels else query
    )


async def _check_welcome_form(room: BaseRoom, request: Request) -> Response:
    """Answer the script of oTree's welcome page, which shows the message about `hash` as it is."""
    try:
        query = dict(request.query_params) | dict(await request.json())
    except (TypeError, ValueError):
        return Response("The body must be a JSON object.", 400)
    errors = views.validate_room_visitor(room, _with_listed_label(room, query))
    if "hash" in errors:
        errors["hash"] = say("Please open the whole link that you were given for this label.")
    return JSONResponse({"errors": errors} if errors else {"status": "ok"})


def _unknown_label() -> Response:
    return frame.page("Notice", {"notice": "unknown label"}, 404)


def _after_the_end(visit: Visit) -> Response:
    """Lead the session's own people to their last pages, and let the next cohort wait."""
    stored, caller, roster = visit.stored, visit.caller, visit.stored.live.roster
    seat = roster.own_seat(caller)
    if roster.labels_travel:  # a recruitment ID is never passed on to the next cohort
        owed_a_fee = (known := roster.listed(caller)) and known.attendance in HAD_A_SEAT
        return visit.answer() if seat or owed_a_fee else _waiting_page(visit.request)
    if seat and not seat.browser:  # the experimenter has moved the seat, which counts as a visit
        is_recent = min(stored.seconds_since_over, lab.clock() - seat.heard_at) < _RETURN_SECONDS
        return visit.answer() if is_recent else _waiting_page(visit.request)
    if not seat or seat.browser != caller.browser or stored.seconds_since_over > _RETURN_SECONDS:
        return _waiting_page(visit.request)
    still_here = [seat, *(other for other in roster.people if other.expected)]
    if any(other.activity is not Activity.FINISHED for other in still_here):
        return visit.answer()
    # Everybody has reached their earnings, so this may be either cohort.
    if "earnings" in visit.request.query_params:
        return visit.answer()
    return _waiting_page(visit.request, offers_earnings=True)


def _waiting_page(request: Request, offers_earnings: bool = False) -> Response:
    """Return oTree's own page, which also tells the Rooms tab that this desk is waiting."""
    page = views.AssignVisitorToRoom(request.scope, request.receive, None).get(request)
    if not offers_earnings:
        return frame.uncached(page)
    link = escape(f"?{request.url.include_query_params(earnings=1).query}")
    offer = render("lab/last_earnings.html", {"link": link}).body
    return frame.uncached(HTMLResponse(page.body.replace(b"</body>", offer + b"</body>")))


def _session_until_over(original: Original, room: BaseRoom) -> Session | None:
    """A room is free once its session is over. oTree would send the next cohort to that session."""
    session = original(room)
    stored = session and lab.store.find(session.code)
    return None if stored and stored.live.over else session


def _follow_label(participant: Participant, label: object, *_: object) -> None:
    lab.store.follow_label(participant, label)


def _seat_bot(participant: Participant, visited: bool, *_: object) -> None:
    """A bot needs no consent form. It takes its seat as soon as oTree has let it in."""
    if visited and is_bot(participant) and (stored := navigation.stored_of(participant)):
        seat = stored.seat_of(participant)
        seat.bot, seat.came = True, not seat.agent
