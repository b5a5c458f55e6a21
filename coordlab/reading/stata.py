"""Reads a Stata file as text cells, with the value labels of the columns that matter."""

import re
import struct
from collections.abc import Collection
from contextlib import suppress
from pathlib import Path

import pandas as pd

from coordlab.errors import InputError

# A column's value labels are in a column of their own, whose name has this ending.
LABELS = ":labels"


def read_stata(path: Path, known: Collection[str]) -> pd.DataFrame:
    """The header is row 0, so that rows count from 1 as they do in Stata."""
    endings = tuple(_letters(name.rpartition(".")[2]) for name in known)
    try:
        with pd.read_stata(
            path, convert_categoricals=False, convert_dates=False, iterator=True
        ) as file:
            values = file.read()  # type: ignore[attr-defined]
            has_labels = bool(file.value_labels())
    except (ValueError, struct.error, StopIteration) as error:
        raise InputError(f"{path} cannot be read as a Stata file: {error}") from None
    cells = {name: _as_text(values[name]) for name in values.columns}
    for name in values.select_dtypes("number") if has_labels else ():
        if _letters(name).endswith(endings):
            cells |= _with_labels(path, name, cells[name])
    body = pd.DataFrame(cells)
    return pd.concat([body.columns.to_frame().T, body], ignore_index=True).astype(str)


def _with_labels(path: Path, name: str, numbers: pd.Series) -> dict[str, pd.Series]:
    labels = numbers
    with suppress(ValueError):  # pandas refuses a column in which two values have one label
        labels = _as_text(pd.read_stata(path, columns=[name], convert_dates=False)[name])
    # Stata's `encode` numbers texts in alphabetical order, so that "10" may be stored as 2.
    if labels.str.fullmatch(r"[-\d.]*").all():
        return {name: labels}
    return {name + LABELS: labels}


def _as_text(values: pd.Series) -> pd.Series:
    return pd.Series(values.to_numpy().astype(str), dtype=str).mask(values.isna(), "")


def _letters(name: str) -> str:
    return re.sub(r"[\W_]", "", name.lower())
