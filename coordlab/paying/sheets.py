"""The cash sheet and its receipts."""

import pandas as pd

from coordlab.output.files import as_text
from coordlab.output.page import Page


def sheets(payments: pd.DataFrame, notices: list[str]) -> dict[str, str]:
    """Each file's name and content."""
    payments = payments.drop(columns="has_link")
    return {
        "cash_sheet.html": _cash_sheet(payments, notices).html(),
        # The byte-order mark tells Excel that this is UTF-8.
        "cash_sheet.csv": "\ufeff" + payments.map(as_text).to_csv(index=False),
        "receipts.html": _receipts(payments).html(),
    }


def _cash_sheet(payments: pd.DataFrame, notices: list[str]) -> Page:
    page = Page("Cash sheet")
    for notice in notices:
        page.notice(notice)
    for session, people in payments.groupby("session", sort=False):
        page.heading(f"Session {session}")
        shown = people.drop(columns=["session", "currency", "reward"]).dropna(axis=1, how="all")
        shown = shown.assign(paid="☐")
        shown["points"] = shown["points"].map("{:,.10g}".format)
        total = f"{people['amount'].sum()} {people['currency'].iloc[0]}".strip()
        headings = {name: name.replace("_", " ").capitalize() for name in shown.columns}
        page.table(shown.rename(columns=headings | {"id": "ID"}), f"Total: {total}")
    return page


def _receipts(payments: pd.DataFrame) -> Page:
    """A slip for each person, so that nobody signs beside another's amount."""
    page = Page("Receipts")
    for person in payments[payments["amount"] > 0].itertuples():
        slip = {
            "Received for taking part": f"{person.amount} {person.currency}",
            "Name": "_" * 24,
            "Date": "_" * 12,
            "Signature": "_" * 24,
        }
        seat = f"participant {person.participant!s}" if person.participant else "no seat"
        who = f"Session {person.session}, {seat} {person.id}"
        page.table(pd.DataFrame([slip]), f"✂ {who}")
    return page
