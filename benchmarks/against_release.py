"""This checkout's time beside the last release's, to catch a change that slows it down.

    python benchmarks/against_release.py [WORD ...]

The simulator is timed in CPU seconds on one core, and whole commands by the wall clock. The two
versions take turns, and the median turn of each counts. Words pick the lines whose names hold
one of them, such as `simulator`, `command`, `report`, `plan` or `otree`. The exit status is 1 if a
ratio misses its target.
"""

import math
import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from itertools import product
from pathlib import Path

from quiet import refuse_if_busy

RELEASE = "17b1c8e"
ROOT = Path(__file__).resolve().parents[1]

# Design, learners, runs, and where the table goes. All must keep 90% of the release's speed.
SIMULATIONS = [
    ("min_effort", "humanlike", 400, "memory"),
    ("min_effort", "fictitious", 400, "memory"),
    ("min_effort", "random", 800, "memory"),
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
SIMULATION_TURNS, SLOWEST_SIMULATOR = 15, 1 / 0.9
SLOWEST_COMMAND = 1.2

# Name, what prepares its input and compiles its learners, the command, the turns, and the largest
# share of the release's time.
_THREE = "coordlab simulate min_effort --runs 3 --seed 1 --out three.csv"
_SMALL = "coordlab simulate min_effort --out small{turn}.csv"
_REPORT = "coordlab report three.csv --out report{turn}"
_PLAN = "coordlab plan min_effort --seed 1 --out plan{turn}"
_BOTS = "otree test min_effort 20"
COMMANDS = [
    ("a small simulate", [_SMALL], _SMALL, 3, SLOWEST_COMMAND),
    ("report on three sessions", [_THREE, _REPORT], _REPORT, 3, SLOWEST_COMMAND),
    ("plan min_effort", [_PLAN], _PLAN, 3, SLOWEST_COMMAND),
    (_BOTS, ["otree test battle_of_sexes"], _BOTS, 1, math.inf),
]

_SIMULATOR = """
import pathlib, sys, time, agents, coordlab
earlier_forms = getattr(agents, "earlier_forms", None)
for line in sys.stdin:
    design, agents, runs, out = line.strip().split(",")
    options = {"runs": int(runs), "seed": 1, "workers": 1}
    if earlier_forms:  # so that both sides play the same learner
        form = earlier_forms.form_for(coordlab.load_design(design).rules)
        agents = agents.replace("humanlike", form)
    started = time.process_time()
    if out == "memory":
        coordlab.simulate(design, agents.split(), **options)
    else:
        coordlab.simulate_to_file(f"table.{out}", design, agents.split(), **options)
    seconds = time.process_time() - started
    pathlib.Path(f"table.{out}").unlink(missing_ok=True)
    print(seconds, flush=True)
"""
_LAUNCHERS = {
    "coordlab": ["-m", "coordlab"],
    "otree": ["-c", "from otree.main import execute_from_command_line as run; run()"],
}


class Version:
    def __init__(self, source: Path, scratch: Path) -> None:
        self.study = scratch / "study"
        # Both keep Python's bytecode, as an ordinary install does.
        self.variables = os.environ | {"PYTHONPATH": str(source), "PYTHONDONTWRITEBYTECODE": ""}
        scratch.mkdir()
        self.command("coordlab new study", scratch)

    def command(self, words: str, folder: Path | None = None) -> float:
        program, *arguments = words.split()
        started = time.perf_counter()
        done = subprocess.run(
            [sys.executable, *_LAUNCHERS[program], *arguments],
            cwd=folder or self.study, env=self.variables, capture_output=True, text=True,
        )  # fmt: skip
        if done.returncode:
            sys.exit(f"{words} failed:\n{done.stdout[-2000:]}{done.stderr[-2000:]}")
        return time.perf_counter() - started

    @contextmanager
    def simulator(self) -> Iterator[subprocess.Popen]:
        one_thread = dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS"), "1")
        with subprocess.Popen(
            [sys.executable, "-c", _SIMULATOR], cwd=self.study, env=self.variables | one_thread,
            stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True,
        ) as process:  # fmt: skip
            yield process


def timed(simulator: subprocess.Popen, work: tuple) -> float:
    print(*work, sep=",", file=simulator.stdin, flush=True)
    return float(simulator.stdout.readline())


def report(name: str, turns: list[list[float]], target: float) -> bool:
    then, now = map(statistics.median, zip(*turns, strict=True))
    print(f"{name:64}{then:8.3f}{now:8.3f}{now / then:7.2f}{target:9.2f}", flush=True)
    return now / then <= target


def wanted(name: str) -> bool:
    return len(sys.argv) == 1 or any(word in name for word in sys.argv[1:])


def compare(versions: list[Version]) -> Iterator[bool]:
    print(f"{'seconds':64}{'release':>8}{'now':>8}{'ratio':>7}{'at most':>9}")
    with ExitStack() as stack:
        simulators = [stack.enter_context(version.simulator()) for version in versions]
        for work in SIMULATIONS:
            if wanted(name := f"simulator: {work[0]}, {work[1]}, to {work[3]}"):
                turns = [
                    [timed(each, work) for each in simulators] for _ in range(SIMULATION_TURNS)
                ]
                yield report(name, turns, SLOWEST_SIMULATOR)
    for name, preparation, words, count, target in COMMANDS:
        if wanted(name := f"command: {name}"):
            for version, line in product(versions, preparation):
                version.command(line.format(turn=0))
            lines = [words.format(turn=turn + 1) for turn in range(count)]
            turns = [[each.command(line) for each in versions] for line in lines]
            yield report(name, turns, target)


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
