"""The outcomes of parts that can be compared, and the tests between them."""

from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

import pandas as pd

from coordlab.analysis.measures import Measure, measures_for
from coordlab.analysis.treatments import (
    change_between,
    compare_treatments,
    treatment_means,
    unit_changes,
)
from coordlab.report.parts import Part

CHANGE = "_change"


class Outcome(NamedTuple):
    label: str
    meaning: str
    means: pd.DataFrame  # of `treatment_means`
    tests: pd.DataFrame | None  # of `compare_treatments`, if two treatments have the outcome


class Study:
    """Its columns are its parts or, where a lone part has no treatment but several costs, those."""

    def __init__(self, parts: list[Part]) -> None:
        self.parts, first = parts, parts[0]
        self.by_cost = len(parts) == 1 and not first.treatment and len(first.costs) > 1
        self.columns = [part.name for part in parts]
        if self.by_cost:
            whose = f"{first.name}, " if first.folder else ""
            self.columns = [f"{whose}cost {cost:.12g}" for cost in first.costs]
        self.measures: dict[str, Measure] = {}
        self.outcomes: dict[str, Outcome] = {}
        for part in parts:
            for name, measure in part.measures.items():
                if name not in self.measures:
                    self.measures[name] = measure
                    meaning = measure.meaning(part.design, block=part.block)
                    self._add(name, label(part, name), meaning, self._groups(name))
        self.leading = leading(self.measures)
        self.changes = self._changes()

    def _groups(self, name: str) -> list[pd.DataFrame]:
        having = [part for part in self.parts if name in part.measures and part.rounds]
        return [part.outcome(part.measures[name], part.rounds) for part in having]

    def _add(self, name: str, label: str, meaning: str, tables: list[pd.DataFrame]) -> None:
        if not (tables := [table for table in tables if len(table)]):
            return
        groups = pd.concat(tables, ignore_index=True)
        if self.by_cost:
            costs = pd.Index(self.parts[0].costs).get_indexer(pd.Index(groups["cost"]))
            groups["treatment"] = pd.Categorical.from_codes(costs, pd.Index(self.columns))
        tests = compare_treatments(groups) if len(tables) > 1 else None
        self.outcomes[name] = Outcome(label, meaning, treatment_means(groups), tests)

    def _changes(self) -> pd.DataFrame | None:
        """Within units. The main outcome's change into the measured block is an outcome too."""
        rows, into_measured, main = [], [], next(iter(self.measures))
        for part in self.parts:
            for name, blocks, before, after in _steps(part):
                change = change_between(before, after)
                rows.append(change.assign(outcome=name, block=blocks[0], next_block=blocks[1]))
                if name == main and _is_listed(part) and blocks[1] == part.measured.number:
                    into_measured.append(unit_changes(before, after))
        if main in self.outcomes and not self.by_cost:
            title, meaning = self.outcomes[main].label.lower(), "less that of the paid block before"
            self._add(main + CHANGE, f"Change in {title}", f"{title}, {meaning}", into_measured)
        if not (rows := [row for row in rows if len(row)]):
            return None
        names = ["outcome", "treatment", "block", "next_block", "units", "difference", "p"]
        return pd.concat(rows, ignore_index=True)[names]


def leading(measures: dict[str, Measure]) -> list[str]:
    """The main outcome, and the next that follows another series: the paying statistic first."""
    main, *others = measures
    others.sort(key=lambda name: name != "late_statistic")
    other = [name for name in others if measures[name].series not in (measures[main].series, None)]
    return [main, *other[:1]]


def label(part: Part, name: str) -> str:
    """An outcome's heading, with the design's own word for an action."""
    words = {f"share_{n}": f"Share of {word}" for n, word in enumerate(part.design.labels, 1)}
    return words.get(name, part.measures[name].label)


def _is_listed(part: Part) -> bool:
    return isinstance(part.design.blocks, tuple)


def _steps(part: Part) -> Iterator[tuple[str, tuple[int, int], pd.DataFrame, pd.DataFrame]]:
    """Each outcome from each listed block to the next, or the main from first to last of alike."""
    paid = [block.number for block in part.design.each_block if block.paid]
    if len(paid) < 2:
        return
    numbers = paid if _is_listed(part) else [paid[0], paid[-1]]
    groups: dict[int, dict[str, pd.DataFrame]] = {}
    for number in numbers:
        rounds, measures = part.rounds_in(number), list(measures_for(part.design, number).items())
        wanted = (measures if _is_listed(part) else measures[:1]) if rounds else []
        groups[number] = {name: part.outcome(measure, rounds) for name, measure in wanted}
    for earlier, later in pairwise(numbers):
        for name, before in groups[earlier].items():
            if name in groups[later]:
                yield name, (earlier, later), before, groups[later][name]
