"""What the experimenter can do to a session from its Report tab."""

from coordlab.engine import absence, attendance, waits
from coordlab.engine.arrivals import Queue
from coordlab.engine.play import Play
from coordlab.engine.positions import Activity
from coordlab.engine.roster import clean_label, same_label
from coordlab.engine.seats import Seat
from coordlab.engine.session import LiveSession
from coordlab.engine.watching import gathered
from coordlab.errors import InputError
from coordlab.loading.designs import load_design
from coordlab.play.columns import TAKEOVER
from coordlab.play.moves import LOST
from coordlab.texts.numbers import readings

LONGEST_LABEL = 100  # oTree's column
_MOST_POINTS = 1e9  # as for any amount in a design


def start(live: LiveSession) -> None:
    """Let nobody else join, and start the next game if anyone has reached it."""
    if live.starts_when_full:
        close_door(live)
        for arm in range(live.dealer.arm_count):
            Queue(live, arm).run(at_once=True)
        return
    now = live.clock()
    for lobby in live.lobbies():
        here = [seat for seat in live.roster.people if not seat.left and not seat.gone(now)]
        if not here:
            raise InputError(_why_nobody_can_start(live))
        if not any(seat.position.part == lobby.plays[0].part for seat in here):
            lobby.close_door()
        elif lobby.can_start:
            lobby.start()
        else:
            needed = min(play.design.seats_that_start_together for play in lobby.plays)
            raise InputError(
                f"Too few people are in the lobby: it has {len(lobby.waiting)}, and play starts "
                f"only with a multiple of {needed} seats"
                + (" in one treatment." if len(lobby.plays) > 1 else ".")
            )


def close_door(live: LiveSession) -> None:
    """Let nobody else join. Those who have a seat go on as before."""
    live.roster.close()


def _why_nobody_can_start(live: LiveSession) -> str:
    if readers := len(live.roster.at_consent_form(live.clock())):
        who = "1 person is" if readers == 1 else f"{readers} people are"
        return f"{who} at the consent form, but nobody is in a seat. Wait until they have agreed."
    return "Nobody is here, so there is nothing to start. To close the session, press End."


def extend(live: LiveSession, seconds: str) -> None:
    """Add to the lobby's wait, and to everyone's running or next deadline."""
    added = _seconds(live, seconds)
    for lobby in live.lobbies():
        lobby.plays[0].lobby_extra_seconds += added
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
    live.advance()  # adds the last moments of the pause to everyone's deadline
    live.paused = False


def end(live: LiveSession) -> None:
    """Play no further round. People keep their earnings, and go on to the last pages."""
    resume(live)
    live.advance()
    close_door(live)
    for seat in live.roster.people:
        waits.end(live, seat)
        # Where a whole group has gone, no deadline runs, so none of them has been missed yet.
        is_playing = any(play.started and not play.done(seat) for play in live.plays_of(seat))
        seat.away |= is_playing and seat.person and not seat.present(live.clock())
    for play in live.plays:
        play.end()


def release(live: LiveSession, seat: Seat) -> None:
    """The person keeps what they have earned. Before the start, a newcomer can have the seat."""
    require_person(seat)
    if not live.roster.closed and not seat.worked:
        seat.stop_waiting(live.wall_clock())
        live.roster.vacate(seat, seat.left or attendance.LEFT)
    else:
        live.withdraw(seat)


def no_show(live: LiveSession, seat: Seat) -> None:
    """Close a seat before the start, so that nobody waits for it and nobody is paid for it."""
    if live.roster.closed or seat.worked:
        raise InputError(
            f"It is too late to mark seat {seat.number} as a no-show. "
            "To stop waiting for its person, press Release."
        )
    if seat.came:
        seat = live.roster.vacate(seat, attendance.NO_SHOW)
    seat.agent = True


def move(live: LiveSession, seat: Seat, label: str) -> None:
    """Let the person go on at the next computer that opens the link with this label."""
    live.roster.move(seat, label_for_move(live, seat, label))
    live.visit(seat)


def label_for_move(live: LiveSession, seat: Seat, typed: str) -> str:
    """Return the label that the seat would get. Refuse one that another person has."""
    require_person(seat)
    label = clean_label(typed) or seat.label
    if len(label) > LONGEST_LABEL:
        raise InputError(f"A label has at most {LONGEST_LABEL} characters.")
    for other in live.roster.people:
        if other is not seat and same_label(label, other.label):
            raise InputError(f"{label} is the label of seat {other.number}. Give a free one.")
    return label


def advance_slowest(live: LiveSession) -> None:
    """Stop waiting for those who are furthest behind in each cohort. In the lobby, start."""
    advanced = [_advance_slowest(live, plays) for plays in list(live.cohorts.values())]
    if not any(advanced) and not live.starts_when_full:
        start(live)


def _advance_slowest(live: LiveSession, plays: list[Play]) -> bool:
    for play in (play for play in plays if play.started):
        owing = [seat for seat in play.seats.values() if seat.came and play.asked(seat)]
        owing = [seat for seat in owing if play.group_waits_for(seat)] or owing
        earliest = min(map(play.period, owing), default=0)
        for seat in [seat for seat in owing if play.period(seat) == earliest]:
            live.time_out(seat)
        if owing:
            return True
        if play.return_seconds_left:
            absence.stop_waiting_for_returns(play)
            return True
    return False


def end_group(live: LiveSession, seat: Seat) -> None:
    """Stop waiting for those who hold up this seat's group."""
    play = live.play_for(seat)
    holders = holding_up(live, seat)
    if absence.return_seconds_left(play, seat) is not None:
        absence.stop_waiting_for_returns(play)
    for holder in holders:  # all at once, so that none is paid as if only the others were absent
        holder.away = True
    for holder in holders:
        live.time_out(holder)


def holding_up(live: LiveSession, seat: Seat) -> list[Seat]:
    """Return the people for whom this seat's group is waiting. Refuse if there are none."""
    play = live.play_for(seat)
    mates = play.group_mates(seat) if play.group_of(seat) else []
    holders = [mate for mate in mates if mate.came and play.asked(mate)]
    if not holders and absence.return_seconds_left(play, seat) is None:
        raise InputError(f"Nobody is holding up the group of seat {seat.number}.")
    return holders


def paused_groups(live: LiveSession) -> list[tuple[Play, list[Seat]]]:
    """Return the members of each group that cannot go on, because a formula has failed."""
    return [
        (play, seats)
        for play in live.running
        for seats in gathered(play).values()
        if play.failure(seats[0])
        if len(seats) == len(play.group_mates(seats[0]))
    ]


def skip_failed_rounds(live: LiveSession, points: float) -> None:
    """Let those groups go on to their next round. Whoever is there gets `points` for this one."""
    for play, seats in paused_groups(live):
        group = play.round_of(seats[0]).group
        for seat in seats:
            is_there = play.group_waits_for(seat) or bool(play.current_move(seat))
            move = play.own_move(seat)
            move.points = points if is_there and move.source != TAKEOVER else 0.0
            move.source = LOST
        play.close_round(group, seats)
        live.next_decision(play, seats)


def points_for_skipped_round(live: LiveSession, typed: str) -> float:
    if not paused_groups(live):
        raise InputError("No group is paused by a formula.")
    numbers = readings(typed)
    if len(numbers) != 1 or abs(points := numbers.pop()) > _MOST_POINTS:
        raise InputError(
            "Give the points that each member gets for the round as one plain number, "
            "such as 0, 2.5 or 1000."
        )
    return points


def take_over(live: LiveSession, seat: Seat) -> None:
    if seat.came and seat.activity is not Activity.FINISHED:
        live.time_out(seat)


def _seconds(live: LiveSession, typed: str) -> int:
    return load_design(live.design, decision_seconds=typed).decision_seconds


def require_person(seat: Seat) -> None:
    if not seat.person:
        raise InputError(f"Nobody holds seat {seat.number}.")
