"""The cash sheet with its receipts, and Prolific's bulk-bonus lines."""

import re

import pandas as pd

from coordlab.output.files import as_text
from coordlab.output.page import Page

# An ID with anything else could break out of its line, and is no Prolific ID.
_PLAIN_ID = r"[A-Za-z0-9][\w.@-]*"


def sheets(payments: pd.DataFrame, notices: list[str]) -> dict[str, str]:
    """Each file's name and content."""
    files = {
        "cash_sheet.html": _cash_sheet(payments, notices).html(),
        # The byte-order mark tells Excel that this is UTF-8.
        "cash_sheet.csv": "\ufeff" + payments.map(as_text).to_csv(index=False),
        "receipts.html": _receipts(payments).html(),
    }
    sessions = payments.groupby("session", sort=False)
    for number, (session, people) in enumerate(sessions, 1):
        suffix = f"_{number}_" + re.sub(r"\W", "", str(session))[:40] if len(sessions) > 1 else ""
        files[f"prolific_bonus{suffix}.csv"] = bonus_lines(people)
    return files


def bonus_lines(people: pd.DataFrame) -> str:
    """Without the fee, which Prolific pays as the study's reward."""
    owed = people[people["id"].str.fullmatch(_PLAIN_ID) & (people["bonus"] > 0)]
    return "".join(
        f"{name},{bonus}\n" for name, bonus in zip(owed["id"], owed["bonus"], strict=True)
    )


def _cash_sheet(payments: pd.DataFrame, notices: list[str]) -> Page:
    page = Page("Cash sheet")
    for notice in notices:
        page.notice(notice)
    for session, people in payments.groupby("session", sort=False):
        page.heading(f"Session {session}")
        shown = people.drop(columns=["session", "currency"]).assign(paid="☐")
        shown["points"] = shown["points"].map("{:,.10g}".format)
        total = f"{people['amount'].sum()} {people['currency'].iloc[0]}".strip()
        page.table(
            shown.rename(columns=str.capitalize).rename(columns={"Id": "ID"}), f"Total: {total}"
        )
        unlisted = people[~people["id"].str.fullmatch(_PLAIN_ID) & (people["bonus"] > 0)]
        if 0 < len(unlisted) < (people["bonus"] > 0).sum():
            numbers = ", ".join(unlisted["participant"])
            page.notice(f"Without a usable ID, and so not in the Prolific lines: {numbers}.")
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
        who = f"Session {person.session}, participant {person.participant} {person.id}"
        page.table(pd.DataFrame([slip]), f"✂ {who}")
    return page
