"""Splits decisions into the parts that may be pooled, names them, and says which compare."""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from agents.games import BATTLE, payoff_range
from coordlab.analysis.measures import Measure, measures_for, of_groups
from coordlab.analysis.rounds import Mask, Rounds, measured_blocks
from coordlab.analysis.samples import designs_in
from coordlab.analysis.units import unit_of_rows
from coordlab.design import Block, Design
from coordlab.errors import InputError
from coordlab.inputs.spelling import spell
from coordlab.loading.designs import game_name
from coordlab.play.columns import HUMAN

MAX_PARTS = 30
_LONGEST_NAME = 60  # of those that are made from settings
_OTHER_SCALE = 10  # payoffs that span this many times more are in another unit


@dataclass(eq=False)
class Part:
    """The sessions of one treatment and one design, with people or of agents alone."""

    treatment: str  # empty if the data name none
    has_people: bool
    block: int | None  # the one that the user asked for
    tables: list[tuple[Design, pd.DataFrame]] = field(default_factory=list)  # by size and costs
    label: str = ""  # its treatment, or what sets its design apart
    name: str = ""  # the label, and whether agents played alone; no two parts share one
    folder: str = ""  # for its files, with the slash

    @property
    def design(self) -> Design:
        return self.tables[0][0]

    @property
    def measured(self) -> Block:
        return measured_blocks(self.design, self.block)[0]

    @cached_property
    def measures(self) -> dict[str, Measure]:
        return measures_for(self.design, self.block)

    @cached_property
    def decisions(self) -> pd.DataFrame:
        """Those of the blocks that are measured."""
        return pd.concat(
            rows[rows["block"].isin([each.number for each in measured_blocks(design, self.block)])]
            for design, rows in self.tables
        ).reset_index(drop=True)

    @cached_property
    def rounds(self) -> list[Rounds]:
        """Of the blocks that are measured. It is empty if play never got there."""
        return self.rounds_in(self.block)

    @cached_property
    def costs(self) -> list[float]:
        return sorted({cost for rounds in self.rounds for cost in np.unique(rounds.cost).tolist()})

    def rounds_in(self, block: int | None) -> list[Rounds]:
        """Where people played, sessions of agents alone have no outcome."""
        found = (
            Rounds(rows, design, block)
            for design, rows in self.tables
            if (block or 0) <= len(design.each_block)
            and (not self.has_people or (rows["source"] == HUMAN).any())
        )
        return [rounds for rounds in found if len(rounds)]

    def outcome(self, measure: Measure, designs: list[Rounds]) -> pd.DataFrame:
        """A row for each group, as `analysis.treatments` takes it."""
        tables = []
        for rounds in designs:
            groups = of_groups(rounds, measure)
            unit = rounds.cells("unit", groups["entry"].to_numpy())
            tables.append(groups.assign(treatment=self.name, unit=unit))
        return pd.concat(tables, ignore_index=True)


def split(decisions: pd.DataFrame, block: int | None) -> list[Part]:
    """The parts with people come first."""
    decisions = decisions.assign(unit=unit_of_rows(decisions))
    found: dict[Any, Part] = {}
    for treatment, design, rows, has_people in _kinds(decisions):
        measured_blocks(design, block)  # refuses a block that the design lacks
        key = treatment, repr(pooling_key(design)), has_people
        part = found.setdefault(key, Part(treatment, has_people, block))
        part.tables.append((design, decisions[rows]))
        if len(found) > MAX_PARTS:
            raise InputError(
                f"A report holds {MAX_PARTS} treatments and designs, and these data have more. "
                "Give fewer files, or check which column is the treatment."
            )
    parts = sorted(found.values(), key=lambda part: not part.has_people)
    _name(parts)
    _give_folders(parts)
    return parts


def pooling_key(design: Design) -> dict[str, Any]:
    """Sessions may differ in size, in length and in their costs, and still be one experiment."""
    free = {"participants", "matching_group", "costs"}
    if isinstance(design.blocks, int):
        free.add("blocks")
    key = {name: getattr(design, name) for name in ("game", "continuous", *design.game_keys)}
    if design.rules.feedback == design.with_changes({"feedback": "all"}).rules.feedback:
        key["feedback"] = "all"  # a pair's settings may differ and show the same
    return {name: value for name, value in key.items() if name not in free}


def comparable(parts: list[Part]) -> list[list[Part]]:
    """Sets of parts on one scale. Treatments of one game are, unless their names recur."""
    named = Counter(part.treatment for part in parts if part.treatment)

    def alike(one: Part, other: Part) -> bool:
        first, second = one.measured.game, other.measured.game
        if one.design.game != other.design.game:
            return False
        if named[one.treatment] == named[other.treatment] == 1:
            return True
        low, high = sorted(np.ptp(payoff_range(game)) for game in (first, second))
        same_actions = (first.lowest, first.highest) == (second.lowest, second.highest)
        return same_actions and high <= _OTHER_SCALE * low

    return _gathered(parts, alike)


def slug(name: str, taken: set[str]) -> str:
    """A name that any file system takes, and that is not among `taken`, to which it is added."""
    stem = re.sub(r"[^a-z0-9]+", "_", name.lower())[:40].strip("_") or "treatment"
    if re.fullmatch(r"con|prn|aux|nul|(com|lpt)\d", stem):  # devices on Windows
        stem += "_"
    return _unused(stem, "_", taken)


def _kinds(decisions: pd.DataFrame) -> Iterator[tuple[str, Design, Mask, bool]]:
    """Sessions of agents alone stand apart, except where the kinds of pair already do that."""
    human = decisions["source"] == HUMAN
    with_people = human.groupby(decisions["session"]).transform("any").to_numpy(bool)
    treatments = decisions.get("treatment", pd.Series("", decisions.index))
    kinds = [(design, own, treatments.iloc[own.argmax()]) for design, own in designs_in(decisions)]
    if isinstance(treatments.dtype, pd.CategoricalDtype):
        kinds.sort(key=lambda kind: treatments.cat.codes.iloc[kind[1].argmax()])
    for design, own, treatment in kinds:
        name = "" if pd.isna(treatment) else str(treatment)
        if design.form == BATTLE and with_people[own].any():
            yield name, design, own, True
            continue
        for has_people in (True, False):
            if (rows := own & (with_people == has_people)).any():
                yield name, design, rows, has_people


def _name(parts: list[Part]) -> None:
    for part in parts:
        part.label = part.treatment or game_name(part.design)
    for namesakes in _gathered(parts, lambda one, other: one.label == other.label):
        keys = [pooling_key(part.design) for part in namesakes]
        for part, own in zip(namesakes, keys, strict=True):
            differing = [key for key in own if any(each.get(key) != own[key] for each in keys)]
            settings = ", ".join(f"{key}={spell(own[key])}" for key in differing)
            if len(settings) > _LONGEST_NAME:
                settings = settings[: _LONGEST_NAME - 1] + "…"
            if settings:
                part.label = f"{part.treatment} ({settings})" if part.treatment else settings
    taken: set[str] = set()
    for part in parts:
        alone = " (agents only)" if parts[0].has_people and not part.has_people else ""
        part.name = _unused(part.label + alone, " #", taken)


def _give_folders(parts: list[Part]) -> None:
    """A part's files lie beside the page if no other could be taken for it."""
    taken: set[str] = set()
    for rivals in _gathered(parts, lambda one, other: one.design.form == other.design.form):
        main = [part for part in rivals if part.has_people == rivals[0].has_people]
        for part in rivals:
            part.folder = "" if main == [part] else slug(part.name, taken) + "/"


def _gathered(parts: Iterable[Part], alike: Callable[[Part, Part], bool]) -> list[list[Part]]:
    sets: list[list[Part]] = []
    for part in parts:
        if home := next((each for each in sets if alike(each[0], part)), None):
            home.append(part)
        else:
            sets.append([part])
    return sets


def _unused(name: str, separator: str, taken: set[str]) -> str:
    numbered = (f"{name}{separator}{number}" for number in range(2, len(taken) + 3))
    free = next(each for each in (name, *numbered) if each not in taken)
    taken.add(free)
    return free
