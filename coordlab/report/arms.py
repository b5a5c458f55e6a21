"""An arm: the sessions that are pooled into one column of the report."""

from dataclasses import dataclass
from enum import IntEnum
from functools import cached_property
from typing import NamedTuple

import numpy as np
import pandas as pd

from agents.kernels import Ints
from coordlab.analysis.measure import Measure
from coordlab.analysis.moves import Moves
from coordlab.analysis.outcomes import group_outcomes
from coordlab.analysis.rounds import Rounds
from coordlab.analysis.rules import Settings
from coordlab.analysis.scope import Scope
from coordlab.design import Block, Design


class Cast(IntEnum):
    """Who played a session. Sessions with different casts are never tested against each other."""

    PEOPLE = 0
    AGENTS = 1  # nobody but agents
    FEW_PEOPLE = 2  # too few people to fill one group, as in a rehearsal


class Sessions(NamedTuple):
    """Sessions that have the same treatment, design and cast."""

    treatment: str  # empty if the data name none
    design: Design
    unrecorded: frozenset[str]  # the settings that their file did not record
    cast: Cast
    decisions: pd.DataFrame
    units: Ints  # of each row

    @property
    def names(self) -> set[str]:
        return set(map(str, self.decisions["session"].unique()))


@dataclass(frozen=True, eq=False)
class Arm:
    sessions: tuple[Sessions, ...]  # those with the most blocks come first
    settings: Settings  # what all of them have in common, and what sets the arm apart from others
    scope: Scope
    label: str = ""  # its treatment, or the settings in which it differs from the others
    name: str = ""  # the label, and the cast if that needs saying; no two arms share a name
    folder: str = ""  # for its files, with the closing slash

    @property
    def treatment(self) -> str:
        return self.sessions[0].treatment

    @property
    def cast(self) -> Cast:
        return self.sessions[0].cast

    @property
    def design(self) -> Design:
        return self.sessions[0].design

    @cached_property
    def block(self) -> Block:
        """The measured block, or the first of several that have the same rules."""
        return self.scope.blocks(self.design)[0]

    @cached_property
    def measures(self) -> dict[str, Measure]:
        return self.scope.measures(self.design)

    @property
    def entries(self) -> tuple[str, ...]:
        """The entries of the table of measures that its game lists. They decide its sections."""
        return tuple(self.design.rules.payoffs.measures)

    @cached_property
    def session_names(self) -> set[str]:
        return {name for each in self.sessions for name in each.names}

    @cached_property
    def all_moves(self) -> list[Moves]:
        agents = self.scope.agents
        return [Moves(each.decisions, each.design, agents, each.units) for each in self.sessions]

    @cached_property
    def moves(self) -> list[Moves]:
        """Leaves out the sessions of agents alone that stand beside people's pairs."""
        pairs = zip(self.sessions, self.all_moves, strict=True)
        return [moves for sessions, moves in pairs if sessions.cast == self.cast]

    @cached_property
    def all_rounds(self) -> list[Rounds]:
        """The measured rounds. The list is empty if play never reached them."""
        found = [(moves, self.scope.blocks(moves.design)) for moves in self.all_moves]
        return [each for moves, blocks in found if blocks and len(each := Rounds(moves, blocks))]

    @cached_property
    def rounds(self) -> list[Rounds]:
        return [each for each in self.all_rounds if each.moves in self.moves]

    def rounds_in(self, blocks: list[Block]) -> list[Rounds]:
        """The rounds of any of the arm's blocks that have the same rules."""
        return [each for moves in self.moves if len(each := Rounds(moves, blocks))]

    @cached_property
    def costs(self) -> list[float]:
        return sorted({cost for rounds in self.rounds for cost in np.unique(rounds.cost).tolist()})


def groups_of(designs: list[Rounds], measure: Measure) -> pd.DataFrame:
    """`group_outcomes` for the rounds of several designs together."""
    tables = [group_outcomes(rounds, measure) for rounds in designs]
    return pd.concat(tables, ignore_index=True) if len(tables) > 1 else tables[0]
