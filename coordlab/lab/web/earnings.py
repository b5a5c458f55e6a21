"""Adds up what each person earned in all of a session's apps, and makes oTree show that sum."""

from collections import defaultdict
from decimal import Decimal

from otree.common import get_models_module
from otree.currency import RealWorldCurrency
from otree.database import db
from otree.models import BasePlayer, Participant

from coordlab.engine import ledger
from coordlab.engine.seats import Seat
from coordlab.lab.otree_compat.participants import session_code
from coordlab.lab.otree_compat.patching import Original, replace, wrap
from coordlab.lab.otree_compat.rows import payoff_column
from coordlab.lab.otree_compat.table import Patch
from coordlab.lab.storage import defaults
from coordlab.lab.storage.state import lab
from coordlab.lab.storage.stored import Stored


def install() -> None:
    wrap(Patch.TOTAL_PAYMENT, _amount)
    wrap(Patch.BONUS, _bonus)
    payoff = BasePlayer.payoff
    replace(
        Patch.PLAYER_PAYOFF,
        payoff.setter(lambda player, value: payoff.fset(player, value if _earns(player) else 0)),
    )


def accounts(stored: Stored) -> list[ledger.Account]:
    return ledger.accounts(stored.live, side_money(stored, list(stored.live.seats)))


def account(stored: Stored, seat: Seat) -> ledger.Account:
    return ledger.account(stored.live, seat, side_money(stored, [seat.number])[seat.number])


def side_money(stored: Stored, numbers: list[int]) -> dict[int, dict[int, Decimal]]:
    """Return the money that did not come from the games' points, by seat and then by part."""
    by_id = {stored.participant_ids[number]: number for number in numbers}
    payoffs: dict[int, dict[int, Decimal]] = {n: defaultdict(Decimal) for n in numbers}
    for part, app in enumerate(stored.layout.apps):
        player = get_models_module(app.name).Player
        rows = db.query(player.participant_id, payoff_column(player))
        for key, payoff in rows.filter(
            player.participant_id.in_(by_id), payoff_column(player) != 0
        ):
            payoffs[by_id[key]][part] += Decimal(payoff)
    for key, total in db.query(Participant.id, Participant.payoff).filter(
        Participant.id.in_(by_id)
    ):
        own = payoffs[by_id[key]]
        own[ledger.OTHER] = Decimal(total) - stored.credited[by_id[key]] - sum(own.values())
    return {number: _as_money(own, stored.payoff_unit) for number, own in payoffs.items()}


def _as_money(payoffs: dict[int, Decimal], unit: float) -> dict[int, Decimal]:
    """Convert each part's payoff. Rounding the running total makes the sum agree with oTree's."""
    money, total = dict[int, Decimal](), Decimal(0)
    for part, payoff in payoffs.items():
        total += payoff
        if payoff:
            rounded = Decimal(RealWorldCurrency(total * Decimal(str(unit))))
            money[part] = rounded - sum(money.values(), ledger.NOTHING)
    return money


def _earns(player: BasePlayer) -> bool:
    """As in the games, a round played for an empty seat or an absent person pays nothing."""
    if not (stored := lab.store.find(session_code(player.participant))):
        return True
    seat = stored.seat_of(player.participant)
    round = defaults.round_name(player.get_folder_name(), player.round_number)
    return (seat.came or seat.bot) and round not in seat.defaulted


def _amount(original: Original, participant: Participant) -> RealWorldCurrency:
    if stored := lab.store.find(session_code(participant)):
        return RealWorldCurrency(account(stored, stored.seat_of(participant)).amount)
    return original(participant)


def _bonus(original: Original, participant: Participant) -> RealWorldCurrency:
    if stored := lab.store.find(session_code(participant)):
        return RealWorldCurrency(account(stored, stored.seat_of(participant)).bonus)
    return original(participant)
