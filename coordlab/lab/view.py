"""What a page may know: one seat in one round of one game."""

from dataclasses import dataclass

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
    def in_use(self) -> bool:
        """Whether the design has this round. An app has more than most designs need."""
        return self.round_number <= self.design.periods

    @property
    def is_last_round(self) -> bool:
        return self.round_number == self.design.periods

    @property
    def game(self) -> Game:
        return self.play.board.game(self.seat.number, self.period)

    @property
    def group(self) -> int:
        return self.play.board.place(self.seat.number, self.period)[0]

    @property
    def moves(self) -> list[Move]:
        return self.play.moves(self.seat)

    @property
    def move(self) -> Move:
        return self.moves[self.period]

    @property
    def others(self) -> list[float]:
        """The feedback on this round: the group's minimum, or the other seats' actions."""
        return self.play.board.feedback(self.seat.number, self.period).tolist()

    @property
    def block_points(self) -> float:
        """What this seat has scored in the block so far, whoever moved."""
        return self._block_total(self.seat.number)

    @property
    def unpaid_points(self) -> float:
        """The part of `block_points` that an agent scored while the person was away."""
        return self.block_points - self.play.board.own_points(self.seat.number, self._block_so_far)

    @property
    def partner_points(self) -> float:
        """What a fixed partner's seat has scored in the block so far."""
        members = self.play.board.members(self.seat.number, self.period)
        return self._block_total(sum(members) - self.seat.number)

    def missed(self, rounds_ago: int) -> bool:
        period = self.period - rounds_ago
        return 0 <= period < len(self.moves) and self.moves[period].source == TAKEOVER

    @property
    def _block_so_far(self) -> slice:
        return slice(self.period - self.period % self.design.rounds, self.round_number)

    def _block_total(self, number: int) -> float:
        moves = self.play.board.moves[number][self._block_so_far]
        return round(sum(move.points or 0.0 for move in moves), 9)
