"""Each group's path: a panel each while they fit, and then a row each."""

import numpy as np
import pandas as pd
from matplotlib.collections import LineCollection
from matplotlib.figure import Figure

from coordlab.analysis import group_paths
from coordlab.analysis.samples import GROUP
from coordlab.columns import HUMAN
from coordlab.design import Design
from coordlab.output.figures import COLOURS, new_figure
from coordlab.report.drawing import (
    GREY,
    MOST_ROWS,
    WIDTH,
    evenly,
    group_name,
    label_bands,
    round_axis,
)

MOST_PANELS = 80
_MOST_MOVES = 100_000
_KEYS = ["session", "block", "cost", "group"]
_MAP_TITLES = {"mean": "Mean effort", "minimum": "Minimum"}
_WIDE, _TALL = 0.88, 0.66  # a panel's share of its cell


def draw_paths(decisions: pd.DataFrame, design: Design) -> tuple[Figure, str]:
    """The figure and its caption."""
    redrawn = design.matching == "round"
    if redrawn:
        decisions = decisions.assign(group=0)
    note = " Groups were redrawn every round, so each block shows their mean minimum." * redrawn
    few = decisions.groupby(_KEYS).ngroups <= MOST_PANELS and len(decisions) <= _MOST_MOVES
    if few and design.rounds > 1:
        return _panels(decisions, design), (
            "Each seat's effort (thin, and slightly offset) and the group's minimum (thick). "
            f"Titles give session/block/group and the cost.{note}"
        )
    figure, shown, groups = _maps(group_paths(decisions), design)
    some = f" {shown} of the {groups:,} are shown, at even steps." * (shown < groups)
    return figure, f"Each row is a group, in order of cost and then of minimum.{some}{note}"


def _panels(decisions: pd.DataFrame, design: Design) -> Figure:
    """All panels share one pair of axes, which draws many times faster than axes of their own."""
    moves = decisions.astype({"action": float, "minimum": float})
    moves = moves.assign(panel=moves.groupby(_KEYS).ngroup()).sort_values(["panel", "round"])
    panels = moves.drop_duplicates("panel")
    columns = 5 if len(panels) > 9 else 4 if len(panels) in (4, 7, 8) else min(3, len(panels))
    rows = -(-len(panels) // columns)
    figure = new_figure(WIDTH, 0.8 + rows * (0.85 if columns == 5 else 1.7))
    axes = figure.axes[0]

    def place(panel: pd.Series, rounds: object, effort: object) -> np.ndarray:
        across = (np.asarray(rounds) - 1) / (design.rounds - 1)
        up = (np.asarray(effort) - design.lowest) / (design.highest - design.lowest)
        return np.column_stack([panel % columns + across * _WIDE, up * _TALL - panel // columns])

    def steps(table: pd.DataFrame, effort: pd.Series, line: list[str]) -> np.ndarray:
        """A segment into each row from the round before, and a NaN that lifts the pen."""
        points = pd.DataFrame(place(table["panel"], table["round"], effort), table.index)
        before = points.groupby([table[key] for key in line]).shift()
        return np.stack([before, points, points * np.nan], axis=1)

    efforts = np.linspace(design.lowest, design.highest, 3)
    for effort in efforts:
        ends = [place(panels["panel"], number, effort) for number in (1, design.rounds)]
        axes.add_collection(LineCollection(list(np.stack(ends, axis=1)), colors="#dde2e6", lw=0.6))
    lowest = moves.groupby(["panel", "round"])["minimum"].mean().reset_index()
    thick = steps(lowest, lowest["minimum"], ["panel"]).reshape(-1, 2).T
    axes.plot(*thick, color="black", lw=1.8, solid_capstyle="round", zorder=3, label="Minimum")
    offset = moves.groupby("panel")["participant"].rank(method="dense", pct=True) - 0.6
    effort = moves["action"] + offset * 0.06 * (design.highest - design.lowest) * (
        not design.continuous
    )
    paths, human = steps(moves, effort, ["panel", "participant"]), moves["source"] == HUMAN
    styles = [(human, "Person", COLOURS[0], False), (~human, "Agent", COLOURS[3], human.any())]
    for whose, label, colour, marked in styles:
        if whose.any():
            axes.plot(
                *paths[whose].reshape(-1, 2).T,
                color=colour,
                label=label,
                lw=1.1 if marked else 0.6,
                ls=":" if marked else "-",
            )
    corners = place(panels["panel"], 1, design.highest)
    for (x, y), row in zip(corners, panels[[*GROUP, "cost"]].to_numpy(object), strict=True):
        title = f"{group_name(*row[:3])}  c={row[3]:g}"
        axes.text(x, y + 0.06, title, fontsize=6.5 if columns == 5 else 8, in_layout=False)

    across, down = np.arange(columns)[:, None], np.arange(rows)[:, None]
    axes.set_xticks((across + np.array([0, _WIDE])).ravel(), ["1", str(design.rounds)] * columns)
    labels = [f"{effort:g}" for effort in efforts]
    axes.set_yticks((np.linspace(0, _TALL, 3) - down).ravel(), labels * rows)
    axes.set(xlim=(-0.03, columns - 0.08), ylim=(0.92 - rows, 0.9), xlabel="Round", ylabel="Effort")
    axes.tick_params(labelsize=7, color=GREY)
    axes.spines[:].set_visible(False)
    figure.legend(loc="outside upper right", ncols=3)
    return figure


def _maps(paths: pd.DataFrame, design: Design) -> tuple[Figure, int, int]:
    grids = {key: paths.pivot(index=_KEYS, columns="round", values=key) for key in _MAP_TITLES}
    order = pd.DataFrame({key: grid.mean(axis=1) for key, grid in grids.items()})
    order = order.sort_values(["cost", "minimum", "mean"], ascending=[True, False, False])
    shown = order.index[evenly(len(order), MOST_ROWS)]
    figure = new_figure(WIDTH, 6, ncols=2, sharey=True)
    costs = shown.get_level_values("cost").to_series().map("{:g}".format)
    for axes, (key, title) in zip(figure.axes, _MAP_TITLES.items(), strict=True):
        image = axes.imshow(
            grids[key].reindex(index=shown, columns=range(1, design.rounds + 1)),
            cmap="viridis", vmin=design.lowest, vmax=design.highest, aspect="auto",
            interpolation="nearest", extent=(0.5, design.rounds + 0.5, len(shown) - 0.5, -0.5),
        )  # fmt: skip
        axes.set_title(title)
        round_axis(axes, 5)
        label_bands(axes, costs, "white")
    figure.axes[0].set_ylabel("Cost")
    figure.colorbar(image, ax=figure.axes, label="Effort", shrink=0.5)
    return figure, len(shown), len(order)
