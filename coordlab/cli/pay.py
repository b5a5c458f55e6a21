import sys
from pathlib import Path


def pay(file: Path, /, *, out: Path) -> None:
    """Turn a payments export into a cash sheet with receipts, and Prolific's bulk-bonus lines.

    Parameters
    ----------
    file
        The payments export, as downloaded or saved again by a spreadsheet.
    out
        The folder to write to.
    """
    from coordlab.paying.payments import read_payments
    from coordlab.paying.sheets import write_sheets

    payments, notices = read_payments(file)
    written = write_sheets(payments, notices, out)
    for notice in notices:
        print(notice, file=sys.stderr)
    for session, people in payments.groupby("session", sort=False):
        paid = int((people["amount"] > 0).sum())
        print(f"Session {session}: {people['amount'].sum()} to {paid} people.")
    print("Wrote", ", ".join(map(str, written)))
