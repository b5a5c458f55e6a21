"""The cash sheet with its receipts, and Prolific's bulk-bonus lines."""

import re
from pathlib import Path

import pandas as pd

from coordlab.output.files import as_text, make_folder, replacing
from coordlab.output.page import Page

# An ID with anything else could break out of its line, and is no Prolific ID.
_PLAIN_ID = r"[A-Za-z0-9][\w.@-]*"


def write_sheets(payments: pd.DataFrame, notices: list[str], folder: Path) -> list[Path]:
    names = ("cash_sheet.html", "cash_sheet.csv", "receipts.html")
    written = [make_folder(folder) / name for name in names]
    _receipts(payments).write(written[2])
    _cash_sheet(payments, notices).write(written[0])
    with replacing(written[1]) as scratch:
        payments.map(as_text).to_csv(scratch, index=False, encoding="utf-8-sig")
    # An earlier run's lines must not be paid again.
    for stale in folder.glob("prolific_bonus*.csv"):
        stale.unlink()
    sessions = payments.groupby("session", sort=False)
    for number, (session, people) in enumerate(sessions, 1):
        suffix = f"_{number}_" + re.sub(r"\W", "", str(session))[:40] if len(sessions) > 1 else ""
        written.append(folder / f"prolific_bonus{suffix}.csv")
        with replacing(written[-1]) as scratch:
            scratch.write_text(bonus_lines(people), "utf-8")
    return written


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
