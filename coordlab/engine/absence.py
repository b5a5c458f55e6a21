"""What follows when someone does not move: an agent stands in, or their group's rounds end."""

from collections.abc import Iterator

from coordlab.engine.play import Play
from coordlab.engine.seats import SILENCE_SECONDS, Seat
from coordlab.engine.watching import matching_groups_to_draw
from coordlab.play.columns import AGENT, TAKEOVER
from coordlab.play.moves import ABSENT, LOST


def go_without(play: Play, seat: Seat) -> None:
    """An agent finishes the seat's round or, where none may, the group's rounds end."""
    if not play.is_still_needed(seat):
        return
    if play.agents_stand_in or seat.agent:
        learner = play.dealt(seat, play.design.agent)
        move = play.move_to_change(seat, AGENT, learner)
        if not seat.agent:
            move.source, move.agent, move.person_answered = TAKEOVER, learner, tuple(move.answers)
        return
    group, mates = play.round_of(seat).group, play.group_mates(seat)
    periods = play.board.schedule_of(seat.number).stretch(group.period.index)
    for mate in mates:
        absent = mate is seat or (mate.came and not play.group_waits_for(mate))
        play.board.sit_out(mate.number, periods, ABSENT if absent else LOST)
    play.close_round(group, mates)


def draw_groups(play: Play, now: float) -> Iterator[list[Seat]]:
    """Draw groups for each matching group that is ready for them, and yield its seats."""
    for index, seats in enumerate(matching_groups_to_draw(play)):
        if any(play.group_of(seat) or play.done(seat) for seat in seats):
            continue
        if not any(map(play.group_waits_for, seats)) and not all(map(play.has_quit, seats)):
            continue
        if any(_may_still_return(play, seat, now) for seat in seats):
            seconds = play.return_seconds_left.setdefault(index, play.design.decision_seconds)
            if seconds > 0:
                continue
        play.return_seconds_left.pop(index, None)
        _draw(play, index, seats)
        yield seats


def run_return_clocks(play: Play, now: float, elapsed: float) -> None:
    """Let time pass for each draw that waits for someone's return, while others are connected."""
    for index in play.return_seconds_left:
        seats = (play.seats[number] for number in play.board.matching_groups[index])
        waiting = filter(play.group_waits_for, seats)
        if any(now - seat.heard_at < SILENCE_SECONDS for seat in waiting):
            play.return_seconds_left[index] -= elapsed


def return_seconds_left(play: Play, seat: Seat) -> float | None:
    """How long the seat's next draw still waits for someone's return, if it does."""
    for index, seconds in play.return_seconds_left.items():
        if seat.number in play.board.matching_groups[index]:
            return max(seconds, 0.0)
    return None


def stop_waiting_for_returns(play: Play) -> None:
    play.return_seconds_left = dict.fromkeys(play.return_seconds_left, 0.0)


def _may_still_return(play: Play, seat: Seat, now: float) -> bool:
    """Whether a draw waits for someone whose time ran out, so that one slip costs one block.

    It does so once for each absence, and again before each block while their page is open.
    """
    if not seat.away or play.has_quit(seat):
        return False
    starts_block = play.now(seat).round == 1
    return seat.number not in play.missed_last_draw or (starts_block and seat.present(now))


def _draw(play: Play, index: int, seats: list[Seat]) -> None:
    first, numbers = play.period(seats[0]), [seat.number for seat in seats]
    missing = {seat.number for seat in seats if seat.came and not play.group_waits_for(seat)}
    play.missed_last_draw = play.missed_last_draw.difference(numbers) | missing
    left_out = play.board.regroup(first, numbers, missing)
    play.draws.append((first, index, left_out))
    for number in left_out:
        play.note_closed(play.seats[number], first)
