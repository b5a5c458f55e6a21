"""A benchmark of speed calls `refuse_if_busy` first, since other work distorts even CPU time."""

import os
import sys

import psutil

MOST_BUSY_CORES = 0.25


def refuse_if_busy() -> None:
    busy = sum(psutil.cpu_percent(interval=2, percpu=True)) / 100
    if busy <= MOST_BUSY_CORES:
        return
    said = f"Other work is using {busy:.1f} of this machine's {os.cpu_count()} cores."
    if not os.environ.get("BENCHMARK_ANYWAY"):
        sys.exit(
            f"{said} Stop it, or set BENCHMARK_ANYWAY=1 for figures that are not to be quoted."
        )
    print(f"{said} Do not quote these figures.", flush=True)
