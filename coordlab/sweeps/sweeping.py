"""Takes a sweep from the request to its table and plot."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from numbers import Integral
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pandas as pd

from coordlab.design import Design
from coordlab.errors import InputError
from coordlab.loading.designs import load_design
from coordlab.output.files import OutputFile
from coordlab.policies.model_calls import CALLS_FILE, MAX_CALLS
from coordlab.simulation.batches import on_threads, worker_count
from coordlab.simulation.request import Agents, check_counts, check_fits_in_memory, with_models
from coordlab.simulation.table_files import check_file, format_of, whole_file
from coordlab.sweeps.checkpoint import Checkpoint
from coordlab.sweeps.grid import Cell, cross
from coordlab.sweeps.jobs import Job, JobResult, jobs_of, work
from coordlab.sweeps.tables import LEVELS, Tables, joined

if TYPE_CHECKING:
    from ipyparallel import Client

Progress = Callable[[int, int], None]
Runner = Callable[[Iterable[Job]], Iterator[JobResult]]


def sweep(
    design: str | Path | Design,
    agents: Agents = None,
    *,
    vary: Mapping[str, Any],
    runs: int = 100,
    seed: int | None = None,
    per: str = "cell",
    window: int | None = None,
    inner_state: bool = False,
    out: str | Path | None = None,
    plot: str | Path | None = None,
    workers: int | None = None,
    cluster: "str | Path | Client | None" = None,
    progress: Progress | None = None,
    force: bool = False,
    calls: str | Path = CALLS_FILE,
    max_calls: int = MAX_CALLS,
    **settings: Any,
) -> pd.DataFrame:
    """Play `runs` sessions for every combination of the values in `vary`, and return one table.

    `vary` maps settings, learner parameters or "agent" to lists of values. The table has a row
    `per` "cell", "run" or "decision". `window` is the number of late rounds, by default as in the
    report. With `out`, the table is written to that .csv or .parquet file in constant memory, an
    interrupted call resumes, and the table by cell is returned. `plot` names a .png or .pdf file.
    `cluster` is an ipyparallel client, profile or connection file. `progress` is called with the
    number of batches that are done, and the number of all batches.
    """
    if per not in LEVELS:
        raise InputError(f"per = {per!r} is not allowed. Choose from: {', '.join(LEVELS)}.")
    if window is not None and not (isinstance(window, Integral) and window >= 1):
        raise InputError(
            f"window = {window!r} is not allowed. Give a number of rounds, such as 10."
        )
    out = None if out is None else check_file(out)
    plot = None if plot is None else check_file(plot, (".png", ".pdf"))
    settings |= {} if seed is None else {"seed": seed}
    design = load_design(design, **settings)
    cells = cross(design, agents, vary, inner_state)
    keys = list(cells[0].values)
    if both := sorted(settings.keys() & keys):
        raise InputError(f"{both[0]} is both set and varied. Keep one of the two.")
    rows_per_run = sum(cell.simulation.rows_per_run for cell in cells)
    check_counts(runs, workers, rows_per_run)
    if out is None and per != "cell":
        rows = runs * (rows_per_run if per == "decision" else len(cells))
        check_fits_in_memory(rows, 'Try out="results.parquet".')
    table_file = out and OutputFile("sweep", out, force=force)
    plot_file = plot and OutputFile("sweep", plot, force=force)

    with (
        with_models([cell.simulation for cell in cells], runs, calls, max_calls) as ready,
        _runner(cells, workers, cluster) as run,
    ):
        cells = [cell._replace(simulation=own) for cell, own in zip(cells, ready, strict=True)]
        drawn = ready[0].seed
        checkpoint = out and Checkpoint(out, cells, (int(runs), window, per == "decision"), drawn)
        if design.seed is None and "seed" not in keys:
            cells = _seeded(cells, checkpoint.seed if checkpoint else drawn)
        jobs, tables = jobs_of(cells, runs, window, per == "decision"), Tables(cells, window)
        if checkpoint and table_file:
            _finish(checkpoint, jobs, run, progress)
            results = ((job, checkpoint.load(job)) for job in jobs)
            _assemble(checkpoint, tables.rows(results, per), table_file)
            table = tables.summary()
        else:
            table = joined(tables.rows(_done(jobs, len(jobs), run, progress), per))
    if plot and plot_file:
        from coordlab.sweeps.plot import plotted

        block = cells[0].scope.blocks(cells[0].simulation.design)[0]
        with plot_file.open() as file:
            file.write(plotted(tables.summary(), keys, block, plot.suffix[1:].lower()))
    return table


@contextmanager
def _runner(
    cells: Sequence[Cell], workers: int | None, cluster: "str | Path | Client | None"
) -> Iterator[Runner]:
    if cluster is None:
        count = worker_count(workers, (cell.simulation for cell in cells))
        yield partial(on_threads, work, workers=count)
        return
    if any(cell.simulation.has_models for cell in cells):
        raise InputError(
            "A sweep with a language model cannot run on a cluster. Leave out the cluster."
        )
    from coordlab.sweeps.cluster import connected, on_cluster

    with connected(cluster) as client:
        yield partial(on_cluster, client)


def _seeded(cells: Sequence[Cell], seed: int) -> list[Cell]:
    """All cells share the seed, so that their differences are measured with less noise."""
    return [cell._replace(simulation=replace(cell.simulation, seed=seed)) for cell in cells]


def _done(
    jobs: Sequence[Job], total: int, run: Runner, progress: Progress | None
) -> Iterator[tuple[Job, JobResult]]:
    """Run the `jobs` that are still to do, and report progress out of `total`."""
    report = progress or (lambda done, total: None)
    report(total - len(jobs), total)
    for done, pair in enumerate(zip(jobs, run(jobs), strict=True), total - len(jobs) + 1):
        yield pair
        report(done, total)


def _finish(
    checkpoint: Checkpoint, jobs: Sequence[Job], run: Runner, progress: Progress | None
) -> None:
    missing = [job for job in jobs if not checkpoint.has(job)]
    for job, result in _done(missing, len(jobs), run, progress):
        checkpoint.save(job, result)


def _assemble(checkpoint: Checkpoint, rows: Iterable[pd.DataFrame], out: OutputFile) -> None:
    """The file is built in the checkpoint's folder, so a killed process leaves no stray file."""
    file_format, growing = format_of(out.path), checkpoint.folder / out.path.name
    with whole_file(growing) as file:
        file_format.write(map(file_format.encode, rows), file)
    out.write({out.path.name: growing})
    checkpoint.remove()
