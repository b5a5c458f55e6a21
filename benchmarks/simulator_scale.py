"""How the simulator starts, shares work between two cores, and grows.

    python benchmarks/simulator_scale.py

Most of these are wall-clock times. Compiled code goes to a cache of the benchmark's own.
The exit status is 1 if a figure misses its target.
"""

import hashlib
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path
from typing import NamedTuple

from quiet import refuse_if_busy

import coordlab

TWO_CORES = [
    ("battle_of_sexes", "fictitious", 100_000),
    ("battle_of_sexes", "hmm_em_max", 1500),
    ("min_effort_continuous", "pattern", 2000),
]
missed = []


class Cost(NamedTuple):
    seconds: float
    cpu: float
    megabytes: float


def report(name: str, figure: float, unit: str, least: float = 0, most: float = 0) -> None:
    target = f"at least {least}" if least else f"at most {most}" if most else ""
    if figure < least or 0 < most < figure:
        missed.append(name)
    print(f"{name:52}{figure:8.2f} {unit:6}{target}", flush=True)


def command(folder: Path, words: str) -> Cost:
    variables = os.environ | {"NUMBA_CACHE_DIR": str(folder / "numba")}
    # Python's own bytecode, as an ordinary install has it.
    variables |= {"PYTHONPYCACHEPREFIX": str(folder / "python"), "PYTHONDONTWRITEBYTECODE": ""}
    started = time.perf_counter()
    arguments = [sys.executable, "-m", "coordlab", *words.split()]
    with (log := folder / "log").open("w") as file:
        process = subprocess.Popen(arguments, cwd=folder, env=variables, stdout=file, stderr=file)
        _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit(log.read_text())
    cpu = usage.ru_utime + usage.ru_stime
    return Cost(time.perf_counter() - started, cpu, usage.ru_maxrss / 1024)


def start_up(folder: Path) -> None:
    command(folder, "simulate battle_of_sexes --agent alternate --out a.csv")
    entry = Path(__file__).parents[1] / "examples" / "market_entry.toml"
    for job in (
        "min_effort",
        "min_effort --agent pattern",
        "battle_of_sexes --agent hmm_em_max",
        entry,
    ):
        words = f"simulate {job} --out a.csv"
        first, later = command(folder, words), sorted(command(folder, words) for _ in range(3))[1]
        name = Path(str(job)).stem
        report(f"small simulate, {name}", later.seconds, "s")
        report("    the first time, against later", first.seconds / later.seconds, "times", most=2)
    large = "simulate min_effort --agent fictitious --runs 1000 --out a.parquet"
    report("a large simulate that has to compile", command(folder, large).seconds, "s")
    report("    and later", command(folder, large).seconds, "s")


def growth(folder: Path) -> None:
    for name, words, runs in (
        ("simulate", "simulate min_effort --out a.csv", 1500),
        ("sweep", "sweep min_effort --vary costs=50,900 --per decision --out a.parquet", 750),
    ):
        words += " --agent fictitious --seed 1 --runs"
        idle = min(command(folder, f"{words} 1").cpu for _ in range(2))
        few, many = (command(folder, f"{words} {count}") for count in (runs, 10 * runs))
        slower = (many.cpu - idle) / (few.cpu - idle)
        report(f"{name} to a file, 10 times the runs: CPU time", slower, "times")
        larger = many.megabytes / few.megabytes
        report(f"{name} to a file, 10 times the runs: memory", larger, "times", most=1.15)
        report(f"{name} to a file, 22,500,000 rows: memory", many.megabytes, "MB")


def gain(work: Callable[[int], object]) -> float:
    """How many times faster `work` is with two workers than with one."""
    best = dict.fromkeys((1, 2), float("inf"))
    for workers in (1, 2) * 4:
        started = time.perf_counter()
        work(workers)
        best[workers] = min(best[workers], time.perf_counter() - started)
    return best[1] / best[2]


def hashing(workers: int) -> None:
    """Work that shares perfectly, which shows whether the machine has two cores to give."""
    with ThreadPoolExecutor(workers) as pool:
        list(pool.map(hashlib.blake2b, [bytes(10**7)] * 30))


def simulating(design: str, agent: str, runs: int, workers: int) -> None:
    coordlab.simulate(design, agent, runs=runs, seed=1, workers=workers)


def two_cores() -> None:
    report("two cores against one, the machine's ceiling", gain(hashing), "times")
    for design, agent, runs in TWO_CORES:
        faster = gain(partial(simulating, design, agent, runs))
        report(f"two cores against one, {agent}", faster, "times", least=1.7)


if __name__ == "__main__":
    refuse_if_busy()
    with tempfile.TemporaryDirectory() as scratch:
        start_up(Path(scratch))
        growth(Path(scratch))
    two_cores()
    sys.exit(bool(missed))
