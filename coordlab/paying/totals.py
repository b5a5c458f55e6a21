"""People add sums and notes to the export in their spreadsheet. Such a row must not be paid."""

import pandas as pd

from coordlab.reading import numbers
from coordlab.reading.cells import refuse
from coordlab.reading.totals import SUMMARY_WORDS

_ATTENDANCE = (
    "complete", "partial", "did not play", "withdrew", "in progress", "no-show", "declined",
    "late", "turned away", "repeat", "left", "spare",
)  # fmt: skip


def without_totals(cells: pd.DataFrame) -> pd.DataFrame:
    """The rows of people. A row that may be a person or a sum is refused."""
    known = cells["attendance"].str.lower().isin(_ATTENDANCE)
    seated = cells["participant"].str.fullmatch(r"\d+(?:[.,]0)?")
    labels = cells["session"] + " " + cells["participant"] + " " + cells["id"].mask(seated, "")
    labelled = cells["attendance"].str.contains(SUMMARY_WORDS) | (
        labels.str.contains(SUMMARY_WORDS) & ~(known & (seated | (cells["id"] != "")))
    )
    cells, known, seated = cells[~labelled], known[~labelled], seated[~labelled]

    # A sum with an unknown label, or with none, is recognised by its amount.
    unnamed = ~seated & (cells["id"] == "")
    doubtful = (cells["attendance"] == "") | (unnamed & ~known)
    amounts = numbers(cells, "amount", blank_ok=True)
    paid = amounts[~doubtful]
    sums = pd.Series([paid.sum(), *paid.groupby(cells["session"]).sum()]).round(2)
    is_sum, is_note = ~seated & amounts.round(2).isin(sums), unnamed & amounts.isna()
    for row in cells.index[doubtful & ~is_sum & ~is_note][:1]:
        given = repr(cells.at[row, "attendance"]) if cells.at[row, "attendance"] else "blank"
        refuse(
            cells, row, f"attendance is {given}. For a person, give one such as late, and an id. "
            "Otherwise remove the row.",
        )  # fmt: skip
    return cells[~doubtful]
