"""The words in a table's cells, in one spelling whatever a spreadsheet has made of them."""

import pandas as pd

BLANKS = ("", "na", "n/a", "#n/a", "nan", "null", "none", ".")

# A spreadsheet writes true and false in its own language.
TRUTH_VALUES = dict.fromkeys(("true", "wahr", "verdadero", "vrai", "vero", "waar"), "1")
TRUTH_VALUES |= dict.fromkeys(("false", "falsch", "falso", "faux", "onwaar"), "0")

_WHOLE_NUMBER = r"^(-?\d+)[.,]0{1,2}$"  # a spreadsheet's format may have turned 1 into 1.00
_GUARDED = r"^'([-+=@])"  # our own files put an apostrophe before what could pass for a formula


def is_blank(cells: pd.Series) -> pd.Series:
    return cells.str.lower().isin(BLANKS)


def words(cells: pd.DataFrame, column: str, default: str = "") -> pd.Series:
    """A column as lower-case categories. A table without the column has `default` in every row."""
    if column not in cells:
        return pd.Series(default, cells.index, dtype="category")
    codes, written = pd.factorize(cells[column])
    return pd.Series(pd.Categorical(_tidied(written).str.lower())[codes], cells.index)


def names(cells: pd.DataFrame, column: str) -> pd.Series:
    """Like `words`, but with the file's capitals. Spellings that differ only in those are one."""
    if column not in cells:
        return words(cells, column)
    codes, written = pd.factorize(cells[column])
    spellings = pd.Series(_tidied(written))
    chosen = spellings.groupby(spellings.str.lower()).transform("max")
    return pd.Series(pd.Categorical(chosen)[codes], cells.index)


def flags(cells: pd.DataFrame, column: str) -> pd.Series:
    """Like `words`, with "1" for each word that means true and "0" for each that means false."""
    meanings = TRUTH_VALUES | {"yes": "1", "no": "0"}
    return words(cells, column).map(lambda word: meanings.get(word, word))


def _tidied(written: pd.Index) -> pd.Index:
    plain = written.str.normalize("NFKC").str.replace(_GUARDED, r"\1", regex=True)
    return plain.str.replace(_WHOLE_NUMBER, r"\1", regex=True)
