"""Helpers that keep the report's figures readable with any amount of data."""

from collections.abc import Sequence
from textwrap import fill
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator

from agents.kernels import Ints
from coordlab.output.figures import COLOURS, MARKERS, Margins, new_figure

WIDTH = 7.5  # inches
MOST_ROWS = 600  # in a figure with a row for each group, so that each row is at least a pixel high
GREY = "#8a939c"
# Black comes fifth, because the palette's green and pink are both grey in deuteranopia.
LINES = [(COLOURS[place], MARKERS[place]) for place in (0, 1, 2, 3, 6, 5, 4)]
MOST_LINES = 2 * len(LINES)
MOST_PANELS = 12
_LONGEST_LABEL = 60


class Grid:
    """A figure with rows of panels. Beneath them is a legend, if there are several labels."""

    def __init__(self, panels: int, labels: Sequence[str]) -> None:
        self._labels = [shortened(label) for label in labels] if len(labels) > 1 else []
        self._legend_columns = max(1, min(5, 84 // (max(map(len, self._labels), default=0) + 8)))
        legend = 0.2 * -(-len(self._labels) // self._legend_columns)
        self._columns = 2 if panels == 4 else min(panels, 3)
        rows = -(-panels // self._columns)
        margins = Margins(bottom=0.55 + legend)
        if panels > 2:  # narrow panels need more space for their numbers, and for long titles
            margins = margins._replace(top=0.42, between=0.3)
        height = 2.9 + 2.5 * (rows - 1) + legend
        self.figure = new_figure(WIDTH, height, margins, nrows=rows, ncols=self._columns)
        self.figure.subplots_adjust(hspace=0.55)
        for unused in self.figure.axes[panels:]:
            unused.remove()
        self.axes = self.figure.axes

    def title(self, axes: Axes, text: str) -> None:
        axes.set_title(fill(text, 92 // self._columns, max_lines=2, placeholder="…"))

    def legend(self, handles: Sequence[Artist]) -> None:
        # The labels are passed in, because matplotlib skips one that starts with an underscore.
        if self._labels:
            self.figure.legend(
                handles, self._labels, loc="lower center", ncols=self._legend_columns
            )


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
