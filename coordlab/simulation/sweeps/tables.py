"""A sweep's one table: a row for each cell, each run or each decision."""

from collections.abc import Iterable, Iterator, Sequence

import numpy as np
import pandas as pd

from coordlab.simulation.sweeps.grid import Cell
from coordlab.simulation.sweeps.jobs import Job, Part
from coordlab.simulation.sweeps.measures import Tally

LEVELS = ("cell", "run", "decision")


class Tables:
    """Gives all parts the same columns and types, and tallies them as they pass."""

    def __init__(self, cells: Sequence[Cell]) -> None:
        self._cells = cells
        self._tallies = [Tally() for _ in cells]
        simulations = [cell.simulation for cell in cells]
        self._states = list(dict.fromkeys(name for one in simulations for name in one.state_names))
        self._continuous = any(simulation.design.continuous for simulation in simulations)

    def rows(self, parts: Iterable[tuple[Job, Part]], per: str) -> Iterator[pd.DataFrame]:
        for job, part in parts:
            self._tallies[job.cell].add(part.measures)
            if part.decisions is not None:
                yield self._labelled(job, self._decisions(part.decisions))
            elif per == "run":
                yield self._labelled(job, self._runs(job, part.measures))
        if per == "cell":
            yield self.summary()

    def summary(self) -> pd.DataFrame:
        rows = [
            {"cell": number} | cell.values | {"seed": cell.simulation.seed} | tally.row()
            for number, (cell, tally) in enumerate(zip(self._cells, self._tallies, strict=True), 1)
        ]
        return pd.DataFrame(rows)

    def _runs(self, job: Job, measures: pd.DataFrame) -> pd.DataFrame:
        runs = pd.DataFrame({"seed": job.simulation.seed, "session": np.array(job.runs)})
        return runs.join(_ending_with(measures, [f"mean_{name}" for name in self._states]))

    def _decisions(self, decisions: pd.DataFrame) -> pd.DataFrame:
        decimals = ["action", "minimum"] if self._continuous else []
        kinds = {name: "float64" for name in decimals if name in decisions}
        return _ending_with(decisions.astype(kinds), self._states)

    def _labelled(self, job: Job, table: pd.DataFrame) -> pd.DataFrame:
        values = {"cell": job.cell + 1} | self._cells[job.cell].values
        labels = pd.DataFrame({key: [value] for key, value in values.items() if key not in table})
        labels = labels.astype(dict.fromkeys(labels.select_dtypes("str"), "category"))
        return labels.take(np.zeros(len(table), int)).reset_index(drop=True).join(table)


def _ending_with(table: pd.DataFrame, names: list[str]) -> pd.DataFrame:
    """The table with these as its last columns, empty where its learners have no such state."""
    return table.reindex(columns=[name for name in table if name not in names] + names)


def joined(parts: Iterable[pd.DataFrame]) -> pd.DataFrame:
    """One table whose words stay categories, which take a fraction of the memory."""
    tables = list(parts)
    for name in tables[0].select_dtypes("category"):
        words = list(dict.fromkeys(word for table in tables for word in table[name].cat.categories))
        for table in tables:
            table[name] = table[name].cat.set_categories(words)
    return pd.concat(tables, ignore_index=True)
