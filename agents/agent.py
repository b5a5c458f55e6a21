"""One seat's learner, played a round at a time in plain Python. Live seats and bots use it."""

from collections.abc import Iterable, Sequence
from contextlib import suppress
from typing import NamedTuple

import numpy as np

from agents.games import Game
from agents.kernels import Floats
from agents.learner import Learner, LearnerError
from agents.protocol import protocol
from agents.randomness import SEATS, derive, new_stream
from agents.rounds import speaks


class Turn(NamedTuple):
    """What a seat saw and did in one round."""

    game: Game
    own: float
    others: Sequence[float]
    heard: Sequence[float] = ()


class Agent:
    """Ask for a round's answers and then call `learn`, or call `learn` alone to replay a round.

    The learner gets enough memory for `largest_game`, which is by default its first game.

    If a researcher's class fails, the remaining answers of that round raise `LearnerError`. If it
    fails while learning, the answers of the next round do. A replay meets the same failures and
    skips them, so the same history always leads to the same move.
    """

    def __init__(
        self,
        learner: Learner,
        seed: int,
        participant: int,
        run: int = 1,
        largest_game: Game | None = None,
    ) -> None:
        self.learner, self._largest_game = learner, largest_game
        self._autonomous = learner.steps().autonomous
        self._key, self._stream = derive(seed, run, SEATS, participant), new_stream()
        self._mind: object = None
        self._block = 0
        self._learnt = (0, 0)  # the latest block and round
        self._answers: dict[tuple[int, int, str], float] = {}  # by block, round and step
        self._failures: dict[tuple[int, int], LearnerError] = {}

    def answer(self, stage: str, game: Game, heard: Sequence[float] = ()) -> float:
        if stage == "message":
            return self.message(game)
        return (self.belief if stage == "belief" else self.choose)(game, heard)

    def give_up(self, game: Game, failure: LearnerError) -> None:
        """Make every further answer of this round raise `failure`."""
        self._failures[game.block, game.round] = failure

    def message(self, game: Game) -> float:
        return float(self._once("speak", game))

    def belief(self, game: Game, heard: Sequence[float] = ()) -> float:
        self._hear(game, heard)
        return float(self._once("guess", game, np.array(heard, float)))

    def choose(self, game: Game, heard: Sequence[float] = ()) -> float:
        self._hear(game, heard)
        if self._autonomous and game.beliefs:
            self.belief(game, heard)
        return float(self._once("choose", game, np.array(heard, float)))

    def learn(
        self, game: Game, own: float, others: Sequence[float], heard: Sequence[float] = ()
    ) -> None:
        with suppress(LearnerError):
            (self.choose if self._autonomous else self._hear)(game, heard)
        try:
            self._take("learn", game, float(own), np.array(others, float))
        except LearnerError as failure:
            self._failures[game.block, game.round + 1] = failure
        self._learnt, self._answers = (game.block, game.round), {}

    def replay(self, turns: Iterable[Turn]) -> None:
        """Learn from the given rounds, except those that it has already learnt from."""
        for turn in turns:
            if (turn.game.block, turn.game.round) > self._learnt:
                self.learn(*turn)

    def _hear(self, game: Game, heard: Sequence[float]) -> None:
        if self._autonomous and speaks(game):
            self.message(game)
        self._once("hear", game, np.array(heard, float))

    def _once(self, step: str, game: Game, *given: float | Floats) -> float:
        now = game.block, game.round
        if (*now, step) not in self._answers:
            if now in self._failures:
                raise self._failures[now]
            try:
                self._answers[*now, step] = self._take(step, game, *given)
            except LearnerError as failure:
                self._failures[now] = failure
                raise
        return self._answers[*now, step]

    def _take(self, step: str, game: Game, *given: float | Floats) -> float:
        steps = protocol(self.learner.steps())

        def call(step: str, game: Game, *given: float | Floats) -> float:
            with np.errstate(over="ignore"):  # random numbers are meant to wrap around
                return getattr(steps, step)(
                    self.learner, game, self._mind, self._stream, self._key, *given
                )

        if self._mind is None:
            self._mind = self.learner.blank_mind(self._largest_game or game)
            call("draw_traits", game)
        if self._block != game.block:
            call("start_block", game if self._block else game._replace(afresh=True))
            self._block = game.block
        return call(step, game, *given)
