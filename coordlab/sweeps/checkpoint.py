"""Keeps a sweep's finished batches beside its file, so that the same request can resume."""

import inspect
import shutil
from collections.abc import Sequence
from pathlib import Path

import pandas as pd

from agents.custom import Custom
from agents.fingerprints import fingerprint
from coordlab.output.files import make_folder
from coordlab.simulation.runs import Simulation
from coordlab.simulation.table_files import whole_file
from coordlab.sweeps.grid import Cell
from coordlab.sweeps.jobs import Job, JobResult, code_behind


class Checkpoint:
    """The folder is named after the request and the code, so it never mixes different sweeps."""

    def __init__(self, out: Path, cells: Sequence[Cell], options: object, drawn_seed: int) -> None:
        simulations = [cell.simulation for cell in cells]
        request = fingerprint(list(map(_request, cells)), _code(simulations), options)
        self.folder = make_folder(out.with_name(f"{out.name}.{request[:10]}.parts"))
        self.seed = self._first_seed(drawn_seed)

    def has(self, job: Job) -> bool:
        return self._path(job, "measures").exists()

    def save(self, job: Job, result: JobResult) -> None:
        # The measures are written last. If they exist, the decisions are complete too.
        for name, table in (("decisions", result.decisions), ("measures", result.measures)):
            if table is not None:
                with whole_file(self._path(job, name)) as file:
                    table.to_parquet(file, index=False)

    def load(self, job: Job) -> JobResult:
        decisions = pd.read_parquet(self._path(job, "decisions")) if job.keep_decisions else None
        return JobResult(pd.read_parquet(self._path(job, "measures")), decisions)

    def remove(self) -> None:
        shutil.rmtree(self.folder)

    def _path(self, job: Job, name: str) -> Path:
        return self.folder / f"{job.number:06}_{name}.parquet"

    def _first_seed(self, drawn: int) -> int:
        """The seed that the first attempt drew, for requests that give none."""
        path = self.folder / "seed.txt"
        if not path.exists():
            with whole_file(path) as file:
                file.write(b"%d" % drawn)
        return int(path.read_text())


def _request(cell: Cell) -> list[object]:
    simulation = cell.simulation
    designs = [design.model_dump_json() for design in (simulation.design, *cell.scope.designs)]
    learners = list(dict.fromkeys(simulation.learners))
    dealing = str([learners.index(learner) for learner in simulation.learners])
    return [designs, repr(learners), dealing, simulation.inner_state]


def _code(simulations: Sequence[Simulation]) -> list[object]:
    by_kinds = {tuple(map(type, simulation.learners)): simulation for simulation in simulations}
    classes = dict.fromkeys(
        base
        for simulation in simulations
        for learner in simulation.learners
        if isinstance(learner, Custom)
        for base in inspect.getmro(learner.cls)[:-1]
    )
    bodies = [dict(vars(cls)) for cls in classes]
    return [[code_behind(simulation) for simulation in by_kinds.values()], bodies]
