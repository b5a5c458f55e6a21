"""What the experimenter can do to a session from its Report tab."""

from coordlab.engine import attendance
from coordlab.engine.positions import Activity
from coordlab.engine.roster import clean_label, same_label
from coordlab.engine.seats import Seat
from coordlab.engine.session import LiveSession
from coordlab.errors import InputError
from coordlab.loading.designs import load_design

LONGEST_LABEL = 100  # oTree's column


def start(live: LiveSession) -> None:
    """Admit nobody more, and begin the next game if anyone has reached it."""
    now, play = live.clock(), next((play for play in live.plays if not play.started), None)
    if play is None or play.ended:
        return
    here = [seat for seat in live.roster.people if not seat.left and not seat.gone(now)]
    if not here:
        raise InputError("Nobody is here, so there is nothing to start. To close it, press End.")
    if not any(seat.position.part == play.part for seat in here):
        live.close_door()
    elif live.starters(play):
        live.start(play)
    else:
        raise InputError("Too few people are in the lobby to make a whole group.")


def extend(live: LiveSession, seconds: str) -> None:
    """Add to the lobby's wait, and to everyone's running or next deadline."""
    added = _seconds(live, seconds)
    live.lobby_extra_seconds += added
    for seat in live.roster.people:
        seat.extra_seconds += added


def set_deadline(live: LiveSession, seconds: str) -> None:
    """Set the time for each decision, from the next one on."""
    new = _seconds(live, seconds)
    for seat in live.roster.people:
        if (deadline := live.deadline(seat)) is not None:
            seat.due = max(seat.due, deadline - seat.extra_seconds)
    live.change(decision_seconds=new)


def pause(live: LiveSession) -> None:
    live.paused = True


def resume(live: LiveSession) -> None:
    live.advance()  # so that the pause counts to its last moment
    live.paused = False


def end(live: LiveSession) -> None:
    """Play no further round. People go on to the pages after the games, with what they have."""
    resume(live)
    live.advance()
    live.close_door()
    for play in live.plays:
        play.end()


def release(live: LiveSession, seat: Seat) -> None:
    """The person keeps what they have earned. Before the start, a newcomer can have the seat."""
    _require_person(seat)
    if not live.roster.closed and not seat.worked:
        live.roster.vacate(seat, seat.left or attendance.LEFT)
    else:
        live.withdraw(seat)


def no_show(live: LiveSession, seat: Seat) -> None:
    """Stop waiting for a seat, give it to an agent, and pay nobody for it."""
    if live.roster.closed or seat.worked:
        raise InputError(f"Seat {seat.number} is in play. To stop waiting for it, release it.")
    if seat.came:
        seat = live.roster.vacate(seat, attendance.NO_SHOW)
    seat.agent = True


def move(live: LiveSession, seat: Seat, label: str) -> None:
    """Let the person go on at the next computer that opens the link with this label."""
    _require_person(seat)
    label = clean_label(label) or seat.label
    if len(label) > LONGEST_LABEL:
        raise InputError(f"A label has at most {LONGEST_LABEL} characters.")
    for other in live.roster.people:
        if other is not seat and same_label(label, other.label):
            raise InputError(f"{label} is the label of seat {other.number}. Give a free one.")
    live.roster.move(seat, label)
    live.visit(seat)


def advance_slowest(live: LiveSession) -> None:
    """Stop waiting for those who owe the earliest move. In the lobby, start the game."""
    for play in live.plays:
        if not play.started:
            return start(live)
        owing = [seat for seat in live.roster.people if play.asked(seat)]
        owing = [seat for seat in owing if play.group_waits_for(seat)] or owing
        earliest = min(map(play.period, owing), default=0)
        for seat in [seat for seat in owing if play.period(seat) == earliest]:
            live.time_out(seat)
        if owing:
            return None
    return None


def end_group(live: LiveSession, seat: Seat) -> None:
    """Stop waiting for those who hold up this seat's group."""
    play = live.play_for(seat)
    mates = play.group_mates(seat) if play.group_of(seat) else []
    holders = [mate for mate in mates if mate.came and play.asked(mate)]
    if not holders:
        raise InputError(f"Nobody is holding up the group of seat {seat.number}.")
    for holder in holders:
        holder.away = True
    for holder in holders:
        live.time_out(holder)


def take_over(live: LiveSession, seat: Seat) -> None:
    if seat.came and seat.activity is not Activity.FINISHED:
        live.time_out(seat)


def _seconds(live: LiveSession, typed: str) -> int:
    return load_design(live.design, decision_seconds=typed).decision_seconds


def _require_person(seat: Seat) -> None:
    if not seat.person:
        raise InputError(f"Nobody holds seat {seat.number}.")
