"""The report while it is being built: one page, and a file for each table and figure."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path

import pandas as pd
from matplotlib.figure import Figure

from coordlab.output.figures import rendered
from coordlab.output.files import Outputs
from coordlab.output.page import Page
from coordlab.output.tables import as_csv, as_latex
from coordlab.report.cells import written
from coordlab.report.codebook import COLUMNS, HEADINGS

PAGE_ROWS = 100
LATEX_ROWS = 1000
PAGE = "report.html"
_WORD_COLUMNS = ("", "Treatment", "Decider", "What changes", "Window")


class Document:
    """Nothing is saved before `write`, so a report that fails leaves the old report untouched."""

    def __init__(self, title: str, columns: Mapping[str, str]) -> None:
        """`columns` has the meaning of each column of the decisions table."""
        self.page = Page(title)
        self.folder, self._about = "", ""  # set by `about`
        self._files: dict[str, bytes] = {}
        self._codebook = [("the decisions table", *entry) for entry in columns.items()]

    @contextmanager
    def about(self, folder: str, note: str) -> Iterator[None]:
        """Files that are added inside go to `folder`, and their captions end with `note`."""
        before = self.folder, self._about
        self.folder, self._about = folder, f" {note}" if note else ""
        yield
        self.folder, self._about = before

    def table(
        self,
        name: str,
        table: pd.DataFrame,
        caption: str,
        meanings: Mapping[str, str] | None = None,
    ) -> None:
        """Save a table and show it."""
        cells, right, caption = self.save(name, table, caption, meanings)
        if table.empty:
            self.page.text(f"{caption} There is nothing to show, because too little was played.")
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
        """Save a table, and return its first rows as text. `meanings` overrides the codebook."""
        caption += self._about
        stem, meanings = self.folder + name, COLUMNS | dict(meanings or {})
        if switches := [key for key, kind in table.dtypes.items() if kind.kind == "b"]:
            table = table.astype(dict.fromkeys(switches, "Int64"))
        self._files[f"{stem}.csv"] = as_csv(table).encode()
        cells, right, title = written(table.head(LATEX_ROWS), caption)
        if latex:
            rest = " The CSV file has the other rows." if len(table) > LATEX_ROWS else ""
            self._files[f"{stem}.tex"] = as_latex(cells, title, right, title + rest).encode()
        self._codebook.append((f"{stem}.csv", "", caption))
        self._codebook += [(f"{stem}.csv", column, meanings[column]) for column in table.columns]
        return cells, right, title

    def paper_table(self, name: str, cells: pd.DataFrame, note: str) -> None:
        """Show a table whose cells are already text, and save it as LaTeX with the note beneath."""
        right = [name for name in cells.columns if name not in _WORD_COLUMNS]
        self._files[f"{name}.tex"] = as_latex(cells, note, right, note).encode()
        self._codebook.append((f"{name}.tex", "", note))
        self.page.table(cells, f"{note} ({name}.tex)", right)

    def figure(self, name: str, figure: Figure, caption: str) -> None:
        stem, caption = self.folder + name, caption + self._about
        caption += self.page.fit_fonts(figure)
        self._files[f"{stem}.png"] = png = rendered(figure, "png")
        self._files[f"{stem}.pdf"] = rendered(figure, "pdf")
        self._codebook.append((f"{stem}.pdf", "", caption))
        self.page.image(png, f"{caption} ({stem}.pdf)")

    def has(self, file: str) -> bool:
        return self.folder + file in self._files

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
