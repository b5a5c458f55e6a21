"""Outcomes block by block, and their changes within units."""

from collections import defaultdict
from collections.abc import Hashable, Iterator
from itertools import pairwise

import pandas as pd

from coordlab.analysis.measures import Measure, measures_of
from coordlab.analysis.rules import block_settings, paid_blocks, repeats_one_game
from coordlab.analysis.scope import scale_note
from coordlab.analysis.treatments import in_both_orders, within_units
from coordlab.design import Block
from coordlab.inputs.spelling import spell
from coordlab.report.arms import Arm, groups_of

# A block's settings apart from its length, as pairs of key and value.
Rules = tuple[tuple[str, Hashable], ...]

ONE_ORDER = "Every unit met the two in the same order, so this includes the effect of experience."
_MEANS = ["outcome", "treatment", "block", "units", "mean", "se"]
_CHANGES = ["outcome", "treatment", "block", "next_block", "units", "difference", "p", "note"]
_EFFECTS = ["outcome", "treatments", "first", "second", "units", "difference", "low", "high", "p"]


class BlockOutcomes:
    """One arm's outcomes in each of its blocks. An arm with only one block has none."""

    def __init__(self, arm: Arm, wanted: list[str] | None) -> None:
        """`wanted` names the outcomes. None stands for all that each block has."""
        self.arm, self.paid = arm, paid_blocks(arm.design)
        self.blocks = {block.number: block for block in arm.design.each_block}
        self.measures: dict[int, dict[str, Measure]] = {}
        alike: dict[Hashable, list[Block]] = defaultdict(list)
        for block in self.blocks.values() if len(self.blocks) > 1 else ():
            alike[tuple(block_settings(block).items())].append(block)
        tables: dict[str, list[pd.DataFrame]] = defaultdict(list)
        for blocks in alike.values():
            measures = {n: m for n, m in measures_of(blocks[0]).items() if n in (wanted or [n])}
            self.measures |= {block.number: measures for block in blocks}
            if rounds := arm.rounds_in(blocks):
                for name, measure in measures.items():
                    tables[name].append(groups_of(rounds, measure))
        groups = {name: pd.concat(each, ignore_index=True) for name, each in tables.items()}
        # For each outcome, a table with a row for each unit and a column for each block.
        self.units = {
            name: table.groupby(["unit", "block"])["mean"].mean().unstack()
            for name, table in groups.items()
        }
        self._sessions = {name: table[["unit", "session"]] for name, table in groups.items()}

    def mean_over(self, name: str, blocks: list[int]) -> pd.Series:
        """Each unit's mean outcome over some blocks."""
        table = self.units.get(name, pd.DataFrame())
        if len(blocks) == 1 and blocks[0] in table:
            return table[blocks[0]]
        return table.reindex(columns=blocks).mean(axis=1)

    def changes(self, name: str, earlier: int, later: int) -> pd.Series:
        """The later outcome less the earlier one, for each unit that has both."""
        return (self.mean_over(name, [later]) - self.mean_over(name, [earlier])).dropna()

    def changes_as_groups(self, name: str, earlier: int, later: int) -> pd.DataFrame:
        """`changes` as a table of group outcomes, with one row for each unit."""
        units = self._sessions[name].drop_duplicates("unit")
        return units.assign(mean=units["unit"].map(self.changes(name, earlier, later))).dropna()

    def scale_note(self, name: str, *numbers: int) -> str:
        return scale_note([(self.measures[n][name], self.blocks[n]) for n in numbers])


def block_means(by_arm: list[BlockOutcomes]) -> pd.DataFrame:
    tables = [
        pd.DataFrame({"units": units.count(), "mean": units.mean(), "se": units.sem()})
        .reset_index()
        .assign(outcome=name, treatment=outcomes.arm.name)
        for outcomes in by_arm
        for name, units in outcomes.units.items()
        if not units.empty
    ]
    return pd.concat(tables, ignore_index=True)[_MEANS] if tables else pd.DataFrame(columns=_MEANS)


def block_changes(by_arm: list[BlockOutcomes]) -> pd.DataFrame:
    """From each paid block to the next. If one game is repeated, from the first to the last."""
    rows = []
    for outcomes in by_arm:
        numbers, names = [block.number for block in outcomes.paid], list(outcomes.units)
        if len(numbers) > 1 and repeats_one_game(outcomes.arm.design):
            numbers, names = [numbers[0], numbers[-1]], names[:1]
        for earlier, later in pairwise(numbers):
            for name in names:
                if len(changes := outcomes.changes(name, earlier, later)):
                    found, note = within_units(changes), outcomes.scale_note(name, earlier, later)
                    place = name, outcomes.arm.name, earlier, later
                    rows.append((*place, len(changes), found.difference, found.p, note))
    return pd.DataFrame(rows, columns=_CHANGES)


def setting_effects(by_arm: list[BlockOutcomes]) -> pd.DataFrame:
    """The effect of each change of settings that units meet between one paid block and the next.

    Arms that play the same two sets of rules are pooled, in whichever order they play them.
    """
    families: dict[Hashable, dict[BlockOutcomes, dict[Rules, list[int]]]] = defaultdict(dict)
    pairs: dict[tuple[Hashable, Rules, Rules], None] = {}
    for outcomes in by_arm:
        rules = {block.number: _rules(block) for block in outcomes.paid}
        by_block = {"blocks", "regroup", "paid", *block_settings(outcomes.paid[0])}
        family = tuple(item for item in outcomes.arm.settings.items() if item[0] not in by_block)
        played = families[family].setdefault(outcomes, defaultdict(list))
        for number, own in rules.items():
            played[own].append(number)
        for one, other in pairwise(rules.values()):
            if one != other:
                pairs[family, min(one, other, key=_rank), max(one, other, key=_rank)] = None
    rows = [row for family, *pair in pairs for row in _effects(families[family], *pair)]
    return pd.DataFrame(rows, columns=[*_EFFECTS, "test", "note"])


def _effects(
    arms: dict[BlockOutcomes, dict[Rules, list[int]]], first: Rules, second: Rules
) -> Iterator[tuple[object, ...]]:
    both = {
        arm: (own[first], own[second]) for arm, own in arms.items() if {first, second} <= own.keys()
    }
    sides = [_in_words(first, second), _in_words(second, first)]
    for name in dict.fromkeys(name for arm in both for name in arm.units):
        orders: dict[bool, list[pd.Series]] = defaultdict(list)
        treatments, scale = [], ""
        for arm, (one, other) in both.items():
            if len(changes := (arm.mean_over(name, other) - arm.mean_over(name, one)).dropna()):
                orders[one[0] < other[0]].append(changes)
                treatments.append(arm.arm.name)
                scale = scale or arm.scale_note(name, one[0], other[0])
        by_order = {order: pd.concat(each) for order, each in orders.items()}
        if len(by_order) == 2:
            found, note = in_both_orders(by_order[True], by_order[False]), scale
        elif by_order:
            found, note = within_units(*by_order.values()), f"{scale} {ONE_ORDER}".strip()
        else:
            continue
        units = sum(map(len, by_order.values()))
        yield name, "; ".join(treatments), *sides, units, *found[:4], found.test, note


def _rules(block: Block) -> Rules:
    return tuple(item for item in block_settings(block).items() if item[0] != "rounds")


def _rank(rules: Rules) -> list[tuple[bool, Hashable]]:
    """Puts the lower value of a setting first, and "none" before any other word."""
    return [(value not in ("none", None), value) for _, value in rules]


def _in_words(rules: Rules, other: Rules) -> str:
    return ", ".join(f"{key}={spell(value)}" for key, value in rules if (key, value) not in other)
