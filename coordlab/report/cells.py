"""Tables as people read them, on the page and in LaTeX."""

import numpy as np
import pandas as pd
from pandas.api.types import is_float_dtype, is_numeric_dtype

from agents.kernels import Floats
from coordlab.report.codebook import HEADINGS

_LABELS = ("cost", "next_cost", "seed", "session", "from", "to")
_INTERVAL = ("change", "difference", "low", "high", "se_units", "se_sessions")


def written(table: pd.DataFrame, caption: str) -> tuple[pd.DataFrame, list[str], str]:
    """The cells, the headings of the columns of numbers, and the caption.

    Blank columns are dropped. A test or basis that is the same in all rows moves to the caption.
    """
    columns = {str(name): column for name, column in table.items()}
    interval = [columns[name].to_numpy(float) for name in _INTERVAL if name in columns]
    cells, right = {}, []
    for name, column in columns.items():
        if not is_numeric_dtype(column):
            texts = ["" if pd.isna(cell) else str(cell) for cell in column.tolist()]
            if name == "pattern":
                texts = [text.replace("_", " ") for text in texts]
        elif name in _INTERVAL and "outcome" in columns:  # each row has a scale of its own
            rows = zip(column.to_numpy(float), np.transpose(interval), strict=True)
            texts = [_fixed(value, _decimals(row)) for value, row in rows]
        else:
            values = column.to_numpy(float, na_value=np.nan)
            alike = np.ravel(interval) if name in _INTERVAL else values
            decimals = _decimals(alike) if is_float_dtype(column) else 0
            texts = [_number(name, value, decimals) for value in values.tolist()]
        if name in ("basis", "test") and len(set(texts)) == 1:
            caption += f" {'Basis of the test' if name == 'basis' else 'Test'}: {texts[0]}."
        elif any(texts) or table.empty:
            heading = HEADINGS.get(name, name.replace("_", " "))
            cells[heading] = texts
            right += [heading] if is_numeric_dtype(column) else []
    return pd.DataFrame(cells, dtype=object), right, caption


def means_with_errors(means: Floats, errors: Floats) -> list[str]:
    """The means and standard errors of one outcome, each as "4.65 (0.40)"."""
    decimals = _decimals(np.append(means, errors) if (means % 1 == 0).all() else means)
    return [
        _fixed(mean, decimals) + ("" if np.isnan(se) else f" ({_fixed(se, decimals)})")
        for mean, se in zip(means, errors, strict=True)
    ]


def p_value(p: float) -> str:
    return "" if np.isnan(p) else "<0.001" if p < 0.001 else f"{p:.3f}"


def _number(name: str, value: float, decimals: int) -> str:
    if name == "p" or name.startswith("p_"):
        return p_value(value)
    return f"{value:.15g}" if name in _LABELS and value == value else _fixed(value, decimals)


def _fixed(value: float, decimals: int) -> str:
    if value != value:
        return ""
    return f"{value:z,.{decimals}f}".replace("-", "−").replace("inf", "∞")


def _decimals(values: Floats) -> int:
    """One number of decimals for a column, enough to tell its typical entries apart."""
    sizes = np.sort(np.abs(values[np.isfinite(values) & (values != 0)]))
    if (sizes % 1 == 0).all() or sizes[len(sizes) // 2] >= 1000:
        return 0
    if sizes[len(sizes) // 2] >= 20:
        return 1
    return int(np.clip(1 - np.floor(np.log10(sizes[3 * len(sizes) // 4])), 2, 6))
