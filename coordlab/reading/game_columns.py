"""The columns that a design adds to the decisions table: one for each of its draws and stages."""

from collections.abc import Iterable
from contextlib import suppress
from typing import NamedTuple

import pandas as pd

from agents.definitions import ACTION
from agents.games import Game
from coordlab.design import Design
from coordlab.errors import InputError
from coordlab.loading.designs import from_signature
from coordlab.play.columns import MEANINGS
from coordlab.reading.cells import header_name
from coordlab.reading.words import names


class GameColumns(NamedTuple):
    """Of all the designs that a file may hold. Names are in lower case, as its header is read."""

    draws: tuple[str, ...] = ()
    stages: tuple[str, ...] = ()  # other than the action, the message and the belief
    action_may_be_empty: bool = False
    has_positions: bool = False  # whether blocks are played in a random order

    @classmethod
    def of(cls, designs: Iterable[Design]) -> "GameColumns":
        arms = [arm for design in designs for arm in design.arms.values()]
        games = {block.game: None for arm in arms for block in arm.each_block}
        draws = [draw.name for game in games for draw in game.structure.draws]
        stages = [stage.name for game in games for stage in game.structure.stages]
        has_positions = any(arm.block_order == "random" for arm in arms)
        return cls(
            _added(draws), _added(stages), not all(map(_everyone_acts, games)), has_positions
        )

    @classmethod
    def named_in(cls, cells: pd.DataFrame, column: str) -> "GameColumns":
        """Of the designs in a table's column. A faulty one is refused later, with its row."""
        designs = []
        for text in names(cells, column).cat.categories:
            with suppress(InputError):
                designs.append(named_design(text))
        return cls.of(designs)

    @property
    def names(self) -> tuple[str, ...]:
        return (*self.draws, *self.stages)


def given_in(game: Game) -> list[str]:
    """The names of a round's draws and stages, from which its payoffs follow."""
    draws = [draw.name for draw in game.structure.draws]
    return list(dict.fromkeys(draws + [stage.name for stage in game.structure.stages]))


def named_design(text: str) -> Design:
    # A spreadsheet may have put the whole line in capitals.
    return from_signature(text if text.startswith("format=") else text.lower())


def held_as(name: str) -> str:
    """A column's name in the table of moves, where a design's own must not meet the reader's."""
    return name if name in MEANINGS else f"game.{header_name(name)}"


def _added(names: Iterable[str]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(header_name(name) for name in names if name not in MEANINGS))


def _everyone_acts(game: Game) -> bool:
    stages = [stage for stage in game.structure.stages if stage.name == ACTION and not stage.when]
    return sum(len(stage.who) if stage.who else game.players for stage in stages) == game.players
