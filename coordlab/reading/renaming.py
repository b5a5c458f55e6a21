"""Gives a file's columns the names of the decisions table, and says what to do if one is absent."""

from collections.abc import Collection, Mapping

import pandas as pd

from agents.spelling import nearest
from coordlab.errors import InputError
from coordlab.play.columns import MEANINGS
from coordlab.reading.cells import header_name, require
from coordlab.reading.stata import LABELS

# Our name for each column, with the file's. An empty name means that the file's is passed over.
ColumnMap = dict[str, str]

_READ_BY_LABEL = ("session", "treatment", "source", "agent", "design", "fallback_for", "role")


def column_map(columns: Mapping[str, str], of_design: Collection[str] = ()) -> ColumnMap:
    """The user's --column options, checked. `of_design` names the design's draws and stages."""
    known = [*MEANINGS, *of_design]
    mapped = {header_name(ours): header_name(theirs) for ours, theirs in columns.items()}
    for ours, theirs in mapped.items():
        if ours not in known:
            hint = f"Try {theirs}={ours}." if theirs in known else nearest(ours, known)
            hint += "" if theirs in known else " A draw or a stage must be in the --design."
            raise InputError(f"--column {ours}={theirs}: our column's name comes first. {hint}")
    return mapped


def renamed(table: pd.DataFrame, names: ColumnMap) -> pd.DataFrame:
    """Those of the named columns that the table has. Columns of words go by Stata's labels."""
    present = {ours: theirs for ours, theirs in names.items() if theirs in table}
    for ours, theirs in list(present.items()):
        if theirs + LABELS in table:
            present[ours if ours in _READ_BY_LABEL else ours + LABELS] = theirs + LABELS
    return table[list(present.values())].set_axis(list(present), axis=1)


def require_named(table: pd.DataFrame, names: ColumnMap, given: ColumnMap, hint: str = "") -> None:
    """Refuse a table that lacks one of `names`. `given` are those that the user gave."""
    for ours, theirs in names.items():
        if theirs and theirs not in table:
            advice = (
                f"Check the name after --column {ours}=."
                if ours in given
                else f"If it has another name, give that as --column {ours}=NAME."
            )
            require(table, [theirs], f"{advice} {hint}")
