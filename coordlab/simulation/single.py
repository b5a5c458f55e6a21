"""Many runs of one design, into memory or a file."""

from pathlib import Path
from typing import Any, BinaryIO

import numpy as np
import pandas as pd

from coordlab.design import Design
from coordlab.output.files import OutputFile
from coordlab.simulation.parts import (
    MOST_ROWS_TO_WRITE,
    PIECES_FOR_A_FILE,
    on_threads,
    split,
    worker_count,
)
from coordlab.simulation.request import Agents, check_counts, check_fits_in_memory, prepare
from coordlab.simulation.runs import Simulation
from coordlab.simulation.table_files import Csv, Parquet, check_file, format_of


def simulate(
    design: str | Path | Design,
    agents: Agents = None,
    *,
    runs: int = 1,
    seed: int | None = None,
    workers: int | None = None,
    inner_state: bool = False,
    **settings: Any,
) -> pd.DataFrame:
    """Play `runs` sessions of a design with agents in every seat, and return the decisions.

    `design` is a preset's name, a design file or a `Design`, and `settings` change it. `agents`
    are dealt to the participants in turn, and treatments to the runs. `inner_state` adds the state
    behind each choice.
    """
    simulation = prepare(design, agents, seed, inner_state, **settings)
    check_counts(runs, workers, simulation.rows_per_run)
    check_fits_in_memory(runs * simulation.rows_per_run, "Try coordlab.simulate_to_file.")
    ends = np.append(0, simulation.rows(np.arange(1, runs + 1)).cumsum())
    columns = simulation.blank_columns(ends[-1])

    def play(part: range) -> None:
        rows = slice(ends[part.start - 1], ends[part.stop - 1])
        own = {name: values[rows] for name, values in columns.items()}
        simulation.play_into(own, np.arange(part.start, part.stop))

    workers = worker_count(workers, [simulation])
    pieces = 8 * workers if workers > 1 else 1  # enough for all to finish at about the same time
    for _ in on_threads(play, split(simulation, runs, pieces), workers):
        pass
    return simulation.as_table(columns)


def simulate_to_file(
    out: str | Path | BinaryIO,
    design: str | Path | Design,
    agents: Agents = None,
    *,
    runs: int = 1,
    seed: int | None = None,
    workers: int | None = None,
    inner_state: bool = False,
    force: bool = False,
    **settings: Any,
) -> None:
    """Like `simulate`, but in constant memory: to a .csv or .parquet file, or a stream as CSV."""
    simulation = prepare(design, agents, seed, inner_state, **settings)
    check_counts(runs, workers, simulation.rows_per_run)
    if isinstance(out, str | Path):
        with OutputFile("simulate", path := check_file(out), force=force).open() as file:
            _write(simulation, runs, workers, format_of(path), file)
    else:
        _write(simulation, runs, workers, Csv(), out)


def _write(
    simulation: Simulation, runs: int, workers: int | None, form: Csv | Parquet, file: BinaryIO
) -> None:
    def encoded(part: range) -> Any:
        columns = simulation.played(np.arange(part.start, part.stop))
        return form.encode(simulation.as_arrow(columns))

    parts = split(simulation, runs, PIECES_FOR_A_FILE, MOST_ROWS_TO_WRITE)
    form.write(on_threads(encoded, parts, worker_count(workers, [simulation])), file)
