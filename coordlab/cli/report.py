from pathlib import Path

from coordlab.cli.options import Force, Several
from coordlab.cli.table_options import NO_OPTIONS, TableOptions


def report(
    *files: Path,
    out: Path,
    outcome: Several = None,
    window: int | None = None,
    block: int | None = None,
    force: Force = False,
    table: TableOptions = NO_OPTIONS,
) -> None:
    """Compare treatments and costs in report.html, with each table and figure as a file.

    Parameters
    ----------
    files
        Decisions tables (CSV, Parquet or xlsx), or oTree's per-app or wide exports. A survey
        export among them supplies the covariates of the design's analysis plan, and a flow export
        adds the table of attrition.
    out
        The folder to write to.
    outcome
        The primary outcome; by default that of the design's analysis plan, or the game's first.
        Repeat it for more rows in the main table.
    window
        How many of a block's last rounds the outcomes cover.
    block
        The block of the main table. By default the plan's. Without one, all paid blocks if they
        repeat one game, and otherwise the last paid block.
    """
    reading = table.read(list(files))

    from coordlab.report import write_report

    path, summary = write_report(
        reading, out, outcome=outcome, window=window, block=block, force=force
    )
    print(*summary, f"Wrote {path}", sep="\n")
