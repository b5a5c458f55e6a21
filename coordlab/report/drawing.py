"""Helpers that keep the report's figures readable with any amount of data."""

from collections.abc import Sequence
from itertools import zip_longest
from textwrap import fill
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator

from agents.kernels import Ints
from coordlab.analysis.rounds import Rounds
from coordlab.output.figures import COLOURS, MARKERS, Margins, new_figure

WIDTH = 7.5  # inches
MOST_ROWS = 600  # in a figure with a row for each group, so that each row is at least a pixel high
GREY, PRACTICE = "#8a939c", "#eef1f4"
# Black comes fifth, because the palette's green and pink are both grey in deuteranopia.
LINES = [(COLOURS[place], MARKERS[place]) for place in (0, 1, 2, 3, 6, 5, 4)]
MOST_LINES = 2 * len(LINES)
MOST_PANELS = 12
_LONGEST_LABEL = 60
_LEGEND_ROW = 0.2  # inches


class Stretch(NamedTuple):
    """A block's rounds, counted through the session."""

    first: int
    last: int
    is_practice: bool
    has_new_rules: bool


class Grid:
    """A figure with rows of panels. Beneath them is a legend for each list of keys."""

    def __init__(self, panels: int, *legends: Sequence[tuple[str, Artist]]) -> None:
        shapes = [_legend_shape([label for label, _ in keys]) for keys in legends]
        legend = _LEGEND_ROW * sum(rows for rows, _ in shapes)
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
        for keys, (rows, across) in zip(legends, shapes, strict=True):
            legend -= _LEGEND_ROW * rows
            # The labels are passed in, because matplotlib skips one that starts with an underscore.
            if keys:
                self.figure.legend(
                    [key for _, key in keys], [shortened(label) for label, _ in keys],
                    loc="lower center", bbox_to_anchor=(0.5, legend / height), ncols=across,
                )  # fmt: skip

    def title(self, axes: Axes, text: str) -> None:
        axes.set_title(fill(text, 92 // self._columns, max_lines=2, placeholder="…"))


def _legend_shape(labels: list[str]) -> tuple[int, int]:
    """Its rows and its columns."""
    longest = min(max(map(len, labels), default=0), _LONGEST_LABEL)
    across = max(1, min(5, 96 // (longest + 8)))
    return -(-len(labels) // across), across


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


def stretches_of(lines: Sequence[Sequence[Sequence[Rounds]]]) -> list[Stretch]:
    """Each line has the rounds of each of its blocks. A block takes its longest length."""
    found: list[Stretch] = []
    for side_by_side in zip_longest(*lines, fillvalue=()):
        played = [rounds for designs in side_by_side for rounds in designs]
        before, blocks = found[-1].last if found else 0, [each.blocks[0] for each in played]
        length = max((int(each.round.max()) for each in played), default=0)
        is_practice = bool(blocks) and not any(block.paid for block in blocks)
        has_new_rules = before > 0 and any(block.has_new_rules for block in blocks)
        found.append(Stretch(before + 1, before + length, is_practice, has_new_rules))
    return found


def mark_blocks(axes: Axes, stretches: Sequence[Stretch], over_colours: bool = False) -> None:
    """Shade practice, and rule a line where the rules change."""
    for each in stretches:
        if each.is_practice:
            style: Any = {"alpha": 0.6, "zorder": 2} if over_colours else {"zorder": 0}
            axes.axvspan(each.first - 0.5, each.last + 0.5, color=PRACTICE, lw=0, **style)
        if over_colours and each.first > 1:
            axes.axvline(each.first - 0.5, color="white", lw=3)
        if each.has_new_rules:
            axes.axvline(each.first - 0.5, color="black", lw=0.8)


def label_bands(axes: Axes, labels: pd.Series, colour: str) -> None:
    """Name each run of a map's rows that share a label, and rule a line between the runs."""
    starts = np.flatnonzero(labels.to_numpy() != labels.shift().to_numpy())
    middles = (starts + np.append(starts[1:], len(labels)) - 1) / 2
    named = evenly(len(starts), 20)
    axes.set_yticks(middles[named], labels.iloc[starts[named]])
    for start in starts[1:]:
        axes.axhline(start - 0.5, color=colour, linewidth=1)


def group_name(session: str | int, *numbers: int) -> str:
    """Short enough for a margin."""
    name = str(session).replace(" (seed ", "(")
    return "/".join([name if len(name) <= 12 else name[:11] + "…", *map(str, numbers)])
