"""This checkout beside release 0.1.0, in CPU time on one core.

    python benchmarks/against_release.py [WORD ...]

The two take turns, and the best turn of each counts. Words pick the lines whose names hold one of
them. The exit status is 1 if a ratio misses its target.
"""

import os
import resource
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

from quiet import refuse_if_busy

RELEASE = "3f48308"
ROOT = Path(__file__).resolve().parents[1]

# Design, learners, runs, and where the table goes. All must keep 0.9 of the release's speed.
SIMULATIONS = [
    ("min_effort", "humanlike", 400, "memory"),
    ("min_effort", "fictitious", 400, "memory"),
    ("min_effort", "ewa", 300, "memory"),
    ("min_effort", "pattern", 100, "memory"),
    ("min_effort", "evolutionary", 80, "memory"),
    ("min_effort", "humanlike fictitious", 400, "memory"),
    ("min_effort", "humanlike", 100, "csv"),
    ("min_effort", "fictitious", 1100, "csv"),
    ("min_effort", "humanlike", 200, "parquet"),
    ("min_effort_continuous", "pattern", 200, "memory"),
    ("min_effort_continuous", "fictitious", 1000, "memory"),
    ("goeree_holt", "humanlike", 4000, "memory"),
    ("goeree_holt", "ewa", 1000, "memory"),
    ("van_huyck", "humanlike", 4000, "memory"),
    ("battle_of_sexes", "fictitious", 15_000, "memory"),
    ("battle_of_sexes", "humanlike", 10_000, "memory"),
    ("battle_of_sexes", "hmm_em_max", 150, "memory"),
    ("battle_of_sexes", "hmm_bayes_max", 500, "memory"),
    ("battle_of_sexes_continuous", "pattern", 400, "memory"),
    ("battle_of_sexes_continuous", "evolutionary", 400, "memory"),
]
SIMULATION_TURNS, COMMAND_TURNS = 11, 3

# Name, what makes its input, the command, and the least ratio of speeds.
COMMANDS = [
    ("a small simulate", "", "coordlab simulate min_effort --out {turn}.csv", 0.9),
    (
        "report on three sessions",
        "coordlab simulate min_effort --runs 3 --seed 1 --out three.csv",
        "coordlab report three.csv --out report{turn}",
        2,
    ),
    ("plan min_effort", "", "coordlab plan min_effort --seed 1 --out plan{turn}", 2),
    ("otree test min_effort 20", "", "otree test min_effort 20", 1 / 0.6),
]

_SIMULATOR = """
import sys, time, coordlab
for turn, line in enumerate(sys.stdin):
    design, agents, runs, out = line.strip().split(",")
    options = {"runs": int(runs), "seed": 1, "workers": 1}
    started = time.process_time()
    if out == "memory":
        coordlab.simulate(design, agents.split(), **options)
    else:
        coordlab.simulate_to_file(f"table{turn}.{out}", design, agents.split(), **options)
    print(time.process_time() - started, flush=True)
"""
_LAUNCHERS = {
    "coordlab": ["-m", "coordlab"],
    "otree": ["-c", "from otree.main import execute_from_command_line as run; run()"],
}


class Version:
    def __init__(self, source: Path, scratch: Path) -> None:
        self.study, threads = scratch / "study", ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS")
        self.variables = os.environ | {"PYTHONPATH": str(source)} | dict.fromkeys(threads, "1")
        scratch.mkdir()
        self.command("coordlab new study", scratch)

    def command(self, words: str, folder: Path | None = None) -> float:
        program, *arguments = words.split()
        before = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
        done = subprocess.run(
            [sys.executable, *_LAUNCHERS[program], *arguments],
            cwd=folder or self.study, env=self.variables, capture_output=True, text=True,
        )  # fmt: skip
        if done.returncode:
            sys.exit(f"{words} failed:\n{done.stdout[-2000:]}{done.stderr[-2000:]}")
        return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - before

    @contextmanager
    def simulator(self) -> Iterator[subprocess.Popen]:
        with subprocess.Popen(
            [sys.executable, "-c", _SIMULATOR], cwd=self.study, env=self.variables,
            stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True,
        ) as process:  # fmt: skip
            yield process


def timed(simulator: subprocess.Popen, work: tuple) -> float:
    print(*work, sep=",", file=simulator.stdin, flush=True)
    return float(simulator.stdout.readline())


def report(name: str, turns: list[list[float]], target: float) -> bool:
    """The first turn compiles, and is left out."""
    then, now = map(min, zip(*turns[1:], strict=True))
    print(f"{name:58}{then:9.3f}{now:9.3f}{then / now:8.2f}{target:8.2f}", flush=True)
    return then / now >= target


def wanted(name: str) -> bool:
    return len(sys.argv) == 1 or any(word in name for word in sys.argv[1:])


def compare(versions: list[Version]) -> Iterator[bool]:
    print(f"{'CPU seconds':58}{'0.1.0':>9}{'now':>9}{'speed':>8}{'target':>8}")
    with ExitStack() as stack:
        simulators = [stack.enter_context(version.simulator()) for version in versions]
        for work in SIMULATIONS:
            if wanted(name := f"{work[0]}, {work[1]}, to {work[3]}"):
                turns = [
                    [timed(each, work) for each in simulators] for _ in range(SIMULATION_TURNS)
                ]
                yield report(name, turns, 0.9)
    for name, preparation, words, target in COMMANDS:
        if wanted(name):
            for version in versions if preparation else ():
                version.command(preparation)
            lines = [words.format(turn=turn) for turn in range(COMMAND_TURNS)]
            yield report(
                name, [[each.command(line) for each in versions] for line in lines], target
            )


if __name__ == "__main__":
    refuse_if_busy()
    # Kept between runs, so that the release is compiled only once.
    release = ROOT / "build" / RELEASE
    if not release.exists():
        subprocess.run(["git", "clone", "-q", "--no-checkout", ROOT, release], check=True)
        subprocess.run(["git", "-C", release, "checkout", "-q", RELEASE], check=True)
    with tempfile.TemporaryDirectory() as scratch:
        versions = [Version(release, Path(scratch, "then")), Version(ROOT, Path(scratch, "now"))]
        sys.exit(not all(list(compare(versions))))
