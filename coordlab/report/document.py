"""The report in the making: one page, and a file for each of its tables and figures."""

from collections.abc import Mapping
from pathlib import Path

import pandas as pd
from matplotlib.figure import Figure

from coordlab.output.figures import rendered
from coordlab.output.files import Outputs
from coordlab.output.page import Page
from coordlab.output.tables import as_csv, as_latex
from coordlab.play.columns import MEANINGS
from coordlab.report.cells import written
from coordlab.report.codebook import COLUMNS, HEADINGS

PAGE_ROWS = 100
LATEX_ROWS = 1000
PAGE = "report.html"


class Document:
    """Nothing reaches the disk before `write`, so a report that fails leaves the old one whole."""

    def __init__(self, title: str) -> None:
        self.page = Page(title)
        self.folder = ""  # for the files that come next, with its slash
        self._files: dict[str, bytes] = {}
        self._codebook = [("the decisions table", *entry) for entry in MEANINGS.items()]

    def table(self, name: str, table: pd.DataFrame, caption: str) -> None:
        """Save a table and show it."""
        cells, right, caption = self.save(name, table, caption)
        if table.empty:
            self.page.text(f"{caption} There is nothing to show: too little was played.")
            return
        cut = f"The first {PAGE_ROWS} of {len(table):,} rows of " if len(table) > PAGE_ROWS else ""
        self.page.table(cells.head(PAGE_ROWS), f"{caption} ({cut}{self.folder}{name}.csv)", right)

    def save(
        self,
        name: str,
        table: pd.DataFrame,
        caption: str,
        meanings: Mapping[str, str] | None = None,
        latex: bool = True,
    ) -> tuple[pd.DataFrame, list[str], str]:
        """Returns its first rows as `written`. `meanings` overrides the codebook's."""
        stem, meanings = self.folder + name, COLUMNS | dict(meanings or {})
        if switches := [key for key, kind in table.dtypes.items() if kind.kind == "b"]:
            table = table.astype(dict.fromkeys(switches, "Int64"))
        self._files[f"{stem}.csv"] = as_csv(table).encode()
        cells, right, title = written(table.head(LATEX_ROWS), caption)
        if latex:
            rest = "The CSV file has the rest." if len(table) > LATEX_ROWS else ""
            self._files[f"{stem}.tex"] = as_latex(cells, title, right, rest).encode()
        self._codebook.append((f"{stem}.csv", "", caption))
        self._codebook += [(f"{stem}.csv", column, meanings[column]) for column in table.columns]
        return cells, right, title

    def paper_table(self, name: str, cells: pd.DataFrame, note: str) -> None:
        """A table that is already text, for the page and for LaTeX with the note beneath it."""
        right = [name for name in cells.columns if name not in ("", "Treatment", "Decider")]
        self._files[f"{name}.tex"] = as_latex(cells, note, right, note).encode()
        self._codebook.append((f"{name}.tex", "", note))
        self.page.table(cells, f"{note} ({name}.tex)", right)

    def figure(self, name: str, figure: Figure, caption: str) -> None:
        stem = self.folder + name
        self._files[f"{stem}.png"] = png = rendered(figure, "png")
        self._files[f"{stem}.pdf"] = rendered(figure, "pdf")
        self._codebook.append((f"{stem}.pdf", "", caption))
        self.page.image(png, f"{caption} ({stem}.pdf)")

    def has_figure(self, name: str) -> bool:
        return f"{self.folder}{name}.png" in self._files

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
