"""The lobby of seats that start a game together: a whole session, or one cohort's later games."""

from __future__ import annotations

from typing import TYPE_CHECKING

from coordlab.engine import attendance
from coordlab.engine.play import Play
from coordlab.engine.seats import NEVER, SILENCE_SECONDS, Seat

if TYPE_CHECKING:
    from coordlab.engine.session import LiveSession


class Lobby:
    """It is made when needed. Its clock is kept by the first of its plays."""

    def __init__(self, live: LiveSession, plays: list[Play]) -> None:
        """`plays` are those of one game, one for each cohort."""
        self._live, self.plays, self._first = live, plays, plays[0]

    @property
    def seats(self) -> list[Seat]:
        """Before a session starts, that includes the seats that nobody has taken."""
        live = self._live
        if live.starts_when_full:
            return list(live.cohorts[self._first.key][0].seats.values())
        return list(live.seats.values())

    @property
    def waiting(self) -> list[Seat]:
        return [seat for seat in self.seats if self._live.is_in_lobby(seat, self._first.part)]

    def seconds_left(self, seat: Seat | None = None) -> float:
        """It is the same for every seat."""
        first = self._first
        return first.design.lobby_seconds + first.lobby_extra_seconds - first.lobby_waited

    @property
    def can_start(self) -> bool:
        return any(self._starters(play, self._live.members(play)) for play in self.plays)

    def run(self, elapsed: float) -> None:
        """Start the game when all are ready, or when the lobby's time is up.

        That time runs only while somebody waits: in the lobby, or for an empty seat elsewhere.
        """
        live, seats, waiting = self._live, self.seats, self.waiting
        now, there = live.clock(), {seat.number for seat in waiting}
        missing = [seat for seat in seats if seat.number not in there and self._waits_for(seat)]
        heard_at = max((seat.heard_at for seat in waiting), default=NEVER)
        for seat in missing:
            seat.awaited_at = max(seat.awaited_at, heard_at)
        if waiting or any(not s.came and now - s.awaited_at < SILENCE_SECONDS for s in missing):
            self._first.lobby_waited += elapsed
        overdue = self.seconds_left() <= 0 and not any(seat.bot for seat in seats)
        nobody_to_come = all(seat.agent or seat.left for seat in seats)
        if (waiting and (overdue or not missing)) or (nobody_to_come and not missing):
            self.start()
        elif overdue and not live.roster.closed and not live.starts_when_full:
            self.close_door()

    def close_door(self) -> None:
        self._live.roster.close()
        self._first.lobby_waited, self._first.lobby_extra_seconds = 0.0, 0

    def start(self) -> None:
        """Give the empty seats to agents, or send the spare people home, and begin."""
        live = self._live
        if not live.starts_when_full:
            self.close_door()
            live.dealer.share_out_empty_seats()
        for play in self.plays:
            members = live.members(play)
            starters = self._starters(play, members)
            for seat in members:
                # Whoever had a place in an earlier game skips only this one.
                had_a_place = any(earlier.moves(seat) for earlier in live.plays_of(seat))
                if seat.number not in starters and not play.has_quit(seat) and not had_a_place:
                    live.send_home(seat, attendance.SPARE)
            live.begin(play, members, starters)

    def _starters(self, play: Play, members: list[Seat]) -> list[int]:
        """Who would play if the game began now. Without agents, only whole groups can."""
        if play.agents_stand_in:
            return [seat.number for seat in members]
        agents = [seat.number for seat in members if self._live.is_agents_seat(seat)]
        ready = [seat.number for seat in members if self._live.is_in_lobby(seat, play.part)]
        return play.schedule.starters(ready + agents, agents)

    def _waits_for(self, seat: Seat) -> bool:
        if seat.agent:
            return False
        live = self._live
        play = next(own for own in live.plays_of(seat) if own.part == self._first.part)
        if seat.away:
            # Without agents to stand in, a slip in an earlier app would cost this whole game.
            may_return = not play.agents_stand_in and seat.position.part < play.part
            in_time = self._first.lobby_waited < play.design.decision_seconds
            if not may_return or seat.left:
                return False
            # If nobody could start without them, an open page is worth the lobby's whole time.
            return in_time or (seat.present(live.clock()) and not self.can_start)
        open_to_newcomers = not live.roster.closed and not seat.worked
        return not play.has_quit(seat) or (open_to_newcomers and seat.position.part <= play.part)
