"""Simulates many runs of one design, into memory or into a file."""

from contextlib import nullcontext
from dataclasses import replace
from pathlib import Path
from typing import BinaryIO, cast

import numpy as np
import pandas as pd

from coordlab.design import Design
from coordlab.output.files import OutputFile
from coordlab.policies.model_calls import CALLS_FILE, MAX_CALLS
from coordlab.simulation.batches import (
    MOST_ROWS_TO_WRITE,
    PIECES_FOR_A_FILE,
    on_threads,
    split,
    worker_count,
)
from coordlab.simulation.request import (
    Agents,
    check_counts,
    check_fits_in_memory,
    prepare,
    with_models,
)
from coordlab.simulation.runs import Simulation
from coordlab.simulation.table_files import Csv, Encoded, TableWriter, check_file, format_of


def simulate(
    design: str | Path | Design,
    agents: Agents = None,
    *,
    runs: int = 1,
    seed: int | None = None,
    workers: int | None = None,
    inner_state: bool = False,
    calls: str | Path = CALLS_FILE,
    max_calls: int = MAX_CALLS,
    **settings: object,
) -> pd.DataFrame:
    """Play `runs` sessions of a design with agents in every seat, and return the decisions.

    `design` is a preset's name, a design file or a `Design`, and `settings` change it. `agents`
    are dealt to the participants in turn, and treatments to the runs. If the design has both people
    and `agent_seats`, `agents` play the people, and the design's `agent` plays the other seats.
    `inner_state` adds the state behind each choice. Calls to a language model are kept in the file
    `calls`.
    """
    simulation = prepare(design, agents, seed, inner_state, **settings)
    check_counts(runs, workers, simulation.rows_per_run)
    check_fits_in_memory(runs * simulation.rows_per_run, "Try coordlab.simulate_to_file.")
    simulation = replace(simulation, rows_in_all=runs * simulation.rows_per_run)
    with with_models([simulation], runs, calls, max_calls) as (ready,):
        return _in_memory(ready, runs, workers)


def _in_memory(simulation: Simulation, runs: int, workers: int | None) -> pd.DataFrame:
    ends = np.append(0, simulation.rows(np.arange(1, runs + 1)).cumsum())
    columns = simulation.blank_columns(ends[-1])

    def play(batch: range) -> None:
        rows = slice(ends[batch.start - 1], ends[batch.stop - 1])
        own = {name: values[rows] for name, values in columns.items()}
        simulation.play_into(own, np.arange(batch.start, batch.stop))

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
    calls: str | Path = CALLS_FILE,
    max_calls: int = MAX_CALLS,
    **settings: object,
) -> None:
    """Like `simulate`, but in constant memory: to a .csv or .parquet file, or a stream as CSV."""
    simulation = prepare(design, agents, seed, inner_state, **settings)
    check_counts(runs, workers, simulation.rows_per_run)
    simulation = replace(simulation, rows_in_all=runs * simulation.rows_per_run)
    path = check_file(out) if isinstance(out, str | Path) else None
    with (
        OutputFile("simulate", path, force=force).open() if path else nullcontext(out) as file,
        with_models([simulation], runs, calls, max_calls) as (ready,),
    ):
        _write(ready, runs, workers, format_of(path) if path else Csv(), cast(BinaryIO, file))


def _write(
    simulation: Simulation,
    runs: int,
    workers: int | None,
    writer: TableWriter[Encoded],
    file: BinaryIO,
) -> None:
    def encoded(batch: range) -> Encoded:
        columns = simulation.played(np.arange(batch.start, batch.stop))
        return writer.encode(simulation.as_arrow(columns))

    batches = split(simulation, runs, PIECES_FOR_A_FILE, MOST_ROWS_TO_WRITE)
    writer.write(on_threads(encoded, batches, worker_count(workers, [simulation])), file)
