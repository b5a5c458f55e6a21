import sys
from pathlib import Path

from coordlab.cli.options import Force, expanded
from coordlab.errors import InputError


def pay(*files: Path, out: Path, force: Force = False) -> None:
    """Turn payments exports into a cash sheet with receipts, and Prolific's bulk-bonus lines.

    Parameters
    ----------
    files
        Payments exports, as downloaded or saved again by a spreadsheet, or payments-*.csv.
    out
        The folder to write to.
    """
    from coordlab.output.files import Outputs
    from coordlab.paying.payments import read_payments
    from coordlab.paying.prolific import bonus_files
    from coordlab.paying.sheets import sheets

    if not (exports := expanded(files)):
        raise InputError("Name a payments export, as in: coordlab pay payments.csv --out pay")
    payments, notices = read_payments(exports)
    written = sheets(payments, notices) | bonus_files(payments)
    Outputs("pay", out, inputs=exports, force=force).write(written)
    others = [path for path in sorted(out.glob("prolific_bonus*.csv")) if path.name not in written]
    for notice in notices + [
        f"{path} is not from this run, and was left alone." for path in others
    ]:
        print(notice, file=sys.stderr)
    for session, people in payments.groupby("session", sort=False):
        paid = int((people["amount"] > 0).sum())
        who = "1 person" if paid == 1 else f"{paid} people"
        print(f"Session {session}: {people['amount'].sum()} to {who}.")
    print("Wrote", ", ".join(str(out / name) for name in written))
