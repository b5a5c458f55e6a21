"""Each group's efforts by round: a panel for each group or, with many groups, a row of colours."""

import numpy as np
import pandas as pd
from matplotlib.collections import LineCollection
from matplotlib.figure import Figure

from agents.games import Game
from coordlab.analysis import group_paths
from coordlab.analysis.rounds import Rounds
from coordlab.analysis.samples import GROUP
from coordlab.analysis.series import paying
from coordlab.output.figures import COLOURS, Margins, new_figure
from coordlab.play.columns import HUMAN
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
_WIDE, _TALL = 0.88, 0.66  # a panel's share of its cell


def draw_paths(designs: list[Rounds]) -> tuple[Figure, str]:
    """The figure and its caption."""
    game = designs[0].game.with_terms(rounds=max(int(each.length.max()) for each in designs))
    name, note = game.payoffs.statistic_name, ""
    if redrawn := any(each.redrawn for each in designs):
        note = f" Groups were redrawn every round, so each block shows their mean {name}."
    if game.rounds > 1 and sum(len(each.table_rows) for each in designs) <= _MOST_MOVES:
        tables = [each.moves.decisions.iloc[each.table_rows] for each in designs]
        decisions = pd.concat(tables, ignore_index=True)
        decisions = decisions.assign(group=0) if redrawn else decisions
        if decisions.groupby(_KEYS).ngroups <= MOST_PANELS:
            return _panels(decisions, game), (
                f"Each seat's effort (thin, and slightly offset) and the group's {name} (thick). "
                f"Titles give session/block/group and the cost.{note}"
            )
    paths = group_paths(designs)
    if redrawn:
        paths = paths.assign(group=0).groupby([*_KEYS, "round"], as_index=False).mean()
    figure, shown, groups = _maps(paths, game)
    some = f" {shown} of the {groups:,} are shown, at even steps." if shown < groups else ""
    return figure, f"Each row is a group, in order of cost and then of {name}.{some}{note}"


def _panels(decisions: pd.DataFrame, game: Game) -> Figure:
    """The panels are drawn on one pair of axes, because 80 separate axes would take seconds."""
    moves = decisions.astype({"action": float, paying(game): float})
    moves = moves.assign(panel=moves.groupby(_KEYS).ngroup()).sort_values(["panel", "round"])
    panels = moves.drop_duplicates("panel")
    columns = 5 if len(panels) > 9 else 4 if len(panels) in (4, 7, 8) else min(3, len(panels))
    rows = -(-len(panels) // columns)
    figure = new_figure(WIDTH, 0.8 + rows * (0.85 if columns == 5 else 1.7), Margins(top=0.35))
    axes = figure.axes[0]

    def place(panel: pd.Series, rounds: object, effort: object) -> np.ndarray:
        across = (np.asarray(rounds) - 1) / (game.rounds - 1)
        up = (np.asarray(effort) - game.lowest) / (game.highest - game.lowest)
        return np.column_stack([panel % columns + across * _WIDE, up * _TALL - panel // columns])

    def steps(table: pd.DataFrame, effort: pd.Series, line: list[str]) -> np.ndarray:
        """For each row, a line from the round before. A NaN separates it from the next line."""
        points = pd.DataFrame(place(table["panel"], table["round"], effort), table.index)
        before = points.groupby([table[key] for key in line]).shift()
        return np.stack([before, points, points * np.nan], axis=1)

    efforts = np.linspace(game.lowest, game.highest, 3)
    for effort in efforts:
        ends = [place(panels["panel"], number, effort) for number in (1, game.rounds)]
        axes.add_collection(LineCollection(list(np.stack(ends, axis=1)), colors="#dde2e6", lw=0.6))
    paid = moves.groupby(["panel", "round"])[paying(game)].mean().reset_index()
    name = game.payoffs.statistic_name.capitalize()
    thick = steps(paid, paid[paying(game)], ["panel"]).reshape(-1, 2).T
    axes.plot(*thick, color="black", lw=1.8, solid_capstyle="round", zorder=3, label=name)
    offset = moves.groupby("panel")["participant"].rank(method="dense", pct=True) - 0.6
    effort = moves["action"] + offset * 0.06 * (game.highest - game.lowest) * (game.levels > 0)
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
    corners = place(panels["panel"], 1, game.highest)
    for (x, y), row in zip(corners, panels[[*GROUP, "cost"]].to_numpy(object), strict=True):
        title = f"{group_name(*row[:3])}  c={row[3]:g}"
        axes.text(x, y + 0.06, title, fontsize=6.5 if columns == 5 else 8, in_layout=False)

    across, down = np.arange(columns)[:, None], np.arange(rows)[:, None]
    axes.set_xticks((across + np.array([0, _WIDE])).ravel(), ["1", str(game.rounds)] * columns)
    labels = [f"{effort:g}" for effort in efforts]
    axes.set_yticks((np.linspace(0, _TALL, 3) - down).ravel(), labels * rows)
    axes.set(xlim=(-0.03, columns - 0.08), ylim=(0.92 - rows, 0.9), xlabel="Round", ylabel="Effort")
    axes.tick_params(labelsize=7, color=GREY)
    axes.spines[:].set_visible(False)
    figure.legend(loc="upper right", ncols=3)
    return figure


def _maps(paths: pd.DataFrame, game: Game) -> tuple[Figure, int, int]:
    titles = {"mean": "Mean effort", paying(game): game.payoffs.statistic_name.capitalize()}
    grids = {key: paths.pivot(index=_KEYS, columns="round", values=key) for key in titles}
    order = pd.DataFrame({key: grid.mean(axis=1) for key, grid in grids.items()})
    order = order.sort_values(["cost", paying(game), "mean"], ascending=[True, False, False])
    shown = order.index[evenly(len(order), MOST_ROWS)]
    figure = new_figure(WIDTH, 6, ncols=2, sharey=True)
    costs = shown.get_level_values("cost").to_series().map("{:g}".format)
    for axes, (key, title) in zip(figure.axes, titles.items(), strict=True):
        image = axes.imshow(
            grids[key].reindex(index=shown, columns=range(1, game.rounds + 1)),
            cmap="viridis", vmin=game.lowest, vmax=game.highest, aspect="auto",
            interpolation="nearest", extent=(0.5, game.rounds + 0.5, len(shown) - 0.5, -0.5),
        )  # fmt: skip
        axes.set_title(title)
        round_axis(axes, 5)
        label_bands(axes, costs, "white")
    figure.axes[0].set_ylabel("Cost")
    figure.colorbar(image, ax=figure.axes, label="Effort", shrink=0.5)
    return figure, len(shown), len(order)
