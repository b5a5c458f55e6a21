"""Outcomes block by block, and their changes within units."""

from collections import defaultdict
from collections.abc import Hashable, Iterator
from itertools import combinations, pairwise, product

import numpy as np
import pandas as pd

from agents.kernels import Floats
from coordlab.analysis.measure import Measure
from coordlab.analysis.outcomes import unit_outcomes
from coordlab.analysis.rounds import Rounds
from coordlab.analysis.rules import (
    alike_blocks,
    block_settings,
    has_random_order,
    paid_blocks,
    repeats_one_game,
)
from coordlab.analysis.scope import scale_note
from coordlab.analysis.treatments import in_both_orders, within_units
from coordlab.design import Block
from coordlab.inputs.spelling import spell
from coordlab.report.arms import Arm

# A block's settings apart from its length, as pairs of key and value.
Rules = tuple[tuple[str, Hashable], ...]

ONE_ORDER = "Every unit met the two in the same order, so this includes the effect of experience."
_BY_POSITION = "The order was random, so these are the blocks that each unit played first and last."
_LONGEST_SETTINGS = 80  # characters; beyond that, a block's number stands for its settings
_MOST_COMPARED = 4  # of blocks in a random order, every two are compared if they are no more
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
        self.units = np.unique(np.concatenate([sessions.units for sessions in arm.sessions]))
        # For each outcome, its mean at each [unit, block], or NaN.
        self.means: dict[str, Floats] = {}
        # When each [unit, block] was played.
        self.positions = np.tile(np.arange(len(self.blocks) + 1), (len(self.units), 1))
        for blocks in alike_blocks(arm.design) if len(self.blocks) > 1 else ():
            measures = arm.scope.choices.measures(blocks[0])
            measures = {name: measures[name] for name in measures if name in (wanted or [name])}
            self.measures |= {block.number: measures for block in blocks}
            for rounds in arm.rounds_in(blocks):
                units = np.searchsorted(self.units, rounds.unit)
                self.positions[units, rounds.block] = rounds.position
                for measure in measures.values():
                    self._add(rounds, measure)

    def _add(self, rounds: Rounds, measure: Measure) -> None:
        shape = len(self.units), len(self.blocks) + 1  # blocks count from 1
        means = self.means.setdefault(measure.name, np.full(shape, np.nan))
        entries, values = unit_outcomes(rounds, measure, rounds.block)
        entries, known = entries[values.weight > 0], values.mean[values.weight > 0]
        means[np.searchsorted(self.units, rounds.unit[entries]), rounds.block[entries]] = known

    def changes(self, name: str, earlier: list[int], later: list[int]) -> Floats:
        """Each unit's mean over the `later` blocks less that over the `earlier` ones, or NaN."""
        means = self.means.get(name, np.full(self.positions.shape, np.nan))
        return _row_means(means[:, later]) - _row_means(means[:, earlier])

    def first_to_last(self, name: str) -> Floats:
        """Each unit's outcome in the paid block that it played last, less that in its first."""
        numbers = np.array([block.number for block in self.paid])
        played, units = self.positions[:, numbers], np.arange(len(self.units))
        first, last = numbers[played.argmin(axis=1)], numbers[played.argmax(axis=1)]
        return self.means[name][units, last] - self.means[name][units, first]

    def changes_as_groups(self, name: str, earlier: int, later: int) -> pd.DataFrame:
        """`changes` as a table of group outcomes, with one row for each unit."""
        changes = pd.Series(self.changes(name, [earlier], [later]), self.units)
        units = pd.concat(
            pd.DataFrame({"session": each.decisions["session"].array, "unit": each.units})
            for each in self.arm.sessions
        ).drop_duplicates("unit")
        return units.assign(mean=units["unit"].map(changes)).dropna()

    def scale_note(self, name: str, *numbers: int) -> str:
        return scale_note([(self.measures[n][name], self.blocks[n]) for n in numbers])


def block_means(by_arm: list[BlockOutcomes]) -> pd.DataFrame:
    tables = []
    for outcomes in by_arm:
        for name, means in outcomes.means.items():
            units = pd.DataFrame(means).rename_axis(columns="block")
            table = pd.DataFrame({"units": units.count(), "mean": units.mean(), "se": units.sem()})
            if len(table := table[table["units"] > 0]):
                tables.append(table.reset_index().assign(outcome=name, treatment=outcomes.arm.name))
    return pd.concat(tables, ignore_index=True)[_MEANS] if tables else pd.DataFrame(columns=_MEANS)


def block_changes(by_arm: list[BlockOutcomes]) -> pd.DataFrame:
    """From each paid block to the next. If one game is repeated, from the first to the last."""
    rows = []
    for outcomes in by_arm:
        for name, earlier, later, changes in _steps(outcomes):
            if len(changes := _known(changes)):
                found, note = within_units(changes), outcomes.scale_note(name, earlier, later)
                note = _BY_POSITION if has_random_order(outcomes.arm.design) else note
                place = name, outcomes.arm.name, earlier, later
                rows.append((*place, len(changes), found.difference, found.p, note))
    return pd.DataFrame(rows, columns=_CHANGES)


def _steps(outcomes: BlockOutcomes) -> Iterator[tuple[str, int, int, Floats]]:
    """Different games in a random order have no steps, since no block has a fixed next one."""
    design, numbers = outcomes.arm.design, [block.number for block in outcomes.paid]
    if len(numbers) > 1 and repeats_one_game(design):
        for name in list(outcomes.means)[:1]:
            yield name, numbers[0], numbers[-1], outcomes.first_to_last(name)
    elif not has_random_order(design):
        for (earlier, later), name in product(pairwise(numbers), outcomes.means):
            yield name, earlier, later, outcomes.changes(name, [earlier], [later])


def position_means(by_arm: list[BlockOutcomes]) -> pd.DataFrame:
    """Where the order was random: each block's outcomes by when the block was played."""
    tables = []
    for outcomes in (each for each in by_arm if has_random_order(each.arm.design)):
        places = {"block": np.indices(outcomes.positions.shape)[1], "position": outcomes.positions}
        for name, means in outcomes.means.items():
            units = pd.DataFrame({key: each.ravel() for key, each in places.items()})
            by_place = units.assign(mean=means.ravel()).dropna().groupby(list(places))["mean"]
            table = by_place.agg(units="size", mean="mean", se="sem").reset_index()
            tables.append(table.assign(outcome=name, treatment=outcomes.arm.name))
    names = [*_MEANS[:3], "position", *_MEANS[3:]]
    return pd.concat(tables, ignore_index=True)[names] if tables else pd.DataFrame(columns=names)


def setting_effects(by_arm: list[BlockOutcomes]) -> pd.DataFrame:
    """The effect of each change of settings that units meet between one paid block and the next.

    Arms that play the same two sets of rules are pooled, in whichever order they play them.
    """
    families: dict[Hashable, dict[BlockOutcomes, dict[Rules, list[int]]]] = defaultdict(dict)
    pairs: dict[tuple[Hashable, Rules, Rules], None] = {}
    for outcomes in by_arm:
        rules = {block.number: _rules(block) for block in outcomes.paid}
        by_block = {"blocks", "regroup", "paid"}.union(*map(block_settings, outcomes.paid))
        family = tuple(item for item in outcomes.arm.settings.items() if item[0] not in by_block)
        played = families[family].setdefault(outcomes, defaultdict(list))
        for number, own in rules.items():
            played[own].append(number)
        in_any_order = has_random_order(outcomes.arm.design) and len(rules) <= _MOST_COMPARED
        for one, other in combinations(played, 2) if in_any_order else pairwise(rules.values()):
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
    if len(set(first) - set(second)) > 2 and max(map(len, sides)) > _LONGEST_SETTINGS:
        example, numbers = next(iter(both.items()))
        whose = f" of {example.arm.name}" if len(both) > 1 else ""
        sides = [f"the rules of block {each[0]}{whose}" for each in numbers]
    for name in dict.fromkeys(name for arm in both for name in arm.means):
        orders: dict[bool, list[Floats]] = defaultdict(list)
        treatments, scale = [], ""
        for arm, (one, other) in both.items():
            if len(_known(changes := arm.changes(name, one, other))):
                forward = arm.positions[:, one].min(axis=1) < arm.positions[:, other].min(axis=1)
                for order in np.unique(forward[~np.isnan(changes)]).tolist():
                    orders[order].append(_known(changes[forward == order]))
                treatments.append(arm.arm.name)
                scale = scale or arm.scale_note(name, one[0], other[0])
        by_order = {order: np.concatenate(each) for order, each in orders.items()}
        if len(by_order) == 2:
            found, note = in_both_orders(by_order[True], by_order[False]), scale
        elif by_order:
            found, note = within_units(*by_order.values()), f"{scale} {ONE_ORDER}".strip()
        else:
            continue
        units = sum(map(len, by_order.values()))
        yield name, "; ".join(treatments), *sides, units, *found[:4], found.test, note


def _row_means(values: Floats) -> Floats:
    """The mean of each row's known values, or NaN."""
    counts = (~np.isnan(values)).sum(axis=1)
    return np.nansum(values, axis=1) / np.where(counts, counts, np.nan)


def _known(values: Floats) -> Floats:
    return values[~np.isnan(values)]


def _rules(block: Block) -> Rules:
    return tuple(item for item in block_settings(block).items() if item[0] != "rounds")


def _rank(rules: Rules) -> list[tuple[bool, list[float], str]]:
    """Puts the lower value of a setting first, and "none" before any other word."""
    return [(value not in ("none", None), _numbers(value), spell(value)) for _, value in rules]


def _numbers(value: Hashable) -> list[float]:
    if isinstance(value, tuple):
        return [number for item in value for number in _numbers(item)]
    return [value] if isinstance(value, int | float) else []


def _in_words(rules: Rules, other: Rules) -> str:
    own = [f"{key}={spell(value)}" for key, value in rules if (key, value) not in other]
    return ", ".join(own or [f"no {key}" for key, value in other if (key, value) not in rules])
