"""What a session keeps in `session.vars`, and how that is read from an earlier release."""

from typing import Any

from coordlab.engine import attendance
from coordlab.engine.seats import Seat

KEY = "coordlab"
FORMAT = 2


def current(stored: dict[str, Any], app_sequence: list[str], currency: str) -> dict[str, Any]:
    """The stored values in today's format. Format 1 did not record its `currency`."""
    return _from_format_1(stored, app_sequence[0], currency) if stored["format"] == 1 else stored


def _from_format_1(old: dict[str, Any], app: str, currency: str) -> dict[str, Any]:
    started = old["absent_at_start"] is not None
    # The fee that counts is the session config's. This copy of it was not checked.
    design = old["design"] | {"participation_fee": "0"}
    line_up = old["absent_at_start"], [seat["number"] for seat in old["seats"]]
    play = {"design": design, "part": 0, "line_up": line_up if started else None}
    play |= {"draws": [], "chats_over": [], "ended_after": None}
    # People waited on the Outcome page.
    pages = ["ResultsWaitPage" if name == "Outcome" else name for name in old["pages"]]
    return {
        "format": FORMAT,
        "currency": currency,
        "payoff_unit": 1.0,
        "outline": [(app, 100, pages)],
        "running": started and not old["finished"],
        "seats": [_seat_from_format_1(seat).stored() for seat in old["seats"]],
        "seatless": [],
        "closed": started,
        "plays": [play],
        "parts": 1,
        "paused": False,
        "lobby_extra_seconds": old["lobby_extra_seconds"],
    }


def _seat_from_format_1(old: dict[str, Any]) -> Seat:
    """Opening a link used to take a seat and earn the fee, which such a person keeps."""
    left = attendance.LATE if old["turned_away"] else attendance.DECLINED if old["declined"] else ""
    return Seat(
        **{name: old[name] for name in ("number", "agent", "came", "bot", "away", "extra_seconds")},
        briefed=((0, 1),) if old["ready"] else (),
        consented=old["consented"],
        left=left,
    )
