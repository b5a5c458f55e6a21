"""A live session: its seats, its games, and what time does to them.

Pages report what people do, and `advance` does whatever has become due.
"""

import math
import time
from collections.abc import Callable
from typing import Any, Self

from coordlab.design import Design
from coordlab.engine import absence, attendance, chat_clocks, countdowns, stepping
from coordlab.engine.open_pages import is_open, survey_is_open
from coordlab.engine.play import Play
from coordlab.engine.positions import (
    AT_THE_DOOR,
    OTHER_PAGES,
    ROUND_PAGES,
    Activity,
    Phase,
    Position,
)
from coordlab.engine.roster import Roster
from coordlab.engine.seats import NEVER, SILENCE_SECONDS, Seat


class LiveSession:
    def __init__(
        self, roster: Roster, plays: list[Play], parts: int, clock: Callable[[], float]
    ) -> None:
        self.roster, self.seats, self.plays, self.clock = roster, roster.seats, plays, clock
        self.parts = parts  # apps in the sequence, the games among them
        self.paused = False
        self.lobby_extra_seconds = 0
        self.roll_call = False  # whether the open pages should be asked to answer now
        self._lobby_waited = 0.0
        self._advanced_at = clock()

    @classmethod
    def new(cls, designs: dict[int, Design], parts: int, clock: Callable[[], float]) -> Self:
        """A session of the games at these places in the app sequence."""
        first = designs[min(designs)]
        people = first.participants - first.agent_seats
        seats = [Seat(n + 1, agent=n >= people) for n in range(first.participants)]
        roster = Roster(seats, labels_travel=bool(first.completion_url))
        plays = [
            Play(design, part, roster.seats, first.seed) for part, design in sorted(designs.items())
        ]
        return cls(roster, plays, parts, clock)

    def stored(self) -> dict[str, Any]:
        return {"seats": [seat.stored() for seat in self.seats.values()]} | self.stored_but_seats()

    def stored_but_seats(self) -> dict[str, Any]:
        return self.roster.stored() | {
            "plays": [play.stored() for play in self.plays],
            "parts": self.parts,
            "paused": self.paused,
            "lobby_extra_seconds": self.lobby_extra_seconds,
        }

    @classmethod
    def restore(cls, stored: dict[str, Any], clock: Callable[[], float]) -> Self:
        roster = Roster.restore(stored, bool(stored["plays"][0]["design"]["completion_url"]))
        plays = [Play.restore(play, roster.seats) for play in stored["plays"]]
        live = cls(roster, plays, stored["parts"], clock)
        live.paused, live.lobby_extra_seconds = stored["paused"], stored["lobby_extra_seconds"]
        return live

    @property
    def design(self) -> Design:
        """The first game's design, which sets the seats and the fee."""
        return self.plays[0].design

    def change(self, **settings: Any) -> None:
        """Change settings, already checked, in every game."""
        for play in self.plays:
            play.design = play.design.model_copy(update=settings)

    def play_at(self, part: int) -> Play | None:
        return next((play for play in self.plays if play.part == part), None)

    def play_for(self, seat: Seat) -> Play:
        """The game that the seat is in or has before it, and after them all the last."""
        for play in self.plays:
            if play.part >= seat.position.part:
                break
        return play

    def is_open(self, seat: Seat, page: Position) -> bool:
        play = self.play_at(page.part)
        if page.phase is Phase.SURVEY:
            return play is self.plays[-1] and survey_is_open(self.plays, seat, page)
        return play is None or is_open(play, seat, page)

    @property
    def over(self) -> bool:
        """Whether the people who stayed have nothing left but the survey and their earnings."""
        last = self.plays[-1]
        if any(seat.expected and not last.done(seat) for seat in self.seats.values()):
            return False
        stayers = [seat for seat in self.roster.people if seat.expected]
        return (bool(stayers) or last.finished) and not any(
            seat.position.part > last.part and seat.activity is not Activity.FINISHED
            for seat in stayers
        )

    def only_survey_is_left(self, seat: Seat) -> bool:
        """Whether the seat's games are over, and no other app follows them."""
        more_apps = self.plays[-1].part < self.parts - 1
        return not more_apps and all(play.done(seat) for play in self.plays)

    def in_lobby(self, play: Play) -> list[Seat]:
        now = self.clock()
        return [
            seat
            for seat in self.roster.people
            if seat.position.part == play.part and seat.activity is Activity.WAITING
            if not play.started and not play.ended and (seat.bot or seat.present(now))
        ]

    def lobby_seconds_left(self) -> float:
        design = next((play.design for play in self.plays if not play.started), self.design)
        return design.lobby_seconds + self.lobby_extra_seconds - self._lobby_waited

    def deadline(self, seat: Seat) -> float | None:
        """When the others stop waiting for this person, if a countdown is running."""
        return countdowns.deadline(self.play_for(seat).design, seat)

    # What people do.

    def visit(self, seat: Seat) -> None:
        """The person has asked for one of their pages, and so is back if they were away."""
        seat.hear_request(self.clock())
        if seat.away:
            seat.away = False
            self._give_time(seat, self.play_for(seat).design.decision_seconds)
        countdowns.update_one(self, seat)

    def turn_page(self, seat: Seat, page: Position) -> None:
        """Instructions and quiz share their time, as do an outcome and the next answer."""
        before, seat.position = seat.position, page
        # After a restart, nobody knows how long the page has been open.
        seat.opened_at = None if before is AT_THE_DOOR else self.clock()
        design = self.play_for(seat).design
        if page.activity is Activity.DECIDING:
            after_outcome = before.phase is Phase.OUTCOME and before.activity is Activity.DECIDING
            if not after_outcome and before.activity is not Activity.WAITING:
                self._give_time(seat, design.decision_seconds)
        elif page.activity is Activity.WAITING:
            if before.activity not in ROUND_PAGES:  # time left over from reading is not kept
                self._give_time(seat, design.decision_seconds)
        elif page.activity is Activity.READING:
            if before.activity is not Activity.READING:
                self._give_time(seat, design.reading_seconds)
        elif page.phase is Phase.NEW_RULES:
            self._give_time(seat, self.play_for(seat).seconds_for_rules(seat, page))
        elif page.activity in OTHER_PAGES:
            self._give_time(seat, design.reading_seconds)

    def withdraw(self, seat: Seat) -> None:
        """The person stops for good. After the session's last round, they only skip the survey."""
        if seat.activity is Activity.FINISHED:
            return
        for play in self.plays:
            if play.started and not play.done(seat):
                play.board.pay_draws.draw_apart(seat.number)
        finished = self.only_survey_is_left(seat)
        seat.left = attendance.SKIPPED_SURVEY if finished else attendance.WITHDREW

    # What time and the experimenter do.

    def starters(self, play: Play) -> list[int]:
        """Who would play if the game began now. Without agents, only whole groups can."""
        if play.agents_stand_in:
            return list(self.seats)
        agents = list(self.seats)[len(self.seats) - play.design.agent_seats :]
        ready = [seat.number for seat in self.in_lobby(play)]
        return play.schedule.starters(ready + agents, agents)

    def start(self, play: Play) -> None:
        """Give the empty seats to agents, or send the spare people home, and begin."""
        self.close_door()
        now, starters = self.clock(), self.starters(play)
        seats = [self.seats[number] for number in starters]
        for seat in self.roster.people:
            # Whoever had a place in an earlier game skips only this one.
            had_a_place = any(earlier.moves(seat) for earlier in self.plays)
            if seat.number not in starters and not play.has_quit(seat) and not had_a_place:
                seat.left = attendance.SPARE
        agents = [seat.number for seat in seats if not play.group_waits_for(seat) or seat.gone(now)]
        play.start(agents, starters)
        for seat in seats:  # nobody is in the lobby any more, to wait for them there
            seat.awaited_at = NEVER
        self.next_decision(play, seats)

    def close_door(self) -> None:
        self.roster.close()
        self._lobby_waited, self.lobby_extra_seconds = 0.0, 0

    def time_out(self, seat: Seat) -> None:
        """Stop waiting for a person. A round that needs their answer goes on without them."""
        seat.away, seat.timed_since, seat.extra_seconds = True, None, 0
        for play in self.plays:
            if play.asked(seat):
                mates = play.group_mates(seat)
                absence.go_without(play, seat)
                self.next_decision(play, [] if play.agents_stand_in else mates)

    def advance(self, seconds: float = math.inf, as_of: float = math.inf) -> bool:
        """Do what is due. Returns False if `seconds` of work were not enough for all of it.

        `as_of` is the arrival time of the oldest form that the server has not yet read. A deadline
        after it is not enforced, since that form may be the answer.
        """
        now, stop = self.clock(), time.perf_counter() + seconds
        elapsed, self._advanced_at = now - self._advanced_at, now
        if self.paused:
            for seat in self.seats.values():
                seat.due, seat.timed_since = seat.due + elapsed, None
            return True
        self._run_lobby(elapsed)
        overdue = countdowns.timed_out(self, now, min(now, as_of))
        for seat in overdue:  # all at once, so that none is paid as if only the others were absent
            seat.away = True
        for seat in overdue:
            self.time_out(seat)
        for play in self.plays:
            absence.run_return_clocks(play, now, elapsed)
            for members in chat_clocks.run_chats(play, now, elapsed):
                self.next_decision(play, members)
        if not self._proceed(now, stop):
            return False
        countdowns.update_all(self, now)
        return True

    def follow(self, seat: Seat, seconds: float) -> None:
        """Do only what decides this seat's next page: start the game, and step its own group."""
        if not self.paused:
            self._run_lobby(elapsed=0)
            self._proceed(self.clock(), time.perf_counter() + seconds, around=seat)
            countdowns.update_one(self, seat)

    def next_decision(self, play: Play, seats: list[Seat]) -> None:
        """The group has moved on, so its members have the full time for their next page."""
        for seat in seats:
            if seat.position.part == play.part and seat.activity in ROUND_PAGES:
                self._give_time(seat, play.design.decision_seconds)

    def wait_for_agents(self) -> bool:
        """Block while agents think, and say whether any had to."""
        return any(play.stand_ins.wait() for play in self.plays if play.started)

    def _proceed(self, now: float, stop: float, around: Seat | None = None) -> bool:
        for play in self.plays:
            for members in stepping.proceed(play, now, around):
                self.next_decision(play, members)
                if time.perf_counter() > stop:
                    return False
        return True

    def _give_time(self, seat: Seat, seconds: float) -> None:
        seat.due = self.clock() + seconds

    def _run_lobby(self, elapsed: float) -> None:
        """Start the next game when all are ready, or when the lobby's time is up.

        That time runs only while somebody waits: in the lobby, or for an empty seat elsewhere.
        """
        now = self.clock()
        play = next((play for play in self.plays if not play.started and not play.ended), None)
        if play is None:
            return
        waiting = self.in_lobby(play)
        there = {seat.number for seat in waiting}
        others = (seat for seat in self.seats.values() if seat.number not in there)
        missing = [seat for seat in others if self._holds_up(play, seat)]
        heard_at = max((seat.heard_at for seat in waiting), default=NEVER)
        for seat in missing:
            seat.awaited_at = max(seat.awaited_at, heard_at)
        if waiting or any(not s.came and now - s.awaited_at < SILENCE_SECONDS for s in missing):
            self._lobby_waited += elapsed
        among_bots = any(seat.bot for seat in self.seats.values())
        overdue = self.lobby_seconds_left() <= 0 and not among_bots
        nobody_to_come = all(seat.agent or seat.left for seat in self.seats.values())
        if (waiting and (overdue or not missing)) or (nobody_to_come and not missing):
            self.start(play)
        elif overdue and not self.roster.closed:
            self.close_door()

    def _holds_up(self, play: Play, seat: Seat) -> bool:
        if seat.agent:
            return False
        if seat.away:
            # Without agents to stand in, a slip in an earlier app would cost this whole game.
            may_return = not play.agents_stand_in and seat.position.part < play.part
            in_time = self._lobby_waited < play.design.decision_seconds
            if not may_return or seat.left:
                return False
            # If nobody could start without them, an open page is worth the lobby's whole time.
            return in_time or (seat.present(self.clock()) and not self.starters(play))
        open_to_newcomers = not self.roster.closed and not seat.worked
        return not play.has_quit(seat) or (open_to_newcomers and seat.position.part <= play.part)
