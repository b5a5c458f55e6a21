"""What each person is owed. Every amount on a page or in an export comes from here."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from decimal import Decimal

from coordlab.engine import attendance
from coordlab.engine.play import Play
from coordlab.engine.positions import Activity
from coordlab.engine.roster import HAD_A_SEAT, Caller
from coordlab.engine.seats import Seat
from coordlab.engine.session import LiveSession
from coordlab.play import money
from coordlab.play.columns import HUMAN

NOTHING = Decimal("0.00")
# The source of money that belongs to no app: what a page has added to `participant.payoff`.
OTHER = -1
WAITING = -2  # the source of the pay for waiting


@dataclass(frozen=True)
class Account:
    attendance: str
    label: str = ""
    seat: int | None = None
    points: dict[int, float] = field(default_factory=dict)  # by game's place in the app sequence
    earned: dict[int, Decimal] = field(default_factory=dict)  # by app's place, OTHER or WAITING
    waited: float = 0.0  # seconds
    fee: Decimal = NOTHING
    reward: Decimal | None = None  # what the completion link pays, if the session has one
    cohort: int | None = None  # as in `Seat`, for someone who has been dealt a treatment

    @property
    def bonus(self) -> Decimal:
        return sum(self.earned.values(), NOTHING)

    @property
    def amount(self) -> Decimal:
        return self.bonus + self.fee


def accounts(live: LiveSession, side_money: Mapping[int, Mapping[int, Decimal]]) -> list[Account]:
    """One for each person who came or was expected. `side_money` is by seat, as in `account`."""
    seats = [account(live, seat, side_money.get(n, {})) for n, seat in live.seats.items()]
    opened = {caller.link for caller in live.roster.seatless}
    return [
        owed
        for owed in seats
        if owed.attendance != attendance.AGENT
        if owed.attendance != attendance.NO_SHOW or owed.seat not in opened
    ] + [seatless_account(live, caller) for caller in live.roster.seatless]


def account(live: LiveSession, seat: Seat, side_money: Mapping[int, Decimal]) -> Account:
    """`side_money` is what oTree's own payoffs hold, by app's place or OTHER."""
    if not seat.person:
        return Account(attendance_of(live, seat), seat.label, seat.number)
    plays = live.plays_of(seat)
    earned = {play.part: game_bonus(play, seat) for play in plays}
    for part, amount in side_money.items():
        earned[part] = earned.get(part, NOTHING) + amount
    if (total := sum(earned.values())) < 0:  # a loss never eats into the fee
        earned[OTHER] = earned.get(OTHER, NOTHING) - total
    earned |= _for_waiting(live, seat.cohort, seat.waited)
    points = {play.part: game_points(play, seat) for play in plays}
    fee = NOTHING if seat.fee_counted_earlier else _fee(live)
    reward = fee if live.design.completion_url else None
    who = attendance_of(live, seat), seat.label, seat.number
    return Account(*who, points, earned, seat.waited, fee, reward, seat.cohort)


def seatless_account(live: LiveSession, caller: Caller) -> Account:
    """Whoever consented is owed the fee. So is someone who came to a lab and declined."""
    online = bool(live.design.completion_url)
    consented = caller.attendance in HAD_A_SEAT
    owed = consented or (caller.attendance == attendance.DECLINED and not online)
    fee = _fee(live) if owed and not caller.fee_counted_earlier else NOTHING
    earned = _for_waiting(live, caller.arm or 0, caller.waited) if consented else {}
    reward = fee if online else None
    who = caller.attendance, caller.label, None
    return Account(*who, {}, earned, caller.waited, fee, reward, caller.arm)


def _for_waiting(live: LiveSession, cohort: int, seconds: float) -> dict[int, Decimal]:
    design = live.cohorts[cohort][0].design
    return {WAITING: money.for_waiting(design, seconds)} if design.waiting_pay else {}


def own_bonus(live: LiveSession, seat: Seat) -> Decimal:
    """What the seat has earned in the games and by waiting, which no oTree app knows of."""
    waiting = _for_waiting(live, seat.cohort, seat.waited).get(WAITING, NOTHING)
    return sum((game_bonus(play, seat) for play in live.plays_of(seat)), waiting)


def game_points(play: Play, seat: Seat) -> float:
    return play.board.paid_points(seat.number) if play.moves(seat) else 0.0


def game_bonus(play: Play, seat: Seat) -> Decimal:
    return money.bonus(play.design, game_points(play, seat)) if seat.person else NOTHING


def attendance_of(live: LiveSession, seat: Seat) -> str:
    if seat.left and seat.left != attendance.SKIPPED_SURVEY:
        return seat.left
    if seat.bot or live.is_agents_seat(seat):
        return attendance.AGENT
    if not seat.came:
        return attendance.NO_SHOW
    if not _is_final(live, seat):
        return attendance.IN_PROGRESS
    plays = live.plays_of(seat)
    own = sum(move.source == HUMAN and move.played for play in plays for move in play.moves(seat))
    if own == sum(len(play.periods_of(seat)) for play in plays):
        return attendance.COMPLETE
    return attendance.PARTIAL if own else attendance.DID_NOT_PLAY


def _is_final(live: LiveSession, seat: Seat) -> bool:
    """Whether nothing that the person may still do can change their pay."""
    if seat.activity is Activity.FINISHED:
        return True
    last = live.plays_of(seat)[-1]
    more_apps = last.part < live.parts - 1 and not (last.ended and not seat.present(live.clock()))
    return all(play.done(seat) for play in live.plays_of(seat)) and not more_apps


def _fee(live: LiveSession) -> Decimal:
    return live.design.participation_fee.quantize(money.CENT)
