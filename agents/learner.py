"""A learner has fixed parameters, a mind that holds its memory, and a kernel for each step."""

import math
from collections.abc import Callable
from dataclasses import MISSING, Field, dataclass, field, fields
from typing import Any, ClassVar, NamedTuple

from agents.games import Game, Sizes
from agents.kernels import Floats, Mind, Record, kernel, record
from agents.randomness import Stream


class LearnerError(ValueError):
    """A learner is named wrongly, cannot play the game, or broke its rules."""


@kernel
def nothing_to_prepare(learner: "Learner", game: Game, mind: Mind, stream: Stream) -> None:
    pass


@kernel
def nothing_to_learn(
    learner: "Learner", game: Game, mind: Mind, stream: Stream, own: float, situation: Floats
) -> None:
    pass


class Steps(NamedTuple):
    """A learner's kernels. Each takes (learner, game, mind, stream), then any further arguments.

    A kernel that returns an action must not change what later steps read from the mind, because a
    replay skips it.
    """

    choose: Callable[..., float]
    learn: Callable[..., None] = nothing_to_learn  # + own, situation; after any feedback
    begin: Callable[..., None] = nothing_to_prepare  # before a block with new groups
    draw_traits: Callable[..., None] = nothing_to_prepare  # once, before the first block
    # Before a block with old groups and new rules. If it is `begin`, that comes before every block.
    adapt: Callable[..., None] = nothing_to_prepare
    speak: Callable[..., float] | None = None  # by default, it names what it would choose
    reply: Callable[..., float] | None = None  # + the announced situation; after messages
    expect: Callable[..., float] | None = None  # by default, it guesses its own choice
    # The probability that `choose` picks an action in a cell. It takes the cell, and no stream.
    choice_probability: Callable[..., float] | None = None
    reply_probability: Callable[..., float] | None = None  # + the situation; the same for `reply`
    # Only if its traits change nothing but the last step of a choice. It repeats that step of the
    # latest `choice_probability` with the mind's present traits, which saves `fit` much work.
    probability_again: Callable[..., float] | None = None
    # True if it reads the round from the game, and so needs no situation to learn from.
    reads_the_round: bool = False
    # True for a researcher's class, which is called for every step: it also learns without
    # feedback, makes its own guess after messages, and is asked to choose during a replay.
    autonomous: bool = False


class EmptyMind(NamedTuple):
    state: Record


def parameter(default: object, low: float, high: float, meaning: str) -> Any:
    """A numeric parameter with its closed range. A default of `MISSING` makes it required."""
    return field(default=default, metadata={"low": low, "high": high, "meaning": meaning})


def text_parameter(default: object, meaning: str) -> Any:
    return field(default=default, metadata={"meaning": meaning})


def switch(default: bool, meaning: str) -> Any:
    return parameter(default, False, True, meaning)


@dataclass(frozen=True, kw_only=True)
class Learner:
    name: ClassVar[str]
    is_compiled: ClassVar[bool] = True
    plain_microseconds: ClassVar[int] = 70  # roughly, for a decision that is not compiled
    # The last rounds that matter to it in a game that is not steady, if not all do.
    remembers: ClassVar[int | None] = None
    trait_values: ClassVar[tuple[float, ...]] = ()  # equally likely; without any, traits are normal
    # The fields of `mind.state` that a simulation can record beside each move.
    inner_state: ClassVar[tuple[str, ...]] = ()

    def __post_init__(self) -> None:
        for spec in (spec for spec in self.parameters() if spec.type is not str):
            value, low, high = getattr(self, spec.name), spec.metadata["low"], spec.metadata["high"]
            if not (low <= value <= high and math.isfinite(value)):
                example = 1 if spec.default is MISSING else spec.default
                raise LearnerError(
                    f"{self.name}: {spec.name}={value} is outside {low:g} to {high:g}. "
                    f"Try {self.name}:{spec.name}={example}."
                )

    @classmethod
    def parameters(cls) -> list[Field[float | str]]:
        return [spec for spec in fields(cls) if spec.metadata]

    def parameter_names(self) -> list[str]:
        return [spec.name for spec in self.parameters()]

    @classmethod
    def cannot_play(cls, game: Game) -> str | None:
        """Why this kind of learner cannot play `game`, if it cannot."""
        return None

    def check(self, game: Game) -> None:
        """Raise `LearnerError` if these parameters do not suit `game`."""

    def microseconds(self, sizes: Sizes) -> float:
        """Roughly, for a decision that is not compiled, in games of these sizes."""
        return self.plain_microseconds

    def steps(self) -> Steps:
        raise NotImplementedError

    def blank_mind(self, sizes: Sizes) -> Mind:
        """A named tuple of one seat's arrays, all zero, with its scalars in a record, `state`."""
        return EmptyMind(record(unused=int))

    @property
    def label(self) -> str:
        """The name with every parameter that is not at its default, as `learner_for` reads it."""
        changed = [
            f"{spec.name}={_spell(getattr(self, spec.name))}"
            for spec in self.parameters()
            if getattr(self, spec.name) != spec.default
        ]
        return self.name + (":" + ",".join(changed) if changed else "")


@dataclass(frozen=True, kw_only=True)
class OneStageLearner(Learner):
    """Learns what each action would have earned, in a game in which all choose at once."""

    @classmethod
    def cannot_play(cls, game: Game) -> str | None:
        if game.structure.has_one_stage:
            return None
        return "cannot play this game: it needs one stage, in which all choose at the same time"


def _spell(value: float | str) -> str:
    return value if isinstance(value, str) else str(value).lower().removesuffix(".0")
