"""The two pages by which people leave a session: the Stop page and their earnings."""

from collections.abc import Iterator, Mapping

from coordlab.engine import attendance, ledger
from coordlab.engine.play import Play
from coordlab.engine.seats import Seat
from coordlab.engine.session import LiveSession
from coordlab.pages.frame import session_variables
from coordlab.play.columns import TAKEOVER
from coordlab.texts import review
from coordlab.texts.game_texts import GameTexts, Variables
from coordlab.texts.language import Money
from coordlab.texts.rendering import render


def terms_of_stopping(live: LiveSession, seat: Seat) -> Variables:
    """Variables for `lab/Stop.html`."""
    begun = [play for play in live.plays_of(seat) if play.started and not play.done(seat)]
    return {
        "only_survey_left": live.only_survey_is_left(seat),
        "own_draws": [play.design.pay for play in begun if play.design.pay != "all"],
    }


def earnings(
    live: LiveSession,
    seat: Seat,
    account: ledger.Account,
    texts: Mapping[int, type[GameTexts]],
    currency: str,
) -> Variables:
    """Variables for `lab/Earnings.html`. `texts` has each game's texts, by its part."""
    plays = live.plays_of(seat)
    moves = [move for play in plays for move in play.moves(seat)]
    # While a leaver's group plays on, its members must not learn whether one of them is an agent.
    finished = [play for play in plays if play.done(seat)]
    company = [agent for play in finished for agent in _agents_in_own_rounds(play, seat)]
    parts = [
        {
            "number": part + 1,
            "points": account.points.get(part),
            "money": Money(money, currency),
        }
        for part, money in sorted(account.earned.items())
        if part not in (ledger.OTHER, ledger.WAITING)
    ]
    stopped = _has_stopped(seat)
    passed_over = [p for p in plays if p.started and seat.number not in p.board.moves]
    return {
        "number": seat.number,
        "fee": Money(account.fee, currency),
        "amount": Money(account.amount, currency),
        "parts": parts or [{"number": 1, "points": 0, "money": Money(0, currency)}],
        "other": Money(account.earned.get(ledger.OTHER, 0), currency),
        "seconds_waited": round(account.waited),
        "for_waiting": Money(account.earned.get(ledger.WAITING, 0), currency),
        "reviews": [
            _review(live, play, seat, texts[play.part], currency, len(parts) > 1)
            for play in plays
            if play.moves(seat)
        ],
        "played": len(company),
        "with_agents": sum(company),
        "agents_can_move": any(play.design.agents_can_move for play in plays),
        "missed": 0 if stopped else sum(move.source == TAKEOVER for move in moves),
        "met_defaults": seat.met_defaults,
        "regrouped": seat.regrouped,
        "stopped": stopped,
        "spare": seat.left == attendance.SPARE,
        "lost_seat": seat.left == attendance.LEFT,
        "skipped_parts": [] if seat.left else [play.part + 1 for play in passed_over],
        "nobody_plays": _nobody_plays(live, seat, passed_over),
        "open_round": any(play.awaits_result(seat) for play in plays),
        "completion_url": live.design.completion_url if seat.consented else "",
        "ended_early": any(p.ended and p.period(seat) < len(p.periods_of(seat)) for p in plays),
    }


def _nobody_plays(live: LiveSession, seat: Seat, passed_over: list[Play]) -> bool:
    """Whether too few were there, as opposed to play having started without this person."""
    first = live.plays_of(seat)[0]
    if first.design.start == "when_full" and not first.started:
        return True
    return bool(passed_over) and not passed_over[0].board.moves


def _has_stopped(seat: Seat) -> bool:
    return bool(seat.left) and seat.left != attendance.SKIPPED_SURVEY


def _agents_in_own_rounds(play: Play, seat: Seat) -> Iterator[bool]:
    """For each round in which the person chose, whether an agent chose for another member."""
    for period, move in enumerate(play.moves(seat)):
        if move.played and move.source != TAKEOVER:
            others = set(play.board.members(seat.number, period)) - {seat.number}
            yield any(play.board.moves[other][period].agent for other in others)


def _review(
    live: LiveSession,
    play: Play,
    seat: Seat,
    texts: type[GameTexts],
    currency: str,
    several_parts: bool,
) -> str:
    """One game's points as HTML. With none to show, its draw for payment stays secret too."""
    points = review.at_the_end(texts, play.board, seat.number, _has_stopped(seat))
    if not points["rows"]:
        return ""
    began_paid_rounds = any(
        period.block.paid for period in play.periods_of(seat)[: play.period(seat)]
    )
    points["ended_in_practice"] = play.ended and not began_paid_rounds and not points["own_draw"]
    points["part"] = play.part + 1 if several_parts else None
    return render(
        "lab/review.html", session_variables(live, currency, seat, play.part) | {"review": points}
    )
