"""Which of a learner's kernels answers at each step of a round, and from which random stream.

Live seats, the simulator and the replays of `fit` all drive learners through these kernels.
"""

import math
from collections.abc import Callable
from functools import cache
from typing import NamedTuple

from agents.cells import any_action, nearest_to
from agents.games import Game, own_action
from agents.kernels import Mind, kernel, unsigned
from agents.learner import Learner, Steps, nothing_to_learn
from agents.randomness import BEGIN, BELIEFS, CHOOSE, LEARN, TRAITS, Key, branch, open_stream
from agents.situations import as_announced, count_heard, observe
from agents.stages import ANSWERS, GUESSES, SPEAKS


class Protocol(NamedTuple):
    """Each takes (learner, game, mind, key), then what is noted."""

    start_block: Callable[..., None]  # whether it is the seat's first block
    answer: Callable[..., float]  # to the question of `game.step`
    probability: Callable[..., float]  # a cell; it gives the chance that `answer` lies in it
    learn: Callable[..., None]  # when the round is over


@kernel
def _open(game: Game, key: Key, purpose: int) -> None:
    open_stream(game.space.stream, key, game.block, game.round, purpose)


@cache
def protocol(steps: Steps, talk: bool = True) -> Protocol:
    """Without `talk`, the code for messages and beliefs is left out, and need not be compiled."""
    traits, begin, adapt = steps.draw_traits, steps.begin, steps.adapt
    always_begins = adapt is begin
    say, expect = steps.speak or steps.choose, steps.expect or steps.choose
    choose, reply, update = steps.choose, steps.reply, steps.learn
    unswayed, swayed = steps.choice_probability, steps.reply_probability
    replies, weighs_replies = talk and reply is not None, talk and swayed is not None
    autonomous, learns = steps.autonomous, steps.learn is not nothing_to_learn
    needs_situation = learns and not steps.reads_the_round

    @kernel
    def start_block(learner: Learner, game: Game, mind: Mind, key: Key, is_first: bool) -> None:
        if is_first:
            _open(game, key, TRAITS)
            traits(learner, game, mind, game.space.stream)
        _open(game, key, BEGIN)
        if is_first or game.terms.afresh or always_begins:
            begin(learner, game, mind, game.space.stream)
        elif not always_begins and game.terms.changed:
            adapt(learner, game, mind, game.space.stream)

    @kernel
    def hears(game: Game) -> bool:
        """Whether others have sent messages. If so, the space holds the situation announced."""
        heard = count_heard(game)
        if heard:
            as_announced(game, heard, game.space.situation)
        return heard > 0

    @kernel
    def guess(learner: Learner, game: Game, mind: Mind, key: Key) -> float:
        _open(game, branch(key, BELIEFS), CHOOSE)
        if not autonomous and hears(game):
            figure = game.space.situation[0]
        else:
            figure = expect(learner, game, mind, game.space.stream)
        return (
            any_action(game, game.space.stream) if math.isnan(figure) else nearest_to(game, figure)
        )

    @kernel
    def answer(learner: Learner, game: Game, mind: Mind, key: Key) -> float:
        step, stream = game.structure.step_at[unsigned(game.step)], game.space.stream
        if talk and step.kind == GUESSES:
            return guess(learner, game, mind, key)
        # A message uses the same draws as the action, so only the others' messages can change it.
        _open(game, branch(key, step.column) if step.kind == ANSWERS else key, CHOOSE)
        if talk and step.kind == SPEAKS:
            return say(learner, game, mind, stream)
        if replies and hears(game):
            _open(game, key, CHOOSE)
            return reply(learner, game, mind, stream, game.space.situation)  # type: ignore[misc]
        return choose(learner, game, mind, stream)

    @kernel
    def probability(learner: Learner, game: Game, mind: Mind, key: Key, cell: int) -> float:
        _open(game, key, CHOOSE)
        if weighs_replies and hears(game):
            return swayed(learner, game, mind, cell, game.space.situation)  # type: ignore[misc]
        return unswayed(learner, game, mind, cell)  # type: ignore[misc]

    @kernel
    def learn(learner: Learner, game: Game, mind: Mind, key: Key) -> None:
        if learns and (game.structure.informs or autonomous):
            _open(game, key, LEARN)
            if needs_situation:
                observe(game, game.space.situation)
            update(learner, game, mind, game.space.stream, own_action(game), game.space.situation)

    return Protocol(start_block, answer, probability, learn)
