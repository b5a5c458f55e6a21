"""The two pages by which people leave a session: the Stop page and their earnings."""

from collections.abc import Iterator

from otree.models import Participant
from otree.views.participant import OutOfRangeNotification
from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route

from coordlab.engine import attendance, ledger
from coordlab.engine.play import Play
from coordlab.engine.positions import Activity
from coordlab.engine.seats import Seat
from coordlab.lab.otree_compat.participants import current_url
from coordlab.lab.otree_compat.patching import Original, wrap
from coordlab.lab.otree_compat.table import Patch
from coordlab.lab.storage import lookups
from coordlab.lab.storage.state import lab
from coordlab.lab.storage.stored import Stored
from coordlab.lab.web import earnings, frame, navigation
from coordlab.play.columns import TAKEOVER
from coordlab.texts import review
from coordlab.texts.game_texts import Variables
from coordlab.texts.language import Money
from coordlab.texts.rendering import render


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
                terms = _terms_of_stopping(stored, seat)
                return frame.page("Stop", _variables(stored, participant) | back | terms)
            stored.live.withdraw(seat)
            lab.advance(stored)
    return navigation.to_current_page(participant)


ROUTES = [Route("/p/{code}/{page:path}", other_page, methods=["GET", "POST"])]


def _earnings_page(stored: Stored, participant: Participant) -> Response:
    seat = stored.seat_of(participant)
    seat.hear_request(lab.clock())
    return frame.page("Earnings", _variables(stored, participant) | _earnings(stored, seat))


def _variables(stored: Stored, participant: Participant) -> Variables:
    return frame.session_vars(stored) | frame.seat_vars(stored, participant)


def _terms_of_stopping(stored: Stored, seat: Seat) -> Variables:
    live = stored.live
    begun = [play for play in live.plays if play.started and not play.done(seat)]
    return {
        "only_survey_left": live.only_survey_is_left(seat),
        "own_draws": [play.design.pay for play in begun if play.design.pay != "all"],
    }


def _earnings(stored: Stored, seat: Seat) -> Variables:
    live, account = stored.live, earnings.account(stored, seat)
    moves = [move for play in live.plays for move in play.moves(seat)]
    # While a leaver's group plays on, its members must not learn whether one of them is an agent.
    finished = [play for play in live.plays if play.done(seat)]
    company = [agent for play in finished for agent in _agents_in_own_rounds(play, seat)]
    parts = [
        {
            "number": part + 1,
            "points": account.points.get(part),
            "money": Money(money, stored.currency),
        }
        for part, money in sorted(account.earned.items())
        if part != ledger.OTHER
    ]
    stopped = bool(seat.left) and seat.left != attendance.SKIPPED_SURVEY
    passed_over = [p for p in live.plays if p.started and seat.number not in p.board.moves]
    return {
        "number": seat.number,
        "fee": Money(account.fee, stored.currency),
        "amount": Money(account.amount, stored.currency),
        "parts": parts or [{"number": 1, "points": 0, "money": Money(0, stored.currency)}],
        "other": Money(account.earned.get(ledger.OTHER, 0), stored.currency),
        "reviews": [
            _review(stored, play, seat, stopped, len(parts) > 1)
            for play in live.plays
            if play.moves(seat)
        ],
        "played": len(company),
        "with_agents": sum(company),
        "agents_can_move": any(play.design.agents_can_move for play in live.plays),
        "missed": 0 if stopped else sum(move.source == TAKEOVER for move in moves),
        "met_defaults": seat.met_defaults,
        "regrouped": seat.regrouped,
        "stopped": stopped,
        "spare": seat.left == attendance.SPARE,
        "skipped_parts": [] if seat.left else [play.part + 1 for play in passed_over],
        "nobody_plays": bool(passed_over) and not passed_over[0].board.moves,
        "open_round": any(play.awaits_result(seat) for play in live.plays),
        "completion_url": live.design.completion_url if seat.consented else "",
        "ended_early": any(p.ended and p.period(seat) < len(p.periods) for p in live.plays),
    }


def _agents_in_own_rounds(play: Play, seat: Seat) -> Iterator[bool]:
    """For each round in which the person chose, whether an agent chose for another member."""
    for period, move in enumerate(play.moves(seat)):
        if move.played and move.source != TAKEOVER:
            others = set(play.board.members(seat.number, period)) - {seat.number}
            yield any(play.board.moves[other][period].agent for other in others)


def _review(stored: Stored, play: Play, seat: Seat, stopped: bool, several_parts: bool) -> str:
    """One game's points as HTML. With none to show, its draw for payment stays secret too."""
    (game,) = (game for game in stored.games if game.play is play)
    points = review.at_the_end(game.app.Texts, play.board, seat.number, stopped)
    if not points["rows"]:
        return ""
    began_paid_rounds = any(period.block.paid for period in play.periods[: play.period(seat)])
    points["ended_in_practice"] = play.ended and not began_paid_rounds and not points["own_draw"]
    points["part"] = play.part + 1 if several_parts else None
    return render("lab/review.html", frame.session_vars(stored, play.part) | {"review": points})
