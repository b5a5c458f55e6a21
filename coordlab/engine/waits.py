"""How long each person has waited for the first round. Only time with the page open counts."""

from __future__ import annotations

from typing import TYPE_CHECKING

from coordlab.engine.positions import Activity
from coordlab.engine.seats import NEVER, SILENCE_SECONDS, Seat

if TYPE_CHECKING:
    from coordlab.engine.session import LiveSession


def count(live: LiveSession, seat: Seat) -> None:
    """Start or stop a person's clock, if they have come to the lobby or left it."""
    first = live.plays_of(seat)[0]
    if first.started or first.ended or not seat.person:
        return
    if seat.position.part != first.part or seat.activity is not Activity.WAITING:
        return
    now, time = live.clock(), live.wall_clock()
    if seat.present(now):
        seat.waiting_since = seat.waiting_since or time
    elif seat.heard_at > NEVER:
        last_seen = max(seat.heard_at, seat.closed_at or NEVER)
        seat.stop_waiting(time - (now - last_seen))
    elif now - live.opened_at > SILENCE_SECONDS:  # they left while the server was down
        rest = max(first.design.lobby_seconds - seat.waited, 0)
        seat.closed_at = live.opened_at
        seat.stop_waiting(min(time - SILENCE_SECONDS, (seat.waiting_since or time) + rest))


def end(live: LiveSession, seat: Seat) -> None:
    """The first lobby is over for this seat, whether or not it plays."""
    if seat.waiting_since is not None:
        seat.waited_it_out = True
        seat.stop_waiting(live.wall_clock())
