"""What a page may know: one seat in one round of one game."""

from dataclasses import dataclass

from agents import Game
from coordlab.design import Block, Design
from coordlab.engine.play import Play
from coordlab.engine.seats import Seat
from coordlab.play.columns import TAKEOVER
from coordlab.play.moves import Move
from coordlab.play.schedule import Period
from coordlab.texts.game_texts import Played


@dataclass(frozen=True)
class SeatView:
    play: Play
    seat: Seat
    round_number: int  # oTree's, which counts through all blocks from 1

    @property
    def design(self) -> Design:
        return self.play.design

    @property
    def periods(self) -> tuple[Period, ...]:
        return self.play.periods_of(self.seat)

    @property
    def period(self) -> int:
        return self.round_number - 1

    @property
    def in_use(self) -> bool:
        """Whether the session has this round. An app has more than most designs need."""
        return self.round_number <= len(self.periods)

    @property
    def is_last_round(self) -> bool:
        return self.round_number == len(self.periods)

    @property
    def block(self) -> Block:
        return self.periods[self.period].block

    @property
    def game(self) -> Game:
        """With all that the seat has been shown of this round so far, and nothing else."""
        return self.play.board.seen(self.seat.number, self.period).game

    @property
    def question(self) -> Game:
        """The game for the question that the seat can answer now. There must be one."""
        game = self.play.question(self.seat)
        assert game is not None
        return game

    @property
    def group(self) -> int | None:
        """The group's number, once it is drawn."""
        group = self.play.started and self.play.board.group(self.seat.number, self.period)
        return group.number if group else None

    @property
    def moves(self) -> list[Move]:
        return self.play.moves(self.seat)

    @property
    def move(self) -> Move:
        return self.moves[self.period]

    @property
    def past(self) -> list[Played]:
        """The rounds of this block that the seat has played, up to this one."""
        block = range(self.round_number - self.periods[self.period].round, self.round_number)
        return list(map(Played.of, self.play.board.past(self.seat.number, block)))

    def missed(self, rounds_ago: int) -> bool:
        period = self.period - rounds_ago
        return 0 <= period < len(self.moves) and self.moves[period].source == TAKEOVER
