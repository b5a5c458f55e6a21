"""The report in the making: one page, and a file for each of its tables and figures."""

from pathlib import Path

import numpy as np
import pandas as pd
from matplotlib.figure import Figure
from pandas.api.types import is_float_dtype, is_numeric_dtype

from agents.kernels import Floats
from coordlab.columns import MEANINGS
from coordlab.output.figures import rendered
from coordlab.output.files import Outputs
from coordlab.output.page import Page
from coordlab.output.tables import as_csv, as_latex
from coordlab.report.codebook import COLUMNS, HEADINGS

PAGE_ROWS = 100
LATEX_ROWS = 1000
PAGE = "report.html"
_LABELS = ("cost", "next_cost", "seed", "session")
_INTERVAL = ["change", "low", "high"]


class Document:
    """Nothing reaches the disk before `write`, so a report that fails leaves the old one whole."""

    def __init__(self, title: str) -> None:
        self.page = Page(title)
        self.folder = ""  # for the files that come next, with its slash
        self._files: dict[str, bytes] = {}
        self._codebook = [("the decisions table", *entry) for entry in MEANINGS.items()]

    def table(self, name: str, table: pd.DataFrame, caption: str) -> None:
        """Save a table and show it."""
        self.save(name, table, caption)
        if table.empty:
            self.page.text(f"{caption} There is nothing to show: too little was played.")
            return
        shown, caption = _slimmed(table.head(PAGE_ROWS), caption)
        cut = f"The first {PAGE_ROWS} of {len(table):,} rows of " * (len(table) > PAGE_ROWS)
        cells, right = _cells(shown)
        self.page.table(cells, f"{caption} ({cut}{self.folder}{name}.csv)", right)

    def save(self, name: str, table: pd.DataFrame, caption: str) -> None:
        stem = self.folder + name
        table = table.astype(dict.fromkeys(table.select_dtypes(["bool", "boolean"]), "Int64"))
        self._files[f"{stem}.csv"] = as_csv(table).encode()
        shown, title = _slimmed(table.head(LATEX_ROWS), caption)
        cells, right = _cells(shown)
        if len(table) > LATEX_ROWS:
            cells.loc[len(cells)] = ["(the CSV file has the rest)"] + [""] * (cells.shape[1] - 1)
        self._files[f"{stem}.tex"] = as_latex(cells, title, right).encode()
        self._codebook.append((f"{stem}.csv", "", caption))
        self._codebook += [(f"{stem}.csv", column, COLUMNS[column]) for column in table.columns]

    def figure(self, name: str, figure: Figure, caption: str) -> None:
        stem = self.folder + name
        self._files[f"{stem}.png"] = png = rendered(figure, "png")
        figure.set_layout_engine(None)  # laid out once is enough
        self._files[f"{stem}.pdf"] = rendered(figure, "pdf")
        self._codebook.append((f"{stem}.pdf", "", caption))
        self.page.image(png, f"{caption} ({stem}.pdf)")

    def codebook(self) -> None:
        book = pd.DataFrame(self._codebook, columns=["file", "column", "meaning"])
        self._files["codebook.csv"] = as_csv(book).encode()
        ours = book[book["file"].str.endswith(".csv") & (book["column"] != "")]
        ours = ours[["column", "meaning"]].drop_duplicates().sort_values("column")
        ours.insert(1, "heading", ours["column"].map(HEADINGS))
        with self.page.folded("Codebook (codebook.csv has it file by file)"):
            self.page.table(ours)

    def write(self, outputs: Outputs) -> Path:
        outputs.write({PAGE: self.page.html(), **self._files})
        return outputs.folder / PAGE


def _slimmed(table: pd.DataFrame, caption: str) -> tuple[pd.DataFrame, str]:
    """For reading: without its blank columns, and with a basis that never varies in the caption."""
    if table.empty:
        return table, caption
    table = table.loc[:, (table.notna() & (table != "")).any()]
    if "basis" in table and table["basis"].nunique() == 1:
        caption += f" Basis of the test: {table.pop('basis').iloc[0]}."
    return table, caption


def _cells(table: pd.DataFrame) -> tuple[pd.DataFrame, list[str]]:
    """A table as people read it, and the headings of its columns of numbers."""
    headings = {name: HEADINGS.get(name, name.replace("_", " ")) for name in table.columns}
    cells = {headings[name]: _written(table, name) for name in table.columns}
    right = [headings[name] for name in table.columns if is_numeric_dtype(table[name])]
    return pd.DataFrame(cells, dtype=str), right


def _written(table: pd.DataFrame, name: str) -> list[str]:
    column = table[name]
    numeric = is_numeric_dtype(column)
    alike = table[_INTERVAL] if name in _INTERVAL else column
    decimals = _decimals(alike.to_numpy(float)) if is_float_dtype(column) else 0

    def text(value: float) -> str:
        if pd.isna(value):
            return ""
        if not numeric:
            return str(value).replace("other_pattern", "other pattern")
        if name in _LABELS:
            return f"{value:.15g}"
        if name == "p" or name.startswith("p_"):
            return "<0.001" if value < 0.001 else f"{value:.3f}"
        return f"{value:z,.{decimals}f}".replace("-", "−").replace("inf", "∞")

    return [text(value) for value in column]


def _decimals(values: Floats) -> int:
    """One number of decimals for a column, enough to tell its typical entries apart."""
    sizes = np.abs(values[np.isfinite(values) & (values != 0)])
    if (sizes % 1 == 0).all() or np.median(sizes) >= 1000:
        return 0
    if np.median(sizes) >= 20:
        return 1
    return int(np.clip(1 - np.floor(np.log10(np.quantile(sizes, 0.75))), 2, 6))
