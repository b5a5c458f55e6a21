import sys
from pathlib import Path

from coordlab.cli.options import Force


def pay(file: Path, /, *, out: Path, force: Force = False) -> None:
    """Turn a payments export into a cash sheet with receipts, and Prolific's bulk-bonus lines.

    Parameters
    ----------
    file
        The payments export, as downloaded or saved again by a spreadsheet.
    out
        The folder to write to.
    """
    from coordlab.output.files import Outputs
    from coordlab.paying.payments import read_payments
    from coordlab.paying.sheets import sheets

    payments, notices = read_payments(file)
    written = sheets(payments, notices)
    Outputs("pay", out, inputs=[file], force=force).write(written)
    for notice in notices:
        print(notice, file=sys.stderr)
    for session, people in payments.groupby("session", sort=False):
        paid = int((people["amount"] > 0).sum())
        print(f"Session {session}: {people['amount'].sum()} to {paid} people.")
    print("Wrote", ", ".join(str(out / name) for name in written))
