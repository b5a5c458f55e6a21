"""Reads a CSV, workbook, Parquet, Stata or z-Tree file as text cells, indexed by their row."""

import codecs
import csv
import io
import re
from collections.abc import Callable, Collection, Hashable, Iterable
from contextlib import suppress
from itertools import chain
from pathlib import Path
from typing import BinaryIO, NoReturn

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
from python_calamine import CalamineError

from coordlab.errors import InputError
from coordlab.inputs.text_files import read_text
from coordlab.reading import ztree
from coordlab.reading.stata import LABELS, read_stata

MAX_BYTES = 6_000_000_000
MAX_ROWS = 20_000_000
_HEADER_ROWS = 50  # how far down a header is looked for
_PIECE_BYTES, _PIECE_ROWS = 5_000_000, 20_000  # that are read at one time
_MOST_PLAIN_ROWS = 20_000  # up to here, categories would cost more time than they save memory
_SEPARATORS = ",;\t|"
_WORKBOOK_MARKS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")


def read_table(
    path: str | Path,
    required_columns: Collection[str],
    other_columns: Collection[str] = (),
    ztree_treatment: int | None = None,
) -> pd.DataFrame:
    """A file's cells as stripped text, under lower-case headers. A blank cell is "".

    The index holds the row numbers that a spreadsheet shows. The header is the row that names the
    most of the given columns, so titles above it do no harm. Empty rows are dropped.
    A long file's columns are categorical, so that a text which fills a million cells is held once.
    """
    path = Path(path)
    known = {*required_columns, *other_columns}
    if path.stat().st_size > MAX_BYTES:
        raise InputError(f"{path} is above the limit of {MAX_BYTES / 1e9:g} GB. Split it.")
    with path.open("rb") as file:
        mark = file.read(4)
    try:
        if mark == b"PAR1":
            grid, separator = _parquet(path), None
        elif mark == b"<sta" or path.suffix.lower() == ".dta":
            grid, separator = read_stata(path, known), None
        elif mark in _WORKBOOK_MARKS:
            grid, separator = _workbook(path, known, ztree_treatment), None
        else:
            grid, separator = _text(path, known, ztree_treatment)
    except (pa.ArrowException, CalamineError, pd.errors.ParserError, csv.Error) as error:
        raise InputError(f"{path} cannot be read as a table: {str(error).strip()}") from None
    table = _under_header(grid, path, known)
    table.attrs = {"path": str(path), "separator": separator, "header_row": grid.index[0]}
    require(table, required_columns)
    del grid
    pa.default_memory_pool().release_unused()  # Arrow would keep it, and numpy could not use it
    return table


def require(table: pd.DataFrame, columns: Iterable[str], advice: str = "") -> None:
    if missing := [name for name in columns if name not in table]:
        # A row of data must not be quoted, for it may hold a recruitment ID.
        data = any(_is_number(name) or set(name) & set(_SEPARATORS) for name in table.columns)
        names = [name[:40] for name in table.columns if not name.endswith(LABELS)]
        found = ", ".join(names[:20]) or "nothing"
        has = "Is the row of column names missing?" if data else f"It has {found}."
        lack = f"the header has no column {' or '.join(missing)}. {has}"
        refuse(table, table.attrs["header_row"], f"{lack} {advice}".strip())


def refuse(table: pd.DataFrame, row: Hashable, cause: str) -> NoReturn:
    raise InputError(f"{table.attrs['path']}, row {row}: {cause}")


def refuse_any(
    table: pd.DataFrame, bad: pd.Series, cause: str | Callable[[pd.Series], str]
) -> None:
    """Stop at the first bad row, and say how many more there are. `cause` may depend on the row."""
    if count := int(bad.sum()):
        first = table.iloc[int(np.argmax(bad))]
        more = f" {count - 1:,} more rows have this fault." if count > 2 else ""
        said = cause if isinstance(cause, str) else cause(first)
        refuse(table, first.get("row", first.name), said + more)


def header_name(cell: str) -> str:
    return re.sub(r"[\s-]+", "_", cell.strip().strip('"\ufeff').strip().lower())


def _named(cells: Iterable[str], known: set[str]) -> int:
    """How many known columns a row names. A row of data counts as none, even if it says "agent"."""
    names = [header_name(cell) for cell in cells if cell]
    data = 3 * sum(map(_is_number, names)) > len(names)
    return 0 if data else len(known.intersection(names))


def _is_number(name: str) -> bool:
    return bool(re.fullmatch(r"[\d.,_]+", name))


def _text(path: Path, known: set[str], ztree_treatment: int | None) -> tuple[pd.DataFrame, str]:
    with _as_utf8(path) as file:
        return _grid_of_text(file, path, known, ztree_treatment)


def _as_utf8(path: Path) -> BinaryIO:
    """A file that is UTF-8 already, as a large one usually is, is never held in memory."""
    decoder = codecs.getincrementaldecoder("utf-8")()
    with path.open("rb") as file, suppress(UnicodeDecodeError):
        has_mark = file.peek().startswith(codecs.BOM_UTF8)
        while (piece := file.read(_PIECE_BYTES)) and b"\0" not in piece:
            decoder.decode(piece)
        if not piece and not has_mark:
            decoder.decode(b"", final=True)
            return path.open("rb")
    data = read_text(path).encode()
    if b"\0" in data:
        raise InputError(f"{path} is not a table. Save it as CSV, xlsx, Parquet or dta.")
    return io.BytesIO(data)


def _grid_of_text(
    file: BinaryIO, path: Path, known: set[str], ztree_treatment: int | None
) -> tuple[pd.DataFrame, str]:
    start = file.read(_PIECE_BYTES)
    if not start or start.isspace():
        raise InputError(f"{path} is empty.")
    lines = start.splitlines(keepends=True)[:_HEADER_ROWS]
    splits = {
        (row, mark): line.decode(errors="ignore").split(mark)
        for row, line in enumerate(lines)
        for mark in _SEPARATORS
    }
    for (_, separator), cells in splits.items():
        if ztree.is_header(cells):
            rows = ztree.split_lines((start + file.read()).decode(), separator)
            return ztree.subjects(rows, path, ztree_treatment), separator
    top, separator = max(splits, key=lambda at: (_named(splits[at], known), len(splits[at])))
    width = len(splits[top, separator])
    file.seek(0)
    if (
        top
    ):  # Blank lines stand in for the titles, so that the parser counts lines as the file does.
        file = io.BytesIO(b"\n" * top + file.read()[sum(map(len, lines[:top])) :])
    pieces = pd.read_csv(
        file, sep=separator, names=range(width + 1), dtype=str, skiprows=top,
        na_filter=False, skip_blank_lines=False, skipinitialspace=True, chunksize=_PIECE_ROWS,
    )  # fmt: skip
    with pieces:
        grid = _joined([pa.array(cells) for _, cells in piece.items()] for piece in pieces)
    grid.index += top + 1
    if (beyond := grid[width].str.strip() != "").any():
        raise InputError(
            f"{path}, row {beyond.idxmax()}: there are more cells than the header has names. "
            f"Put quotes round a cell that holds {separator!r}."
        )
    return grid, separator


def _workbook(path: Path, known: set[str], ztree_treatment: int | None) -> pd.DataFrame:
    sheets = pd.read_excel(path, None, header=None, dtype=str, na_filter=False, engine="calamine")
    for sheet in sheets.values():
        if any(map(ztree.is_header, sheet.head(_HEADER_ROWS).to_numpy().tolist())):
            return ztree.subjects(sheet.to_numpy().tolist(), path, ztree_treatment)
    scores = {
        (name, row): _named(cells, known)
        for name, sheet in sheets.items()
        for row, cells in enumerate(sheet.head(_HEADER_ROWS).to_numpy())
    }
    if not scores:
        raise InputError(f"{path} is empty.")
    name, top = max(scores, key=lambda at: scores[at])
    rivals = {sheet for (sheet, _), score in scores.items() if score == scores[name, top] > 0}
    if len(rivals) > 1:
        raise InputError(
            f"{path}: the sheets {', '.join(sorted(map(str, rivals)))} each hold such a table. "
            "Save each as a file of its own."
        )
    return sheets[name].set_axis(sheets[name].index + 1).iloc[top:]


def _parquet(path: Path) -> pd.DataFrame:
    """Rows count from 1, and the header is row 0."""
    file = pq.ParquetFile(path)
    if file.metadata.num_rows > MAX_ROWS:
        raise InputError(f"{path} is above the limit of {MAX_ROWS:,} rows. Split it.")
    names = [field.name for field in file.schema_arrow if not pa.types.is_nested(field.type)]
    pieces = (
        [column.cast(pa.string()).fill_null("") for column in piece.columns]
        for piece in file.iter_batches(_PIECE_ROWS, columns=names)
    )
    return _joined(chain([[pa.array([name]) for name in names]], pieces))


def _joined(pieces: Iterable[list[pa.Array]]) -> pd.DataFrame:
    """A table from its pieces, of which only one is held as plain text at a time."""
    coded = [[column.dictionary_encode() for column in piece] for piece in pieces]
    columns = [pa.chunked_array(chunks) for chunks in zip(*coded, strict=True)]
    if sum(len(column) for column in columns[:1]) <= _MOST_PLAIN_ROWS:
        columns = [column.cast(pa.string()) for column in columns]
    table = pa.table(columns, names=list(map(str, range(len(columns)))))
    return table.to_pandas().set_axis(range(len(columns)), axis=1)


def _stripped(cells: pd.Series) -> pd.Series:
    if cells.dtype != "category":
        return cells.str.strip()
    codes, written = pd.factorize(cells)
    places, texts = pd.factorize(written.astype(str).str.strip(), sort=True)
    return pd.Series(pd.Categorical.from_codes(places[codes], texts), cells.index)


def _under_header(grid: pd.DataFrame, path: Path, known: set[str]) -> pd.DataFrame:
    columns: dict[str, pd.Series] = {}
    for _, cells in grid.items():
        name = header_name(cells.iloc[0])
        if name in columns and name in known:
            raise InputError(f"{path}, row {grid.index[0]}: two columns are named {name}.")
        if name:
            columns.setdefault(name, _stripped(cells.iloc[1:]))
    # Files that were joined end to end repeat their header.
    empty = repeated = np.ones(len(grid) - 1, bool)
    for name, cells in columns.items():
        if empty.any():
            empty = empty & (cells == "").to_numpy()
        if name in known and repeated.any():
            repeated = repeated & (cells.str.lower().str.lstrip("\ufeff") == name).to_numpy()
    table = pd.DataFrame(columns, grid.index[1:])
    unwanted = empty | repeated
    return table[~unwanted] if known & columns.keys() and unwanted.any() else table
