"""A researcher's own learner: a plain Python class with `choose` and, if it likes, `learn`."""

import importlib
import inspect
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field, replace
from numbers import Real
from traceback import extract_tb
from types import SimpleNamespace
from typing import Any, cast

import numpy as np

from agents.chance import Stream
from agents.games import Game
from agents.kernels import Floats
from agents.learner import Learner, LearnerError, Steps

_WORDS = {"true": True, "false": False, "none": None}


@dataclass(frozen=True, kw_only=True)
class Custom(Learner):
    name = "custom"
    cls: type
    options: tuple[tuple[str, Any], ...] = field(default=(), hash=False)

    @classmethod
    def load(cls, module: str, class_name: str, options: dict[str, str]) -> "Custom":
        with _blaming(f"{module}:{class_name}", "could not be loaded"):
            found = getattr(importlib.import_module(module), class_name)
        return cls(cls=found).with_options(options)

    def with_options(self, changes: dict[str, Any]) -> "Custom":
        options = dict(self.options) | {key: _literal(value) for key, value in changes.items()}
        return replace(self, options=tuple(options.items()))

    def parameter_names(self) -> list[str]:
        """The constructor's arguments after the game."""
        return list(inspect.signature(self.cls).parameters)[1:]

    @property
    def label(self) -> str:
        options = ",".join(f"{key}={value}" for key, value in self.options)
        return f"{self.cls.__module__}:{self.cls.__name__}" + (f":{options}" if options else "")

    def check(self, game: Game) -> None:
        if not isinstance(self.cls, type) or not callable(getattr(self.cls, "choose", None)):
            raise LearnerError(f"{self.cls!r} is not a class with a method choose(game, rng).")
        self.instance(game)

    def instance(self, game: Game) -> Any:
        with _blaming(self.label, "could not be created"):
            if self.cls.__init__ is object.__init__ and not self.options:  # type: ignore[misc]
                return self.cls()
            return self.cls(game, **dict(self.options))

    def blank_mind(self, game: Game) -> SimpleNamespace:
        return SimpleNamespace(player=None)

    def steps(self) -> Steps:
        return Steps(choose, learn, begin)


def begin(learner: Custom, game: Game, mind: SimpleNamespace, stream: Stream) -> None:
    mind.player = learner.instance(game)


def choose(learner: Custom, game: Game, mind: SimpleNamespace, stream: Stream) -> float:
    with _blaming(learner.label, f"failed to choose in round {game.round}"):
        action = mind.player.choose(game, np.random.default_rng(stream[0]))
    if not isinstance(action, Real) or not game.allows(cast(float, action)):
        kind = "a whole number" if game.levels else "a number"
        raise LearnerError(
            f"{learner.label} chose {action!r} in round {game.round}. "
            f"A move is {kind} from {game.lowest:g} to {game.highest:g}."
        )
    return float(action)


def learn(
    learner: Custom, game: Game, mind: SimpleNamespace, stream: Stream, own: float, others: Floats
) -> None:
    if hasattr(mind.player, "learn"):
        number = int if game.levels else float
        with _blaming(learner.label, f"failed to learn from round {game.round}"):
            mind.player.learn(game, number(own), [number(other) for other in others])


@contextmanager
def _blaming(label: str, what: str) -> Iterator[None]:
    try:
        yield
    except (Exception, SystemExit) as error:
        frame = extract_tb(error.__traceback__)[-1]
        ours = frame.filename == __file__ or frame.filename.startswith("<")
        where = "" if ours else f" ({frame.filename}, line {frame.lineno})"
        raise LearnerError(f"{label} {what}: {type(error).__name__}: {error}{where}") from error


def _literal(value: Any) -> Any:
    """The number, truth value or None that a text spells. Anything else stays as it is."""
    if not isinstance(value, str):
        return value
    for read in (int, float, lambda word: _WORDS[word.lower()]):
        with suppress(ValueError, KeyError):
            return read(value)
    return value
