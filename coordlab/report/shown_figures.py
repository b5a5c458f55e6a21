"""The figure of choices against what was shown."""

from textwrap import shorten
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from coordlab.analysis.effects import Effect
from coordlab.report.drawing import MOST_LINES, MOST_PANELS, Grid, line_style

_NUDGE = 0.012  # of the axis, between two lines, so that their bars do not hide each other


def against(table: pd.DataFrame) -> tuple[Figure, str]:
    """A panel for each answer and thing shown, with a line for each treatment, and the caption."""
    panels = list(table.groupby(["panel", "axis"], sort=False))
    names = list(table["line"].unique())
    is_crowded = len(names) > MOST_LINES
    styles = {name: line_style(0 if is_crowded else place, 1) for place, name in enumerate(names)}
    keys = [(name, Line2D([], [], **style)) for name, style in styles.items()]
    grid = Grid(min(len(panels), MOST_PANELS), keys if 1 < len(keys) <= MOST_LINES else [])
    for axes, (_, rows) in zip(grid.axes, panels, strict=False):
        _panel(axes, rows, styles, nudge=0 if is_crowded else _NUDGE)
        grid.title(axes, rows["panel"].iloc[0])
    caption = "Means over decisions, in all rounds of the paid blocks."
    if table["se"].notna().any():
        caption += " Bars are 95% intervals, clustered by unit, and may go beyond the axis."
    if (table["to"] > table["from"]).any():
        caption += " Where many values were shown, a point stands at the middle of its interval."
    if is_crowded:
        caption += " The treatments are too many to name; the table has them all."
    if len(panels) > MOST_PANELS:
        caption += f" These are the first {MOST_PANELS} of {len(panels)} panels."
    return grid.figure, caption


def _panel(axes: Axes, rows: pd.DataFrame, styles: dict[str, dict], nudge: float) -> None:
    rows = rows.assign(middle=(rows["from"] + rows["to"]) / 2)
    words = rows.loc[rows["label"] != "", ["middle", "label"]].drop_duplicates("middle")
    lines = rows.groupby("line", sort=False)
    for place, (name, own) in enumerate(lines):
        shift = nudge * np.ptp(rows["middle"]) * (place - (lines.ngroups - 1) / 2)
        margins = Effect(own["value"], own["se"], own["units"] - 1).margin
        style: dict[str, Any] = styles[str(name)] | ({"ls": "none"} if len(words) else {})
        axes.errorbar(own["middle"] + shift, own["value"], margins, elinewidth=0.7, **style)
    if len(words):
        axes.set_xticks(words["middle"], [word[:12] for word in words["label"]])
        axes.margins(x=0.2)
    elif (rows["to"] == rows["from"]).all() and rows["middle"].nunique() <= 7:
        places = np.unique(rows["middle"])
        axes.set_xticks(
            places, [f"{place:.3g}" if place % 1 else f"{place:.0f}" for place in places]
        )
    # With few units an interval can be far wider than all the means, and would flatten them.
    low, high = (0, 1) if rows["answer"].iloc[0] else rows["value"].agg(["min", "max"])
    padding = (0.04 if rows["answer"].iloc[0] else 0.35) * ((high - low) or abs(high) or 1)
    axes.set_ylim(low - padding, high + padding)
    axes.set_xlabel(shorten(rows["axis"].iloc[0], 45, placeholder="…"))
