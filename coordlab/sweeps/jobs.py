"""A job: the runs of one cell that are simulated and measured in one batch."""

from collections.abc import Sequence
from dataclasses import replace
from importlib.metadata import version
from typing import NamedTuple

import numpy as np
import pandas as pd

from agents.fingerprints import fingerprint
from agents.sessions import fingerprint_of
from coordlab.analysis.scope import Scope
from coordlab.simulation.batches import MOST_ROWS, MOST_ROWS_TO_WRITE, PIECES_FOR_A_FILE, split
from coordlab.simulation.runs import Simulation
from coordlab.simulation.seating import seat_runs
from coordlab.sweeps.columns import measure_runs
from coordlab.sweeps.grid import Cell


class Job(NamedTuple):
    number: int
    cell: int  # from 0
    simulation: Simulation
    scope: Scope
    runs: range
    window: int | None
    keep_decisions: bool


class JobResult(NamedTuple):
    measures: pd.DataFrame  # a row for each run
    decisions: pd.DataFrame | None


def jobs_of(
    cells: Sequence[Cell], runs: int, window: int | None, keep_decisions: bool
) -> list[Job]:
    pieces = -(-PIECES_FOR_A_FILE // len(cells))
    most_rows = MOST_ROWS_TO_WRITE if keep_decisions else MOST_ROWS
    cut = (
        (index, cell.simulation, cell.scope, batch)
        for index, cell in enumerate(cells)
        for batch in split(cell.simulation, runs, pieces, most_rows)
    )
    return [Job(number, *job, window, keep_decisions) for number, job in enumerate(cut)]


def work(job: Job) -> JobResult:
    simulation = replace(job.simulation)  # a copy, so that its caches are freed with the job
    decisions = simulation.decisions(np.arange(job.runs.start, job.runs.stop))
    measures = measure_runs(simulation, job.scope, job.window, decisions)
    return JobResult(measures, decisions if job.keep_decisions else None)


def code_behind(simulation: Simulation) -> str:
    """A fingerprint of the built-in code that decides a simulation's results."""
    # None of these may refer to the compiler, whose caches differ from one process to the next.
    return fingerprint(
        fingerprint_of(simulation.learners, simulation.games),
        seat_runs,
        measure_runs,
        jobs_of,
        version("coordlab"),
    )
