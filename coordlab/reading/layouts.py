"""Tells an oTree export, a z-Tree file and a long table apart, and gives their columns our names.

Only the columns that are named here go further, so labels and recruitment IDs stop at this point.
"""

from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path

import pandas as pd

from coordlab.play.columns import ESSENTIAL, FLOW_COUNTS, MEANINGS
from coordlab.reading import otree, ztree
from coordlab.reading.cells import header_name, read_table, refuse, require
from coordlab.reading.game_columns import GameColumns
from coordlab.reading.renaming import ColumnMap, renamed, require_named
from coordlab.reading.totals import is_total

_ZTREE = {"session": ztree.SESSION, "round": "period", "participant": "subject", "group": "group"}
_USUAL_NAMES = {"participant": "subject", "round": "period"}
_BOT_COLUMNS = ("participant._is_bot", "participant_is_bot", "_is_bot", "is_bot")

_NEEDED_OF_OTHER_LABS = ("round", "group", "participant", "action")
# In a table without a design, these names may mean anything.
_ONLY_WITH_DESIGN = ("paid", "statistic", "belief_payoff", "matching_group", "seconds", "words")
_ADVICE = (
    "For another lab's table, state its game with --design and map its names with --column, "
    "as in --column action=effort."
)


@dataclass(frozen=True)
class Layout:
    """What the user has said about where the decisions are in their files."""

    columns: ColumnMap
    described: bool = False  # whether they have given a design, a column or a recoding
    ztree_treatment: int | None = None
    app: str | None = None
    game: GameColumns = field(default_factory=GameColumns)  # of the design that they stated


def read_file(path: Path, layout: Layout, covariates: Iterable[str]) -> pd.DataFrame:
    known = {*MEANINGS, *otree.COLUMNS, *_ZTREE.values(), *filter(None, layout.columns.values())}
    known |= {*FLOW_COUNTS, *layout.game.names, *map(header_name, covariates)}
    return read_table(path, (), known, layout.ztree_treatment)


def cells_of(table: pd.DataFrame, layout: Layout) -> tuple[pd.DataFrame, GameColumns, int]:
    """A row of text cells for each seat and round, its game's columns, and the rows of totals."""
    columns = layout.columns
    if ztree.SESSION in table:
        cells = _from_ztree(table, layout)
    elif otree.is_export(table):
        cells = otree.from_export(table, columns, layout.app, layout.game.names)
    else:
        cells = _from_long(table, layout)
    game = layout.game
    if "design" in cells:  # a design with formulas is most of the file, so it is kept only once
        cells = cells.astype({"design": "category"})
        game = GameColumns.named_in(cells, "design")
    require(cells, _NEEDED_OF_OTHER_LABS)
    totals = is_total(cells, table)
    return cells[~totals], game, cells.index[totals].nunique()


def _from_long(table: pd.DataFrame, layout: Layout) -> pd.DataFrame:
    columns = layout.columns
    # A file that has our own name needs no other: the option was given for another file.
    require_named(table, {ours: columns[ours] for ours in columns if ours not in table}, columns)
    mapped = {ours: theirs for ours, theirs in columns.items() if theirs in table or not theirs}
    usual = {ours: theirs for ours, theirs in _USUAL_NAMES.items() if ours not in table}
    own = [name for name in MEANINGS if "design" in table or name not in _ONLY_WITH_DESIGN]
    own += (GameColumns.named_in(table, "design") if "design" in table else layout.game).names
    names = {name: name for name in own if name not in mapped.values()} | usual | mapped
    names["bot"] = next((name for name in _BOT_COLUMNS if name in table), "")
    cells = renamed(table, names)
    is_foreign = layout.described or any(theirs in table for theirs in usual.values())
    needed = list(_NEEDED_OF_OTHER_LABS if is_foreign and "design" not in cells else ESSENTIAL)
    if "agent" in cells and "source" not in needed:
        needed.append("source")  # without it, agents' moves would pass for people's
    absent = [name for name in needed if name not in cells and name not in table]
    if layout.described:
        require_named(table, {name: name for name in absent}, {})
    require(table, absent, _ADVICE)
    require(cells, needed, "A --column option has given that column another meaning.")
    return cells


def _from_ztree(table: pd.DataFrame, layout: Layout) -> pd.DataFrame:
    """`Profit` is often left at 0, or is in money, so a payoff is read only if it is named."""
    columns = layout.columns
    names = _ZTREE | {"action": "action"} | columns
    require_named(table, names, columns)
    others = [name for name in table.columns if "group" in name and name != "group"]
    if "group" not in columns and others and table["group"].nunique() == 1:
        cause = (
            f"Group has everyone in one group. Name the column, as in --column group={others[0]}"
        )
        refuse(table, table.attrs["header_row"], f"{cause}, or confirm with --column group=Group.")
    usual = {"treatment": "treatment", "planned_rounds": ztree.PLANNED_PERIODS}
    usual |= {name: name for name in layout.game.names}
    cells = renamed(table, usual | names)
    cells.attrs["has_practice_periods"] = True
    return cells
