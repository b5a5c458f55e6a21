"""One game of a live session: who owes a move, and when a round is settled.

Nothing here knows of oTree, a database or the time. The store writes what `unsaved` lists.
"""

from collections.abc import Iterator
from typing import Any

from coordlab.columns import AGENT, HUMAN, TAKEOVER
from coordlab.design import Design
from coordlab.lab.board import Board, Move
from coordlab.lab.positions import Phase, Position
from coordlab.lab.seats import NEVER, SILENCE_SECONDS, Seat
from coordlab.lab.stand_ins import StandIns

GroupKey = tuple[int, int]  # a period, and a group's number in it


class Play:
    board: Board
    stand_ins: StandIns

    def __init__(self, design: Design, part: int, seats: dict[int, Seat]) -> None:
        assert design.seed is not None
        self.design, self.seed, self.part, self.seats = design, design.seed, part, seats
        self.absent_at_start: list[int] | None = None
        self.ended = False  # by the experimenter, perhaps with rounds to go
        self.unsaved: set[tuple[int, int]] = set()  # participants and periods

    def stored(self) -> dict[str, Any]:
        """All but the moves, as plain values."""
        return {
            "design": self.design.model_dump(mode="json"),
            "part": self.part,
            "absent_at_start": self.absent_at_start,
            "ended": self.ended,
        }

    @classmethod
    def restore(cls, stored: dict[str, Any], seats: dict[int, Seat]) -> "Play":
        play = cls(Design(**stored["design"]), stored["part"], seats)
        play.ended = stored["ended"]
        if stored["absent_at_start"] is not None:
            play.start(stored["absent_at_start"])
        return play

    @property
    def started(self) -> bool:
        return self.absent_at_start is not None

    @property
    def finished(self) -> bool:
        return all(self.done(seat) for seat in self.seats.values())

    def moves(self, seat: Seat) -> list[Move]:
        return self.board.moves[seat.number] if self.started else []

    def period(self, seat: Seat) -> int:
        """The seat's first period that is not settled."""
        return self.board.period(seat.number) if self.started else 0

    def done(self, seat: Seat) -> bool:
        return self.ended or self.period(seat) == self.design.periods

    def to_move(self, seat: Seat) -> bool:
        return self.started and not self.done(seat) and len(self.moves(seat)) == self.period(seat)

    def is_ready(self, seat: Seat) -> bool:
        return self.part in seat.briefed

    def has_quit(self, seat: Seat) -> bool:
        """Whether nobody will come back to this seat for this game."""
        return not seat.came or bool(seat.left) or seat.position.part > self.part

    def moves_itself(self, seat: Seat) -> bool:
        """Whether the seat's group waits for it. A slow reader is waited for once."""
        in_time = self.is_ready(seat) or not self.moves(seat)
        return in_time and not seat.away and not self.has_quit(seat)

    def is_open(self, seat: Seat, page: Position) -> bool:
        """Whether one of this game's pages has anything for the seat now."""
        period, moves = page.round_number - 1, self.moves(seat)
        if seat.agent or period >= self.design.periods:
            return False
        current = period == self.period(seat) and not self.done(seat)
        just_chose = len(moves) == period + 1 and moves[period].source != TAKEOVER
        just_paid = just_chose and period < self.period(seat)
        is_last = period == self.design.periods - 1
        closing = is_last and self.done(seat) and any(move.source != TAKEOVER for move in moves)
        match page.phase:
            case Phase.BRIEFING:
                return period == 0 and not self.is_ready(seat) and not self.done(seat)
            case Phase.INTRO if period == 0:
                return not self.done(seat)
            case Phase.LOBBY:
                return current and not self.started
            case Phase.INTRO | Phase.CHOICE:
                return current and self.to_move(seat)
            case Phase.AFTER_CHOICE:
                return just_chose
            case Phase.SETTLING:
                return current
            case Phase.OUTCOME:
                return just_paid
            case Phase.AFTER_OUTCOME:
                return just_paid or closing
            case _:
                return closing

    def start(self, absent: list[int]) -> None:
        """Draw the groups, with the absent placed as agents are."""
        self.absent_at_start = absent
        self.board = Board(self.design, self.seed, absent)
        self.stand_ins = StandIns(self.board, self.seed, self.seats)

    def pass_quiz(self, seat: Seat) -> None:
        seat.briefed, seat.extra_seconds = (*seat.briefed, self.part), 0

    def submit(self, seat: Seat, action: float) -> None:
        """Record the person's move. Bots use the same pages, and their rows say so."""
        if self.to_move(seat):
            source, agent = (AGENT, self.design.bot) if seat.bot else (HUMAN, "")
            self._record(seat, Move(action, source, agent))

    def stand_in(self, seat: Seat) -> None:
        """Have an agent make the seat's move, if it owes one."""
        if self.to_move(seat):
            source = AGENT if seat.agent else TAKEOVER
            self._record(seat, self.stand_ins.move(seat.number, self.design.agent, source))

    def watched_at(self) -> dict[GroupKey, float]:
        """For each group that is playing, when someone who depends on it was last heard from."""
        watched = dict.fromkeys(self._gathering(), NEVER)
        # A group depends on the earlier groups of those members who are yet to join it.
        for key in sorted(watched, reverse=True):
            members = self.members(key)
            for seat in members:
                if self.group_of(seat) == key and self.moves_itself(seat):
                    watched[key] = max(watched[key], seat.heard_at, seat.awaited_at)
            for seat in members:
                watched[self.group_of(seat)] = max(watched[self.group_of(seat)], watched[key])
        return watched

    def settle_due(self, now: float) -> Iterator[list[Seat]]:
        """Settle each group that waits for nobody, and yield its members."""
        while self.started and (due := self._due(now)):
            for key in due:
                members = self.members(key)
                for seat in members:
                    self.stand_in(seat)
                self.board.settle([seat.number for seat in members], key[0])
                self.unsaved.update((seat.number, key[0]) for seat in members)
                yield members

    def group_of(self, seat: Seat) -> GroupKey:
        period = self.period(seat)
        return period, self.board.place(seat.number, period)[0]

    def members(self, key: GroupKey) -> list[Seat]:
        period, group = key
        return [self.seats[number] for number in self.board.groups(period)[group - 1]]

    def _gathering(self) -> dict[GroupKey, list[Seat]]:
        """The seats that have reached each unsettled group."""
        groups: dict[GroupKey, list[Seat]] = {}
        for seat in self.seats.values():
            if self.started and not self.done(seat):
                groups.setdefault(self.group_of(seat), []).append(seat)
        return groups

    def _due(self, now: float) -> list[GroupKey]:
        """The groups that can be settled, those with a move already made first.

        Agents play on for an absent person only while somebody is kept waiting by it.
        """
        urgent, idle = list[GroupKey](), list[GroupKey]()
        for key, seats in self._gathering().items():
            owing = [seat for seat in seats if self.to_move(seat)]
            if len(seats) == self.design.group_size and not any(map(self.moves_itself, owing)):
                (urgent if len(owing) < len(seats) else idle).append(key)
        watched = self.watched_at() if idle else {}
        return urgent + [
            key
            for key in sorted(idle)
            if now - watched[key] < SILENCE_SECONDS or all(map(self.has_quit, self.members(key)))
        ]

    def _record(self, seat: Seat, move: Move) -> None:
        self.unsaved.add((seat.number, len(self.moves(seat))))
        self.moves(seat).append(move)
        seat.extra_seconds = 0
