"""Reads payments exports, and refuses any that could pay somebody wrongly."""

from collections.abc import Sequence
from decimal import Decimal
from pathlib import Path

import pandas as pd

from coordlab.errors import InputError
from coordlab.paying.prolific import bonus_notices, is_prolific_id, tidied_ids
from coordlab.paying.totals import without_totals
from coordlab.reading import numbers, read_table
from coordlab.reading.cells import refuse
from coordlab.reading.words import flags

MAX_PEOPLE = 100_000

_REQUIRED = ("id", "attendance", "points", "amount")
_OPTIONAL = {
    "reward": "",
    "session": "1",
    "participant": "",
    "fee": "0",
    "bonus": "",
    "currency": "",
    "demo": "",
}
_ZERO = Decimal("0.00")
_UNPAID = "no[-_ ]?show|agent"
_NOT_LET_IN = "late|turned away|repeat"


def read_payments(paths: Sequence[Path]) -> tuple[pd.DataFrame, list[str]]:
    """A row for each person, with money as decimals, and what the payer should know.

    `reward` is the share of `amount` that a recruitment site pays by itself. `has_link` says
    whether the session had a completion link.
    """
    files = {str(path): _read_file(path) for path in paths}
    notices = [notice for _, found in files.values() for notice in found]
    payments = pd.concat({name: table for name, (table, _) in files.items()}, names=["file", "row"])
    demo = payments.pop("demo")
    if demo.any():
        what = "All of this is demo data" if demo.all() else "Demo sessions are left out"
        notices.append(f"{what}: {', '.join(payments['session'][demo].unique())}.")
    payments = _once_each(payments[~demo | bool(demo.all())])
    return payments.reset_index(drop=True), [
        *notices,
        *_cautions(payments),
        *bonus_notices(payments),
    ]


def _read_file(path: Path) -> tuple[pd.DataFrame, list[str]]:
    table = read_table(path, _REQUIRED, [*_OPTIONAL]).astype(str)
    absent = {name: blank for name, blank in _OPTIONAL.items() if name not in table}
    cells = without_totals(table.assign(**absent)) if 0 < len(table) <= MAX_PEOPLE else table
    if not 0 < len(cells) <= MAX_PEOPLE:
        raise InputError(f"{path} should list 1 to {MAX_PEOPLE:,} people, and has {len(cells):,}.")
    attendance = cells["attendance"].str.lower()
    fee, amount = _money(cells, "fee"), _money(cells, "amount")
    # If no reward is stated, the recruitment site is taken to pay the fee of all who were let in.
    reward = fee.mask(attendance.str.fullmatch(_NOT_LET_IN), _ZERO)
    reward.update(_money(cells[cells["reward"] != ""], "reward"))
    payments = pd.DataFrame(
        {
            "session": cells["session"],
            "participant": cells["participant"].str.replace(r"[.,]0$", "", regex=True),
            "id": tidied_ids(cells["id"].str.removeprefix("'")),
            "attendance": attendance,
            "points": numbers(cells, "points"),
            **{name: _money(cells[cells[name] != ""], name) for name in _sources(cells)},
            "bonus": amount - fee,
            "fee": fee,
            "amount": amount,
            "currency": cells["currency"].str.upper(),
            "demo": flags(cells, "demo").isin(["1"]),
            "reward": reward,
            "has_link": cells["reward"] != "",
        }
    )
    _check(cells, payments)
    notices = []
    if "fee" in absent:
        notices.append(f"{path.name} has no fee column, so all of an amount is bonus.")
    if left_out := ", ".join(map(str, table.index.difference(cells.index))):
        notices.append(f"Left out of {path.name} as sums or notes: row {left_out}.")
    return payments, notices


def _sources(table: pd.DataFrame) -> list[str]:
    """The columns that itemise the bonus by app. They are blank where it has only one source."""
    return [name for name in table.columns if name.startswith("from_")]


def _money(cells: pd.DataFrame, column: str) -> pd.Series:
    values = numbers(cells, column)
    for row in values.index[(values - values.round(2)).abs() > 1e-9][:1]:
        refuse(cells, row, f"{column} is {cells.at[row, column]!s}, which is not a sum to pay.")
    return values.map(lambda value: Decimal(f"{value:z.2f}")).astype(object)


def _check(cells: pd.DataFrame, payments: pd.DataFrame) -> None:
    stated = _money(cells, "bonus") if (cells["bonus"] != "").any() else payments["bonus"]
    itemised = payments[_sources(payments)].dropna(how="all").sum(axis=1)
    faults = {
        "a fee, reward or amount below zero is not a sum to pay.": (
            (payments[["fee", "reward", "amount"]] < 0).any(axis=1)
        ),
        "amount is not bonus plus fee. If you change one, change the other too.": (
            (stated != payments["bonus"]) | (payments["bonus"] < 0)
        ),
        "the from_ columns do not add up to bonus. If you change one, change the other too.": (
            itemised != payments["bonus"][itemised.index]
        ),
        "amount is less than reward, which the recruitment site pays in any case.": (
            payments["amount"] < payments["reward"]
        ),
        "someone who did not come has an amount. Correct the attendance or the amount.": (
            payments["attendance"].str.fullmatch(_UNPAID) & (payments["amount"] > 0)
        ),
        "a spreadsheet has rounded this ID to a number. Download the export again.": (
            payments["id"].str.fullmatch(r"\d([.,]\d+)?[eE]\+\d+")
        ),
    }
    for cause, found in faults.items():
        if found.any():
            refuse(cells, found.idxmax(), cause)


def _once_each(payments: pd.DataFrame) -> pd.DataFrame:
    """Downloads may overlap. A person is known by their seat, their ID, or else their position."""
    seat, label = payments["participant"], payments["id"].str.lower()
    turn = payments.groupby(["file", "session", seat, label]).cumcount().astype(str)
    who = ("seat " + seat).where(seat != "", ("id " + label).where(label != "", turn))
    person = payments["session"] + "\n" + who
    figures = payments.drop(columns=[*_sources(payments), "has_link"]).assign(
        id=label, person=person
    )
    first = ~figures.duplicated()
    people = person[first]
    for twice in people[people.duplicated()][:1]:
        places = [f"{file}, row {row}" for file, row in people.index[people == twice]]
        raise InputError(
            f"{places[1]}: this person is listed above with other figures ({places[0]}). "
            "Keep one row, or only a session's latest download."
        )
    return payments[first]


def _cautions(payments: pd.DataFrame) -> list[str]:
    cautions = []
    if playing := int((payments["attendance"] == "in progress").sum()):
        who = "1 person" if playing == 1 else f"{playing} people"
        cautions.append(f"{who} had not finished, so their pay may still grow.")
    # A desk's label is used in every session, but a recruitment ID should be paid only once.
    ids = payments["id"][payments["amount"] > 0].str.lower()
    if recurring := ", ".join(ids[ids.duplicated() & is_prolific_id(ids)].unique()):
        cautions.append(f"Paid more than once, for different seats or sessions: {recurring}.")
    if payments["session"].nunique() > 1:
        cautions.append("These are several sessions. Pay only those not yet paid.")
    return cautions
