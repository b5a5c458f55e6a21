"""Outcomes by round over independent units, with a line for each treatment, cost or decider."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from math import inf
from typing import NamedTuple

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from coordlab.analysis.measure import Measure
from coordlab.analysis.measures import PAYOFF
from coordlab.analysis.outcomes import round_intervals
from coordlab.analysis.rounds import Rounds
from coordlab.analysis.rules import has_random_order
from coordlab.analysis.scope import blocks_in_words
from coordlab.analysis.series import Series
from coordlab.design import Block
from coordlab.report.arms import Arm
from coordlab.report.block_tables import block_facts
from coordlab.report.codebook import OVER_UNITS
from coordlab.report.comparison import Comparison
from coordlab.report.document import Document
from coordlab.report.drawing import MOST_LINES, MOST_PANELS, Stretch, evenly, stretches_of
from coordlab.report.line_figures import FEWEST_UNITS, Plot, Reference, draw_lines
from coordlab.report.predictions import Prediction
from coordlab.report.references import DASHES, references

_LONGEST_TITLE = 30
_LONGEST_CHANGES = 300  # characters of a caption, on what changes between blocks
_COLUMNS = ["outcome", "treatment", "round", "units", "mean", "low", "high"]
_MEANINGS = OVER_UNITS | {"round": "The round, as the figure counts it through the blocks"}


class Line(NamedTuple):
    label: str
    arm: Arm
    blocks: list[list[Rounds]]  # drawn one after another
    cost: float | None = None  # None for all groups


class Panel(NamedTuple):
    title: str
    series: Series
    limits: Callable[[Block], tuple[float, float]] = lambda block: (-inf, inf)
    name: str = ""  # of its outcome


class Course(NamedTuple):
    figure: Figure
    caption: str
    table: pd.DataFrame  # the numbers that are drawn


def add_main_figure(
    document: Document, comparison: Comparison, predictions: Sequence[Prediction], suffix: str
) -> None:
    if not comparison.outcomes:
        return
    figure, caption, table = of_treatments(comparison, predictions=predictions)
    name = f"treatments{suffix}_by_round"
    document.save(name, table, f"The numbers of the main figure. {caption}", _MEANINGS)
    # With a line for each cost, this is the figure that the arm's own section would draw.
    by_cost = f"{comparison.arms[0].folder}effort_by_round"
    document.figure(by_cost if comparison.factor == "cost" else name, figure, caption)


def of_treatments(
    comparison: Comparison,
    panels: list[Panel] | None = None,
    predictions: Sequence[Prediction] = (),
) -> Course:
    """Blocks that repeat one game are averaged."""
    first, arms = comparison.arms[0], comparison.arms
    has_practice = not all(block.paid for arm in arms for block in arm.design.each_block)
    whose: list[tuple[str, Arm, float | None]] = [(arm.name, arm, None) for arm in arms]
    if comparison.factor == "cost":
        whose = [(f"Cost {cost:g}", first, cost) for cost in first.costs]
    is_pooled = comparison.rules_repeat and not has_practice
    played = {
        arm: [arm.rounds] if is_pooled else [arm.rounds_in([b]) for b in arm.design.each_block]
        for arm in arms
    }
    lines = [Line(label, arm, played[arm], cost) for label, arm, cost in whose]
    course = by_round(lines, panels or panels_of(lines, comparison.leading), predictions)
    if is_pooled and len(first.design.each_block) > 1:
        blocks = blocks_in_words(first.scope.blocks(first.design))
        return course._replace(caption=f"{course.caption} The means are over {blocks}.")
    return course


def panels_of(lines: list[Line], names: list[str]) -> list[Panel]:
    """A panel for each named outcome that has a value in each round."""
    measures = {name: m for line in reversed(lines) for name, m in line.arm.measures.items()}
    drawn = [measures[name] for name in names if name in measures and measures[name].series]
    return [panel_of(measure) for measure in drawn[:MOST_PANELS] or [PAYOFF]]


def panel_of(measure: Measure) -> Panel:
    assert measure.series
    is_plain = len(measure.meaning) <= _LONGEST_TITLE and "," not in measure.meaning
    title = measure.meaning if is_plain else measure.label
    return Panel(title[0].upper() + title[1:], measure.series, measure.limits, measure.name)


def by_round(
    lines: list[Line], panels: list[Panel], predictions: Sequence[Prediction] = ()
) -> Course:
    shown = [lines[place] for place in evenly(len(lines), MOST_LINES)]
    stretches = stretches_of([line.blocks for line in shown])
    plots = [
        Plot(
            panel.title,
            [_course(line, panel.series, stretches) for line in shown],
            _limits(shown, panel),
            list(_references(shown, panel, stretches, predictions)),
        )
        for panel in panels
    ]
    table = pd.concat(
        table.assign(outcome=panel.name, treatment=line.label)
        for panel, plot in zip(panels, plots, strict=True)
        for line, table in zip(shown, plot.tables, strict=True)
    ).dropna(subset="mean")[_COLUMNS]
    said = ["Means over independent units in each round."]
    has_band = table["units"] >= FEWEST_UNITS
    if has_band.any():
        said.append("The bands are 95% confidence intervals for each round by itself.")
    if not has_band.all():
        said.append(f"A mean of fewer than {FEWEST_UNITS} units has no confidence band.")
    if drawn := [each for plot in plots for each in plot.references]:
        said.append("The thin broken lines are the values in equilibrium.")
        if any(each.line is not None for each in drawn):
            said.append("A coloured one is that of the line with its colour.")
            grey = any(each.line is None for each in drawn)
            said += ["A grey one holds for all the other lines."] * grey
    if len(shown) < len(lines):
        said.append(f"{len(shown)} of the {len(lines)} lines are shown.")
    figure = draw_lines(plots, [line.label for line in shown], stretches)
    return Course(figure, " ".join([*said, *on_blocks([e.arm for e in shown], stretches)]), table)


def on_blocks(arms: list[Arm], stretches: Sequence[Stretch]) -> Iterator[str]:
    """A caption's sentences on the blocks that stand side by side."""
    if len(stretches) < 2:
        return
    if any(has_random_order(arm.design) for arm in arms):
        yield "The blocks stand as the design lists them, although their order of play was random."
    else:
        yield "Rounds are counted through the session."
    if any(each.is_practice for each in stretches):
        yield "Practice is shaded."
    changes = []
    for place, stretch in enumerate(stretches):
        facts = {
            arm.name: ", ".join(block_facts(block, arm.design))
            for arm in arms
            for block in arm.design.each_block[place : place + 1]
            if place and block.has_new_rules
        }
        if len(facts) == len(set(arms)) and len(set(facts.values())) == 1:
            changes.append(f"From round {stretch.first}: {facts[arms[0].name]}.")
        else:
            changes += [f"From round {stretch.first} in {name}: {f}." for name, f in facts.items()]
    if any(each.has_new_rules for each in stretches):
        yield "A vertical line marks a change of rules."
        yield from changes if len("".join(changes)) <= _LONGEST_CHANGES else ()


def _course(line: Line, series: Series, stretches: Sequence[Stretch]) -> pd.DataFrame:
    """A row without a mean before each block breaks the line there."""
    tables = []
    for stretch, designs in zip(stretches, line.blocks, strict=False):
        table = round_intervals(designs, series, line.cost).set_index("round")
        table = table.reindex(range(stretch.last - stretch.first + 2)).reset_index()
        tables.append(table.assign(round=table["round"] + stretch.first - 1))
    return pd.concat(tables)


def _limits(lines: list[Line], panel: Panel) -> tuple[float, float]:
    """The range that the rules allow in any block that has the outcome."""
    played = {id(each[0]): each[0] for line in lines for each in line.blocks if each}
    ends = [panel.limits(e.blocks[0]) for e in played.values() if panel.series(e).weight.any()]
    lows, highs = np.array(ends or [(-inf, inf)]).T
    return float(lows.min()), float(highs.max())


def _references(
    lines: list[Line], panel: Panel, stretches: Sequence[Stretch], predictions: Sequence[Prediction]
) -> Iterator[Reference]:
    for place, stretch in enumerate(stretches):
        holders: dict[tuple[str, float], list[int]] = defaultdict(list)
        for number, line in enumerate(lines):
            designs = line.blocks[place] if place < len(line.blocks) else []
            drawn = {block.number for rounds in designs for block in rounds.blocks}
            found = [
                references(each, panel.series).items()
                for each in predictions
                if each.arm is line.arm
                and drawn & {block.number for block in each.blocks}
                and line.cost in (None, each.cost)
            ]
            # A line that averages several games gets only the values that they all have.
            for reference in found[0] if found else ():
                if all(reference in each for each in found):
                    holders[reference].append(number)
        for (name, value), numbers in holders.items():
            # Grey stands for all the lines that have no value of their own under this name.
            rivals = [own for (other, _), own in holders.items() if other == name]
            is_rest = sum(map(len, rivals)) == len(lines) and numbers is max(rivals, key=len)
            is_grey = is_rest and (len(numbers) > 1 or len(lines) == 1)
            for owner in [None] if is_grey else numbers:
                yield Reference(name, DASHES[name], value, stretch, owner)
