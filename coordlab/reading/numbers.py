"""Reads text cells as numbers, whichever way the file's locale writes them."""

import re

import numpy as np
import pandas as pd

from coordlab.reading.cells import refuse
from coordlab.reading.words import is_blank

_OTHER_MARK = {".": ",", ",": "."}
_SPACES = " \u00a0\u202f'’"


def numbers(table: pd.DataFrame, column: str, blank_ok: bool = False) -> pd.Series:
    """A column of `read_table` as floats. Blank cells, where allowed, become NaN."""
    codes, written = pd.factorize(table[column])
    cells = _bare(pd.Series(written, dtype=str))
    blank = is_blank(cells)

    def refuse_first(bad: pd.Series, cause: str) -> None:
        if bad.any():
            at = int(np.argmax(bad.to_numpy()[codes]))
            cell = repr(written[codes[at]][:40]) if written[codes[at]] else "blank"
            refuse(table, table.index[at], f"{column} is {cell}, {cause}")

    fits = {mark: _fits(cells, mark) for mark in _OTHER_MARK}
    refuse_first(~(fits["."] | fits[","] | (blank & blank_ok)), "where a number should be.")
    marks = _shown_marks(fits)
    if len(marks) == 2:
        rarer = min(fits, key=lambda mark: fits[mark].to_numpy()[codes].sum())
        alone = fits[rarer] & ~fits[_OTHER_MARK[rarer]]
        refuse_first(alone, "but other rows have another decimal mark. Use one throughout.")
    two_way = fits["."] & fits[","] & cells.str.contains("[.,]")
    if not marks and two_way.any():
        marks = _marks_of_file(table, cells[two_way].iloc[0])
        if len(marks) != 1:
            refuse_first(
                two_way, "which may be thousands or a decimal. Save it with no thousands separator."
            )
    mark = marks[0] if marks else "."
    plain = cells.str.replace(f"[{_OTHER_MARK[mark]}{_SPACES}]", "", regex=True)
    values = plain.str.replace(mark, ".").mask(blank).astype("float64[pyarrow]").astype(float)
    refuse_first(values.abs() > 1e15, "which is too large.")
    return pd.Series(values.to_numpy()[codes], table.index, name=column)


def is_number(text: str) -> bool:
    """Whether a text looks like a number in any locale."""
    return bool(re.fullmatch(rf"[-+−$€£¥.,{_SPACES}]*\d[\d.,$€£¥{_SPACES}]*(e[-+]?\d+)?", text))


def _bare(cells: pd.Series) -> pd.Series:
    """Without the currency sign and typographic minus of a cell's format."""
    cells = cells.str.normalize("NFKC")  # an East Asian keyboard types wide digits
    return cells.str.replace("[$€£¥]", "", regex=True).str.replace("−", "-").str.strip()


def _fits(cells: pd.Series, mark: str) -> pd.Series:
    """Which cells are numbers if `mark` is the decimal mark."""
    grouped = f"[1-9][0-9]{{0,2}}(?:[{_OTHER_MARK[mark]}{_SPACES}][0-9]{{3}})+"
    digits = f"(?:(?:[0-9]+|{grouped})(?:[{mark}][0-9]*)?|[{mark}][0-9]+)"
    return cells.str.fullmatch(f"[-+]?{digits}(?:[eE][-+]?[0-9]{{1,3}})?")


def _shown_marks(fits: dict[str, pd.Series]) -> list[str]:
    """The decimal marks that some cell can only be read with."""
    return [mark for mark, other in _OTHER_MARK.items() if (fits[mark] & ~fits[other]).any()]


def _marks_of_file(table: pd.DataFrame, example: str) -> list[str]:
    """The decimal mark for a column whose cells all look like 1.234, by the rest of the file."""
    cells = _bare(pd.concat([cells.drop_duplicates() for _, cells in table.items()]))
    if shown := _shown_marks({mark: _fits(cells, mark) for mark in _OTHER_MARK}):
        return shown
    separator = table.attrs["separator"]
    if separator == "," or (separator is None and "." in example):
        return ["."]
    return [","] if separator == ";" and "," in example else []
