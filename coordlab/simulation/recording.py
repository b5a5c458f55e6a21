"""Copies played sessions into the columns of the decisions table."""

from collections.abc import Callable, Mapping

import numpy as np
from numpy.lib.stride_tricks import as_strided

from agents.sessions import SeatedBlock, Sessions
from agents.stages import ACTIONS

# The decisions table's columns as arrays, with codes in place of words.
Columns = dict[str, np.ndarray]

_FEW_PLACES = 8  # numpy is slow to broadcast so short a row


class BlockRows:
    """One block's rows in any column, seen as [run, round, place]."""

    def __init__(self, block: SeatedBlock) -> None:
        first, lengths, places = block.first_rows, block.lengths, block.seating.shape[2]
        self.shape = len(first), int(lengths.max()), places
        gaps = np.diff(first)
        self._first, self._gap = int(first[0]), int(gaps[0]) if len(gaps) else 0
        # Usually all runs are alike. Their rows are then a view, which is much quicker to fill.
        self._is_regular = bool((gaps == self._gap).all() and (lengths == lengths[0]).all())
        if not self._is_regular:
            self._played = np.arange(self.shape[1]) < lengths[:, None]
            starts = (first[:, None] + places * np.arange(self.shape[1]))[self._played]
            self._rows = starts[:, None] + np.arange(places)

    def put(self, column: np.ndarray, values: np.ndarray | float) -> None:
        """`values` must broadcast to [run, round, place]."""
        if self._is_regular:
            self._view(column)[:] = values
        else:
            column[self._rows] = np.broadcast_to(values, self.shape)[self._played]

    def copy(self, source: np.ndarray, column: np.ndarray) -> None:
        if self._is_regular:
            self._view(column)[:] = self._view(source)
        else:
            column[self._rows] = source[self._rows]

    def copy_minimum(self, source: np.ndarray, column: np.ndarray, players: int) -> None:
        """Give each row the lowest number of its group."""
        rows = self._view(source) if self._is_regular else source[self._rows]
        lowest = rows.reshape(-1, players).min(axis=1).repeat(players).reshape(rows.shape)
        if self._is_regular:
            self._view(column)[:] = lowest
        else:
            column[self._rows] = lowest

    def _view(self, column: np.ndarray) -> np.ndarray:
        step = column.strides[0]
        return as_strided(
            column[self._first :], self.shape, (self._gap * step, self.shape[2] * step, step)
        )


def record(
    sessions: Sessions, columns: Columns, numbers: list[str], roles: Mapping[str, int]
) -> None:
    """Fill the columns that identify each row, and those named in `numbers` from the rounds' table.

    `roles` has the code of each role.
    """
    played = sum(int(block.lengths.sum()) * block.seating.shape[2] for block in sessions.blocks)
    if played == sessions.table.shape[1]:  # copying a whole column is twice as quick
        numbers = [name for name in numbers if not _copied_whole(sessions, name, columns[name])]
    for block in sessions.blocks:
        rows, structure = BlockRows(block), block.game.structure
        for name, values in _labels(block, rows, roles, columns).items():
            rows.put(columns[name], values)
        for name in numbers:
            if (source := _source(block, name)) is not None:
                rows.copy(sessions.table[source], columns[name])
            elif name == "minimum":
                rows.copy_minimum(sessions.table[ACTIONS], columns[name], structure.players)
            else:
                rows.put(columns[name], np.nan)


def _copied_whole(sessions: Sessions, name: str, column: np.ndarray) -> bool:
    source, *others = {_source(block, name) for block in sessions.blocks}
    if source is None or others:
        return False
    column[:] = sessions.table[source]
    return True


def _source(block: SeatedBlock, name: str) -> int | None:
    """The row of the rounds' table that has this column, if one does."""
    structure, source = block.game.structure, block.game.payoffs.exported.get(name, name)
    return structure.column(source) if source in structure.columns else None


def _labels(
    block: SeatedBlock, rows: BlockRows, roles: Mapping[str, int], wanted: Columns
) -> dict[str, np.ndarray | float]:
    game, (_, rounds, places) = block.game, rows.shape
    group, seat = np.divmod(np.arange(places), game.players)

    def by_round(name: str, values: np.ndarray) -> np.ndarray:
        """For a whole run and in the column's type, so that each run is one quick copy."""
        return np.ascontiguousarray(np.broadcast_to(values, (rounds, places)), wanted[name].dtype)

    def by_run(name: str, values: np.ndarray) -> np.ndarray:
        typed = values.astype(wanted[name].dtype, copy=False)
        return (
            typed.repeat(rounds, axis=1) if typed.shape[1] == 1 and places < _FEW_PLACES else typed
        )

    codes = [roles[role] for role in game.structure.definition.seats] or [-1] * game.players
    labels: dict[str, Callable[[], np.ndarray | float]] = {
        "block": lambda: game.block,
        "round": lambda: by_round("round", np.arange(1, rounds + 1)[:, None]),
        "group": lambda: by_round("group", group + 1),
        "seat": lambda: by_round("seat", seat + 1),
        "role": lambda: by_round("role", np.array(codes)[seat]),
        "matching_group": lambda: by_round("matching_group", block.matching_groups[group]),
        "participant": lambda: by_run("participant", block.seating + 1),
        "cost": lambda: by_run("cost", block.costs[:, None, group]),
        "position": lambda: by_run("position", block.positions[:, None, group]),
    }
    return {name: label() for name, label in labels.items() if name in wanted}
