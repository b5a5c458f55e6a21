"""The time and memory of `coordlab report`, from the command's start to its last file.

    python benchmarks/report_speed.py

The smallest table shows the fixed cost of starting and drawing. The largest needs 10 GB of memory.
"""

import os
import subprocess
import sys
import tempfile
from pathlib import Path

from quiet import refuse_if_busy

import coordlab

CASES = (
    *(("min_effort", "csv", rows) for rows in (1500, 100_000, 1_000_000, 10_000_000)),
    ("min_effort", "parquet", 1_000_000),
    ("min_effort_continuous", "csv", 1_000_000),
    ("battle_of_sexes", "csv", 1_000_000),
    *(("examples/manager.toml", "csv", rows) for rows in (1500, 1_000_000)),
    ("examples/global_game.toml", "csv", 1_000_000),
)


def coordlab_command(*arguments: object) -> tuple[float, float]:
    """Its CPU seconds and its peak gigabytes."""
    command = [sys.executable, "-m", "coordlab", *map(str, arguments)]
    process = subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit(f"Failed: {' '.join(command)}")
    return usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1e6


def measure(preset: str, kind: str, rows: int) -> tuple[float, float]:
    design = coordlab.load_design(preset)
    runs = -(-rows // (design.periods * design.participants))
    with tempfile.TemporaryDirectory() as folder:
        file = Path(folder, f"decisions.{kind}")
        coordlab_command(
            "simulate", preset, "--agent", "random", "--runs", runs, "--seed", 1, "--out", file
        )
        return coordlab_command("report", file, "--out", Path(folder, "report"))


if __name__ == "__main__":
    refuse_if_busy()
    print("| Design | File | Rows | CPU time | Peak memory |")
    for preset, kind, rows in CASES:
        seconds, memory = measure(preset, kind, rows)
        print(f"| `{preset}` | {kind} | {rows:,} | {seconds:.1f} s | {memory:.1f} GB |", flush=True)
