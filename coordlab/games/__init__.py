"""The kinds of game, by name.

A kind is a subclass of `Design`. Its fields are its settings, and `lower` turns them into a
game's definition. A study adds its own as games/NAME.py, with `@register` on the class.

This folder may import `design`, `inputs` and `agents`.
"""

import sys
from importlib.util import module_from_spec, spec_from_file_location
from pathlib import Path
from typing import Any, TypeVar

from agents.spelling import nearest
from coordlab.design import Design
from coordlab.errors import InputError
from coordlab.games.battle_of_sexes import BattleOfSexes
from coordlab.games.formula import Formula
from coordlab.games.matrix import Matrix
from coordlab.games.min_effort import MinEffort

Kind = TypeVar("Kind", bound=Design)

KINDS: dict[str, type[Design]] = {}


def register(kind: type[Kind]) -> type[Kind]:
    """Make a kind of game known under the default of its field `game`."""
    name = kind.model_fields["game"].default
    if not (isinstance(name, str) and name.isidentifier() and name.islower()):
        raise InputError(f'{kind.__name__} needs a name in lower case: game: str = "my_game".')
    if KINDS.get(name, kind).__qualname__ != kind.__qualname__:
        raise InputError(f'There is a game {name} already. Try game: str = "my_{name}".')
    KINDS[name] = kind
    return kind


register(MinEffort)
register(BattleOfSexes)
register(Matrix)
register(Formula)


def is_kind(name: str) -> bool:
    """Whether a game has this name. A study's own is loaded from games/ when it is first named."""
    if (
        name not in KINDS
        and name.isidentifier()
        and (file := Path("games", f"{name}.py")).is_file()
    ):
        spec: Any = spec_from_file_location(f"games.{name}", file.resolve())
        module = sys.modules[spec.name] = module_from_spec(spec)
        try:
            spec.loader.exec_module(module)
        except Exception as error:
            raise InputError(f"{file} could not be loaded: {error!r}") from error
    return name in KINDS


def kind_named(name: str) -> type[Design]:
    if not is_kind(name):
        raise InputError(
            f"game = {name} is unknown. {nearest(name, KINDS)} "
            f"A game of your own goes in the study's games/{name}.py."
        )
    return KINDS[name]


def all_keys() -> set[str]:
    """The settings of any kind of game."""
    return {key for kind in KINDS.values() for key in kind.model_fields}


def reserved_keys(game: str) -> set[str]:
    """The keys of a session config that a study's other apps cannot have for their own.

    A formula game has settings with everyday names, such as `step` and `network`. They are
    reserved only in a config that plays such a game.
    """
    return {
        key
        for name, kind in KINDS.items()
        for key in kind.model_fields
        if name == game or key not in kind.optional_keys
    }
