"""What a page may know: one seat in one round."""

from dataclasses import dataclass
from typing import Any

from agents import Game
from coordlab.columns import TAKEOVER
from coordlab.design import Design
from coordlab.lab.board import Move
from coordlab.lab.play import Play
from coordlab.lab.seats import Seat


@dataclass(frozen=True)
class SeatView:
    play: Play
    seat: Seat
    round_number: int  # oTree's, which counts through all blocks from 1

    @property
    def design(self) -> Design:
        return self.play.design

    @property
    def period(self) -> int:
        return self.round_number - 1

    @property
    def game(self) -> Game:
        return self.play.board.game(self.seat.number, self.period)

    @property
    def group(self) -> int:
        return self.play.board.place(self.seat.number, self.period)[0]

    @property
    def moves(self) -> list[Move]:
        return self.play.board.moves[self.seat.number] if self.play.started else []

    @property
    def move(self) -> Move:
        return self.moves[self.period]

    @property
    def others(self) -> list[float]:
        """The feedback on this round: the group's minimum, or the other seats' actions."""
        return self.play.board.feedback(self.seat.number, self.period).tolist()

    @property
    def block_so_far(self) -> slice:
        return slice(self.period - self.period % self.design.rounds, self.round_number)

    @property
    def block_points(self) -> float:
        """The points that count towards this person's pay, in the block so far."""
        return self.play.board.own_points(self.seat.number, self.block_so_far)

    @property
    def partner_points(self) -> float:
        """What a fixed partner's seat has scored in the block so far."""
        members = self.play.board.members(self.seat.number, self.period)
        moves = self.play.board.moves[sum(members) - self.seat.number][self.block_so_far]
        return sum(move.points or 0.0 for move in moves)

    def missed(self, rounds_ago: int) -> bool:
        period = self.period - rounds_ago
        return 0 <= period < len(self.moves) and self.moves[period].source == TAKEOVER

    @property
    def progress(self) -> int:
        """0 in the lobby, and then the round that this seat is playing."""
        return self.play.board.period(self.seat.number) + 1 if self.play.started else 0

    def status(self) -> dict[str, Any]:
        """All that an open page is told."""
        play, seat = self.play, self.seat
        lobby = seat.ready and not play.started
        deadline = play.lobby_deadline() if lobby else play.deadline(seat)
        return {
            "progress": self.progress,
            "away": seat.away,
            "deadline": deadline,
            "waiting": len(play.in_lobby()) if lobby else None,
        }
