"""The rounds of some blocks as arrays, which is what a measure reads."""

from collections.abc import Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray
from pandas.api.extensions import ExtensionArray

from agents.kernels import Floats, Ints
from coordlab.analysis.moves import Mask, Moves
from coordlab.analysis.rules import has_costs, is_redrawn
from coordlab.analysis.units import combined
from coordlab.design import Block

Entries = Ints | slice
_ALL = slice(None)


class Values(NamedTuple):
    """A value for each entry or each group. `weight` counts the observations, and may be 0."""

    mean: Floats
    weight: Floats


class Rounds:
    """The moves of one or more blocks that have the same rules.

    An array is "by entry" if it has a value for each round of each group, and "by row" if it has
    one for each seat of each entry. Both are in the order of session, block, round and group.
    """

    def __init__(self, moves: Moves, blocks: Sequence[Block], only: Mask | bool = True) -> None:
        """`only` picks some of the entries of `moves`."""
        self.moves, self.blocks = moves, tuple(blocks)
        self.game, self.redrawn = blocks[0].game, is_redrawn(blocks[0])
        chosen = np.isin(moves.block, [block.number for block in blocks]) & only
        # A slice copies nothing, which matters for a large table in which all is measured.
        self._entries: Mask | slice = _ALL if chosen.all() else chosen
        self._rows: Mask | slice = _ALL if chosen.all() else chosen.repeat(moves.sizes)
        self.session, self.block, self.round, self.group, self.sizes = (
            by_entry[self._entries]
            for by_entry in (moves.session, moves.block, moves.round, moves.group, moves.sizes)
        )
        self.starts = self.sizes.cumsum() - self.sizes
        self.table_rows = moves.order[self._rows]  # each row's place in the decisions table
        self._columns: dict[str, Floats] = {}

    def __len__(self) -> int:
        return len(self.starts)

    def counting(self, rows: Mask | bool) -> "Rounds":
        """The same rounds, in which only these rows of the decisions table count."""
        return Rounds(self.moves.counting(rows), self.blocks)

    def with_joint_outcome(self) -> "Rounds":
        """The rounds of the groups that no agent has excluded."""
        return Rounds(self.moves, self.blocks, self.moves.has_joint_outcome)

    # Reading the decisions table.

    def column(self, name: str) -> Floats:
        """By row. It is NaN throughout if the table has no such column."""
        if name not in self._columns:
            self._columns[name] = self.moves.column(name, self.table_rows)
        return self._columns[name]

    def of_seats(self, seats: Sequence[int], name: str) -> Floats:
        """By row: a column that is NaN outside some seats. No seats stand for all."""
        values = self.column(name)
        return np.where(np.isin(self.column("seat"), seats), values, np.nan) if seats else values

    def seat(self, number: int, name: str = "action") -> Floats:
        """By entry: one seat's value in a column."""
        return self.column(name)[self.starts + np.minimum(number, self.sizes) - 1]

    def cells(self, name: str, entries: Entries = _ALL, seat: int = 1) -> ExtensionArray:
        """One seat's value in a column, for some entries. The column keeps its type."""
        return self.moves.decisions[name].array[self.table_rows[self.starts[entries] + seat - 1]]

    def places(self, entries: Entries = _ALL, /, **columns: object) -> pd.DataFrame:
        """The session, block and group of some entries, and more `columns` about them.

        Groups that are redrawn in every round all get the number 0.
        """
        session, group = self.cells("session", entries), self.group[entries] * (not self.redrawn)
        return pd.DataFrame(
            {"session": session, "block": self.block[entries], "group": group} | columns
        )

    @cached_property
    def counts(self) -> Mask:
        """By row: whether the move enters the statistics."""
        return self.moves.counts[self._rows]

    @cached_property
    def has_joint_outcome(self) -> Mask:
        return self.moves.has_joint_outcome[self._entries]

    @cached_property
    def unit(self) -> Ints:
        return self.moves.unit[self._entries]

    @cached_property
    def cost(self) -> Floats:
        """By entry. It is 0 in a game that has no cost."""
        if not has_costs(self.blocks[0]):
            return np.zeros(len(self))
        return np.nan_to_num(self.moves.column("cost", self.table_rows[self.starts]))

    @cached_property
    def position(self) -> Ints:
        """By entry: when its block was played, from 1."""
        return self.moves.position[self._entries]

    # From rows to entries.

    def over_seats(self, function: np.ufunc, by_row: ArrayLike) -> NDArray:
        return function.reduceat(by_row, self.starts)

    def own(self, by_row: ArrayLike) -> Values:
        """The mean of what each seat does or gets, over the seats that count. NaN is left out."""
        known = self.counts & ~np.isnan(by_row)
        weight = self.over_seats(np.add, known.astype(float))
        total = self.over_seats(np.add, np.where(known, by_row, 0.0))
        return Values(total / np.maximum(weight, 1), weight)

    def joint(self, by_entry: ArrayLike) -> Values:
        """What a group makes together, for the groups that count. NaN is left out."""
        known = self.has_joint_outcome & ~np.isnan(by_entry)
        return Values(np.where(known, by_entry, 0.0), known.astype(float))

    def nothing(self) -> Values:
        """No value in any entry, for an outcome that these rounds do not have."""
        return Values(np.zeros(len(self)), np.zeros(len(self)))

    # Windows.

    @cached_property
    def length(self) -> Ints:
        """By entry: the rounds that its block was meant to have, even if play stopped early."""
        if self.blocks[0].most_rounds == self.game.rounds:
            return np.full(len(self), self.game.rounds)
        block = pd.factorize(combined(self.session, self.block))[0]
        return np.maximum(_largest(self.round, block)[block], self.game.rounds)

    def first(self, rounds: int) -> Mask:
        return self.round <= rounds

    def last(self, rounds: int) -> Mask:
        return self.round > self.length - rounds

    # From entries to groups.

    @cached_property
    def lasting(self) -> Ints:
        """By entry: the number of its group, from 0, counted over all sessions and blocks.

        Redrawn groups do not last, so all of a unit's groups at one cost count as one group.
        """
        which = (self.unit, pd.factorize(self.cost)[0]) if self.redrawn else (self.group,)
        return pd.factorize(combined(self.session, self.block, *which))[0]

    @cached_property
    def first_entries(self) -> Ints:
        """The first entry of each group."""
        return np.unique(self.lasting, return_index=True)[1]

    @cached_property
    def previous(self) -> Ints:
        """By entry: the entry of the same group in the round before, or -1."""
        if self.redrawn:
            return np.full(len(self), -1)
        key = combined(self.lasting, self.round)
        return pd.Index(key).get_indexer(pd.Index(key - 1))

    def by_group(self, values: Values, window: Mask | bool = True) -> Values:
        return pooled(values, self.lasting, window)

    def largest_by_group(self, by_entry: Ints) -> Ints:
        return _largest(by_entry, self.lasting)


def pooled(values: Values, codes: Ints, window: Mask | bool = True) -> Values:
    """The weighted mean of the values that share each code, leaving out those outside `window`."""
    weights = values.weight * window
    weight = np.bincount(codes, weights).astype(float)
    return Values(np.bincount(codes, values.mean * weights) / np.maximum(weight, 1), weight)


def _largest(values: Ints, codes: Ints) -> Ints:
    """The largest of the values that share each code. No value may be negative."""
    largest = np.zeros(codes.max(initial=-1) + 1, values.dtype)
    np.maximum.at(largest, codes, values)
    return largest
