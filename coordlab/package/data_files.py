"""The package's tables as CSV and as labelled Stata files, with their codebook."""

import io
import re
import warnings
from collections.abc import Iterable, Mapping
from datetime import datetime
from typing import Any, NamedTuple

import pandas as pd
from pandas.api.types import is_numeric_dtype

from coordlab.analysis.seats import questions
from coordlab.design import Design
from coordlab.output.tables import as_csv

_LONGEST_LABEL = 80  # of a variable in Stata
_NO_DATE = datetime(2000, 1, 1)  # so that the same data are the same bytes
_AS_CATEGORIES = ("treatment", "source", "role")

Labels = dict[int, str]


class Table(NamedTuple):
    name: str
    about: str  # what a row is
    rows: pd.DataFrame
    meanings: Mapping[str, str]
    labels: Mapping[str, Labels] = {}

    @property
    def path(self) -> str:
        return f"data/{self.name}.csv"


def data_files(tables: list[Table]) -> dict[str, str | bytes]:
    files: dict[str, str | bytes] = {}
    book = []
    for table in tables:
        stata, names = _as_stata(table)
        files[table.path] = as_csv(table.rows, exact=True)
        files[f"data/{table.name}.dta"] = stata
        for name, column in table.rows.items():
            values = _values(column, table.labels.get(str(name), {}))
            empty = int((column.isna() | (column.astype(object) == "")).sum())
            book.append((table.name, name, names[name], table.meanings[str(name)], values, empty))
    header = ["table", "column", "stata_name", "meaning", "values", "empty_cells"]
    return files | {"data/codebook.csv": as_csv(pd.DataFrame(book, columns=header))}


def answer_labels(designs: Iterable[Design]) -> dict[str, Labels]:
    """The words for each stage's numbers, where they are the same for all seats and blocks."""
    found: dict[str, set[tuple[tuple[float, str], ...]]] = {}
    for game in {block.game for design in designs for block in design.each_block}:
        for question in questions(game, by_role=False):
            pairs = zip(question.actions.values, question.actions.labels, strict=False)
            found.setdefault(question.name, set()).add(tuple(pairs))
    alike = {name: pairs for name, (pairs, *others) in found.items() if pairs and not others}
    return {
        name: {int(value): word for value, word in pairs}
        for name, pairs in alike.items()
        if all(value % 1 == 0 for value, _ in pairs)  # Stata labels whole numbers only
    }


def _as_stata(table: Table) -> tuple[bytes, dict[object, str]]:
    """The file, and the name that each column has in it."""
    rows = pd.DataFrame({name: _for_stata(column) for name, column in table.rows.items()})
    with warnings.catch_warnings(action="ignore"):  # pandas warns of each name that it must change
        names = dict(zip(rows.columns, _stata_names(rows.columns), strict=True))
        labels: dict[Any, Any] = {
            names[name]: table.labels[name] for name in rows.columns if name in table.labels
        }
        file = io.BytesIO()
        rows.rename(columns=names).to_stata(
            file,
            version=118,
            write_index=False,
            time_stamp=_NO_DATE,
            data_label=table.about[:_LONGEST_LABEL],
            variable_labels={names[name]: _short(table.meanings[name]) for name in rows.columns},
            value_labels=labels,
            convert_strl=[names[name] for name in rows.columns.intersection(["design", "agent"])],
        )
    return file.getvalue(), names  # type: ignore[return-value]


def _stata_names(columns: pd.Index) -> list[str]:
    """pandas knows Stata's rules for names, and applies them only as it writes a file."""
    file = io.BytesIO()
    pd.DataFrame(0, [0], columns).to_stata(file, version=118, write_index=False)
    return list(pd.read_stata(io.BytesIO(file.getvalue())).columns)


def _for_stata(column: pd.Series) -> pd.Series:
    """Words that a regression would use become labelled numbers, as in `i.treatment`."""
    if is_numeric_dtype(column):
        is_small = column.dtype.kind in "iub" and not column.hasnans and column.abs().max() < 2**30
        return column.astype("int32" if is_small else "float64")
    if column.name in _AS_CATEGORIES or isinstance(column.dtype, pd.StringDtype):
        return column.mask(column == "").astype("category").cat.remove_unused_categories()
    return column.astype(object).fillna("").astype(str)


def _short(meaning: str) -> str:
    """A meaning that is too long for Stata loses its last clauses."""
    while len(meaning) > _LONGEST_LABEL and (cut := re.match(r"(.*)[;,:] ", meaning)):
        meaning = cut[1]
    return meaning[:_LONGEST_LABEL]


def _values(column: pd.Series, labels: Labels) -> str:
    if labels:
        return "; ".join(f"{value} = {word}" for value, word in labels.items())
    if is_numeric_dtype(column):
        ends = [f"{end:.15g}" for end in column.dropna().agg(["min", "max"]).dropna()]
        return " to ".join(dict.fromkeys(ends))
    words = [str(word) for word in column.dropna().unique() if word != ""]
    listed = "; ".join(words)
    return listed if len(listed) <= 200 else "text"
