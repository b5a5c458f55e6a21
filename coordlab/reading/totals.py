"""Finds the rows of sums and notes that people add to a table in a spreadsheet."""

import numpy as np
import pandas as pd

from coordlab.reading.words import is_blank

# What spreadsheets and their users call such rows in English, German, Spanish and their neighbours.
SUMMARY_WORDS = (
    r"(?i)\b(?:(?:sub)?tot(?:als?|ale|ales|aal|aux)|sums?|suma|somm[ae]|\w*summe|(?:ins)?gesamt\w*"
    r"|ergebnis|mean|average|mittelwert|durchschnitt|promedio|moyenne)\b"
)

_PLACE = ("round", "group", "participant")  # every move has these
_LAST_ROWS = 10  # a row with a sum in every column is looked for among these


def is_total(cells: pd.DataFrame, table: pd.DataFrame) -> pd.Series:
    """Which rows are sums or notes. `cells` has our column names, and `table` all of the file's.

    Such a row has no round, group or participant at all. Or it has a word such as "Total" in any
    column, and either lacks one of those three or is the only row of its round.
    """
    blank = np.column_stack([is_blank(cells[name]) for name in _PLACE])
    no_round = ~cells["round"].str.fullmatch(r"[-\d.,]+").to_numpy(bool)
    # oTree's unused rounds have no round either, but nothing was decided in them.
    unused = blank[:, 0] & ~blank[:, 2] & is_blank(cells["action"]).to_numpy()
    unused &= cells["participant"].str.isdecimal().to_numpy(bool)
    suspect = (blank.any(axis=1) | no_round | _is_alone_at_the_end(cells)) & ~unused
    rows = table.loc[cells.index[suspect].unique()]
    # oTree's wide export has thousands of columns, so all the cells are searched at once.
    texts = pd.Series(rows.to_numpy().ravel(), dtype=str)
    is_labelled = texts.isin(_summary_words_among(texts)).to_numpy().reshape(rows.shape).any(axis=1)
    labelled = suspect & cells.index.isin(rows.index[is_labelled])
    return pd.Series(blank.all(axis=1) | labelled, cells.index)


def _summary_words_among(texts: pd.Series) -> pd.Series:
    distinct = texts.drop_duplicates()
    return distinct[distinct.str.contains(SUMMARY_WORDS)]


def _is_alone_at_the_end(cells: pd.DataFrame) -> np.ndarray:
    is_last = cells.index > cells.index.max() - _LAST_ROWS
    keys = [name for name in ("session", "round") if name in cells]
    first_key = cells[keys[0]]
    near = first_key.isin(first_key[is_last]).to_numpy()
    alone = np.zeros(len(cells), bool)
    alone[near] = ~cells.loc[near, keys].duplicated(keep=False)
    return alone & is_last
