"""A researcher's own learner: a plain Python class with `choose`, and any of four more methods."""

import importlib
import inspect
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field, replace
from numbers import Real
from traceback import walk_tb
from types import SimpleNamespace
from typing import cast

import numpy as np

from agents.games import Game, decisive
from agents.kernels import Floats
from agents.learner import Learner, LearnerError, Steps
from agents.randomness import Key, Stream
from agents.scripted import any_action

_WORDS = {"true": True, "false": False, "none": None}
_ANSWERS = {
    "choose": ("choose", "chose"),
    "message": ("send a message", "sent"),
    "belief": ("give a belief", "guessed"),
}


@dataclass(frozen=True, kw_only=True)
class Custom(Learner):
    name = "custom"
    is_compiled = False
    cls: type
    options: tuple[tuple[str, object], ...] = field(default=(), hash=False)

    @classmethod
    def load(cls, module: str, class_name: str, options: dict[str, str]) -> "Custom":
        with _explaining_errors(f"{module}:{class_name}", "could not be loaded"):
            found = getattr(importlib.import_module(module), class_name)
        return cls(cls=found).with_options(options)

    def with_options(self, changes: Mapping[str, object]) -> "Custom":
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

    def instance(self, game: Game) -> object:
        with _explaining_errors(self.label, "could not be created"):
            if self.cls.__init__ is object.__init__ and not self.options:  # type: ignore[misc]
                return self.cls()
            return self.cls(game, **dict(self.options))

    def blank_mind(self, game: Game) -> SimpleNamespace:
        return SimpleNamespace(player=None, planned={}, last_seen=None)

    def steps(self) -> Steps:
        return Steps(choose, learn, begin, speak=speak, hear=hear, expect=expect, autonomous=True)


def begin(learner: Custom, game: Game, mind: SimpleNamespace, stream: Stream) -> None:
    mind.player, mind.last_seen = learner.instance(game), None


def speak(learner: Custom, game: Game, mind: SimpleNamespace, stream: Stream) -> float:
    """A class without `message` announces its choice, and keeps to it unless it has `hear`."""
    if hasattr(mind.player, "message"):
        return _answer(learner, game, mind, "message", [stream[0], 1])
    action = _answer(learner, game, mind, "choose", stream[0])
    mind.planned = {(game.block, game.round): action}
    return action


def hear(learner: Custom, game: Game, mind: SimpleNamespace, heard: Floats) -> None:
    mind.last_seen = heard.copy()
    if hasattr(mind.player, "hear"):
        mind.planned = {}
        with _explaining_errors(learner.label, f"failed to hear in round {game.round}"):
            mind.player.hear(game, _as_moves(game, heard))


def expect(learner: Custom, game: Game, mind: SimpleNamespace, stream: Stream) -> float:
    """A class without `belief` guesses what it last heard or saw."""
    if hasattr(mind.player, "belief"):
        return _answer(learner, game, mind, "belief", stream[0])
    if mind.last_seen is None:
        return any_action(game, stream)
    return decisive(game, mind.last_seen)[0]


def choose(learner: Custom, game: Game, mind: SimpleNamespace, stream: Stream) -> float:
    if (game.block, game.round) in mind.planned:
        return mind.planned[game.block, game.round]
    return _answer(learner, game, mind, "choose", stream[0])


def learn(
    learner: Custom, game: Game, mind: SimpleNamespace, stream: Stream, own: float, others: Floats
) -> None:
    if len(others):
        mind.last_seen = others.copy()
    if hasattr(mind.player, "learn"):
        with _explaining_errors(learner.label, f"failed to learn from round {game.round}"):
            mind.player.learn(game, *_as_moves(game, [own]), _as_moves(game, others))


def _answer(
    learner: Custom,
    game: Game,
    mind: SimpleNamespace,
    method: str,
    seed: Key,
) -> float:
    doing, did = _ANSWERS[method]
    with _explaining_errors(learner.label, f"failed to {doing} in round {game.round}"):
        action = getattr(mind.player, method)(game, np.random.default_rng(seed))
    if not isinstance(action, Real) or not game.allows(cast(float, action)):
        kind = "a whole number" if game.levels else "a number"
        raise LearnerError(
            f"{learner.label} {did} {action!r} in round {game.round}. "
            f"A move is {kind} from {game.lowest:g} to {game.highest:g}."
        )
    return float(action)


def _as_moves(game: Game, actions: Iterable[float]) -> list[float]:
    return list(map(int if game.levels else float, actions))


@contextmanager
def _explaining_errors(label: str, what: str) -> Iterator[None]:
    try:
        yield
    except (Exception, SystemExit) as error:
        *_, (frame, line) = walk_tb(error.__traceback__)
        file = frame.f_code.co_filename
        if file == "<dynamic-code>":  # what cloudpickle calls code sent to another process
            file = frame.f_globals.get("__file__", file)
        where = "" if file == __file__ or file.startswith("<") else f" ({file}, line {line})"
        raise LearnerError(f"{label} {what}: {type(error).__name__}: {error}{where}") from error


def _literal(value: object) -> object:
    """Read a text as a number, a truth value or None. Anything else stays as it is."""
    if not isinstance(value, str):
        return value
    for read in (int, float, lambda word: _WORDS[word.lower()]):
        with suppress(ValueError, KeyError):
            return read(value)
    return value
