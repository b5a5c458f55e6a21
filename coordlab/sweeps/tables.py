"""A sweep's one table: a row for each cell, each run or each decision."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Any

import numpy as np
import pandas as pd

from coordlab.play.columns import MEANINGS
from coordlab.simulation.runs import Simulation
from coordlab.sweeps.columns import Tally, columns_of
from coordlab.sweeps.grid import Cell
from coordlab.sweeps.jobs import Job, JobResult

LEVELS = ("cell", "run", "decision")
_WORDS = ("source", "agent", "design", "treatment", "role")


class Tables:
    """Gives all batches the same columns and types, and adds each to its cell's means."""

    def __init__(self, cells: Sequence[Cell], window: int | None) -> None:
        self._cells = cells
        self._tallies = [Tally() for _ in cells]
        columns = (columns_of(cell.simulation, cell.scope, window) for cell in cells)
        self._measures = list(dict.fromkeys(name for own in columns for name in own))
        self._types = _common_types([cell.simulation for cell in cells])

    def rows(self, batches: Iterable[tuple[Job, JobResult]], per: str) -> Iterator[pd.DataFrame]:
        for job, batch in batches:
            self._tallies[job.cell].add(batch.measures)
            if batch.decisions is not None:
                yield self._labelled(job, self._decisions(batch.decisions))
            elif per == "run":
                yield self._labelled(job, self._runs(job, batch.measures))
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
        return runs.join(measures.reindex(columns=self._measures))

    def _decisions(self, decisions: pd.DataFrame) -> pd.DataFrame:
        """A cell's design may lack a column that another's has."""
        implied: dict[str, Any] = {"paid": 1, "matching_group": 1}
        implied |= {"statistic": decisions.get("minimum")}
        implied |= {"position": decisions["block"], "role": pd.Categorical([""] * len(decisions))}
        filled = decisions.assign(
            **{name: implied[name] for name in implied.keys() - set(decisions)}
        )
        numbers = {name: kind for name, kind in self._types.items() if name not in _WORDS}
        return filled.reindex(columns=list(self._types)).astype(numbers)

    def _labelled(self, job: Job, table: pd.DataFrame) -> pd.DataFrame:
        values = {"cell": job.cell + 1} | self._cells[job.cell].values
        labels = pd.DataFrame({key: [value] for key, value in values.items() if key not in table})
        labels = labels.astype(dict.fromkeys(labels.select_dtypes("str"), "category"))
        return labels.take(np.zeros(len(table), int)).reset_index(drop=True).join(table)


def _common_types(simulations: Sequence[Simulation]) -> dict[str, np.dtype]:
    """The type of every column that any cell has. The usual columns come before inner states."""
    types: dict[str, np.dtype] = {}
    for simulation in simulations:
        for name, column in simulation.blank_columns(0).items():
            types[name] = np.promote_types(types.get(name, column.dtype), column.dtype)
    return {name: types[name] for name in (*MEANINGS, *types) if name in types}


def joined(batches: Iterable[pd.DataFrame]) -> pd.DataFrame:
    """One table. Columns of words stay categorical, which takes much less memory."""
    tables = list(batches)
    for name in tables[0].select_dtypes("category"):
        words = list(dict.fromkeys(word for table in tables for word in table[name].cat.categories))
        for table in tables:
            table[name] = table[name].cat.set_categories(words)
    return pd.concat(tables, ignore_index=True)
