"""A seat's status: all that the server sends to an open page between requests."""

from collections.abc import Iterable
from typing import NotRequired, TypedDict

from coordlab.engine import absence
from coordlab.engine.arrivals import Queue
from coordlab.engine.lobby import Lobby
from coordlab.engine.play import Play
from coordlab.engine.positions import Activity, Phase
from coordlab.engine.seats import Seat
from coordlab.engine.session import LiveSession

_AFTER_EVERY_PAGE = 10**9


class Status(TypedDict):
    step: int
    deadline: float | None  # the seconds that the page's timer shows
    away: str | None
    paused: bool
    waiting: str | None
    ready: int | None  # the people in the lobby
    missing: NotRequired[int]  # for a group that starts when it is full
    lines: NotRequired[int]  # in a chat
    fee: NotRequired[str]  # on the pages that state it, which load again when it changes


def statuses(live: LiveSession, seats: Iterable[Seat]) -> list[Status]:
    """Each status has a `step`. When it rises, the open page is out of date and loads the next."""
    counts: dict[int, int] = {}  # of the people in each lobby, which all its members are told
    return [_status(live, seat, counts) for seat in seats]


def _status(live: LiveSession, seat: Seat, counts: dict[int, int]) -> Status:
    play = live.play_for(seat)
    waiting, seconds = None, _seconds_to(live, live.deadline(seat))
    if seat.activity is Activity.WAITING:
        waiting, seconds = _wait(live, play, seat)
    status: Status = {
        "step": _step(live, seat),
        "deadline": None if live.paused else seconds,
        "away": _away(live, play, seat),
        "paused": live.paused and seat.activity is not Activity.FINISHED,
        "waiting": waiting,
        "ready": None,
    }
    if waiting == "lobby":
        if seat.cohort not in counts:
            counts[seat.cohort] = len(_lobby(live, seat).waiting)
        status["ready"] = counts[seat.cohort]
        if isinstance(lobby := _lobby(live, seat), Queue):
            status["missing"] = max(lobby.size - counts[seat.cohort], 0)
    if seat.position.phase is Phase.CHAT:
        status["lines"] = seat.lines_heard
    if seat.position.phase is Phase.BRIEFING or seat.activity is Activity.FINISHED:
        status["fee"] = str(live.design.participation_fee.normalize())
    return status


def _lobby(live: LiveSession, seat: Seat) -> Lobby | Queue:
    lobbies = live.lobbies(seat)
    return lobbies[0] if lobbies else Queue(live, seat.cohort)


def _step(live: LiveSession, seat: Seat) -> int:
    if seat.left:  # their earnings change once more if their last choice is yet to be paid
        return _AFTER_EVERY_PAGE + (
            not any(each.awaits_result(seat) for each in live.plays_of(seat))
        )
    return 2 * seat.position.index + (not live.is_open(seat, seat.position))


def _seconds_to(live: LiveSession, deadline: float | None) -> float | None:
    return None if deadline is None else max(0.0, deadline - live.clock())


def _away(live: LiveSession, play: Play, seat: Seat) -> str | None:
    """How the session goes on without this person, if it does."""
    if seat.activity is Activity.FINISHED:
        return None
    if play.started and not play.done(seat) and not play.group_waits_for(seat):
        if not play.agents_stand_in:
            return "skipped"
        return "playing" if play.is_ready(seat) else "reading"
    return "skipped" if seat.away and not live.play_at(seat, seat.position.part) else None


def _wait(live: LiveSession, play: Play, seat: Seat) -> tuple[str | None, float | None]:
    """What the seat waits for, and the most seconds that it can take, where that is known."""
    if play.done(seat):
        return None, None
    if not play.started:
        return "lobby", max(0.0, _lobby(live, seat).seconds_left(seat))
    if not (group := play.group_of(seat)):
        seconds = absence.return_seconds_left(play, seat)
        return "others" if seconds is None else "return", seconds
    if seat.position.phase is Phase.CHAT:
        return None, max(0.0, play.chat_seconds_left.get(group, play.design.chat_seconds))
    if play.failure(seat):
        return "fault", None
    if play.design.hides_agents:  # a timer or a reason would show that a member is a person
        return "choice", None
    mates = [mate for mate in play.group_mates(seat) if mate is not seat]
    if any(play.group_of(mate) != group for mate in mates):
        return "others", None
    structure = play.now(seat).block.game.structure
    if not structure.has_one_stage or any(stage.when for stage in structure.stages):
        return "choice", None  # a timer or a reason would show who is asked, which may be hidden
    owing = [mate for mate in mates if play.asked(mate) and play.group_waits_for(mate)]
    reason = "choice" if all(map(play.is_ready, owing)) else "reader"
    # A member who has further pages to go will get more time on each of them.
    last_page = Phase.CHOICE if seat.position.phase is Phase.SETTLING else Phase.MESSAGE
    if any(mate.position.phase is not last_page for mate in owing):
        return reason, None
    deadlines = [deadline for mate in owing if (deadline := live.deadline(mate)) is not None]
    return reason, _seconds_to(live, max(deadlines, default=None))
