"""What became of the people who were dealt each treatment, from their arrival to the last round."""

from collections import Counter
from statistics import fmean

from coordlab.engine import attendance
from coordlab.engine.play import Play
from coordlab.engine.roster import HAD_A_SEAT, Caller
from coordlab.engine.seats import Seat
from coordlab.engine.session import LiveSession
from coordlab.play.columns import HUMAN, TAKEOVER
from coordlab.play.moves import ABSENT

_BEFORE_THE_START = ("left_reading", "left_waiting", "unmatched", "not_started")
_AFTER_THE_START = ("left_playing", "playing", "finished")


def flow(live: LiveSession) -> list[dict[str, object]]:
    """A row for each treatment. A wait is counted, in seconds, for all who passed the quiz."""
    return [_row(live, arm) for arm in range(live.dealer.arm_count)]


def _row(live: LiveSession, arm: int) -> dict[str, object]:
    first, time = live.cohorts[arm][0], live.wall_clock()
    seats = [s for s in live.roster.people if s.person and live.plays_of(s)[0].setup.arm == arm]
    callers = [
        c for c in live.roster.seatless if c.attendance in HAD_A_SEAT and (c.arm or 0) == arm
    ]
    stages = {seat.number: _stage(live, seat) for seat in seats}
    counts = Counter([*stages.values(), *map(_stage_without_seat, callers)])
    waits = [seat.seconds_waited(time) for seat in seats if first.is_ready(seat)]
    waits += [caller.waited for caller in callers if caller.was_ready]
    groups = [
        members
        for plays in live.cohorts.values()
        if plays[0].started and plays[0].setup.arm == arm
        for members in _groups(plays[0])
        if any(stages.get(seat.number) in _AFTER_THE_START for seat in members)
    ]
    own_stages = [{stages.get(seat.number, "") for seat in members} for members in groups]
    return {
        "treatment": first.design.treatment,
        "arrived": counts.total(),
        **{stage: counts[stage] for stage in _BEFORE_THE_START},
        "started": sum(counts[stage] for stage in _AFTER_THE_START),
        **{stage: counts[stage] for stage in _AFTER_THE_START},
        "groups_started": len(groups),
        "groups_with_agents": sum(not own.issubset(_AFTER_THE_START) for own in own_stages),
        "groups_finished": sum(own.isdisjoint(("left_playing", "playing")) for own in own_stages),
        "mean_wait": round(fmean(waits), 1) if waits else None,
        "longest_wait": round(max(waits), 1) if waits else None,
    }


def _groups(play: Play) -> list[list[Seat]]:
    """The sets of seats that play apart from all others."""
    numbers = play.board.matching_groups
    if play.design.start == "together" and not play.design.draws_groups_again:
        last_drawn = play.schedule.drawn_at(play.length - 1)
        groups = play.board.groups(last_drawn) or play.board.groups(0)
        numbers = [list(group.members) for group in groups]
    return [[play.seats[number] for number in members] for members in numbers]


def _stage(live: LiveSession, seat: Seat) -> str:
    plays = live.plays_of(seat)
    first, has_stopped = plays[0], seat.left not in ("", attendance.SKIPPED_SURVEY)
    moves = [move for play in plays for move in play.moves(seat)]
    has_place = first.started and seat.number in first.board.moves
    if has_place and (seat.waited_it_out or any(move.source == HUMAN for move in moves)):
        if not has_stopped and not all(play.done(seat) for play in plays):
            return "playing"
        missed_the_end = bool(moves) and moves[-1].source in (TAKEOVER, ABSENT)
        missed_the_end |= seat.away and any(_was_cut_short(play, seat) for play in plays)
        return "left_playing" if has_stopped or missed_the_end else "finished"
    if seat.waited_it_out:
        return "unmatched"
    if has_stopped or first.done(seat) or seat.gone(live.clock()):
        return "left_waiting" if first.is_ready(seat) else "left_reading"
    return "not_started"


def _was_cut_short(play: Play, seat: Seat) -> bool:
    return play.ended and play.period(seat) < len(play.periods_of(seat))


def _stage_without_seat(caller: Caller) -> str:
    if caller.attendance == attendance.SPARE:
        return "unmatched"
    return "left_waiting" if caller.was_ready else "left_reading"
