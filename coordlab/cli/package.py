from pathlib import Path

from coordlab.cli.options import Force, Several
from coordlab.cli.table_options import NO_OPTIONS, TableOptions
from coordlab.errors import InputError
from coordlab.loading.designs import parse_settings


def package(
    *files: Path,
    out: Path,
    preregistration: Path | None = None,
    checked: Several = None,
    outcome: Several = None,
    window: int | None = None,
    block: int | None = None,
    force: Force = False,
    table: TableOptions = NO_OPTIONS,
) -> None:
    """Write a replication package: anonymous data, materials, code and results. It needs --design.

    Parameters
    ----------
    files
        The files that you gave to report.
    out
        The folder to write to.
    preregistration
        The file that you registered, which is copied as it is.
    checked
        A covariate whose answers you have read, and want to publish as they are.
    outcome
        As in report.
    window
        As in report.
    block
        As in report.
    """
    if table.design is None:
        raise InputError("A package needs the study's design. Add --design FILE.")
    reading = table.read(list(files))

    from coordlab.package import write_package

    path, summary = write_package(
        reading,
        table.design,
        out,
        settings=parse_settings(table.set or []),
        preregistration=preregistration,
        checked=checked or (),
        force=force,
        outcome=outcome,
        window=window,
        block=block,
    )
    print(*summary, f"Wrote {path}", sep="\n")
