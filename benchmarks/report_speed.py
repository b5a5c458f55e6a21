"""The time and memory of `coordlab report`, from the command's start to its last file.

    python benchmarks/report_speed.py [ROWS]

Each case runs at 1,500 rows, which shows the fixed cost of starting and drawing, then at a tenth
of ROWS and at ROWS (a million by default). Growth is the ratio of the last two.
"""

import os
import subprocess
import sys
import tempfile
from pathlib import Path

import coordlab

CASES = (
    ("min_effort", "csv"),
    ("min_effort", "parquet"),
    ("min_effort_continuous", "csv"),
    ("battle_of_sexes", "csv"),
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


def main(rows: int) -> None:
    sizes = (1500, rows // 10, rows)
    print("| Design | File |", *(f"{size:,} rows |" for size in sizes), "Growth | Peak memory |")
    for preset, kind in CASES:
        (fixed, _), (tenth, _), (whole, memory) = (measure(preset, kind, size) for size in sizes)
        print(
            f"| `{preset}` | {kind} | {fixed:.1f} s | {tenth:.1f} s | {whole:.1f} s | "
            f"{whole / tenth:.1f} | {memory:.1f} GB |",
            flush=True,
        )


if __name__ == "__main__":
    main(int(sys.argv[1]) if len(sys.argv) > 1 else 1_000_000)
