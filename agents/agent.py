"""One seat's learner, a round at a time and uncompiled: what live seats and bots use."""

from collections.abc import Iterable, Sequence
from contextlib import suppress
from typing import Any, NamedTuple

import numpy as np

from agents.games import Game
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

    `room` is the largest game that it will meet, and by default the first.

    A researcher's class may fail. That costs the rest of the round's answers, which raise
    `LearnerError`, or the next round's if it failed to learn. A replay meets the same failures and
    passes over them, so one history always has one outcome.
    """

    def __init__(
        self, learner: Learner, seed: int, participant: int, run: int = 1, room: Game | None = None
    ) -> None:
        self.learner, self._room = learner, room
        self._autonomous = learner.steps().autonomous
        self._key, self._stream = derive(seed, run, SEATS, participant), new_stream()
        self._mind: object = None
        self._block = 0
        self._learnt = (0, 0)  # the latest block and round
        self._answers: dict[tuple[int, int, str], Any] = {}  # by block, round and step
        self._failures: dict[tuple[int, int], LearnerError] = {}

    def answer(self, stage: str, game: Game, heard: Sequence[float] = ()) -> float:
        if stage == "message":
            return self.message(game)
        return (self.belief if stage == "belief" else self.choose)(game, heard)

    def give_up(self, game: Game, failure: LearnerError) -> None:
        """Take no further step towards this round's answers."""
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
        """Learn from those of a seat's rounds that are new to it."""
        for turn in turns:
            if (turn.game.block, turn.game.round) > self._learnt:
                self.learn(*turn)

    def _hear(self, game: Game, heard: Sequence[float]) -> None:
        if self._autonomous and speaks(game):
            self.message(game)
        self._once("hear", game, np.array(heard, float))

    def _once(self, step: str, game: Game, *given: Any) -> Any:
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

    def _take(self, step: str, game: Game, *given: Any) -> Any:
        steps = protocol(self.learner.steps())

        def call(step: str, game: Game, *given: Any) -> Any:
            with np.errstate(over="ignore"):  # random words are meant to wrap around
                return getattr(steps, step)(
                    self.learner, game, self._mind, self._stream, self._key, *given
                )

        if self._mind is None:
            self._mind = self.learner.blank_mind(self._room or game)
            call("draw_traits", game)
        if self._block != game.block:
            call("start_block", game if self._block else game._replace(afresh=True))
            self._block = game.block
        return call(step, game, *given)
