"""Keeps each participant on the page that the state of play calls for, in any app of a session.

oTree moves through every page in order, loads a Player for each one that it skips, and accepts a
form for a page that is no longer displayed. Here the games' pages are skipped from memory.
"""

from collections.abc import Iterator

from otree.models import Participant
from starlette.requests import Request
from starlette.responses import RedirectResponse, Response

from coordlab.engine.positions import Activity, Phase, Position
from coordlab.engine.seats import Seat
from coordlab.lab.otree_compat.pages import AnyPage, seconds_left
from coordlab.lab.otree_compat.participants import (
    current_url,
    page_index,
    session_code,
    set_page_index,
    start_url,
)
from coordlab.lab.otree_compat.patching import Original, wrap
from coordlab.lab.otree_compat.table import Patch
from coordlab.lab.storage import lookups
from coordlab.lab.storage.state import lab
from coordlab.lab.storage.stored import Stored
from coordlab.lab.web import frame, next_page

# oTree's timeout worker sends this header, so that we can tell it from a person's browser.
TIMEOUT_WORKER = "x-otree-timeout-worker"
_TIMEOUT_SLACK = 10  # extra seconds after a page's own timeout, in which oTree submits it


def install() -> None:
    wrap(Patch.PAGE_REQUEST, _dispatch)
    wrap(Patch.PAGE_RESPONSE, _respond)
    wrap(Patch.WAIT_PAGE_RESPONSE, _respond)
    wrap(Patch.NEXT_PAGE, _increment)
    wrap(Patch.PAGE_VARIABLES, _context)
    wrap(Patch.CURRENT_URL, _url_with_consent_and_earnings)


def stored_of(participant: Participant) -> Stored | None:
    return lab.store.find(session_code(participant))


def go_to(stored: Stored, participant: Participant, index: int) -> None:
    set_page_index(participant, index)
    seat = stored.seat_of(participant)
    if seat.position.index != index:
        stored.live.turn_page(seat, stored.layout.position(index))


def go_on(stored: Stored, participant: Participant) -> None:
    """Move to the first page from here that is open. Arriving there may itself end a wait."""
    live, seat = stored.live, stored.seat_of(participant)
    while True:
        pages = _pages_from(stored, seat, page_index(participant))
        go_to(stored, participant, next(page for page in pages if live.is_open(seat, page)).index)
        lab.follow(stored, seat)
        if live.is_open(seat, seat.position):
            return


def _pages_from(stored: Stored, seat: Seat, index: int) -> Iterator[Position]:
    """The pages in order, without those of the rounds that a game's design does not use."""
    while True:
        page = stored.layout.position(index)
        play = stored.live.play_at(seat, page.part)
        if play and page.round_number > play.length:
            index = stored.layout.first_index[page.part + 1]
        else:
            yield page
            index += 1


def to_current_page(participant: Participant) -> Response:
    return RedirectResponse(current_url(participant), 302)


def no_such_seat() -> Response:
    return frame.page("Notice", {"notice": "no seat", "declined_url": "", "online": False}, 404)


def _url_with_consent_and_earnings(original: Original, participant: Participant) -> str:
    if stored := stored_of(participant):
        seat = stored.seat_of(participant)
        if not (seat.consented or seat.bot or (seat.came and seat.left)):
            return start_url(participant)
        if seat.activity is Activity.FINISHED and not seat.bot:
            return f"/p/{participant.code}/study/Earnings/{stored.layout.last_index + 1}"
    return original(participant)


async def _dispatch(original: Original, page: AnyPage) -> None:
    request = Request(page.scope, page.receive)
    participant = lookups.find(Participant, code=request.path_params["participant_code"])
    if participant is None:
        return await no_such_seat()(page.scope, page.receive, page.send)
    if stored := stored_of(participant):
        _arrive(stored, participant, request, type(page))
        if request.url.path != current_url(participant):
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
    go_to(stored, participant, page_index(participant))
    # A study's own page keeps its answers even when the round has gone on without them.
    takes_form = request.method == "POST" and not hasattr(page, "_phase")
    if not (live.is_open(seat, seat.position) or takes_form):
        go_on(stored, participant)


def _respond(original: Original, page: AnyPage, request: Request) -> Response:
    if not (stored := stored_of(page.participant)):
        return original(page, request)
    seat = stored.seat_of(page.participant)
    if request.method == "POST" and seat.position.phase is not Phase.BRIEFING:
        # This matters only while a seat can still lose its holder.
        seat.worked |= stored.live.starts_when_full or not stored.live.roster.closed
    response = original(page, request)
    if (seconds := seconds_left(page)) is not None:  # a page with its own timeout gets all of it
        seat.due = max(seat.due, lab.clock() + seconds + _TIMEOUT_SLACK)
    if stored is stored_of(page.participant):  # after a rollback, our copy is out of date
        lab.store.save(stored)
    if response.status_code == 302:
        return next_page.in_place_of(frame.uncached(response), request, seat)
    response = frame.with_strip(response, stored, page.participant)
    seat.refused_choice = False  # the page now says that their answer came too late
    return frame.uncached(response)


def _increment(original: Original, page: AnyPage) -> None:
    participant = page.participant
    if not (stored := stored_of(participant)):
        return original(page)
    part = stored.layout.position(page_index(participant)).part
    in_game = stored.live.play_at(stored.seat_of(participant), part)
    if in_game and not hasattr(page, "app_after_this_page"):
        set_page_index(participant, page_index(participant) + 1)
    else:
        original(page)
    return go_on(stored, participant)


def _context(original: Original, page: AnyPage, **context: object) -> dict[str, object]:
    """Give every page in a game's app the design's values, which `lab/Base.html` also needs."""
    if stored := stored_of(page.participant):
        seat = stored.seat_of(page.participant)
        if stored.live.play_at(seat, seat.position.part):
            known = frame.page_vars(stored, page.participant, seat.position.part)
            context = known | {"round_number": page.round_number} | context
    return original(page, **context)
