"""One design's decisions as arrays with an entry for each group's round, for measures to read."""

from copy import copy
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from agents.kernels import Floats, Ints
from coordlab.analysis.units import combined, unit_of_rows
from coordlab.design import Block, Design
from coordlab.errors import InputError
from coordlab.play.columns import HUMAN, TAKEOVER

Mask = NDArray[np.bool_]


class Values(NamedTuple):
    """For each group's round, or each group. A weight of 0 marks one that has no value."""

    mean: Floats
    weight: Floats


def measured_blocks(design: Design, block: int | None = None) -> tuple[Block, ...]:
    """The one asked for; or else all where they are alike, and of a list the last that is paid."""
    blocks = design.each_block
    if block is not None and not 1 <= block <= len(blocks):
        raise InputError(f"There is no block {block}. Try 1 to {len(blocks)}.")
    if block is not None:
        return (blocks[block - 1],)
    paid = tuple(each for each in blocks if each.paid)
    return paid[-1:] if isinstance(design.arm().blocks, tuple) else paid


class Rounds:
    """Entries are in the order of session, block, round and group, and rows by seat within them.

    People's moves count or, where there is no person, all. `with_agents` says whether a joint
    outcome may come from a group with agents' seats; by default, only if every group has some.
    """

    def __init__(
        self,
        decisions: pd.DataFrame,
        design: Design,
        block: int | None = None,
        with_agents: bool | None = None,
    ) -> None:
        blocks = measured_blocks(design, block)
        self.game, self._decisions, self._with_agents = blocks[0].game, decisions, with_agents
        self._stops_at_random = blocks[0].most_rounds > self.game.rounds
        # A lone group stays together, however often it is drawn.
        self.redrawn = self.game.rematched and blocks[0].design.groups > 1
        sessions = pd.factorize(decisions["session"], sort=True)[0]
        places = [decisions[key].to_numpy(np.int64) for key in ("block", "round", "group")]
        entry = combined(sessions, *places)
        order = combined(entry, decisions["seat"].to_numpy(np.int64))
        self._rows: Any = slice(None) if (order[1:] > order[:-1]).all() else np.argsort(order)
        if len(blocks) < len(design.each_block):
            rows = np.arange(len(decisions))[self._rows]
            self._rows = rows[places[0][rows] == blocks[0].number]
        self.starts = np.diff(entry[self._rows], prepend=-1).nonzero()[0]
        self.sizes = np.diff(self.starts, append=len(entry[self._rows]))
        self._first_rows = np.arange(len(decisions))[self._rows][self.starts]
        self.session, self.block, self.round, self.group = (
            codes[self._first_rows] for codes in (sessions, *places)
        )
        self._columns: dict[str, Floats] = {}

    def __len__(self) -> int:
        return len(self.starts)

    def counting(self, rows: Mask | bool) -> "Rounds":
        """The same rounds, where these rows of the table count and a group must have no others."""
        other = copy(self)
        other.counts = np.broadcast_to(rows, len(self._decisions))[self._rows]
        other._with_agents = False
        other.__dict__.pop("_peoples", None)
        return other

    def column(self, name: str) -> Floats:
        """By row. It is NaN throughout if the table has no such column."""
        if name not in self._columns:
            values = self._decisions.get(name, pd.Series(np.nan, self._decisions.index))
            self._columns[name] = values.to_numpy(float, na_value=np.nan)[self._rows]
        return self._columns[name]

    def seat(self, number: int, name: str = "action") -> Floats:
        return self.column(name)[self.starts + np.minimum(number, self.sizes) - 1]

    def over_seats(self, function: np.ufunc, by_row: Any) -> Any:
        return function.reduceat(by_row, self.starts)

    def own(self, by_row: Any) -> Values:
        """The mean over the seats that count, of what each does or gets. NaN is left out."""
        known = self.counts & ~np.isnan(by_row)
        weight = self.over_seats(np.add, known.astype(float))
        total = self.over_seats(np.add, np.where(known, by_row, 0.0))
        return Values(total / np.maximum(weight, 1), weight)

    def joint(self, by_entry: Any) -> Values:
        """What a group makes together, where that is people's doing. NaN is left out."""
        known = self._peoples & ~np.isnan(by_entry)
        return Values(np.where(known, by_entry, 0.0), known.astype(float))

    @cached_property
    def counts(self) -> Mask:
        human = self._is(HUMAN)
        return human if (self._decisions["source"] == HUMAN).any() else ~human

    @cached_property
    def cost(self) -> Floats:
        return np.nan_to_num(self.seat(1, "cost"))

    @cached_property
    def unit(self) -> Ints:
        return unit_of_rows(self._decisions)[self._first_rows]

    @cached_property
    def length(self) -> Ints:
        """The rounds that the block was meant to have, even if the session stopped early."""
        if not self._stops_at_random:
            return np.full(len(self), self.game.rounds)
        block = pd.factorize(combined(self.session, self.block))[0]
        return np.maximum(_largest(self.round, block)[block], self.game.rounds)

    def first(self, rounds: Any) -> Mask:
        return self.round <= rounds

    def last(self, rounds: Any) -> Mask:
        return self.round > self.length - rounds

    @cached_property
    def lasting(self) -> Ints:
        """Each entry's group, from 0. If groups are redrawn, a unit's at one cost stand as one."""
        which = (self.unit, pd.factorize(self.cost)[0]) if self.redrawn else (self.group,)
        return pd.factorize(combined(self.session, self.block, *which))[0]

    @cached_property
    def first_entries(self) -> Ints:
        """Of each group."""
        return np.unique(self.lasting, return_index=True)[1]

    @cached_property
    def previous(self) -> Ints:
        """The entry of the same group in the round before, or -1."""
        if self.redrawn:
            return np.full(len(self), -1)
        key = combined(self.lasting, self.round)
        return pd.Index(key).get_indexer(pd.Index(key - 1))

    def by_group(self, values: Values, window: Mask | bool = True) -> Values:
        return pooled(values, self.lasting, window)

    def largest_by_group(self, by_entry: Any) -> Any:
        return _largest(by_entry, self.lasting)

    def rows_of(self, entries: Any) -> Ints:
        """The places in the decisions table of some entries' first rows."""
        return self._first_rows[entries]

    def places(self, entries: Any = slice(None), **more: Any) -> pd.DataFrame:
        """Some entries' session, block and group, and `more` about them. Redrawn groups are 0."""
        group = self.group[entries] * (not self.redrawn)
        sessions = self.cells("session", entries)
        return pd.DataFrame(
            {"session": sessions, "block": self.block[entries], "group": group} | more
        )

    def cells(self, name: str, entries: Any = slice(None), seat: int = 1) -> Any:
        """The table's own values, at one seat of some entries."""
        rows = np.arange(len(self._decisions))[self._rows][self.starts[entries] + seat - 1]
        return self._decisions[name].array[rows]

    def labels(self, entries: Ints, *names: str) -> pd.DataFrame:
        """The table's own values at some entries, for those of `names` that it has."""
        present = [name for name in names if name in self._decisions]
        return self._decisions[present].iloc[self.rows_of(entries)].reset_index(drop=True)

    @cached_property
    def _peoples(self) -> Mask:
        if self.counts.all():
            return np.ones(len(self), bool)

        def ever(by_row: Mask) -> Mask:
            now = self.over_seats(np.logical_or, by_row)
            return now if self.redrawn else self.largest_by_group(now)[self.lasting]

        alone = ~ever(~self.counts)
        if self._with_agents or (self._with_agents is None and not alone.any()):
            return ever(self.counts) & ~ever(self._is(TAKEOVER))
        return alone

    def _is(self, source: str) -> Mask:
        return (self._decisions["source"] == source).to_numpy(bool)[self._rows]


def pooled(values: Values, codes: Ints, window: Mask | bool = True) -> Values:
    """The weighted mean for each code, over the entries in the window."""
    weights = values.weight * window
    weight = np.bincount(codes, weights).astype(float)
    return Values(np.bincount(codes, values.mean * weights) / np.maximum(weight, 1), weight)


def _largest(values: Any, codes: Ints) -> Any:
    """For each code, of values that are not negative."""
    largest = np.zeros(codes.max(initial=-1) + 1, values.dtype)
    np.maximum.at(largest, codes, values)
    return largest
