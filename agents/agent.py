"""One seat's learner, played a round at a time in plain Python. Live seats and bots use it."""

from collections.abc import Iterable, Iterator
from contextlib import suppress

import numpy as np

from agents.games import BEFORE_THE_ROUND, Game, Sizes, at_step
from agents.learner import Learner, LearnerError
from agents.protocol import protocol
from agents.randomness import SEATS, derive


class Agent:
    """Call `answer` for a round's questions and then `learn`, or `learn` alone to replay a round.

    Both take the game as `agents.rounds.Round` shows it to the seat. The learner gets enough memory
    for `sizes`, which are by default those of its first game.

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
        sizes: Sizes | None = None,
    ) -> None:
        self.learner, self._sizes = learner, sizes
        self._autonomous = learner.steps().autonomous
        self._key = derive(seed, run, SEATS, participant)
        self._mind: object = None
        self._block = 0
        self._learnt = (0, 0)  # the latest block's position, and the round
        self._answers: dict[tuple[int, int, int], float] = {}  # by block, round and step
        self._failures: dict[tuple[int, int], LearnerError] = {}

    def answer(self, game: Game) -> float:
        self.rehearse(game)
        return self._once(game)

    def give_up(self, game: Game, failure: LearnerError) -> None:
        """Make every further answer of this round raise `failure`."""
        self._failures[game.block, game.round] = failure

    def rehearse(self, game: Game) -> None:
        """Put to a researcher's class the questions that someone else answered in its seat."""
        for earlier in _answered(game) if self._autonomous else ():
            self._once(earlier)

    def learn(self, game: Game) -> None:
        with suppress(LearnerError):
            self.rehearse(game)
        try:
            self._take("learn", game)
        except LearnerError as failure:
            self._failures[game.block, game.round + 1] = failure
        self._learnt, self._answers = (game.position, game.round), {}

    def replay(self, games: Iterable[Game]) -> None:
        """Learn from the given rounds, except those that it has already learnt from."""
        new = [game for game in games if (game.position, game.round) > self._learnt]
        # A takeover late in a session need not learn what it would forget again.
        informed = [
            index
            for index, game in enumerate(new)
            if game.structure.informs and not game.payoffs.is_steady
        ]
        forgotten = informed[: -self.learner.remembers] if self.learner.remembers else []
        for index, game in enumerate(new):
            if index in forgotten:
                self._enter_block(game)
            else:
                self.learn(game)

    def _once(self, game: Game) -> float:
        now = game.block, game.round
        if (*now, game.step) not in self._answers:
            if now in self._failures:
                raise self._failures[now]
            try:
                self._answers[*now, game.step] = float(self._take("answer", game))
            except LearnerError as failure:
                self._failures[now] = failure
                raise
        return self._answers[*now, game.step]

    def _take(self, step: str, game: Game) -> float:
        self._enter_block(game)
        return self._call(step, game)

    def _enter_block(self, game: Game) -> None:
        if self._mind is None:
            self._mind = self.learner.blank_mind(self._sizes or Sizes.of([game], game.rounds))
        if self._block != game.block:
            opening = game.for_seat(game.seat)._replace(step=BEFORE_THE_ROUND)
            self._call("start_block", opening, not self._block)
            self._block = game.block

    def _call(self, step: str, game: Game, *more: bool) -> float:
        kernel = getattr(protocol(self.learner.steps()), step)
        with np.errstate(all="ignore"):  # random numbers wrap around, and formulas may give NaN
            return kernel(self.learner, game.blanked(), self._mind, self._key, *more)


def _answered(game: Game) -> Iterator[Game]:
    """The questions of this round that the seat has answered so far."""
    structure = game.structure
    for index, step in enumerate(structure.steps[: game.step]):
        if game.seat in step.seats and game.value(step.stage.name) is not None:
            yield at_step(game, index)
