"""The unit of a sweep's work: some runs of one cell."""

from collections.abc import Sequence
from dataclasses import replace
from importlib.metadata import version
from typing import NamedTuple

import numpy as np
import pandas as pd

from agents.fingerprints import fingerprint
from agents.sessions import fingerprint_of
from coordlab.simulation.parts import MOST_ROWS, MOST_ROWS_TO_WRITE, PIECES_FOR_A_FILE, split
from coordlab.simulation.runs import Simulation
from coordlab.simulation.seating import seat_runs
from coordlab.sweeps.grid import Cell
from coordlab.sweeps.measures import measure


class Job(NamedTuple):
    number: int
    cell: int  # from 0
    simulation: Simulation
    runs: range
    keep_decisions: bool


class JobResult(NamedTuple):
    measures: pd.DataFrame  # a row for each run
    decisions: pd.DataFrame | None


def jobs_of(cells: Sequence[Cell], runs: int, keep_decisions: bool) -> list[Job]:
    pieces = -(-PIECES_FOR_A_FILE // len(cells))
    most_rows = MOST_ROWS_TO_WRITE if keep_decisions else MOST_ROWS
    cut = (
        (index, cell.simulation, part)
        for index, cell in enumerate(cells)
        for part in split(cell.simulation, runs, pieces, most_rows)
    )
    return [Job(number, *job, keep_decisions) for number, job in enumerate(cut)]


def work(job: Job) -> JobResult:
    simulation = replace(job.simulation)  # so that what it caches is freed with the job
    decisions = simulation.decisions(np.arange(job.runs.start, job.runs.stop))
    measures = pd.DataFrame(measure(simulation, decisions))
    return JobResult(measures, decisions if job.keep_decisions else None)


def code_behind(simulation: Simulation) -> str:
    """A fingerprint of the built-in code that decides a simulation's results."""
    # Nothing here may lead to the compiler, whose caches differ from one process to the next.
    return fingerprint(
        fingerprint_of(simulation.learners), seat_runs, measure, jobs_of, version("coordlab")
    )
