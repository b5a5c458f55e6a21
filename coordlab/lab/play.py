"""The rules of a live session: when it starts, who is waited for, and when a round is settled.

Nothing here knows of oTree or a database. Pages report what people do, `advance` does whatever is
due, and the store writes what `unsaved` lists.
"""

import math
import time
from collections.abc import Callable, Collection
from typing import Any

from coordlab.columns import AGENT, HUMAN, TAKEOVER
from coordlab.design import Design
from coordlab.lab.board import Board, Move
from coordlab.lab.seats import Seat
from coordlab.lab.stand_ins import StandIns

# Where an absent person keeps nobody waiting, their game pauses for this many deadlines before
# agents play it out. Otherwise one missed deadline among agents would forfeit every round.
HELD_DEADLINES = 3


class Play:
    board: Board
    stand_ins: StandIns

    def __init__(self, design: Design, clock: Callable[[], float], seats: list[Seat] | None = None):
        assert design.seed is not None
        self.design, self.seed, self.clock = design, design.seed, clock
        people = design.participants - design.agent_seats
        seats = seats or [Seat(n + 1, agent=n >= people) for n in range(design.participants)]
        self.seats = {seat.number: seat for seat in seats}
        for seat in seats:
            seat.arrived_at = seat.since = clock()
        self.absent_at_start: list[int] | None = None
        self.lobby_extra_seconds = 0
        self._lobby_opened_at: float | None = None
        self.unsaved: set[tuple[int, int]] = set()  # participants and periods

    def stored(self) -> dict[str, Any]:
        """All but the moves, as plain values."""
        return {
            "design": self.design.model_dump(mode="json"),
            "seats": [seat.stored() for seat in self.seats.values()],
            "absent_at_start": self.absent_at_start,
            "lobby_extra_seconds": self.lobby_extra_seconds,
            "finished": self.finished,
        }

    @classmethod
    def restore(cls, stored: dict[str, Any], clock: Callable[[], float]) -> "Play":
        play = cls(Design(**stored["design"]), clock, [Seat(**seat) for seat in stored["seats"]])
        play.lobby_extra_seconds = stored["lobby_extra_seconds"]
        if stored["absent_at_start"] is not None:
            play._match(stored["absent_at_start"])
        return play

    @property
    def started(self) -> bool:
        return self.absent_at_start is not None

    @property
    def finished(self) -> bool:
        return all(self.done(seat) for seat in self.seats.values())

    def done(self, seat: Seat) -> bool:
        return self.started and self.board.period(seat.number) == self.design.periods

    def to_move(self, seat: Seat) -> bool:
        """Whether the seat has a move to make."""
        if not self.started or self.done(seat):
            return False
        return not self.board.has_moved(seat.number, self.board.period(seat.number))

    def in_lobby(self) -> list[Seat]:
        now = self.clock()
        return [seat for seat in self.seats.values() if seat.ready and seat.present(now)]

    def deadline(self, seat: Seat) -> float | None:
        """When the others stop waiting for this person, if they are waiting."""
        if not seat.came or not seat.moves_itself or seat.declined:
            return None
        reading = seat.arrived_at + self.design.reading_seconds
        if not self.started:
            return None if seat.ready else reading + seat.extra_seconds
        if not self.to_move(seat):
            return None
        deciding = seat.since + self.design.decision_seconds
        return (deciding if seat.ready else max(reading, deciding)) + seat.extra_seconds

    def lobby_deadline(self) -> float | None:
        if self.started or self._lobby_opened_at is None:
            return None
        return self._lobby_opened_at + self.design.lobby_seconds + self.lobby_extra_seconds

    # What people do.

    def visit(self, seat: Seat, bot: bool = False) -> None:
        """Someone asked for one of this seat's pages: they claim it, or take it back."""
        now = seat.requested_at = self.clock()
        if seat.agent:
            seat.turned_away = not bot
        elif not seat.came:
            seat.came, seat.bot, seat.arrived_at = True, bot, now
        elif seat.away and seat.ready:
            seat.away, seat.since = False, now

    def watch(self, connected: Collection[int]) -> None:
        """Note which seats have a page open."""
        for seat in self.seats.values():
            if seat.connected and seat.number not in connected:
                seat.closed_at = self.clock()
            seat.connected = seat.number in connected

    def answer_consent(self, seat: Seat, agrees: bool) -> None:
        seat.consented, seat.declined = agrees, not agrees
        if self.started and not agrees and not seat.away:
            self._send_away(seat)

    def pass_quiz(self, seat: Seat) -> None:
        seat.ready, seat.away, seat.since, seat.extra_seconds = True, False, self.clock(), 0

    def submit(self, seat: Seat, action: float) -> None:
        """Record the person's move. Bots use the same pages, and their rows say so."""
        if self.to_move(seat):
            source, agent = (AGENT, self.design.bot) if seat.bot else (HUMAN, "")
            self._record(seat, Move(action, source, agent))

    # What the experimenter does.

    def start(self) -> None:
        """Give unclaimed seats to agents, and draw the groups."""
        if self.started:
            return
        now = self.clock()
        for seat in self.seats.values():
            seat.agent, seat.since = not seat.came, now
            seat.away = seat.came and not seat.bot and (seat.declined or seat.gone(now))
        self._match([seat.number for seat in self.seats.values() if not seat.moves_itself])

    def extend(self, seconds: int) -> None:
        """Add to the lobby's wait and to every deadline that is running."""
        self.lobby_extra_seconds += seconds
        for seat in self.seats.values():
            if self.deadline(seat) is not None:
                seat.extra_seconds += seconds

    def take_over(self, seat: Seat) -> None:
        """Have an agent make a person's move now, and all later ones until they return."""
        if seat.came and self.to_move(seat):
            self._send_away(seat)
            self._record(seat, self.stand_ins.move(seat.number, self.design.agent, TAKEOVER))

    def slowest(self) -> list[Seat]:
        """The people who owe the earliest move: those who are waited for, if there are any."""
        owing = [seat for seat in self.seats.values() if seat.came and self.to_move(seat)]
        owing = [seat for seat in owing if not seat.away] or owing
        earliest = min((self.board.period(seat.number) for seat in owing), default=0)
        return [seat for seat in owing if self.board.period(seat.number) == earliest]

    # What time does.

    def advance(self, seconds: float = math.inf) -> bool:
        """Do what is due. Returns False if `seconds` of work were not enough for all of it."""
        if not self.started and self._time_to_start():
            self.start()
        if not self.started:
            return True
        stop, now = time.perf_counter() + seconds, self.clock()
        for seat in self.seats.values():
            if not seat.bot and now >= (self.deadline(seat) or math.inf):
                self.take_over(seat)
                if time.perf_counter() > stop:
                    return False
        while due := self._due_groups():
            for period, members in due:
                self._settle(members, period)
                if time.perf_counter() > stop:
                    return False
        return True

    def _time_to_start(self) -> bool:
        people = [seat for seat in self.seats.values() if not seat.agent]
        now, waiting = self.clock(), {seat.number for seat in self.in_lobby()}
        if any(seat.bot for seat in people):
            return all(seat.ready for seat in people)
        if not waiting:
            self._lobby_opened_at = None
            return not people
        if self._lobby_opened_at is None:
            self._lobby_opened_at = now

        def accounted_for(seat: Seat) -> bool:
            overdue = now >= seat.arrived_at + self.design.reading_seconds + seat.extra_seconds
            return seat.number in waiting or seat.declined or (seat.came and overdue)

        return all(map(accounted_for, people)) or now >= (self.lobby_deadline() or math.inf)

    def _match(self, absent: list[int]) -> None:
        self.absent_at_start = absent
        self.board = Board(self.design, self.seed, absent)
        self.stand_ins = StandIns(self.board, self.seed)

    def _due_groups(self) -> list[tuple[int, list[int]]]:
        """The groups that wait for nobody, those with a move already made first."""
        board, arrived = self.board, dict[tuple[int, int], list[Seat]]()
        furthest = 0  # the latest matching that a person has reached
        for number, seat in self.seats.items():
            period = board.period(number)
            if period < self.design.periods:
                arrived.setdefault((period, board.place(number, period)[0]), []).append(seat)
                furthest = max(furthest, board.matching(period) * seat.moves_itself)
        urgent, idle = [], []
        for (period, _), seats in arrived.items():
            owing = [seat for seat in seats if not board.has_moved(seat.number, period)]
            if len(seats) < self.design.group_size or any(seat.moves_itself for seat in owing):
                continue
            if len(owing) < len(seats):
                urgent.append((period, [seat.number for seat in seats]))
            elif board.matching(period) < furthest or not any(map(self._held, seats)):
                idle.append((period, [seat.number for seat in seats]))
        return urgent + sorted(idle)

    def _held(self, seat: Seat) -> bool:
        pause = HELD_DEADLINES * self.design.decision_seconds
        return seat.away and self.clock() < seat.since + pause

    def _settle(self, members: list[int], period: int) -> None:
        for seat in (self.seats[number] for number in members):
            if not self.board.has_moved(seat.number, period):
                source = AGENT if seat.agent else TAKEOVER
                self._record(seat, self.stand_ins.move(seat.number, self.design.agent, source))
        self.board.settle(members, period)
        for seat in (self.seats[number] for number in members):
            self.unsaved.add((seat.number, period))
            if not seat.away:
                seat.since = self.clock()

    def _record(self, seat: Seat, move: Move) -> None:
        self.unsaved.add((seat.number, len(self.board.moves[seat.number])))
        self.board.moves[seat.number].append(move)
        seat.extra_seconds = 0

    def _send_away(self, seat: Seat) -> None:
        seat.away, seat.since = True, self.clock()
