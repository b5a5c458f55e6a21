from pathlib import Path

from coordlab.cli.options import Force
from coordlab.cli.table_options import NO_OPTIONS, TableOptions


def report(
    *files: Path,
    out: Path,
    block: int | None = None,
    force: Force = False,
    table: TableOptions = NO_OPTIONS,
) -> None:
    """Compare treatments and costs in report.html, with each table and figure as a file.

    Parameters
    ----------
    files
        Decisions tables (CSV, Parquet or xlsx), or oTree's per-app or wide exports.
    out
        The folder to write to.
    block
        The block of the main table. By default all paid blocks if they repeat one game, and
        otherwise the last paid block.
    """
    reading = table.read(list(files))

    from coordlab.report import write_report

    path, summary = write_report(reading, out, block=block, force=force)
    print(*summary, f"Wrote {path}", sep="\n")
