"""Cuts runs into batches of limited size, and shares the batches out among workers."""

import os
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from typing import TypeVar

from coordlab.simulation.runs import Simulation

Job = TypeVar("Job")
Result = TypeVar("Result")

# Runs that go to a file are cut into this many batches, so the file does not depend on the workers.
PIECES_FOR_A_FILE = 64
MOST_ROWS_TO_WRITE = 25_000  # in one batch, since several wait in memory to be written
_FEWEST_ROWS, MOST_ROWS = 5_000, 250_000
_MOST_MIND_BYTES = 32_000_000


def split(
    simulation: Simulation, runs: int, pieces: int, most_rows: int = MOST_ROWS
) -> Iterator[range]:
    """Cut runs 1 to `runs` into about `pieces` batches, none of them tiny or very large."""
    fewest = 1 if simulation.classes and not simulation.has_models else _FEWEST_ROWS
    rows = min(max(runs * simulation.rows_per_run // pieces, fewest), most_rows)
    size = -(-rows // simulation.rows_per_run)
    size = max(1, min(size, _MOST_MIND_BYTES // (1 + simulation.mind_bytes)))
    return (range(first, min(first + size, runs + 1)) for first in range(1, runs + 1, size))


def worker_count(workers: int | None, simulations: Iterable[Simulation]) -> int:
    if not all(simulation.uses_all_cores for simulation in simulations):
        return 1
    if workers:
        return workers
    # A batch system may allow fewer cores than the machine has.
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def on_threads(
    work: Callable[[Job], Result], jobs: Iterable[Job], workers: int
) -> Iterator[Result]:
    """Yield the results in the order of the jobs. Only a few jobs run ahead, to save memory.

    Threads are enough, because compiled code releases the interpreter's lock, and a researcher's
    class is sent to other processes.
    """
    if workers == 1:
        yield from map(work, jobs)
        return
    pool = ThreadPoolExecutor(workers)
    running: deque[Future[Result]] = deque()
    try:
        for job in jobs:
            running.append(pool.submit(work, job))
            if len(running) > 2 * workers:
                yield running.popleft().result()
        while running:
            yield running.popleft().result()
    finally:
        pool.shutdown(cancel_futures=True)
