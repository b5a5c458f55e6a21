"""Helpers that keep the report's figures readable with any amount of data."""

from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator

from agents.kernels import Ints
from coordlab.output.figures import COLOURS, MARKERS

WIDTH = 7.5  # inches
MOST_ROWS = 600  # in a figure with a row for each group, so that each row is at least a pixel high
GREY = "#8a939c"
# Black comes fifth, because the palette's green and pink are both grey in deuteranopia.
LINES = [(COLOURS[place], MARKERS[place]) for place in (0, 1, 2, 3, 6, 5, 4)]
MOST_LINES = 2 * len(LINES)
_LONGEST_LABEL = 60


def line_style(place: int, rounds: int) -> dict[str, Any]:
    """Each colour has its own marker. When the colours run out, they come again with dashes."""
    colour, marker = LINES[place % len(LINES)]
    dashes = "-" if place < len(LINES) else "--"
    return {"color": colour, "marker": marker, "ls": dashes, "ms": 4, "markevery": 1 + rounds // 35}


def shortened(label: str) -> str:
    """Shorten a name for a legend. Its end is kept, since names often differ only there."""
    label, half = " ".join(label.split()), _LONGEST_LABEL // 2
    return label if len(label) <= _LONGEST_LABEL else f"{label[: half - 1]}…{label[-half:]}"


def evenly(length: int, most: int) -> Ints:
    """At most `most` positions, spread from the first to the last."""
    return np.linspace(0, length - 1, min(length, most)).round().astype(int)


def round_axis(axes: Axes, ticks: int = 10) -> None:
    axes.set_xlabel("Round")
    axes.xaxis.set_major_locator(
        MaxNLocator(ticks, integer=True, steps=[1, 2, 5, 10], min_n_ticks=1)
    )


def label_bands(axes: Axes, labels: pd.Series, colour: str) -> None:
    """Name each run of a map's rows that share a label, and rule a line between the runs."""
    starts = np.flatnonzero(labels.to_numpy() != labels.shift().to_numpy())
    middles = (starts + np.append(starts[1:], len(labels)) - 1) / 2
    named = evenly(len(starts), 20)
    axes.set_yticks(middles[named], labels.iloc[starts[named]])
    for start in starts[1:]:
        axes.axhline(start - 0.5, color=colour, linewidth=1)


def group_name(session: str | int, block: int, group: int) -> str:
    """Short enough for a margin. Group 0 is all of a block's redrawn groups."""
    name = str(session).replace(" (seed ", "(")
    return f"{name if len(name) <= 12 else name[:11] + '…'}/{block}" + f"/{group}" * bool(group)
