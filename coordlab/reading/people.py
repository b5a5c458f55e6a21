"""Reads covariates from the survey export, or from any table that names session and participant.

Only the columns that the analysis plan names go further, so free text and IDs stop here.
"""

from collections.abc import Iterator, Sequence
from pathlib import Path

import pandas as pd

from agents.spelling import nearest
from coordlab.errors import InputError
from coordlab.reading.cells import header_name, refuse, refuse_any
from coordlab.reading.numbers import is_number, numbers
from coordlab.reading.renaming import ColumnMap, renamed
from coordlab.reading.stata import LABELS
from coordlab.reading.words import is_blank, names, words

MOST_CATEGORIES = 20
# Among more different numbers than this, a word is a slip, and no category such as "4 or more".
_MOST_NUMBERS_AS_CATEGORIES = 5
_KEYS = ["session", "participant"]
_OF_MOVES = ("round", "period", "action")


class PeopleTable:
    """The cells of one file that say who a person is, and the covariates that it has."""

    def __init__(self, table: pd.DataFrame, columns: ColumnMap, covariates: Sequence[str]) -> None:
        self.path, self.headers = table.attrs["path"], list(table.columns)
        self.used = 0  # the rows that belong to someone who made decisions
        keys = {"participant": "subject"} if "subject" in table else {}
        keys |= {key: key for key in _KEYS if key in table}
        keys |= {key: columns[key] for key in _KEYS if columns.get(key) in table}
        self.keys = [key for key in _KEYS if key in keys]
        found = {name: _column_for(name, table) for name in covariates}
        self.covariates = [name for name in found if found[name] and "participant" in keys]
        self.cells = renamed(table, keys | {name: found[name] for name in self.covariates})
        self.cells.attrs = table.attrs
        of_moves = {*_OF_MOVES, *(columns.get(name) for name in _OF_MOVES)}
        # A table of moves whose columns have other names has many rows for each person.
        self.has_no_moves = (
            "participant" in keys
            and not of_moves & set(table.columns)
            and self.cells.duplicated(self.keys).mean() <= 0.5
        )
        if not self.has_no_moves:
            self.cells = self.cells.drop_duplicates() if self.covariates else self.cells[:0].copy()

    def answers(self, name: str, people: pd.DataFrame) -> pd.DataFrame:
        """The cells of one covariate that are not blank, with each one's place in `people`."""
        keys = {key: _identifiers(words(self.cells, key)) for key in self.keys}
        known = people[[f"file_{key}" for key in keys]].set_axis(self.keys, axis=1)
        rows = pd.DataFrame(keys).reset_index(names="row")
        rows = rows.merge(known.reset_index(names="person"), on=self.keys)
        if rows["row"].duplicated().any():
            cause = "Add a column session, with a name for each session that no other one has."
            if "session" in keys:
                cause = "Several sessions have this name. Give each its own, in all the files."
            row = rows["row"][rows["row"].duplicated()].iloc[0]
            refuse(self.cells, row, f"this row fits more than one person. {cause}")
        if rows.empty and len(self.cells):
            raise InputError(
                f"{self.path} has none of the people who made the decisions. Its session and "
                "participant must be written as they are in the files of decisions."
            )
        self.used = len(rows)
        cells = self.cells.loc[rows["row"]].assign(person=rows["person"].to_numpy())
        # Our exports put an apostrophe before what a spreadsheet would take for a formula.
        cells["answer"] = cells[name].str.replace(r"^'(?=[-+=@])", "", regex=True)
        is_answer = ~is_blank(cells["answer"]) | (cells["answer"].str.lower() == "none")
        return cells[is_answer]


def people_in(
    moves: pd.DataFrame, tables: Sequence[PeopleTable], covariates: Sequence[str]
) -> pd.DataFrame:
    """A row for each participant in `moves`, with each covariate that some table has."""
    found = [name for name in covariates if any(name in table.covariates for table in tables)]
    headers = [name for table in tables if table.has_no_moves for name in table.headers]
    for name in (name for name in covariates if name not in found and headers):
        paths = " or ".join(table.path for table in tables if table.has_no_moves)
        raise InputError(f"The covariate {name} is no column of {paths}. {nearest(name, headers)}")
    if not found:
        return pd.DataFrame()
    people = moves[[*_KEYS, "file_session", "file_participant"]].drop_duplicates(_KEYS)
    people = people.sort_values(_KEYS, ignore_index=True)
    for key in ("file_session", "file_participant"):
        people[key] = _identifiers(people[key])
    values = {
        name: _values(name, [t.answers(name, people) for t in tables if name in t.covariates])
        for name in found
    }
    return people[_KEYS].assign(**values)


def notes_on_people(tables: Sequence[PeopleTable]) -> Iterator[str]:
    for table in (table for table in tables if table.has_no_moves):
        name = Path(table.path).name
        if table.covariates:
            yield f"{name} gives these covariates: {', '.join(table.covariates)}."
        else:
            yield (
                f"{name} has a row for each person, and is not used. To use its columns, name them "
                "as covariates in the [analysis] table of the --design."
            )


def _column_for(covariate: str, table: pd.DataFrame) -> str:
    """A Stata column goes by its labels, if it has any."""
    own = header_name(covariate)
    choices = (f"survey_{own}", own + LABELS, own)
    return next((name for name in choices if name in table), "")


def _identifiers(column: pd.Series) -> pd.Series:
    """A spreadsheet drops the zeros of 007, and may have done so in only one of the files."""
    return column.astype(str).str.replace(r"^0+(?=\d+$)", "", regex=True)


def _values(name: str, tables: list[pd.DataFrame]) -> pd.Series:
    """By person: numbers if every answer is one, and otherwise words."""
    distinct = {answer for cells in tables for answer in cells["answer"].unique()}
    numeric = {answer for answer in distinct if is_number(answer.lower())}
    if numeric == distinct:
        values = [numbers(cells.assign(**{name: cells["answer"]}), name) for cells in tables]
    else:
        cause = f"{name} is no number here, as it is in other rows. Correct it, or delete it."
        for cells in tables if len(numeric) > _MOST_NUMBERS_AS_CATEGORIES else ():
            refuse_any(cells, ~cells["answer"].isin(numeric), lambda row: cause)
        values = [names(pd.concat(tables, ignore_index=True), "answer").astype(str)]
        if (count := values[0].nunique()) > MOST_CATEGORIES:
            raise InputError(
                f"The covariate {name} has {count:,} different words as answers, and the limit is "
                f"{MOST_CATEGORIES}. Sort them into a few categories first."
            )
    rows = [(cells, row) for cells in tables for row in cells.index]
    people = pd.concat([cells["person"] for cells in tables], ignore_index=True)
    answers = pd.concat(values, ignore_index=True)
    if (differs := answers != answers.groupby(people).transform("first")).any():
        refuse(*rows[differs.argmax()], f"an earlier row has another {name} for this person.")
    return answers.groupby(people).first()
