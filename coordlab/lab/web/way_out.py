"""Serves the Stop page and the earnings page."""

from otree.models import Participant
from otree.views.participant import OutOfRangeNotification
from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route

from coordlab.engine.positions import Activity
from coordlab.lab.otree_compat.participants import current_url
from coordlab.lab.otree_compat.patching import Original, wrap
from coordlab.lab.otree_compat.table import Patch
from coordlab.lab.storage import lookups
from coordlab.lab.storage.state import lab
from coordlab.lab.storage.stored import Stored
from coordlab.lab.web import earnings, frame, navigation
from coordlab.pages import leaving
from coordlab.texts.wording import worded


def install() -> None:
    wrap(Patch.AFTER_LAST_PAGE, _after_the_last_page)


def _after_the_last_page(
    original: Original, view: OutOfRangeNotification, request: Request
) -> Response:
    """Bots end here, where oTree notes that they have finished."""
    response = original(view, request)
    participant = lookups.find(Participant, code=request.path_params["code"])
    if not (stored := navigation.stored_of(participant)):
        return response
    if request.url.path == current_url(participant):
        return _earnings_page(stored, participant)
    return navigation.to_current_page(participant)


async def other_page(request: Request) -> Response:
    """Any address of a participant that is no app's page, as one that has since been removed."""
    participant = lookups.find(Participant, code=request.path_params["code"])
    if participant is None:
        return navigation.no_such_seat()
    if stored := navigation.stored_of(participant):
        seat = stored.seat_of(participant)
        if request.url.path == current_url(participant):
            return _earnings_page(stored, participant)
        stopping = request.path_params["page"] == "stop"
        if stopping and seat.consented and seat.activity is not Activity.FINISHED:
            if request.method != "POST":
                back = {"back_url": current_url(participant), "stop_url": ""}
                terms = leaving.terms_of_stopping(stored.live, seat)
                with worded(stored.wording_of(seat)):
                    return frame.page("Stop", frame.page_vars(stored, participant) | back | terms)
            stored.live.withdraw(seat)
            lab.advance(stored)
    return navigation.to_current_page(participant)


ROUTES = [Route("/p/{code}/{page:path}", other_page, methods=["GET", "POST"])]


def _earnings_page(stored: Stored, participant: Participant) -> Response:
    seat = stored.seat_of(participant)
    seat.hear_request(lab.clock())
    texts = {game.part: game.app.Texts for game in stored.games}
    account = earnings.account(stored, seat)
    with worded(stored.wording_of(seat)):
        earned = leaving.earnings(stored.live, seat, account, texts, stored.currency)
        return frame.page("Earnings", frame.page_vars(stored, participant) | earned)
