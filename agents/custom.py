"""A researcher's own learner: a plain Python class with `choose`, and any of four more methods."""

import importlib
import inspect
import math
import threading
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field, replace
from functools import cached_property, lru_cache
from numbers import Real
from traceback import walk_tb
from types import SimpleNamespace
from typing import cast

import numpy as np

from agents.cells import any_action
from agents.definitions import ACTION, BELIEF, MESSAGE
from agents.games import Game, Sizes, Space, new_space
from agents.kernels import Floats
from agents.learner import Learner, LearnerError, Steps
from agents.randomness import Key, Stream
from agents.situations import as_announced, count_heard, observe
from agents.structure import Structure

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

    @cached_property
    def label(self) -> str:
        options = ",".join(f"{key}={value}" for key, value in self.options)
        return f"{self.cls.__module__}:{self.cls.__name__}" + (f":{options}" if options else "")

    def check(self, game: Game) -> None:
        if not isinstance(self.cls, type) or not callable(getattr(self.cls, "choose", None)):
            raise LearnerError(f"{self.cls!r} is not a class with a method choose(game, rng).")
        self.instance(game.blanked())

    def instance(self, game: Game) -> object:
        with _explaining_errors(self.label, "could not be created"):
            if self.cls.__init__ is object.__init__ and not self.options:  # type: ignore[misc]
                return self.cls()
            return self.cls(game, **dict(self.options))

    def blank_mind(self, sizes: Sizes) -> SimpleNamespace:
        return SimpleNamespace(player=None, planned={}, heard_in=None, last_figure=math.nan)

    def steps(self) -> Steps:
        return Steps(
            choose, learn, begin, speak=speak, expect=expect, reads_the_round=True, autonomous=True
        )


def begin(learner: Custom, game: Game, mind: SimpleNamespace, stream: Stream) -> None:
    mind.player, mind.last_figure = learner.instance(game.blanked()), math.nan


def speak(learner: Custom, game: Game, mind: SimpleNamespace, stream: Stream) -> float:
    """A class without `message` announces its choice, and keeps to it unless it has `hear`."""
    if hasattr(mind.player, MESSAGE):
        return _answer(learner, game, mind, MESSAGE, [stream[0], 1])
    action = _answer(learner, game, mind, "choose", stream[0])
    mind.planned = {(game.block, game.round): action}
    return action


def expect(learner: Custom, game: Game, mind: SimpleNamespace, stream: Stream) -> float:
    """A class without `belief` guesses what it last heard or saw."""
    seed = stream[0]
    _hear(learner, game, mind)
    if hasattr(mind.player, BELIEF):
        return _answer(learner, game, mind, BELIEF, seed)
    return any_action(game, stream) if math.isnan(mind.last_figure) else mind.last_figure


def choose(learner: Custom, game: Game, mind: SimpleNamespace, stream: Stream) -> float:
    seed = stream[0]
    _hear(learner, game, mind)
    if (game.block, game.round) in mind.planned and game.stage == ACTION:
        return mind.planned[game.block, game.round]
    return _answer(learner, game, mind, "choose", seed)


def learn(
    learner: Custom, game: Game, mind: SimpleNamespace, stream: Stream, own: float, _: Floats
) -> None:
    if game.structure.informs and _may_have_to_guess(game, mind):
        observe(game, game.space.situation)
        mind.last_figure = float(game.space.situation[0])
    if hasattr(mind.player, "learn"):
        shown = _shown(game)
        action = None if math.isnan(own) else shown.plain(own)
        with _explaining_errors(learner.label, f"failed to learn from round {game.round}"):
            mind.player.learn(shown, action, shown.others)


def _shown(game: Game) -> Game:
    return game.blanked(_space_for_classes(game.structure, threading.get_ident()))


@lru_cache(maxsize=64)
def _space_for_classes(structure: Structure, thread: int) -> Space:
    """Making one for each move would cost a fifth of the time. The referee's has hidden numbers."""
    return new_space(structure)


def _hear(learner: Custom, game: Game, mind: SimpleNamespace) -> None:
    """Take in the round's messages, once."""
    if mind.heard_in == (game.block, game.round) or not (heard := count_heard(game)):
        return
    mind.heard_in = game.block, game.round
    if _may_have_to_guess(game, mind):
        as_announced(game, heard, game.space.situation)
        mind.last_figure = float(game.space.situation[0])
    if hasattr(mind.player, "hear"):
        mind.planned = {}
        with _explaining_errors(learner.label, f"failed to hear in round {game.round}"):
            mind.player.hear(_shown(game), game.heard)


def _may_have_to_guess(game: Game, mind: SimpleNamespace) -> bool:
    return game.structure.definition.guesses is not None and not hasattr(mind.player, BELIEF)


def _answer(
    learner: Custom,
    game: Game,
    mind: SimpleNamespace,
    method: str,
    seed: Key,
) -> float:
    doing, did = _ANSWERS[method]
    with _explaining_errors(learner.label, f"failed to {doing} in round {game.round}"):
        action = getattr(mind.player, method)(_shown(game), np.random.default_rng(seed))
    if not isinstance(action, Real) or not game.allows(cast(float, action)):
        raise LearnerError(
            f"{learner.label} {did} {action!r} in round {game.round}. A move is {_moves(game)}."
        )
    return float(action)


def _moves(game: Game) -> str:
    span = f"from {game.lowest:g} to {game.highest:g}"
    if not game.levels:
        return f"a number {span}"
    if game.actions == list(range(int(game.lowest), int(game.highest) + 1)):
        return f"a whole number {span}"
    return f"one of {', '.join(f'{action:g}' for action in game.actions)}"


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
