"""What the server's other sessions know of a recruitment ID.

An ID joins one session and earns one fee. A desk's label is a new person in every session.
"""

from collections.abc import Iterator
from dataclasses import dataclass

from otree.database import db
from otree.models import Participant, Session
from sqlalchemy import func

from coordlab.engine import attendance, ledger
from coordlab.engine.roster import HAD_A_SEAT, Caller, Roster, clean_label
from coordlab.engine.seats import Seat
from coordlab.errors import InputError
from coordlab.lab.otree_compat.rows import stored_vars
from coordlab.lab.storage import formats
from coordlab.lab.storage.state import lab
from coordlab.lab.storage.stored import Stored, is_ours
from coordlab.play.columns import HUMAN


@dataclass(frozen=True)
class Record:
    """An ID's seat in another session, or its entry on that session's list of the seatless."""

    session: Session
    person: Seat | Caller

    @property
    def joined(self) -> bool:
        """Whether they agreed to take part there."""
        if isinstance(self.person, Seat):
            return self.person.consented
        return self.person.attendance in HAD_A_SEAT


def records(stored: Stored, label: str) -> list[Record]:
    if not label or stored.demo or not stored.live.design.completion_url:
        return []
    found = []
    for session, roster in _other_rosters(stored, label):
        found += [Record(session, seat) for seat in roster.seats_of(label)]
        found += [Record(session, caller) for caller in roster.callers_of(label)]
    return found


def admit(stored: Stored, label: str) -> None:
    """Let an ID take a seat although it joined another session, provided that it never played."""
    label, roster = clean_label(label), stored.live.roster
    known = records(stored, label)
    joined = [record for record in known if record.joined]
    caller = Caller(label, erased=any(record.person.erased for record in known))
    if roster.own_seat(caller):
        raise InputError(f"{label} already has a seat in this session.")
    if not joined:
        raise InputError(f"No other session has had the ID {label!r}, so it needs no admission.")
    if roster.closed:
        raise InputError(f"This session takes nobody else. Admit {label} to a later session.")
    fees = [_fee_if_never_played(record, label) for record in joined]
    if not roster.listed(caller):
        roster.put_on_list(caller, attendance.REPEAT)
    for entry in roster.callers_of(label):
        entry.admitted, entry.fee_counted_earlier = True, any(fees)


def _fee_if_never_played(record: Record, label: str) -> bool:
    """Return whether that session owes them a fee. Refuse someone who played or still can."""
    live, code = lab.store.opened(record.session.code).live, record.session.code
    if isinstance(record.person, Caller):
        return ledger.seatless_account(live, record.person).fee > 0
    seat = live.seats[record.person.number]
    plays = live.plays_of(seat)
    if any(move.source == HUMAN and move.played for play in plays for move in play.moves(seat)):
        raise InputError(f"{label} has played in session {code}, and cannot play again.")
    if not seat.left and not all(play.done(seat) for play in plays):
        raise InputError(
            f"{label} still has seat {seat.number} in session {code}. Release that seat first."
        )
    return ledger.account(live, seat, {}).fee > 0


def _other_rosters(stored: Stored, label: str) -> Iterator[tuple[Session, Roster]]:
    """Yield each other session's roster, in which only the seats with this label have theirs."""
    others = db.query(Session).filter(Session.id != stored.id, Session.is_demo.is_(False))
    labelled = others.join(Participant).filter(func.lower(Participant.label) == func.lower(label))
    seats = labelled.with_entities(Session.id, Participant.id_in_session).all()
    for session in filter(is_ours, others.all()):
        roster = Roster.restore(stored_vars(session)[formats.KEY], labels_travel=True)
        for number in (number for key, number in seats if key == session.id):
            roster.seats[number].label = label
        yield session, roster
