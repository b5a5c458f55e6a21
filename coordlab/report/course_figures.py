"""Outcomes by round, with a line for each treatment, cost or decider."""

from itertools import accumulate
from typing import NamedTuple

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from agents.kernels import Floats
from coordlab.analysis.measures import PAYOFF, Measure
from coordlab.analysis.rounds import Rounds, Values, pooled
from coordlab.output.figures import Margins, new_figure
from coordlab.report.drawing import MOST_LINES, WIDTH, evenly, line_style, round_axis, shortened
from coordlab.report.parts import Part
from coordlab.report.study import Study, label


class Line(NamedTuple):
    label: str
    part: Part
    blocks: list[list[Rounds]]  # drawn one after another
    cost: float | None = None


def of_treatments(study: Study) -> tuple[Figure, str]:
    """The figure and its caption. Listed blocks follow each other, and alike ones are averaged."""
    first, lines = study.parts[0], []
    for part in study.parts:
        listed = isinstance(part.design.blocks, tuple) and not study.by_cost
        numbers = range(1, len(part.design.each_block) + 1)
        lines.append(
            Line(part.name, part, [*map(part.rounds_in, numbers)] if listed else [part.rounds])
        )
    if study.by_cost:
        lines = [Line(f"Cost {cost:g}", first, [first.rounds], cost) for cost in first.costs]
    figure, caption = by_round(lines, study.leading)
    if any(len(line.blocks) > 1 for line in lines):
        caption += " Lines break between blocks."
        if not all(block.paid for block in first.design.each_block):
            caption += " Practice is shaded."
    elif len(first.design.each_block) > 1 and not first.block:
        caption += " Blocks are averaged."
    return figure, caption


def by_round(lines: list[Line], names: list[str]) -> tuple[Figure, str]:
    shown = [lines[place] for place in evenly(len(lines), MOST_LINES)]
    panels = {
        name: part
        for name in names
        if (part := next(line.part for line in lines if name in line.part.measures))
        .measures[name]
        .series
    } or {"payoff": lines[0].part}
    longest = max(len(shortened(line.label)) for line in shown)
    columns = max(1, min(5, 84 // (longest + 8)))
    rows = -(-len(shown) // columns) if len(shown) > 1 else 0
    figure = new_figure(
        WIDTH, 2.9 + 0.2 * rows, Margins(bottom=0.55 + 0.2 * rows), ncols=len(panels)
    )
    starts = _starts(shown)
    for axes, (name, part) in zip(figure.axes, panels.items(), strict=True):
        measure = part.measures.get(name, PAYOFF)
        for place, line in enumerate(shown):
            style = line_style(place, starts[-1])
            axes.plot(*_course(line, measure, starts), label=shortened(line.label), **style)
        title = label(part, name) if name.startswith("share_") else measure.series_label
        axes.set_title(title[0].upper() + title[1:])
        _frame(axes, shown, starts)
    if rows:
        # Given by hand, since matplotlib would skip a label that starts with an underscore.
        labels = [shortened(line.label) for line in shown]
        figure.legend(axes.lines[: len(shown)], labels, loc="lower center", ncols=columns)
    some = f" {len(shown)} of the {len(lines)} lines are shown." if len(shown) < len(lines) else ""
    return figure, f"Means by round.{some}"


def _starts(lines: list[Line]) -> list[int]:
    """The rounds before each block, and after the last, if each is as long as it ever was."""
    lengths = [0] * max(len(line.blocks) for line in lines)
    for line in lines:
        for place, designs in enumerate(line.blocks):
            lengths[place] = max([lengths[place], *(int(each.round.max()) for each in designs)])
    return list(accumulate(lengths, initial=0))


def _course(line: Line, measure: Measure, starts: list[int]) -> Floats:
    """Rounds and means. A NaN before each block lifts the pen."""
    points = [np.empty((2, 0))]
    for start, designs in zip(starts, line.blocks, strict=False):
        if designs and measure.series:
            values = Values(*map(np.concatenate, zip(*map(measure.series, designs), strict=True)))
            rounds = np.concatenate([each.round for each in designs])
            costs = np.concatenate([each.cost for each in designs])
            mean, n = pooled(values, rounds, line.cost is None or costs == line.cost)
            points.append(np.array([start + np.arange(len(n)), np.where(n > 0, mean, np.nan)]))
    return np.concatenate(points, axis=1)


def _frame(axes: Axes, lines: list[Line], starts: list[int]) -> None:
    round_axis(axes, 7)
    axes.set_xlim(0.5, max(starts[-1], 1) + 0.5)
    if len(lines[0].blocks) > 1:
        for block, start, end in zip(
            lines[0].part.design.each_block, starts, starts[1:], strict=False
        ):
            if not block.paid:
                axes.axvspan(start + 0.5, end + 0.5, color="#eef1f4", lw=0, zorder=0)
