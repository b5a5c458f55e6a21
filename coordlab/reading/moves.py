"""One file's cells as typed moves, without the rows that are no decisions."""

from collections import Counter
from collections.abc import Callable
from contextlib import suppress
from typing import Any

import numpy as np
import pandas as pd

from coordlab.errors import InputError
from coordlab.play.board import ABSENT, LOST
from coordlab.play.columns import AGENT, HUMAN, TAKEOVER
from coordlab.reading.cells import refuse
from coordlab.reading.numbers import BLANKS, numbers

UNUSED = "Unused: oTree's spare rounds, which are no part of the design"
DEMO = "Demo session"
UNPLAYED = "Unplayed: the round was not reached or not settled"
BROKEN_OFF = "Broken off: the group's round was lost to an absence"
PRACTICE = "Practice: a z-Tree period before the first"

_SOURCES = (HUMAN, AGENT, TAKEOVER)
_FLAGS = {"1": True, "1.0": True, "true": True, "0": False, "0.0": False, "false": False, "": False}
_WHOLE_NUMBER = r"^(\d+)[.,]0{1,2}$"  # a spreadsheet's format may have turned 1 into 1.00
_TRUTHS = {"true": "1", "false": "0"}
_NUMBERS = (
    "payoff", "cost", "minimum", "statistic", "matching_group", "paid", "belief_payoff", "seconds",
)  # fmt: skip

LeftOut = Counter[tuple[str, str]]  # rows, by reason and session


def typed_moves(cells: pd.DataFrame, left_out: LeftOut) -> pd.DataFrame:
    """The played rows. `row` is the file's row, which a wide export repeats for each round."""
    cells = cells.assign(session=_words(cells, "session", "1"))
    unmoved = _is_blank(cells["action"])
    cells = set_aside(cells, unmoved & _is_blank(cells["round"]) & _unpaid(cells), UNUSED, left_out)
    demo = _words(cells, "demo", "0")
    refuse_any(cells, ~demo.isin(_FLAGS), lambda row: f"demo is {row.demo!r}, not 0 or 1.")
    cells = set_aside(cells, demo.isin([word for word in _FLAGS if _FLAGS[word]]), DEMO, left_out)
    lost = _words(cells, "source", HUMAN).isin([ABSENT, LOST])
    cells = set_aside(cells, lost, BROKEN_OFF, left_out)
    cells = set_aside(cells, _unplayed(cells), UNPLAYED, left_out)
    if cells.attrs.get("has_practice_periods"):
        cells = set_aside(cells, numbers(cells, "round") <= 0, PRACTICE, left_out)

    source = _words(cells, "source", HUMAN)
    refuse_any(cells, cells["session"].isin(BLANKS), lambda row: "session is blank.")
    refuse_any(
        cells,
        ~source.isin(_SOURCES),
        lambda row: f"source is {row.source!r}, not one of {', '.join(_SOURCES)}.",
    )
    moves = pd.DataFrame(
        {
            "session": cells["session"],
            "seed": numbers(cells, "seed", blank_ok=True) if "seed" in cells else np.nan,
            "block": _counting(cells, "block") if "block" in cells else 1,
            "round": _counting(cells, "round"),
            "group": _identifiers(cells, "group"),
            "participant": _identifiers(cells, "participant"),
            "source": source.cat.set_categories(_SOURCES),
            "agent": cells["agent"].where(source != HUMAN, "") if "agent" in cells else "",
            "design": _names(cells, "design"),
            "treatment": _names(cells, "treatment"),
            "fallback_for": _names(cells, "fallback_for"),
            "action": numbers(cells, "action"),
        }
    )
    if "seat" in cells:
        moves["seat"] = _counting(cells, "seat")
    if "paid" in cells:
        cells = cells.assign(paid=_words(cells, "paid", "").astype(str).replace(_TRUTHS))
    for name in _NUMBERS:
        if name in cells:
            moves[name] = numbers(cells, name, blank_ok=name != "payoff")
    for name in {"message", "belief"} & set(cells.columns):
        # Another lab's column of such a name may hold free text.
        with suppress(*() if "design" in cells else (InputError,)):
            moves[name] = numbers(cells, name, blank_ok=True)
    moves = moves.astype({"agent": "category"}).reset_index(names="row")
    moves.attrs = cells.attrs
    return moves


def set_aside(table: pd.DataFrame, out: pd.Series, reason: str, left_out: LeftOut) -> pd.DataFrame:
    if not out.any():
        return table
    counts = table["session"][out].value_counts(sort=False)
    left_out.update({(reason, str(name)): rows for name, rows in counts[counts > 0].items()})
    return table[~out]


def refuse_any(table: pd.DataFrame, bad: pd.Series, cause: Callable[[Any], str]) -> None:
    """Stop at the first bad row, and say how many more there are."""
    if count := int(bad.sum()):
        first = table.iloc[int(np.argmax(bad))]
        more = f" {count - 1:,} more rows have this fault." if count > 2 else ""
        refuse(table, first.get("row", first.name), cause(first) + more)


def _is_blank(cells: pd.Series) -> pd.Series:
    return cells.str.lower().isin(BLANKS)


def _unpaid(cells: pd.DataFrame) -> pd.Series:
    return _is_blank(cells["payoff"]) if "payoff" in cells else pd.Series(True, cells.index)


def _unplayed(cells: pd.DataFrame) -> pd.Series:
    """Rows with no move and no earnings, and rounds in which nobody of the group was paid."""
    unmoved = _is_blank(cells["action"])
    if "payoff" not in cells:
        return unmoved
    unpaid = _unpaid(cells)
    # Other labs' software often starts a payoff at 0.
    unplayed = unmoved & (unpaid | cells["payoff"].str.fullmatch("0([.,]0*)?"))
    if (unpaid & ~unmoved).any():
        keys = [
            cells[key] for key in ("session", "seed", "block", "round", "group") if key in cells
        ]
        unplayed |= unpaid.groupby(keys).transform("all")
    return unplayed


def _words(cells: pd.DataFrame, column: str, default: str) -> pd.Series:
    if column not in cells:
        return pd.Series(default, cells.index, dtype="category")
    codes, unique = pd.factorize(cells[column])
    words = unique.str.normalize("NFKC").str.lower()
    plain = pd.Categorical(words.str.replace(_WHOLE_NUMBER, r"\1", regex=True))
    return pd.Series(plain[codes], cells.index)


def _names(cells: pd.DataFrame, column: str) -> pd.Series:
    """Words as they were first spelt, whatever their letter case, in order of appearance."""
    codes, _ = pd.factorize(_words(cells, column, ""))
    first = np.unique(codes, return_index=True)[1]
    spelt = (
        cells[column].iloc[first] if column in cells else pd.Series([""] * len(first), dtype=str)
    )
    spelt = spelt.str.normalize("NFKC").str.replace(_WHOLE_NUMBER, r"\1", regex=True)
    return pd.Series(pd.Categorical.from_codes(codes, pd.Index(spelt)), cells.index)


def _counting(cells: pd.DataFrame, column: str) -> pd.Series:
    values = numbers(cells, column)
    refuse_any(
        cells,
        (values < 1) | (values % 1 > 0),
        lambda row: f"{column} is {row[column]}, but it counts in whole numbers from 1.",
    )
    return values.astype(np.int64)


def _identifiers(cells: pd.DataFrame, column: str) -> pd.Series:
    """Whole numbers as they are, and names by their order. No message quotes one: it may be an ID.

    Only tables without a design column may have names.
    """
    names = _words(cells, column, "")
    refuse_any(cells, names.isin(BLANKS), lambda row: f"{column} is blank.")
    unique, codes = names.cat.categories, names.cat.codes.to_numpy()
    whole = unique.str.fullmatch("[0-9]{1,15}")
    if "design" in cells:
        stray = pd.Series(~whole[codes], cells.index)
        refuse_any(cells, stray, lambda row: f"{column} is not a whole number.")
    values = unique.astype(np.int64).to_numpy() if whole.all() else np.arange(1, len(unique) + 1)
    return pd.Series(values[codes], cells.index)
