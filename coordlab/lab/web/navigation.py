"""Keeps each participant on the page that the state of play calls for, in any app of a session.

oTree moves through every page in order, loads a Player for each one that it skips, and accepts a
form for a page that is no longer displayed. Here the games' pages are skipped from memory.
"""

from itertools import count
from typing import Any

from otree.api import Page, WaitPage
from otree.models import Participant
from otree.views.abstract import FormPageOrInGameWaitPage as AnyPage
from starlette.requests import Request
from starlette.responses import RedirectResponse, Response

from coordlab.engine.positions import Activity, Phase
from coordlab.lab.otree_compat.reach import Original, wrap
from coordlab.lab.storage import lookups
from coordlab.lab.storage.state import lab
from coordlab.lab.storage.stored import Stored
from coordlab.lab.web import frame, next_page

# The header by which oTree's timeout worker is told from a person's browser.
TIMEOUT_WORKER = "x-otree-timeout-worker"
_TIMEOUT_SLACK = 10


def install() -> None:
    wrap(AnyPage, "dispatch", _dispatch)
    wrap(AnyPage, "_increment_index_in_pages", _increment)
    wrap(AnyPage, "get_context_data", _context)
    wrap(Participant, "_url_i_should_be_on", _current_url)
    for kind in (Page, WaitPage):
        wrap(kind, "inner_dispatch", _respond)


def stored_of(participant: Participant) -> Stored | None:
    return lab.store.find(participant._session_code)


def go_to(stored: Stored, participant: Participant, index: int) -> None:
    seat, participant._index_in_pages = stored.seat_of(participant), index
    if seat.position.index != index:
        stored.live.turn_page(seat, stored.layout.position(index))


def go_on(stored: Stored, participant: Participant) -> None:
    """Move to the first page from here that is open. Arriving there may itself end a wait."""
    live, seat = stored.live, stored.seat_of(participant)
    while True:
        pages = map(stored.layout.position, count(participant._index_in_pages))
        go_to(stored, participant, next(page for page in pages if live.is_open(seat, page)).index)
        lab.follow(stored, seat)
        if live.is_open(seat, seat.position):
            return


def to_current_page(participant: Participant) -> Response:
    return RedirectResponse(participant._url_i_should_be_on(), 302)


def no_such_seat() -> Response:
    return frame.page("Notice", {"notice": "no seat", "declined_url": "", "online": False}, 404)


def _current_url(original: Original, participant: Participant) -> str:
    if stored := stored_of(participant):
        seat = stored.seat_of(participant)
        if not (seat.consented or seat.bot or (seat.came and seat.left)):
            return participant._start_url()
        if seat.activity is Activity.FINISHED and not seat.bot:
            return f"/p/{participant.code}/study/Earnings/{stored.layout.last_index + 1}"
    return original(participant)


async def _dispatch(original: Original, page: Any) -> None:
    request = Request(page.scope, page.receive)
    participant = lookups.find(Participant, code=request.path_params["participant_code"])
    if participant is None:
        return await no_such_seat()(page.scope, page.receive, page.send)
    if stored := stored_of(participant):
        _arrive(stored, participant, request, type(page))
        if request.url.path != participant._url_i_should_be_on():
            if request.method == "POST" and hasattr(page, "_note_late_form"):
                page._note_late_form(stored, participant, request, await request.form())
            seat = stored.seat_of(participant)
            response = next_page.in_place_of(to_current_page(participant), request, seat)
            return await response(page.scope, page.receive, page.send)
    return await original(page)


def _arrive(stored: Stored, participant: Participant, request: Request, page: type) -> None:
    live, seat = stored.live, stored.seat_of(participant)
    if not (seat.consented or seat.bot) or seat.left:
        return
    if TIMEOUT_WORKER not in request.headers:
        live.visit(seat)
    go_to(stored, participant, participant._index_in_pages)
    # A study's own page keeps its answers even when the round has gone on without them.
    takes_form = request.method == "POST" and not hasattr(page, "_phase")
    if not (live.is_open(seat, seat.position) or takes_form):
        go_on(stored, participant)


def _respond(original: Original, page: Any, request: Request) -> Response:
    if not (stored := stored_of(page.participant)):
        return original(page, request)
    seat = stored.seat_of(page.participant)
    if request.method == "POST" and seat.position.phase is not Phase.BRIEFING:
        seat.worked |= not stored.live.roster.closed  # after which no seat changes hands
    response = original(page, request)
    seconds = getattr(page, "_remaining_timeout_seconds", None)
    if isinstance(seconds, int | float):  # a page that has a timeout of its own gets all of it
        seat.due = max(seat.due, lab.clock() + seconds + _TIMEOUT_SLACK)
    if stored is stored_of(page.participant):  # unless a rollback has made it stale
        lab.store.save(stored)
    if response.status_code == 302:
        return next_page.in_place_of(frame.uncached(response), request, seat)
    response = frame.with_strip(response, stored, page.participant)
    seat.refused_choice = False  # the strip has told them
    return frame.uncached(response)


def _increment(original: Original, page: Any) -> None:
    participant = page.participant
    if not (stored := stored_of(participant)):
        return original(page)
    in_game = stored.live.play_at(stored.layout.position(participant._index_in_pages).part)
    if in_game and not hasattr(page, "app_after_this_page"):
        participant._index_in_pages += 1
    else:
        original(page)
    return go_on(stored, participant)


def _context(original: Original, page: Any, **context: Any) -> dict[str, Any]:
    """A game's pages, the study's own among them, can use its facts and `lab/Base.html`."""
    if stored := stored_of(page.participant):
        part = stored.seat_of(page.participant).position.part
        if stored.live.play_at(part):
            known = frame.session_vars(stored, part) | frame.seat_vars(stored, page.participant)
            context = known | {"round_number": page.round_number} | context
    return original(page, **context)
