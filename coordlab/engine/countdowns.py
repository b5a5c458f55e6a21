"""Each person's time limit.

A countdown runs only while somebody who would notice it is connected: the person, or someone who
waits for them. An outage therefore costs nobody a round.
"""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING

from coordlab.design import Design
from coordlab.engine.play import Play
from coordlab.engine.positions import OTHER_PAGES, ROUND_PAGES, Activity, Phase
from coordlab.engine.seats import NEVER, SILENCE_SECONDS, Seat
from coordlab.engine.watching import watched_at
from coordlab.play.seating import GroupKey

if TYPE_CHECKING:
    from coordlab.engine.session import LiveSession

# Once a deadline has passed, the open pages have this long to show that they were connected.
_ROLL_CALL_SECONDS = 4.0


def deadline(design: Design, seat: Seat) -> float | None:
    """When the person's time is up. None if no countdown is running.

    That is when their page's time is up, but never soon after the countdown began or began again.
    """
    if seat.timed_since is None:
        return None
    due, least_seconds = seat.due, design.decision_seconds
    if seat.position.phase is Phase.NEW_RULES:
        least_seconds = min(least_seconds, design.new_rules_seconds)
    elif seat.activity not in ROUND_PAGES:
        least_seconds = min(least_seconds, design.reading_seconds)
        # The others do not wait the whole reading time for a page that has been closed.
        if seat.closed_at is not None and seat.activity in OTHER_PAGES:
            due = min(due, seat.closed_at + least_seconds)
    return max(due, seat.timed_since + least_seconds) + seat.extra_seconds


def update_one(live: LiveSession, seat: Seat) -> None:
    """Start or stop the countdown of a person who has just asked for a page, so that it shows."""
    noticed_at = _noticed_at(live, seat, lambda play, group: seat.heard_at)
    _start_or_stop(seat, live.clock(), NEVER if live.paused else noticed_at)


def update_all(live: LiveSession, now: float) -> dict[int, float]:
    """Start and stop countdowns. Returns when each running one was last noticed, by seat."""
    if not any(seat.person for seat in live.seats.values()):
        return {}
    groups = {play: watched_at(play) for play in live.running}
    running = {}
    for seat in live.roster.people:
        noticed_at = _noticed_at(live, seat, lambda play, group: groups[play][group])
        _start_or_stop(seat, now, noticed_at)
        if seat.timed_since is not None:
            running[seat.number] = noticed_at
    return running


def timed_out(live: LiveSession, now: float, as_of: float) -> list[Seat]:
    """The seats whose deadline had passed by `as_of`.

    A deadline restarts if no browser that would notice it was connected when it expired.
    """
    overdue = []
    for number, noticed_at in update_all(live, now).items():
        seat = live.seats[number]
        expiry = live.deadline(seat)
        if expiry is None or as_of < expiry:
            continue
        if noticed_at >= expiry:
            overdue.append(seat)
        elif as_of > expiry + _ROLL_CALL_SECONDS:
            seat.timed_since = now
        else:
            live.roll_call = True
    return overdue


def _start_or_stop(seat: Seat, now: float, noticed_at: float) -> None:
    if now - noticed_at >= SILENCE_SECONDS:
        seat.timed_since = None
    elif seat.timed_since is None:
        seat.timed_since = now


def _noticed_at(
    live: LiveSession, seat: Seat, of_group: Callable[[Play, GroupKey], float]
) -> float:
    """When somebody was last heard from who would notice this person's time run out."""
    play, activity = live.play_for(seat), seat.activity
    if seat.bot or not seat.expected or activity is Activity.FINISHED:
        return NEVER
    if activity is Activity.OTHER_WAIT and seat.present(live.clock()):
        return NEVER
    if activity is Activity.WAITING and not play.asked(seat) and not play.done(seat):
        return NEVER
    if play.design.absent == "wait" and seat.position.part == play.part and not play.done(seat):
        return NEVER
    heard = [seat.awaited_at]
    if activity is Activity.READING and not play.started:
        heard.append(seat.heard_at)
    for game in live.plays_of(seat):
        if (key := game.group_of(seat)) and game.asked(seat) and game.group_waits_for(seat):
            heard.append(of_group(game, key))
    return max(heard)
