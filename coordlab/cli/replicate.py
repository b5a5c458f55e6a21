from dataclasses import replace
from functools import partial
from pathlib import Path

from coordlab.cli.options import Force
from coordlab.cli.table_options import NO_OPTIONS, TableOptions
from coordlab.errors import InputError


def replicate(
    *,
    out: Path,
    recorded: Path | None = None,
    seed: int = 1,
    force: Force = False,
    table: TableOptions = NO_OPTIONS,
) -> None:
    """Run every simulation of both papers, and give a verdict on each claim.

    Parameters
    ----------
    out
        The folder for report.html, claims.csv and the tables behind the figures.
    recorded
        People's moves in the battle of the sexes, for the EM learner to play against.
    seed
        The seed of all random draws.
    """
    from rich.console import Console
    from rich.progress import track

    from coordlab.output.files import Outputs
    from coordlab.replication import report, testbed

    if recorded is None and table != NO_OPTIONS:
        raise InputError("--design, --set and --column describe a table. Give it as --recorded.")
    # Other labs mostly call a participant a subject. A table with our own header is unaffected.
    table = replace(table, column=table.column or ["participant=subject"])
    inputs = [recorded] if recorded else []
    outputs = Outputs("replicate", out, report.FILES, inputs=inputs, force=force)
    reading = table.read(inputs) if recorded else None
    replication = testbed.replicate(
        reading.decisions if reading else None,
        seed=seed,
        progress=partial(track, description="Simulating", console=Console(stderr=True)),
    )
    notes = []
    if reading:
        left_out = reading.left_out.query("rows > 0").groupby("reason")["rows"].sum()
        notes = reading.notes + [f"{why} ({rows} rows left out)." for why, rows in left_out.items()]
    report.write(replication, outputs, notes)
    print(*report.tally(replication.claims), f"See {out / 'report.html'}.", sep="\n")
