"""Reads a payments export, and refuses one that could pay somebody wrongly."""

from decimal import Decimal
from pathlib import Path

import pandas as pd

from coordlab.errors import InputError
from coordlab.money import CENT
from coordlab.reading import numbers, read_table
from coordlab.reading.cells import refuse

MAX_PEOPLE = 100_000

_REQUIRED = ("id", "attendance", "points", "amount")
_OPTIONAL = {"session": "1", "participant": "", "fee": "0", "bonus": "", "currency": "", "demo": ""}
_UNPAID = "no[-_ ]?show|agent"


def read_payments(path: Path) -> tuple[pd.DataFrame, list[str]]:
    """A row for each person, with money as decimals, and what the payer should know."""
    cells = read_table(path, _REQUIRED, _OPTIONAL)
    if not 0 < len(cells) <= MAX_PEOPLE:
        raise InputError(f"{path} should list 1 to {MAX_PEOPLE:,} people, and has {len(cells):,}.")
    notices = [] if "fee" in cells else ["There is no fee column, so all of an amount is bonus."]
    cells = cells.assign(**{name: blank for name, blank in _OPTIONAL.items() if name not in cells})
    cells = _without_totals(cells)
    payments = pd.DataFrame(
        {
            "session": cells["session"],
            "participant": cells["participant"].str.replace(r"[.,]0$", "", regex=True),
            "id": cells["id"].str.removeprefix("'"),
            "attendance": cells["attendance"].str.lower(),
            "points": numbers(cells, "points"),
            "fee": _money(cells, "fee"),
            "amount": _money(cells, "amount"),
            "currency": cells["currency"].str.upper(),
        }
    )
    payments.insert(5, "bonus", payments["amount"] - payments["fee"])
    _check(cells, payments)
    demo = cells["demo"].str.lower().isin(["1", "1.0", "true"])
    if demo.any():
        what = "All of this is demo data" if demo.all() else "Demo sessions are left out"
        notices.append(f"{what}: {', '.join(payments['session'][demo].unique())}.")
    named = (payments["id"] != "") | (payments["participant"] != "")
    payments = payments[(~demo | bool(demo.all())) & ~(payments.duplicated() & named)]
    _check_once_each(cells, payments)
    return payments, notices + _cautions(payments)


def _without_totals(cells: pd.DataFrame) -> pd.DataFrame:
    """People add a row of sums in their spreadsheet, and it must not be paid."""
    nobody = cells["attendance"] == ""
    amounts = _money(cells, "amount")
    for row in cells.index[nobody & (amounts != amounts[~nobody].sum())][:1]:
        refuse(cells, row, "attendance is blank. Fill it in, or remove the row.")
    return cells[~nobody]


def _money(cells: pd.DataFrame, column: str) -> pd.Series:
    values = numbers(cells, column)
    for row in values.index[(values < 0) | ((values - values.round(2)).abs() > 1e-9)][:1]:
        refuse(cells, row, f"{column} is {cells.at[row, column]!s}, which is not a sum to pay.")
    return values.map(lambda value: Decimal(f"{value:.2f}").quantize(CENT))


def _check(cells: pd.DataFrame, payments: pd.DataFrame) -> None:
    stated = _money(cells, "bonus") if (cells["bonus"] != "").any() else payments["bonus"]
    faults = {
        "amount is not bonus plus fee. If you change one, change the other too.": (
            (stated != payments["bonus"]) | (payments["bonus"] < 0)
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


def _check_once_each(cells: pd.DataFrame, payments: pd.DataFrame) -> None:
    who = payments["participant"].where(payments["participant"] != "", payments["id"])
    twice = payments.assign(who=who).duplicated(["session", "who"]) & (who != "")
    if twice.any():
        refuse(
            cells, twice.idxmax(), "this person is listed above with other figures. Keep one row."
        )


def _cautions(payments: pd.DataFrame) -> list[str]:
    cautions = []
    if playing := int((payments["attendance"] == "in progress").sum()):
        cautions.append(f"{playing} people had not finished, so their amounts may still grow.")
    if payments["session"].nunique() > 1:
        cautions.append("The export holds several sessions. Pay only those not yet paid.")
    return cautions
