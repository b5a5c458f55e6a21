"""A live session: its seats, its games, and what time does to them.

Pages report what people do, and `advance` does whatever has become due.
"""

import math
import time
from collections.abc import Callable, Sequence
from typing import Any, Self

from coordlab.design import Design
from coordlab.engine import absence, arrivals, attendance, chat_clocks, countdowns, stepping, waits
from coordlab.engine.dealer import Dealer
from coordlab.engine.lobby import Lobby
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
from coordlab.engine.seats import NEVER, Seat
from coordlab.engine.setups import setups_of
from coordlab.loading.designs import from_stored
from coordlab.play.dealing import NO_COHORT

Games = Sequence[tuple[int, Design]]  # one treatment's designs, each with its app's place


class LiveSession:
    def __init__(
        self, roster: Roster, arms: Sequence[Games], parts: int, clock: Callable[[], float]
    ) -> None:
        self.roster, self.seats, self.clock = roster, roster.seats, clock
        self.wall_clock: Callable[[], float] = time.time
        self.parts = parts  # apps in the sequence, the games among them
        self.dealer = Dealer([games[0][1] for games in arms], roster, clock)
        self.setups = [setups_of(n, own, self.dealer.seats_for(n)) for n, own in enumerate(arms)]
        self.session_seed = self.design.seed
        self.starts_when_full = self.design.start == "when_full"
        # Each cohort's games, by its key. Under `when_full`, those of the arms' keys never start.
        self.cohorts: dict[int, list[Play]] = {}
        roster.arm_for, self.dealer.started = self.dealer.arm_for, self.cohorts
        self._numbering = [
            self.dealer.deal.cohorts([setup.design for setup in game])
            for game in zip(*self.setups, strict=True)
        ]
        self.paused = False
        self.roll_call = False  # whether the open pages should be asked to answer now
        self.opened_at = self._advanced_at = clock()

    @classmethod
    def new(cls, arms: Sequence[Games], parts: int, clock: Callable[[], float]) -> Self:
        design = arms[0][0][1]
        seats = [Seat(n + 1) for n in range(design.participants)]
        live = cls(Roster(seats, labels_travel=bool(design.completion_url)), arms, parts, clock)
        for seat in seats:
            seat.agent = live.is_agents_seat(seat)
            live.dealer.deal_as_planned(seat)
        for arm in range(len(arms)):
            live.add_cohort(arm)
        return live

    def stored(self) -> dict[str, Any]:
        return {"seats": [seat.stored() for seat in self.seats.values()]} | self.stored_but_seats()

    def stored_but_seats(self) -> dict[str, Any]:
        return self.roster.stored() | {
            "arms": [[(setup.part, setup.stored) for setup in games] for games in self.setups],
            "cohorts": {key: [p.stored() for p in plays] for key, plays in self.cohorts.items()},
            "session_seed": self.session_seed,
            "parts": self.parts,
            "paused": self.paused,
        }

    @classmethod
    def restore(cls, stored: dict[str, Any], clock: Callable[[], float]) -> Self:
        arms = [[(part, from_stored(own)) for part, own in games] for games in stored["arms"]]
        roster = Roster.restore(stored, bool(arms[0][0][1].completion_url))
        live = cls(roster, arms, stored["parts"], clock)
        live.paused, live.session_seed = stored["paused"], stored["session_seed"]
        for key, values in stored["cohorts"].items():
            for play, own in zip(live.add_cohort(key), values, strict=True):
                play.restore(own, live.members(play))
        return live

    def add_cohort(self, key: int) -> list[Play]:
        arms = self.dealer.arm_count
        index, arm = (key, key) if key < arms else (key - arms, self.dealer.arms[key - arms])
        self.cohorts[key] = [
            Play(setup, key, numbering[index], self.session_seed)
            for setup, numbering in zip(self.setups[arm], self._numbering, strict=True)
        ]
        return self.cohorts[key]

    @property
    def design(self) -> Design:
        """The first game's first treatment. It has what all share, such as the seats and fee."""
        return self.setups[0][0].treatment

    @property
    def designs(self) -> list[Design]:
        """Every game of every treatment."""
        return [setup.design for games in self.setups for setup in games]

    def change(self, **settings: Any) -> None:
        """Change settings, already checked, in every game."""
        for games in self.setups:
            for setup in games:
                setup.change(settings)

    @property
    def plays(self) -> list[Play]:
        """Every game of every cohort."""
        return [play for plays in self.cohorts.values() for play in plays]

    @property
    def running(self) -> list[Play]:
        return [play for play in self.plays if play.started and not play.finished]

    def plays_of(self, seat: Seat) -> list[Play]:
        return self.cohorts[seat.cohort]

    def play_at(self, seat: Seat, part: int) -> Play | None:
        return next((play for play in self.plays_of(seat) if play.part == part), None)

    def play_for(self, seat: Seat) -> Play:
        """The game that the seat is in or has before it, and after them all the last."""
        for play in self.plays_of(seat):
            if play.part >= seat.position.part:
                break
        return play

    def members(self, play: Play) -> list[Seat]:
        """The seats of the play's cohort. A seat that fits into no cohort is in none."""
        own = (seat for seat in self.seats.values() if seat.cohort == play.key)
        if self.starts_when_full:
            return list(own)
        return [seat for seat in own if self.dealer.planned_cohort(seat) != NO_COHORT]

    def is_agents_seat(self, seat: Seat) -> bool:
        """Whether the design gives the seat to an agent from the start."""
        return seat.number > self.design.participants - self.design.agent_seats

    def is_open(self, seat: Seat, page: Position) -> bool:
        plays, play = self.plays_of(seat), self.play_at(seat, page.part)
        if page.phase is Phase.SURVEY:
            return play is plays[-1] and survey_is_open(plays, seat, page)
        return play is None or is_open(play, seat, page)

    @property
    def finished(self) -> bool:
        """Whether no further round will be played."""
        first, arms = self.cohorts[0][0], self.dealer.arm_count
        if not self.starts_when_full or first.ended:
            return all(play.finished for play in self.plays)
        if not self.roster.closed or any(s.came and not s.left for s in self.dealer.unplaced()):
            return False
        return all(play.finished for play in self.plays if play.key >= arms)

    @property
    def over(self) -> bool:
        """Whether the people who stayed have nothing left but the survey and their earnings."""
        if self.starts_when_full and not self.roster.closed:
            return False
        if any(s.expected and not self.plays_of(s)[-1].done(s) for s in self.seats.values()):
            return False
        stayers, last = [s for s in self.roster.people if s.expected], self.setups[0][-1].part
        return (bool(stayers) or self.finished) and not any(
            seat.position.part > last and seat.activity is not Activity.FINISHED for seat in stayers
        )

    def only_survey_is_left(self, seat: Seat) -> bool:
        """Whether the seat's games are over, and no other app follows them."""
        plays = self.plays_of(seat)
        return plays[-1].part == self.parts - 1 and all(play.done(seat) for play in plays)

    def is_in_lobby(self, seat: Seat, part: int) -> bool:
        """Whether the seat's person is there, and waits for the game in this part to start."""
        if seat.position.part != part or seat.activity is not Activity.WAITING:
            return False
        play = self.play_for(seat)
        return not play.started and not play.ended and (seat.bot or seat.present(self.clock()))

    def lobbies(self, seat: Seat | None = None) -> list[Lobby]:
        """Those of the next games that start together: all of them, or only this seat's."""
        keys = [seat.cohort] if seat and self.starts_when_full else self.cohorts
        due = [next((p for p in self.cohorts[key] if not p.started), None) for key in keys]
        plays = [play for play in due if play and not play.ended]
        if self.starts_when_full:
            return [Lobby(self, [play]) for play in plays if play.key >= self.dealer.arm_count]
        return [Lobby(self, plays)] if plays else []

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
        seat.stop_waiting(self.wall_clock())
        for play in self.plays_of(seat):
            if play.started and not play.done(seat):
                play.board.pay_draws.draw_apart(seat.number)
        finished = self.only_survey_is_left(seat)
        seat.left = attendance.SKIPPED_SURVEY if finished else attendance.WITHDREW

    # What time and the experimenter do.

    def begin(self, play: Play, members: list[Seat], starters: list[int]) -> None:
        """Start a cohort's game. Agents have the places of the starters who are not there."""
        now, seats = self.clock(), [self.seats[number] for number in starters]
        agents = [seat.number for seat in seats if not play.group_waits_for(seat) or seat.gone(now)]
        play.start(members, agents, starters)
        for seat in seats:  # nobody is in the lobby any more, to wait for them there
            seat.awaited_at = NEVER
            waits.end(self, seat)
        self.next_decision(play, seats)

    def send_home(self, seat: Seat, reason: str) -> None:
        waits.end(self, seat)
        seat.left = reason

    def time_out(self, seat: Seat) -> None:
        """Stop waiting for a person. A round that needs their answer goes on without them."""
        seat.away, seat.timed_since, seat.extra_seconds = True, None, 0
        for play in self.plays_of(seat):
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
        for seat in self.seats.values():
            waits.count(self, seat)
        if self.paused:
            for seat in self.seats.values():
                seat.due, seat.timed_since = seat.due + elapsed, None
            return True
        self._run_lobbies(elapsed)
        overdue = countdowns.timed_out(self, now, min(now, as_of))
        for seat in overdue:  # all at once, so that none is paid as if only the others were absent
            seat.away = True
        for seat in overdue:
            self.time_out(seat)
        for play in self.running:
            absence.run_return_clocks(play, now, elapsed)
            for members in chat_clocks.run_chats(play, now, elapsed):
                self.next_decision(play, members)
        if not self._proceed(now, stop):
            return False
        countdowns.update_all(self, now)
        return True

    def follow(self, seat: Seat, seconds: float) -> None:
        """Do only what decides this seat's next page: start the game, and step its own group."""
        waits.count(self, seat)
        if not self.paused:
            self._run_lobbies(elapsed=0, around=seat)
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
        for play in self.plays_of(around) if around else self.running:
            for members in stepping.proceed(play, now, around):
                self.next_decision(play, members)
                if time.perf_counter() > stop:
                    return False
        return True

    def _give_time(self, seat: Seat, seconds: float) -> None:
        seat.due = self.clock() + seconds

    def _run_lobbies(self, elapsed: float, around: Seat | None = None) -> None:
        if self.starts_when_full and (around is None or around.cohort < self.dealer.arm_count):
            arrivals.run_queues(self, elapsed)
        for lobby in self.lobbies(around):
            lobby.run(elapsed)
