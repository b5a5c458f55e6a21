"""oTree's exports and other labs' tables, under the decisions table's column names.

Only the columns named here go further, so labels and recruitment IDs stop at this point.
"""

import re
from collections.abc import Mapping
from pathlib import Path

import pandas as pd

from agents.registry import nearest
from coordlab.columns import MEANINGS
from coordlab.errors import InputError
from coordlab.reading.cells import header_name, read_table, require

_OF_PARTICIPANT = {
    "session.code": "session",
    "session.is_demo": "demo",
    "participant.id_in_session": "participant",
}
_OF_ROUND = {
    "subsession.block": "block",
    "subsession.round_in_block": "round",
    "subsession.design": "design",
    "subsession.seed": "seed",
    "group.id_in_subsession": "group",
    "player.id_in_group": "seat",
    "player.action": "action",
    "player.points": "payoff",
    "player.source": "source",
    "player.agent": "agent",
}
_OF_EFFORT = {"group.cost": "cost", "group.minimum": "minimum"}
_OTREE = _OF_PARTICIPANT | _OF_ROUND | _OF_EFFORT

_OWN = ("session", "block", "round", "group", "seat", "participant", "action", "payoff", "source")
_LEAST = ("round", "group", "participant", "action")
_ADVICE = (
    "For another lab's table, state its game with --design and map its names with --column, "
    "as in --column participant=subject."
)


def column_map(columns: Mapping[str, str]) -> dict[str, str]:
    """A user's map from our names to a file's, checked."""
    mapped = {header_name(ours): header_name(theirs) for ours, theirs in columns.items()}
    for ours, theirs in mapped.items():
        if ours not in MEANINGS:
            hint = f"Try {theirs}={ours}." if theirs in MEANINGS else nearest(ours, MEANINGS)
            raise InputError(f"--column {ours}={theirs}: our column's name comes first. {hint}")
    return mapped


def read_cells(path: Path, columns: dict[str, str], described: bool) -> pd.DataFrame:
    """One row of text cells for each seat and round. `described`: the user gave options for it."""
    table = read_table(path, (), {*MEANINGS, *_OTREE, *columns.values()})
    if columns.get("action") not in table:
        if "player.id_in_group" in table:
            require(table, _OF_PARTICIPANT | _OF_ROUND, _ADVICE)
            return _renamed(table, _OTREE)
        if "participant.id_in_session" in table:
            return _from_wide(table)
    require(table, [theirs for ours, theirs in columns.items() if ours not in table])
    present = {ours: theirs for ours, theirs in columns.items() if theirs in table}
    names = {name: name for name in (*MEANINGS, "treatment") if name not in present.values()}
    cells = pd.DataFrame(
        {ours: table[theirs] for ours, theirs in (names | present).items() if theirs in table},
        table.index,
    )
    needed: tuple[str, ...] = _LEAST if described and "design" not in cells else _OWN
    # Without a source, agents' moves would pass for people's.
    needed += ("source",) * ("agent" in cells and "source" not in needed)
    require(table, [name for name in needed if name not in cells and name not in table], _ADVICE)
    cells.attrs = table.attrs
    require(cells, needed, _ADVICE)
    return cells


def _renamed(table: pd.DataFrame, names: Mapping[str, str]) -> pd.DataFrame:
    return table[[name for name in names if name in table]].rename(columns=names)


def _from_wide(table: pd.DataFrame) -> pd.DataFrame:
    """Stack the columns of each app and round, such as min_effort.3.player.action."""
    pattern = re.compile(r"(\w+\.\d+\.)subsession\.round_in_block")
    found = map(pattern.fullmatch, table.columns)
    prefixes = [match[1] for match in found if match]
    if not prefixes:
        require(table, ["min_effort.1.subsession.round_in_block"], _ADVICE)
    require(table, [*_OF_PARTICIPANT, *(start + name for start in prefixes for name in _OF_ROUND)])
    blank = pd.Series("", table.index, dtype=str)
    attrs, table.attrs = table.attrs, {}  # pandas would copy them for each of thousands of columns
    cells = pd.DataFrame(
        {
            ours: pd.concat(
                [table.get(start + theirs, table.get(theirs, blank)) for start in prefixes]
            )
            for theirs, ours in _OTREE.items()
        }
    )
    cells.attrs = attrs
    return cells
