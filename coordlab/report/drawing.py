"""What keeps the report's figures legible however much data there is."""

from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator

from agents.kernels import Ints

WIDTH = 7.5  # inches
MOST_ROWS = 600  # of a map, so that each keeps at least a pixel
GREY = "#8a939c"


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


def group_name(session: Any, block: int, group: int) -> str:
    """Short enough for a margin. Group 0 is all of a block's redrawn groups."""
    name = str(session).replace(" (seed ", "(")
    return f"{name if len(name) <= 12 else name[:11] + '…'}/{block}" + f"/{group}" * bool(group)
