"""One seat's learner, a round at a time and uncompiled: what live seats and bots use."""

import numpy as np

from agents.chance import BEGIN, CHOOSE, LEARN, SEATS, TRAITS, derive, new_stream, open_stream
from agents.custom import Custom
from agents.games import Game
from agents.kernels import Floats
from agents.learner import Learner


class Agent:
    """Call `choose` and then `learn` for each round, or `learn` alone to replay one."""

    def __init__(self, learner: Learner, seed: int, participant: int, run: int = 1) -> None:
        self.learner = learner
        self._steps = learner.steps()
        self._key = derive(seed, run, SEATS, participant)
        self._stream = new_stream()
        self._mind: object = None
        self._block = 0
        self._choice: tuple[Game, float] | None = None

    def choose(self, game: Game) -> float:
        if self._choice is None or self._choice[0] != game:
            with np.errstate(over="ignore"):
                self._enter_block(game)
                self._choice = game, float(self._steps.choose(*self._at(game, CHOOSE)))
        return self._choice[1]

    def learn(self, game: Game, own: float, others: Floats) -> None:
        if isinstance(self.learner, Custom):
            self.choose(game)  # a researcher's class may change itself as it chooses
        with np.errstate(over="ignore"):
            self._enter_block(game)
            self._steps.learn(*self._at(game, LEARN), float(own), np.asarray(others, float))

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
