"""Draws values by round: lines with confidence bands, marks between blocks, and reference lines."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.transforms import ScaledTranslation

from coordlab.report.drawing import Grid, Stretch, line_style, mark_blocks, round_axis

FEWEST_UNITS = 3  # for a band. With two, the interval is 13 times their distance.
_SHARED = "#444444"  # for a reference that does not belong to one line alone


class Reference(NamedTuple):
    name: str
    dashes: tuple[float, ...]
    value: float
    stretch: Stretch
    line: int | None  # the place of the one line that it belongs to


class Plot(NamedTuple):
    """One panel. Each table is a line, with the columns round and mean, and for a band also
    units, low and high.

    A round without a mean breaks the line.
    """

    title: str
    tables: Sequence[pd.DataFrame]
    limits: tuple[float, float] = (0, 1)  # where one is infinite, the means decide it
    references: Sequence[Reference] = ()


def draw_lines(
    plots: Sequence[Plot], labels: Sequence[str], stretches: Sequence[Stretch] = ()
) -> Figure:
    ends = [table["round"].max() for plot in plots for table in plot.tables if len(table)]
    last = int(max([1, *ends, *(each.last for each in stretches)]))
    styles = [line_style(place, last) for place in range(len(labels))]
    keys = [(label, Line2D([], [], **style)) for label, style in zip(labels, styles, strict=True)]
    dashes = {each.name: each.dashes for plot in plots for each in plot.references}
    theory = [(name, Line2D([], [], color=_SHARED, lw=1, dashes=d)) for name, d in dashes.items()]
    grid = Grid(len(plots), keys if len(keys) > 1 else [], theory)
    for axes, plot in zip(grid.axes, plots, strict=True):
        for table, style in zip(plot.tables, styles, strict=True):
            axes.plot(table["round"], table["mean"], **style)
            if "units" in table and (table["units"] >= FEWEST_UNITS).any():
                _band(axes, table, plot.limits, style["color"], len(styles))
        _references(axes, plot.references, [style["color"] for style in styles])
        grid.title(axes, plot.title)
        round_axis(axes, 7)
        axes.set(xlim=(0.5, last + 0.5), ylim=_range(plot))
        mark_blocks(axes, stretches)
    return grid.figure


def draw_shares(title: str, lines: Mapping[str, pd.DataFrame], column: str) -> Figure:
    """One panel from 0 to 1, with a line for each table's `column`."""
    tables = [table.assign(mean=table[column]) for table in lines.values()]
    return draw_lines([Plot(title, tables)], list(lines))


def _band(
    axes: Axes, table: pd.DataFrame, limits: tuple[float, float], colour: str, lines: int
) -> None:
    ends = table[["low", "high"]].where(table["units"] >= FEWEST_UNITS)
    low, high = np.clip(ends.to_numpy().T, *limits)
    rounds, known = table["round"].to_numpy(), np.pad(~np.isnan(low), 1)
    axes.fill_between(rounds, low, high, color=colour, alpha=0.36 / (1 + lines**0.5), lw=0)
    # A band needs two rounds in a row, so a round by itself gets a bar.
    if (alone := known[1:-1] & ~known[:-2] & ~known[2:]).any():
        axes.vlines(rounds[alone], low[alone], high[alone], color=colour, alpha=0.4, lw=4)


def _references(axes: Axes, references: Sequence[Reference], colours: list[str]) -> None:
    for each in references:
        # Lines at one height are drawn a little apart, so that each keeps its dashes.
        level = [r for r in references if (r.value, r.stretch) == (each.value, each.stretch)]
        inches = 0.035 * (level.index(each) - (len(level) - 1) / 2)
        shift = ScaledTranslation(0, inches, axes.figure.dpi_scale_trans)
        axes.plot(
            [each.stretch.first - 0.5, each.stretch.last + 0.5], [each.value] * 2,
            color=_SHARED if each.line is None else colours[each.line],
            lw=1, dashes=each.dashes, zorder=1.5,
            transform=axes.transData + shift,
        )  # fmt: skip


def _range(plot: Plot) -> tuple[float, float]:
    """With few units a band can be far wider than all the means, and must not flatten them."""
    values = np.concatenate([*(t["mean"] for t in plot.tables), [r.value for r in plot.references]])
    values = values[np.isfinite(values)] if np.isfinite(values).any() else np.zeros(1)
    room = 0.2 * (np.ptp(values) or abs(values[0]) or 1)
    low, high = plot.limits
    low = min(low, values.min()) if np.isfinite(low) else values.min() - room
    high = max(high, values.max()) if np.isfinite(high) else values.max() + room
    padding = 0.04 * ((high - low) or 1)
    return low - padding, high + padding
