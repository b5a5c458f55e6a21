"""The decisions of one design in order, with the facts about them that span several blocks."""

from copy import copy
from enum import Enum, auto
from functools import cached_property

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from agents.kernels import Floats, Ints
from coordlab.analysis.rules import is_redrawn
from coordlab.analysis.units import combined, unit_column, unit_of_rows
from coordlab.design import Design
from coordlab.play.columns import AGENT, HUMAN

Mask = NDArray[np.bool_]


class AgentsAllowed(Enum):
    """The agents that a group may contain, and still have a joint outcome such as its minimum."""

    NONE = auto()
    PLANNED = auto()  # those in the design's `agent_seats`, but not those that replace no-shows
    SEATED = auto()  # any agent in a seat of its own, for files that do not record `agent_seats`


class Moves:
    """Rows are in the order of session, block, round, group and seat.

    An *entry* is one round of one group. `starts` and `sizes` say which rows belong to each entry.
    """

    def __init__(
        self,
        decisions: pd.DataFrame,
        design: Design,
        allowed: AgentsAllowed = AgentsAllowed.NONE,
        units: Ints | None = None,
    ) -> None:
        """`units` gives each row's independent unit. By default it follows from the design."""
        self.decisions, self.design, self._allowed, self._units = decisions, design, allowed, units
        sessions = pd.factorize(decisions["session"], sort=True)[0]
        places = [decisions[key].to_numpy(np.int64) for key in ("block", "round", "group")]
        entry = combined(sessions, *places)
        self.order = np.argsort(
            combined(entry, decisions["seat"].to_numpy(np.int64)), kind="stable"
        )
        self.starts = np.diff(entry[self.order], prepend=-1).nonzero()[0]
        self.sizes = np.diff(self.starts, append=len(entry))
        self._first_rows = self.order[self.starts]
        self.session, self.block, self.round, self.group = (
            codes[self._first_rows] for codes in (sessions, *places)
        )

    def counting(self, rows: Mask | bool) -> "Moves":
        """A copy in which only these rows of the table count, as one decider's own moves."""
        other = copy(self)
        other.counts = np.broadcast_to(rows, len(self.decisions))[self.order]
        other._allowed = AgentsAllowed.NONE
        vars(other).pop("has_joint_outcome", None)
        return other

    def column(self, name: str, rows: Ints) -> Floats:
        """A column's numbers at some places of the table. They are NaN if it has no such column."""
        if name not in self.decisions:
            return np.full(len(rows), np.nan)
        return self.decisions[name].array[rows].to_numpy(float, na_value=np.nan)

    @cached_property
    def counts(self) -> Mask:
        """For each row, whether the move enters the statistics.

        People's moves count. Where no person played, the seats that are meant for people count,
        or all seats if the design has none for people.
        """
        human = self._is(HUMAN)
        if human.any():
            return human
        people = self.design.participants - self.design.agent_seats
        return self._participant <= people if 0 < people < self.design.participants else ~human

    @cached_property
    def position(self) -> Ints:
        """For each entry, when its block was played. That is its number, unless order is drawn."""
        drawn = self.column("position", self._first_rows)
        return np.where(np.isnan(drawn), self.block, drawn).astype(np.int64)

    @cached_property
    def unit(self) -> Ints:
        """For each entry, the number of its independent unit."""
        if self._units is not None:
            return self._units[self._first_rows]
        column = unit_column(self.design)
        if column is None or column not in self.decisions:
            return unit_of_rows(self.decisions)[self._first_rows]
        label = pd.factorize(self.decisions[column].array[self._first_rows])[0]
        return pd.factorize(combined(self.session, label + 1))[0]

    @cached_property
    def has_joint_outcome(self) -> Mask:
        """For each entry, whether what the group makes together enters the statistics.

        One move by an agent that is not allowed excludes the group for that whole block, and for
        the later blocks in which it stays together. A group that is redrawn lasts only one round.
        """
        if self.counts.all():
            return np.ones(len(self.starts), bool)
        excludes = ~self.counts & ~self._allowed_agents()
        blocks = self.design.each_block
        redrawn = np.array([is_redrawn(block) for block in blocks])[self.block - 1]
        one_group = all(block.game.players == self.design.participants for block in blocks)
        formed_in = np.array([1 if one_group else block.fresh_start for block in blocks])

        session, block = self.session.repeat(self.sizes), self.block.repeat(self.sizes)
        member = pd.factorize(combined(session, formed_in[block - 1], self._participant))[0]
        when, excluded_from = self.position.repeat(self.sizes), np.full(member.max() + 1, np.inf)
        np.minimum.at(excluded_from, member[excludes], when[excludes])
        excluded = np.where(redrawn.repeat(self.sizes), excludes, excluded_from[member] <= when)
        any_seat = np.logical_or.reduceat
        return any_seat(self.counts, self.starts) & ~any_seat(excluded, self.starts)

    def _allowed_agents(self) -> Mask:
        seated = self._is(AGENT)
        if self._allowed != AgentsAllowed.PLANNED:
            return seated & (self._allowed == AgentsAllowed.SEATED)
        # The planned agents have the highest participant numbers. Any others replace no-shows.
        numbers = pd.Series(self._participant[seated])
        by_session = numbers.groupby(self.session.repeat(self.sizes)[seated])
        planned = np.zeros_like(seated)
        planned[seated] = (
            by_session.rank(method="dense", ascending=False) <= self.design.agent_seats
        )
        return planned

    @cached_property
    def _participant(self) -> Ints:
        return self.decisions["participant"].to_numpy(np.int64)[self.order]

    def _is(self, source: str) -> Mask:
        return (self.decisions["source"] == source).to_numpy(bool)[self.order]
