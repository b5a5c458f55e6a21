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
    """Without the reward, which Prolific pays on the completion code."""
    owed = people[people["id"].str.fullmatch(_PLAIN_ID) & (people["amount"] > people["reward"])]
    return "".join(owed["id"] + "," + (owed["amount"] - owed["reward"]).astype(str) + "\n")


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
        owed = people[people["amount"] > people["reward"]]
        unlisted = owed[~owed["id"].str.fullmatch(_PLAIN_ID)]
        if 0 < len(unlisted) < len(owed):
            numbers = ", ".join(unlisted["participant"].replace("", "someone with no seat"))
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
        seat = f"participant {person.participant!s}" if person.participant else "no seat"
        who = f"Session {person.session}, {seat} {person.id}"
        page.table(pd.DataFrame([slip]), f"✂ {who}")
    return page
