"""People add sums and notes to the export in their spreadsheet. Such a row must not be paid."""

import pandas as pd

from coordlab.reading import numbers
from coordlab.reading.cells import refuse

_ATTENDANCE = (
    "complete", "partial", "did not play", "withdrew", "in progress", "no-show", "declined",
    "late", "turned away", "repeat", "left", "spare",
)  # fmt: skip
# What spreadsheets and their users call such rows in English, German, Spanish and their neighbours.
_SUMMARY = (
    r"(?i)\b(?:(?:sub)?tot(?:als?|ale|ales|aal|aux)|sums?|suma|somm[ae]|\w*summe|(?:ins)?gesamt\w*"
    r"|ergebnis|mean|average|mittelwert|durchschnitt|promedio|moyenne)\b"
)


def without_totals(cells: pd.DataFrame) -> pd.DataFrame:
    """The rows of people. A row that may be a person or a sum is refused."""
    known = cells["attendance"].str.lower().isin(_ATTENDANCE)
    seated = cells["participant"].str.fullmatch(r"\d+(?:[.,]0)?")
    labels = cells["session"] + " " + cells["participant"] + " " + cells["id"].mask(seated, "")
    labelled = cells["attendance"].str.contains(_SUMMARY) | (
        labels.str.contains(_SUMMARY) & ~(known & (seated | (cells["id"] != "")))
    )
    cells, known, seated = cells[~labelled], known[~labelled], seated[~labelled]

    # Under any other name, or none, a sum is known by its amount.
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
