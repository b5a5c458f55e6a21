"""What a session keeps in `session.vars`, and how that is read from an earlier release."""

import random
from typing import Any

from agents.earlier_forms import as_meant_before
from coordlab.engine import attendance
from coordlab.engine.seats import Seat
from coordlab.loading.designs import from_stored
from coordlab.play.pay_draws import Drawn
from coordlab.play.schedule import Schedule

KEY = "coordlab"
FORMAT = 5


def current(stored: dict[str, Any], app_sequence: list[str], currency: str) -> dict[str, Any]:
    """The stored values in today's format. Format 1 did not record its `currency`."""
    if stored["format"] == 1:
        stored = _from_format_1(stored, app_sequence[0], currency)
    if stored["format"] == 2:
        stored = stored | {"format": 3, "plays": list(map(_play_from_format_2, stored["plays"]))}
    if stored["format"] == 3:
        stored = stored | {"format": 4, "plays": list(map(_play_from_format_3, stored["plays"]))}
    if stored["format"] == 4:
        stored = _as_one_cohort(stored)
    return stored


def _play_from_format_3(old: dict[str, Any]) -> dict[str, Any]:
    """Its agents go on as the form of `humanlike` that the name then stood for."""
    design = old["design"]
    games = from_stored(design).games
    agents = {key: as_meant_before(design[key], games) for key in ("agent", "bot") if key in design}
    return old | {"design": design | agents}


def _as_one_cohort(old: dict[str, Any]) -> dict[str, Any]:
    """Up to format 4, a session had one treatment, and all its seats started together."""
    plays, extra_seconds = [dict(play) for play in old["plays"]], old["lobby_extra_seconds"]
    games = [(play.pop("part"), play.pop("design")) for play in plays]
    seeds = [play.pop("session_seed") for play in plays]
    for play in plays:
        play["lobby_extra_seconds"] = 0 if play["line_up"] else extra_seconds
        extra_seconds -= play["lobby_extra_seconds"]
    kept = {key: old[key] for key in old if key not in ("plays", "lobby_extra_seconds")}
    return kept | {"format": 5, "arms": [games], "cohorts": {0: plays}, "session_seed": seeds[0]}


def _play_from_format_2(old: dict[str, Any]) -> dict[str, Any]:
    """Its seats went by participant number, and everyone had the same pay draw."""
    play = {key: value for key, value in old.items() if key != "ended_after"}
    ended = old["ended_after"] is not None
    play |= {"ended": ended, "own_pay_draws": {}, "session_seed": None}
    # Its people may have read instructions that speak of no delay for agents.
    play["design"] = old["design"] | {"agent_seconds": 0}
    if ended and old["line_up"] and (drawn := _draw_after_end(old["design"], old["ended_after"])):
        _, starters = old["line_up"]
        play["own_pay_draws"] = dict.fromkeys(starters, drawn)
    return play


def _draw_after_end(stored_design: dict[str, Any], settled: int) -> Drawn | None:
    """Format 2 did not store the draw that End made, but worked it out in this way when read."""
    design = from_stored(stored_design)
    schedule = Schedule(design, stored_design["seed"])
    if schedule.drawn is None or not any(schedule.paid[settled:]):
        return None
    whole_block = schedule.drawn[1] is None
    played = [period for period in schedule.periods[:settled] if period.block.paid]
    if whole_block:
        played = [period for period in played if period.last] or played[:1]
    if not played:
        return None
    lot = random.Random(f"pay {schedule.seed}").choice(played)
    return lot.block.number, None if whole_block else lot.round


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
        "format": 2,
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
    """In format 1, opening a link took a seat and earned the fee. Such a person keeps both."""
    left = attendance.LATE if old["turned_away"] else attendance.DECLINED if old["declined"] else ""
    return Seat(
        **{name: old[name] for name in ("number", "agent", "came", "bot", "away", "extra_seconds")},
        briefed=((0, 1),) if old["ready"] else (),
        consented=old["consented"],
        left=left,
    )
