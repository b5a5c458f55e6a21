import atexit
import gc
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
        The block whose outcomes are reported. By default all, or of a list the last that is paid.
    """
    # Imports and figures make many objects that all stay in use, and collecting them over and
    # over would take a tenth of a small report's time.
    usual = gc.get_threshold()
    gc.set_threshold(1_000_000)
    try:
        reading = table.read(list(files))

        from coordlab.report import write_report

        path, summary = write_report(reading, out, block=block, force=force)
    finally:
        gc.set_threshold(*usual)
    atexit.register(gc.freeze)
    print(*summary, f"Wrote {path}", sep="\n")
