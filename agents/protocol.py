"""The order in which a learner's steps are taken, and the random stream that each one gets.

Live seats, the simulator and the replays of `fit` all drive learners through these kernels.
"""

from collections.abc import Callable
from functools import cache
from typing import NamedTuple

from agents.games import Game, decisive
from agents.kernels import Floats, Mind, kernel
from agents.learner import Learner, Steps
from agents.randomness import (
    BEGIN,
    BELIEFS,
    CHOOSE,
    LEARN,
    TRAITS,
    Key,
    Stream,
    branch,
    open_stream,
)


class Protocol(NamedTuple):
    """In the order of play. Each takes (learner, game, mind, stream, key), then those noted."""

    draw_traits: Callable[..., None]  # once in a session
    start_block: Callable[..., None]
    speak: Callable[..., float]  # where the seat sends a message
    hear: Callable[..., None]  # heard: the others' messages
    guess: Callable[..., float]  # heard; where beliefs are asked for
    choose: Callable[..., float]  # heard
    learn: Callable[..., None]  # own, others: the action played, and the feedback


@cache
def protocol(steps: Steps, talk: bool = True) -> Protocol:
    """Without `talk`, `choose` ignores messages, and so compiles to less."""
    traits, begin, adapt = steps.draw_traits, steps.begin, steps.adapt
    say, listen, expect = steps.speak or steps.choose, steps.hear, steps.expect or steps.choose
    act, reply, update = steps.choose, steps.reply, steps.learn
    replies, autonomous = talk and reply is not None, steps.autonomous

    @kernel
    def draw_traits(learner: Learner, game: Game, mind: Mind, stream: Stream, key: Key) -> None:
        open_stream(stream, key, game.block, game.round, TRAITS)
        traits(learner, game, mind, stream)

    @kernel
    def start_block(learner: Learner, game: Game, mind: Mind, stream: Stream, key: Key) -> None:
        open_stream(stream, key, game.block, game.round, BEGIN)
        if game.afresh:
            begin(learner, game, mind, stream)
        elif game.changed:
            adapt(learner, game, mind, stream)

    @kernel
    def speak(learner: Learner, game: Game, mind: Mind, stream: Stream, key: Key) -> float:
        # A message uses the same draws as the choice, so only the others' messages can change it.
        open_stream(stream, key, game.block, game.round, CHOOSE)
        return say(learner, game, mind, stream)

    @kernel
    def hear(
        learner: Learner, game: Game, mind: Mind, stream: Stream, key: Key, heard: Floats
    ) -> None:
        if len(heard):
            listen(learner, game, mind, heard)

    @kernel
    def guess(
        learner: Learner, game: Game, mind: Mind, stream: Stream, key: Key, heard: Floats
    ) -> float:
        if len(heard) and not autonomous:
            return decisive(game, heard)[0]
        open_stream(stream, branch(key, BELIEFS), game.block, game.round, CHOOSE)
        return expect(learner, game, mind, stream)

    @kernel
    def choose(
        learner: Learner, game: Game, mind: Mind, stream: Stream, key: Key, heard: Floats
    ) -> float:
        open_stream(stream, key, game.block, game.round, CHOOSE)
        if replies and len(heard):
            return reply(learner, game, mind, stream, heard)  # type: ignore[misc]
        return act(learner, game, mind, stream)

    @kernel
    def learn(
        learner: Learner,
        game: Game,
        mind: Mind,
        stream: Stream,
        key: Key,
        own: float,
        others: Floats,
    ) -> None:
        if len(others) or autonomous:
            open_stream(stream, key, game.block, game.round, LEARN)
            update(learner, game, mind, stream, own, others)

    return Protocol(draw_traits, start_block, speak, hear, guess, choose, learn)
