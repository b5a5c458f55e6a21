"""Under `start = "when_full"`: starts each matching group as soon as its people are there."""

from __future__ import annotations

from typing import TYPE_CHECKING

from coordlab.engine.attendance import LEFT, SPARE
from coordlab.engine.seats import SILENCE_SECONDS, Seat

if TYPE_CHECKING:
    from coordlab.engine.session import LiveSession

# An open page must have answered this lately, so that nobody who has just left gets a group.
_ROLL_CALL_SECONDS = 2.0


class Queue:
    """The people of one arm who have no matching group yet. It is made when needed."""

    def __init__(self, live: LiveSession, arm: int) -> None:
        self._live, self._arm, self._play = live, arm, live.cohorts[arm][0]
        self.size = self._play.design.participants - self._play.design.agent_seats  # in people

    @property
    def waiting(self) -> list[Seat]:
        """Those who have waited longest come first."""
        live, time = self._live, self._live.wall_clock()
        there = (seat for seat in self._holders if live.is_in_lobby(seat, self._play.part))
        return sorted(there, key=lambda seat: -seat.seconds_waited(time))

    def seconds_left(self, seat: Seat) -> float:
        return self._play.design.lobby_seconds - seat.seconds_waited(self._live.wall_clock())

    def run(self, at_once: bool = False) -> None:
        """Start the groups that are full, and end each wait that is over or has no point.

        `at_once` ends all waits, as the experimenter may.
        """
        live, now, waiting = self._live, self._live.clock(), self.waiting
        sure = [seat for seat in waiting if at_once or _has_just_answered(seat, now)]
        for index in live.dealer.yet_to_start(self._arm):
            # Bots sit as planned, so that they play as in the simulator.
            members = [s for s in sure if not s.bot or live.dealer.planned_cohort(s) == index]
            if len(members) < self.size:
                break
            self._start(index, members[: self.size])
            sure = [seat for seat in sure if seat.cohort == self._arm]
        waiting = [seat for seat in waiting if seat.cohort == self._arm and not seat.bot]
        if not waiting:
            return
        heard_at = max(seat.heard_at for seat in waiting)
        for seat in self._holders:  # so that the time of those who are still reading runs
            seat.awaited_at = max(seat.awaited_at, heard_at)
        is_futile = not self._is_worth_waiting(len(waiting))
        ends_soon = self.seconds_left(waiting[0]) < _ROLL_CALL_SECONDS
        live.roll_call |= ends_soon or is_futile or len(waiting) >= self.size
        if at_once or (is_futile and len(sure) == len(waiting)):
            self._stop_waiting(sure, sure)
        elif overdue := [seat for seat in sure if self.seconds_left(seat) <= 0]:
            self._stop_waiting(overdue, sure)

    @property
    def _holders(self) -> list[Seat]:
        return [seat for seat in self._live.roster.people if seat.cohort == self._arm]

    def _is_worth_waiting(self, waiting: int) -> bool:
        """Whether enough people are here or may yet come, or a reader may spare them an agent."""
        live, dealer = self._live, self._live.dealer
        keepers = (s for s in self._holders if not live.roster.is_on_offer(s, live.clock()))
        staying = sum(not seat.left and not _is_gone_for_good(live, seat) for seat in keepers)
        enough = staying + dealer.seats_on_offer(dealer.unplaced()) >= self.size
        spares_an_agent = self._play.agents_stand_in and staying > waiting
        return (enough or spares_an_agent) and bool(dealer.yet_to_start(self._arm))

    def _stop_waiting(self, overdue: list[Seat], everyone: list[Seat]) -> None:
        """Agents make up a group with all who are waiting, or else the overdue go home."""
        live, needed = self._live, self.size - len(everyone)
        cohorts = live.dealer.yet_to_start(self._arm)
        if overdue and cohorts and self._play.agents_stand_in:
            seats = self._seats_for_agents(everyone)[:needed]
            if len(seats) == needed:
                self._start(cohorts[0], [*everyone, *map(self._made_free, seats)])
                return
        for seat in overdue:
            live.send_home(seat, SPARE)

    def _seats_for_agents(self, but: list[Seat]) -> list[Seat]:
        """Free seats come first, from the last. A slow reader's seat is the last resort."""
        live = self._live
        seats = [
            seat
            for seat in reversed(live.dealer.unplaced())
            if not live.is_agents_seat(seat) and seat not in but
            if self._can_be_freed(seat) or (seat.cohort == self._arm and seat.left != SPARE)
        ]
        is_out = live.dealer.has_dropped_out
        return sorted(seats, key=lambda s: (s.came, not self._can_be_freed(s), not is_out(s)))

    def _can_be_freed(self, seat: Seat) -> bool:
        """A seat cannot lose its holder once it has their answers to another app."""
        if not seat.came:
            return True
        needs_page = seat.left in ("", SPARE) and seat.present(self._live.clock())
        return not seat.worked and not needs_page and self._live.dealer.has_dropped_out(seat)

    def _made_free(self, seat: Seat) -> Seat:
        if seat.came and self._can_be_freed(seat):
            seat.stop_waiting(self._live.wall_clock())
            seat = self._live.roster.vacate(seat, seat.left or LEFT)
        seat.agent = not seat.came
        return seat

    def _start(self, index: int, people: list[Seat]) -> None:
        live = self._live
        agents = [
            seat
            for seat in live.seats.values()
            if live.is_agents_seat(seat) and live.dealer.planned_cohort(seat) == index
        ]
        members = sorted(people + agents, key=lambda seat: seat.number)
        key = live.dealer.key_of(index)
        for seat in members:
            seat.cohort, seat.worked = key, True
        play = live.add_cohort(key)[0]
        live.begin(play, members, [seat.number for seat in members])


def run_queues(live: LiveSession, elapsed: float) -> None:
    if live.cohorts[0][0].ended:
        return
    for arm in range(live.dealer.arm_count):
        Queue(live, arm).run()
    if live.roster.closed:
        _let_go_of_leavers(live)
    elif not any(map(live.dealer.yet_to_start, range(live.dealer.arm_count))):
        live.roster.close()
    else:
        _give_up_awaited_seats(live, elapsed)


def _has_just_answered(seat: Seat, now: float) -> bool:
    """A script has no page that could answer, so its last request must do."""
    is_silent = seat.connected and now - seat.heard_at > _ROLL_CALL_SECONDS
    return seat.closed_at is None and not is_silent


def _let_go_of_leavers(live: LiveSession) -> None:
    """Once the door is closed, the session ends without those who dropped out before a start."""
    for seat in live.dealer.unplaced():
        if seat.person and not seat.left and _is_gone_for_good(live, seat):
            live.send_home(seat, LEFT)


def _is_gone_for_good(live: LiveSession, seat: Seat) -> bool:
    """A connection that fails for a moment must not cost anybody their group."""
    seconds = max(live.plays_of(seat)[0].design.decision_seconds, SILENCE_SECONDS)
    is_silent = live.clock() - max(seat.heard_at, live.opened_at) > seconds
    return is_silent and live.dealer.has_dropped_out(seat)


def _give_up_awaited_seats(live: LiveSession, elapsed: float) -> None:
    """In another app's group, people wait for a free seat no longer than they do in the lobby."""
    now, clock = live.clock(), live.cohorts[0][0]
    free = (seat for seat in live.seats.values() if not seat.came and not seat.agent)
    awaited = [seat for seat in free if now - seat.awaited_at < SILENCE_SECONDS]
    clock.lobby_waited = clock.lobby_waited + elapsed if awaited else 0.0
    if clock.lobby_waited >= clock.design.lobby_seconds:
        for seat in awaited:
            seat.agent = True
