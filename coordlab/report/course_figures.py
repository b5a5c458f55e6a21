"""Outcomes by round, with a line for each treatment, cost or decider."""

from itertools import accumulate
from typing import NamedTuple

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from agents.kernels import Floats
from coordlab.analysis.measures import PAYOFF
from coordlab.analysis.outcomes import round_means
from coordlab.analysis.rounds import Rounds
from coordlab.analysis.rules import has_random_order
from coordlab.analysis.scope import blocks_in_words
from coordlab.analysis.series import Series
from coordlab.report.arms import Arm
from coordlab.report.comparison import Comparison
from coordlab.report.drawing import MOST_LINES, Grid, evenly, line_style, round_axis, shortened


class Line(NamedTuple):
    label: str
    arm: Arm
    blocks: list[list[Rounds]]  # drawn one after another
    cost: float | None = None  # None for all groups


class Panel(NamedTuple):
    title: str
    series: Series


def of_treatments(comparison: Comparison, panels: list[Panel] | None = None) -> tuple[Figure, str]:
    """The figure and its caption. Blocks that repeat one game are averaged."""
    first, arms = comparison.arms[0], comparison.arms
    has_practice = not all(block.paid for arm in arms for block in arm.design.each_block)
    if comparison.factor == "cost":
        lines = [Line(f"Cost {cost:g}", first, [first.rounds], cost) for cost in first.costs]
    elif comparison.rules_repeat and not has_practice:
        lines = [Line(arm.name, arm, [arm.rounds]) for arm in arms]
    else:
        lines = [
            Line(arm.name, arm, [arm.rounds_in([block]) for block in arm.design.each_block])
            for arm in arms
        ]
    figure, caption = by_round(lines, panels or panels_of(lines, comparison.leading))
    if any(len(line.blocks) > 1 for line in lines):
        caption += (
            " The blocks stand side by side as the design lists them, although their order of play "
            "was random. The lines break between blocks."
            if any(has_random_order(arm.design) for arm in arms)
            else " Rounds are counted through the session, and the lines break between blocks."
        )
        if not all(block.paid for block in first.design.each_block):
            caption += " Practice is shaded."
    elif len(first.design.each_block) > 1:
        caption += f" The means are over {blocks_in_words(first.scope.blocks(first.design))}."
    return figure, caption


def panels_of(lines: list[Line], names: list[str]) -> list[Panel]:
    """A panel for each named outcome that has a value in each round."""
    measures = {name: m for line in reversed(lines) for name, m in line.arm.measures.items()}
    panels = []
    for measure in [measures[name] for name in names if measures[name].series] or [PAYOFF]:
        assert measure.series
        title = measure.label if len(measure.meaning) > 30 else measure.meaning
        panels.append(Panel(title[0].upper() + title[1:], measure.series))
    return panels


def by_round(lines: list[Line], panels: list[Panel]) -> tuple[Figure, str]:
    shown = [lines[place] for place in evenly(len(lines), MOST_LINES)]
    grid, starts = Grid(len(panels), [line.label for line in shown]), _starts(shown)
    for axes, panel in zip(grid.axes, panels, strict=True):
        for place, line in enumerate(shown):
            style = line_style(place, starts[-1])
            axes.plot(*_course(line, panel.series, starts), label=shortened(line.label), **style)
        grid.title(axes, panel.title)
        _frame(axes, shown, starts)
    grid.legend(grid.axes[-1].lines[: len(shown)])
    some = f" {len(shown)} of the {len(lines)} lines are shown." if len(shown) < len(lines) else ""
    return grid.figure, f"Means by round.{some}"


def _starts(lines: list[Line]) -> list[int]:
    """The number of rounds before each block, and in all. Each block takes its longest length."""
    lengths = [0] * max(len(line.blocks) for line in lines)
    for line in lines:
        for place, designs in enumerate(line.blocks):
            lengths[place] = max([lengths[place], *(int(each.round.max()) for each in designs)])
    return list(accumulate(lengths, initial=0))


def _course(line: Line, series: Series, starts: list[int]) -> Floats:
    """The rounds and the means. A NaN before each block breaks the line there."""
    points = [np.empty((2, 0))]
    for start, designs in zip(starts, line.blocks, strict=False):
        if designs:
            table = round_means(designs, series, [] if line.cost is None else ["cost"])
            table = table if line.cost is None else table[table["cost"] == line.cost]
            means = np.full(table["round"].to_numpy().max(initial=0) + 1, np.nan)
            means[table["round"]] = table["mean"]
            points.append(np.array([start + np.arange(len(means)), means]))
    return np.concatenate(points, axis=1)


def _frame(axes: Axes, lines: list[Line], starts: list[int]) -> None:
    round_axis(axes, 7)
    axes.set_xlim(0.5, max(starts[-1], 1) + 0.5)
    if len(lines[0].blocks) > 1:
        for block, start, end in zip(
            lines[0].arm.design.each_block, starts, starts[1:], strict=False
        ):
            if not block.paid:
                axes.axvspan(start + 0.5, end + 0.5, color="#eef1f4", lw=0, zorder=0)
