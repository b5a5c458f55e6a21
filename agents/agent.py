"""One seat's learner, a round at a time and uncompiled: what live seats and bots use."""

from collections.abc import Sequence
from contextlib import suppress

import numpy as np

from agents.chance import BEGIN, CHOOSE, LEARN, SEATS, TRAITS, derive, new_stream, open_stream
from agents.custom import Custom
from agents.games import Game
from agents.kernels import Floats
from agents.learner import Learner, LearnerError


class Agent:
    """Call `choose` and then `learn` for each round, or `learn` alone to replay one.

    A researcher's class may fail, and each failure costs one move: `choose` raises `LearnerError`
    in the round where the class failed to choose, or in the one after it failed to learn. A replay
    meets the same failures and passes over them, so one history always has one outcome.
    """

    def __init__(self, learner: Learner, seed: int, participant: int, run: int = 1) -> None:
        self.learner = learner
        self._steps = learner.steps()
        self._key = derive(seed, run, SEATS, participant)
        self._stream = new_stream()
        self._mind: object = None
        self._block = 0
        self._outcomes: dict[tuple[int, int], float | LearnerError] = {}  # by block and round

    def choose(self, game: Game) -> float:
        now = game.block, game.round
        if now not in self._outcomes:
            try:
                with np.errstate(over="ignore"):
                    self._enter_block(game)
                    self._outcomes[now] = float(self._steps.choose(*self._at(game, CHOOSE)))
            except LearnerError as failure:
                self._outcomes[now] = failure
        outcome = self._outcomes[now]
        if isinstance(outcome, LearnerError):
            raise outcome
        return outcome

    def learn(self, game: Game, own: float, others: Floats | Sequence[float]) -> None:
        if isinstance(self.learner, Custom):
            with suppress(LearnerError):
                self.choose(game)  # a researcher's class may change itself as it chooses
        try:
            with np.errstate(over="ignore"):
                self._enter_block(game)
                self._steps.learn(*self._at(game, LEARN), float(own), np.asarray(others, float))
        except LearnerError as failure:
            self._outcomes[game.block, game.round + 1] = failure

    def _enter_block(self, game: Game) -> None:
        if self._mind is None:
            self._mind = self.learner.blank_mind(game)
            self._steps.draw_traits(*self._at(game, TRAITS))
        if self._block != game.block:
            self._steps.begin(*self._at(game, BEGIN))
            self._block = game.block

    def _at(self, game: Game, step: int) -> tuple[object, ...]:
        open_stream(self._stream, self._key, game.block, game.round, step)
        return self.learner, game, self._mind, self._stream
