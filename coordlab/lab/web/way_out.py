"""The two pages that follow any app: the one to stop on, and the earnings."""

from typing import Any

from otree.models import Participant
from otree.templating import render
from otree.views.participant import OutOfRangeNotification
from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route

from coordlab.engine import ledger
from coordlab.engine.play import Play
from coordlab.engine.positions import Activity
from coordlab.engine.seats import Seat
from coordlab.lab.otree_compat.reach import Original, wrap
from coordlab.lab.storage import lookups
from coordlab.lab.storage.state import lab
from coordlab.lab.storage.stored import Stored
from coordlab.lab.web import earnings, frame, navigation
from coordlab.play.board import LOST
from coordlab.play.columns import TAKEOVER
from coordlab.texts import screens
from coordlab.texts.language import Money


def install() -> None:
    wrap(OutOfRangeNotification, "get", _after_the_last_page)


def _after_the_last_page(original: Original, view: Any, request: Request) -> Response:
    """Bots end here, where oTree notes that they have finished."""
    response = original(view, request)
    participant = lookups.find(Participant, code=request.path_params["code"])
    if not (stored := navigation.stored_of(participant)):
        return response
    if request.url.path == participant._url_i_should_be_on():
        return _earnings_page(stored, participant)
    return navigation.to_current_page(participant)


async def other_page(request: Request) -> Response:
    """Any address of a participant that is no app's page, as one that has since been removed."""
    participant = lookups.find(Participant, code=request.path_params["code"])
    if participant is None:
        return navigation.no_such_seat()
    if stored := navigation.stored_of(participant):
        seat = stored.seat_of(participant)
        if request.url.path == participant._url_i_should_be_on():
            return _earnings_page(stored, participant)
        stopping = request.path_params["page"] == "stop"
        if stopping and seat.consented and seat.activity is not Activity.FINISHED:
            if request.method != "POST":
                back = {"back_url": participant._url_i_should_be_on(), "stop_url": ""}
                return frame.page("Stop", _variables(stored, participant) | back)
            stored.live.withdraw(seat)
            lab.advance(stored)
    return navigation.to_current_page(participant)


ROUTES = [Route("/p/{code}/{page:path}", other_page, methods=["GET", "POST"])]


def _earnings_page(stored: Stored, participant: Participant) -> Response:
    seat = stored.seat_of(participant)
    seat.hear_request(lab.clock())
    return frame.page("Earnings", _variables(stored, participant) | _earnings(stored, seat))


def _variables(stored: Stored, participant: Participant) -> dict[str, Any]:
    return frame.session_vars(stored) | frame.seat_vars(stored, participant)


def _earnings(stored: Stored, seat: Seat) -> dict[str, Any]:
    live, account = stored.live, earnings.account(stored, seat)
    moves = [move for play in live.plays for move in play.moves(seat)]
    played = [
        [
            play.board.moves[n][period]
            for n in play.board.members(seat.number, period)
            if n != seat.number
        ]
        for play in live.plays
        for period, move in enumerate(play.moves(seat))
        if move.played
    ]
    parts = [
        {
            "number": part + 1,
            "points": account.points.get(part),
            "money": Money(money, stored.currency),
        }
        for part, money in sorted(account.earned.items())
        if part != ledger.OTHER
    ]
    return {
        "number": seat.number,
        "fee": Money(account.fee, stored.currency),
        "amount": Money(account.amount, stored.currency),
        "parts": parts or [{"number": 1, "points": 0, "money": Money(0, stored.currency)}],
        "other": Money(account.earned.get(ledger.OTHER, 0), stored.currency),
        "reviews": [_review(stored, play, seat) for play in live.plays if play.moves(seat)],
        "played": len(played),
        "with_agents": sum(any(move.agent for move in others) for others in played),
        "agents_can_move": any(play.design.agents_can_move for play in live.plays),
        "missed": 0 if seat.left else sum(move.source == TAKEOVER for move in moves),
        "lost": sum(move.source == LOST for move in moves),
        "met_defaults": seat.met_defaults,
        "left": seat.left,
        "completion_url": live.design.completion_url if seat.consented else "",
        "ended_early": any(p.ended and p.period(seat) < len(p.periods) for p in live.plays),
    }


def _review(stored: Stored, play: Play, seat: Seat) -> str:
    """What was kept from the person until the end, as HTML."""
    scores = [
        screens.Score(
            period.block.number,
            period.round,
            0.0 if move.source == TAKEOVER else move.points,
            0.0 if move.source == TAKEOVER else move.belief_points or 0.0,
            paid,
        )
        for period, move, paid in zip(
            play.periods, play.moves(seat), play.board.pay_draws.paid(seat.number), strict=False
        )
        if move.points is not None
    ]
    variables = screens.review(play.design, scores, play.board.pay_draws.drawn(seat.number))
    return render(
        "lab/review.html", frame.session_vars(stored, play.part) | variables
    ).body.decode()
