"""The `subjects` table of a z-Tree file. No other is read: `session` holds people's names.

Each row starts with the session, the number of the z-Tree treatment, and its table's name. A table
repeats its header in every period.
"""

from collections.abc import Iterable, Sequence
from pathlib import Path

import pandas as pd

from coordlab.errors import InputError

SESSION = "ztree_session"
_TABLES = ("globals", "subjects")
_FIRST_CELLS = 3


def is_header(row: Sequence[str]) -> bool:
    cells = [cell.strip(' "\r\n').lower() for cell in row[: _FIRST_CELLS + 1]]
    return len(cells) > _FIRST_CELLS and cells[2] in _TABLES and cells[3] == "period"


def subjects(rows: Iterable[Sequence[str]], path: Path, part: int | None) -> pd.DataFrame:
    """One treatment's cells by row of the file, with the header first."""
    parts: dict[str, dict[int, dict[str, str]]] = {}
    header: list[str] = []
    for number, row in enumerate(rows, 1):
        cells = [cell.strip() for cell in row]
        if len(cells) <= _FIRST_CELLS or cells[2].lower() != "subjects":
            continue
        if is_header(cells):
            header = [SESSION, "", "", *(name.lower() for name in cells[_FIRST_CELLS:])]
            parts.setdefault(_plain(cells[1]), {number: {}})
        elif header:
            # z-Tree writes a dash where a variable was never set.
            values = {name: cell for name, cell in zip(header, cells, strict=False) if name}
            parts.setdefault(_plain(cells[1]), {})[number] = {
                name: "" if cell == "-" else cell for name, cell in values.items()
            }
    chosen = parts[_chosen(parts, path, part)]
    grid = pd.DataFrame(list(chosen.values()), list(chosen), dtype=str).fillna("")
    grid.iloc[0] = grid.columns
    return grid


def _chosen(parts: dict[str, dict[int, dict[str, str]]], path: Path, part: int | None) -> str:
    if str(part) in parts or (part is None and len(parts) == 1):
        return next(iter(parts)) if part is None else str(part)
    listed = "; ".join(f"{number} ({_size(rows.values())})" for number, rows in parts.items())
    problem = "holds several z-Tree treatments" if part is None else f"has no treatment {part}"
    if not parts:
        raise InputError(f"{path} is a z-Tree file with no subjects table.")
    raise InputError(f"{path} {problem}. Pick one of these with --part: {listed}.")


def _size(rows: Iterable[dict[str, str]]) -> str:
    filled = [row for row in rows if row]
    counts = {name: len({row.get(name) for row in filled}) for name in ("period", "subject")}
    return ", ".join(f"{count} {name}{'' if count == 1 else 's'}" for name, count in counts.items())


def _plain(number: str) -> str:
    """A spreadsheet's number format may have turned 1 into 1.00."""
    return number.replace(",", ".").partition(".")[0][:10]
