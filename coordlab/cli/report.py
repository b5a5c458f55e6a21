from pathlib import Path

from coordlab.cli.options import Force
from coordlab.cli.table_options import NO_OPTIONS, TableOptions


def report(*files: Path, out: Path, force: Force = False, table: TableOptions = NO_OPTIONS) -> None:
    """Turn sessions' decisions into report.html, with each table and figure as a file.

    Parameters
    ----------
    files
        Decisions tables (CSV, Parquet or xlsx), or oTree's per-app or wide exports.
    out
        The folder to write to.
    """
    reading = table.read(list(files))

    from coordlab.report import write_report

    path, summary = write_report(reading, out, force=force)
    print(*summary, f"Wrote {path}", sep="\n")
