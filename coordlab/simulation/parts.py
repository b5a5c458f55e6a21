"""The earlier name of `batches`, until the sweeps and fits have switched."""

from coordlab.simulation.batches import (  # noqa: F401
    MOST_ROWS,
    MOST_ROWS_TO_WRITE,
    PIECES_FOR_A_FILE,
    on_threads,
    split,
    worker_count,
)
