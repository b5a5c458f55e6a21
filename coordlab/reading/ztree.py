"""Reads the `subjects` table of a z-Tree file. The `session` table holds names, and is never read.

Each row starts with the session, the number of the z-Tree treatment, and the name of its table. A
table repeats its header in every period. z-Tree writes text as it was typed, so a quotation mark
protects nothing, and a line break in a name or a text continues the row on the next line.
"""

import csv
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path

import pandas as pd

from coordlab.errors import InputError

# The columns that are added to the table: the session, and how many periods it was set to have.
SESSION, PLANNED_PERIODS = "ztree_session", "ztree_periods"

_FIRST_TABLES = ("globals", "subjects")
_LEADING_CELLS = 3  # the session, the treatment and the table

Record = dict[str, str]  # a row's cells, by the names in its header


@dataclass
class _Treatment:
    header_row: int
    subjects: dict[int, Record] = field(default_factory=dict)  # by row of the file


def is_header(row: Sequence[str]) -> bool:
    cells = [_unquoted(cell).lower() for cell in row[: _LEADING_CELLS + 1]]
    return len(cells) > _LEADING_CELLS and cells[2] in _FIRST_TABLES and cells[3] == "period"


def split_lines(text: str, separator: str) -> list[list[str]]:
    """Each line is split by itself, so that a stray quotation mark cannot swallow the next ones."""
    lines = re.split(r"\r*\n|\r", text.rstrip("\r\n"))
    if separator == "\t":
        return [line.split("\t") for line in lines]
    # z-Tree writes tabs. A spreadsheet chose this separator, and quoted the cells that hold it.
    return [next(csv.reader([line], delimiter=separator), []) for line in lines]


def subjects(lines: list[list[str]], path: Path, treatment: int | None) -> pd.DataFrame:
    """One treatment's cells by row of the file, with the header first."""
    treatments: dict[str, _Treatment] = {}
    headers: dict[str, list[str]] = {}
    planned = ""
    for number, cells in _rows(lines):
        name, table, values = _whole(cells[1]), cells[2].lower(), cells[_LEADING_CELLS:]
        if is_header(cells):
            headers[table] = [value.lower() for value in values]
            if table == "subjects":
                treatments.setdefault(name, _Treatment(number))
        elif table == "globals" and table in headers:
            planned = dict(zip(headers[table], values, strict=False)).get("numperiods", "")
        elif table == "subjects" and table in headers:
            if len(values) > len(headers[table]):
                raise InputError(
                    f"{path}, row {number}: there are more cells than the subjects table has "
                    "names. If a text in this row holds a tab, replace the tab with a space."
                )
            record = {SESSION: cells[0], PLANNED_PERIODS: planned}
            for column, value in zip(headers[table], values, strict=False):
                record[column] = "" if value == "-" else value  # a variable that was never set
            treatments.setdefault(name, _Treatment(number)).subjects[number] = record
    chosen = _chosen(treatments, path, treatment)
    rows = {chosen.header_row: {SESSION: ""}} | chosen.subjects
    grid = pd.DataFrame(list(rows.values()), list(rows), dtype=str).fillna("")
    grid.iloc[0] = grid.columns
    return grid


def _rows(lines: list[list[str]]) -> Iterator[tuple[int, list[str]]]:
    """Each row of a table with the number of its first line. Broken rows are joined again."""
    sessions = {_unquoted(line[0]) for line in lines if is_header(line)}
    if len({len(line) for line in lines if any(line)}) == 1:  # a spreadsheet has padded the lines
        lines = [_without_trailing_blanks(line) for line in lines]
    rows: dict[int, list[str]] = {}
    row: list[str] = []
    width = 0  # of the latest header
    for number, line in enumerate(lines, 1):
        start = [_unquoted(cell) for cell in line[:_LEADING_CELLS]]
        if len(line) > _LEADING_CELLS and (start[0] in sessions or start[2].lower() == "subjects"):
            row = rows[number] = list(line)
        elif any(line) and (is_header(row) or 0 < len(row) < width):
            row[-1:] = [row[-1] + line[0], *line[1:]]
        if is_header(row):
            width = len(_without_trailing_blanks(row))
    for number, row in rows.items():
        cells = list(map(_unquoted, row))
        yield number, cells[:_LEADING_CELLS] + _without_trailing_blanks(cells[_LEADING_CELLS:])


def _chosen(treatments: dict[str, _Treatment], path: Path, number: int | None) -> _Treatment:
    if not treatments:
        raise InputError(f"{path} is a z-Tree file with no subjects table.")
    if str(number) in treatments:
        return treatments[str(number)]
    if number is None and len(treatments) == 1:
        return next(iter(treatments.values()))
    listed = "; ".join(f"{n} ({_size(each.subjects.values())})" for n, each in treatments.items())
    problem = "holds several z-Tree treatments" if number is None else f"has no treatment {number}"
    raise InputError(f"{path} {problem}. Pick one of these with --part: {listed}.")


def _size(records: Iterable[Record]) -> str:
    counts = {name: len({row.get(name) for row in records}) for name in ("period", "subject")}
    return ", ".join(f"{count} {name}{'' if count == 1 else 's'}" for name, count in counts.items())


def _unquoted(cell: str) -> str:
    return cell.strip().strip('"\ufeff').strip()


def _without_trailing_blanks(cells: list[str]) -> list[str]:
    filled = [place for place, cell in enumerate(cells, 1) if cell.strip()]
    return cells[: max(filled, default=0)]


def _whole(number: str) -> str:
    """A spreadsheet's number format may have turned 1 into 1.00."""
    return number.replace(",", ".").partition(".")[0][:10]
