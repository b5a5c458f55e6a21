"""What each person is owed. Every page and export that names an amount asks here."""

from dataclasses import dataclass
from decimal import Decimal

from coordlab import money
from coordlab.columns import HUMAN, TAKEOVER
from coordlab.lab.play import Play
from coordlab.lab.seats import Seat

NOTHING = Decimal("0.00")
IN_PROGRESS = "in progress"


@dataclass(frozen=True)
class Account:
    attendance: str
    points: float = 0.0
    bonus: Decimal = NOTHING
    fee: Decimal = NOTHING

    @property
    def amount(self) -> Decimal:
        return self.bonus + self.fee


def account(play: Play, seat: Seat) -> Account:
    if not seat.came or seat.bot:
        return Account(attendance(play, seat))
    points = play.board.own_points(seat.number) if play.started else 0.0
    fee = play.design.participation_fee.quantize(money.CENT)
    return Account(attendance(play, seat), points, money.bonus(play.design, points), fee)


def attendance(play: Play, seat: Seat) -> str:
    if seat.turned_away:
        return "late"
    if seat.bot or seat.number > play.design.participants - play.design.agent_seats:
        return "agent"
    if not seat.came:
        return "no-show"
    if seat.declined:
        return "declined"
    if not play.done(seat):
        return IN_PROGRESS
    sources = {move.source for move in play.board.moves[seat.number]}
    if HUMAN not in sources:
        return "did not play"
    return "partial" if TAKEOVER in sources else "complete"
