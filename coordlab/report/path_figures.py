"""What each group did in every round of every block: a panel of lines, or rows of colours.

A *path* is the groups of one session that have the same number, block after block. Where groups are
redrawn in every round, it is one independent unit.
"""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
from matplotlib import colormaps
from matplotlib.collections import LineCollection
from matplotlib.colors import BoundaryNorm, ListedColormap
from matplotlib.figure import Figure

from agents.definitions import ACTION, Actions
from agents.kernels import Floats
from coordlab.analysis.rounds import Rounds
from coordlab.analysis.seats import action_range
from coordlab.analysis.series import paying
from coordlab.output.figures import COLOURS, Margins, new_figure
from coordlab.play.columns import HUMAN
from coordlab.report.arms import Arm
from coordlab.report.course_figures import on_blocks
from coordlab.report.drawing import (
    GREY,
    MOST_ROWS,
    PRACTICE,
    WIDTH,
    Stretch,
    evenly,
    group_name,
    label_bands,
    mark_blocks,
    round_axis,
    stretches_of,
)

_MOST_PANEL_ROWS = 10
_MOST_SEATS_IN_LINES = 40
_PATH = ["session", "path"]
_WIDE, _TALL = 0.92, 0.66  # a panel's share of its cell


def draw_paths(arm: Arm) -> tuple[Figure, str]:
    """The figure and its caption."""
    blocks = [arm.rounds_in([block]) for block in arm.design.each_block]
    stretches = stretches_of([blocks])
    played = [(s, each) for s, own in zip(stretches, blocks, strict=True) for each in own]
    entries = [_paths(rounds) for _, rounds in played]
    seats = pd.concat(entries).groupby(_PATH, observed=True)["seats"].max()
    games = [rounds.game for _, rounds in played]
    lists = {s.actions for game in games for s in game.structure.stages if s.name == ACTION}
    lows, highs = np.array([action_range(game) for game in games]).T
    limits, last = (lows.min(), highs.max()), stretches[-1].last

    most_columns = 5 if last <= 20 else 3 if last <= 45 else 2
    has_levels = all(each.ordered and len(each.values) != 2 for each in lists)
    fits = len(seats) <= most_columns * _MOST_PANEL_ROWS and seats.max() <= _MOST_SEATS_IN_LINES
    as_lines = has_levels and fits and last > 1
    shown = (
        seats if as_lines else seats.iloc[evenly(len(seats), MOST_ROWS // 3 // seats.max() or 1)]
    )
    pieces = zip(played, entries, strict=True)
    moves = pd.concat([_moves(*each, paths, shown.index) for each, paths in pieces])
    moves = moves.reset_index(drop=True)
    titles = [group_name(*path) for path in shown.index]
    noun = "effort" if _has_statistic(played[0][1]) else "action"
    if as_lines:
        name = games[0].payoffs.statistic_name if _has_statistic(played[0][1]) else "mean"
        figure = _panels(moves, titles, stretches, limits, most_columns, name)
        figure.axes[0].set_ylabel(noun.capitalize())
        said = [f"Each player's {noun} (thin, and slightly offset) and the group's {name} (thick)."]
    else:
        figure = _rows(moves, titles, stretches, _colours(lists, limits))
        figure.axes[0].set_title(noun.capitalize())
        said = [f"Each row is a player's {noun}s, agents' included. A white cell has no action."]
    said.append("Labels give session/group.")
    if any(rounds.redrawn for _, rounds in played):
        mean = ", and the thick line is their groups' mean" * as_lines
        said.append(f"Where groups are redrawn, a label stands for all who could meet{mean}.")
    if any(block.regroup for block in arm.design.each_block[1:]):
        said.append("A group's number passes to other players when groups are formed anew.")
    if len(shown) < len(seats):
        said.append(f"{len(shown):,} of the {len(seats):,} are shown, at even steps.")
    if not as_lines and shown.sum() > MOST_ROWS:
        said.append(f"{MOST_ROWS} of the players are shown, at even steps.")
    return figure, " ".join([*said, *on_blocks([arm], stretches)])


def _paths(rounds: Rounds) -> pd.DataFrame:
    """By entry: its session and path, and the players that the path has in that round."""
    table = pd.DataFrame(
        {"session": rounds.cells("session"), "path": rounds.group, "seats": rounds.sizes}
    )
    if rounds.redrawn:
        table["path"] = pd.Series(rounds.unit).groupby(rounds.session).rank(method="dense")
        table["seats"] = table["seats"].groupby([rounds.unit, rounds.round]).transform("sum")
    return table.astype({"path": int})


def _moves(stretch: Stretch, rounds: Rounds, paths: pd.DataFrame, shown: pd.Index) -> pd.DataFrame:
    """The moves of the paths that are shown. `panel` counts those, and `line` a path's players."""
    panel = shown.get_indexer(pd.MultiIndex.from_frame(paths[_PATH])).repeat(rounds.sizes)
    rows = np.flatnonzero(panel >= 0)
    own = rounds.moves.decisions.iloc[rounds.table_rows[rows]]
    followed = paying(rounds.game) if _has_statistic(rounds) else ACTION
    moves = pd.DataFrame(
        {
            "panel": panel[rows],
            "block": own["block"].to_numpy(int),
            "round": own["round"].to_numpy(int) + stretch.first - 1,
            "line": own["participant" if rounds.redrawn else "seat"].to_numpy(int),
            "action": own[ACTION].to_numpy(float, na_value=np.nan),
            "followed": own[followed].to_numpy(float, na_value=np.nan),
            "cost": rounds.cost.repeat(rounds.sizes)[rows],
            "human": (own["source"] == HUMAN).to_numpy(bool),
        }
    )
    return moves.assign(line=moves.groupby("panel")["line"].rank(method="dense").astype(int))


def _has_statistic(rounds: Rounds) -> bool:
    return paying(rounds.game) in rounds.game.payoffs.columns


def _panels(
    moves: pd.DataFrame, titles: list[str], stretches: Sequence[Stretch],
    limits: tuple[float, float], most_columns: int, name: str,
) -> Figure:  # fmt: skip
    """The panels are drawn on one pair of axes, because 50 separate axes would take seconds."""
    columns = min(most_columns, int(np.ceil(np.sqrt(1.3 * len(titles)) - 0.3)))
    rows, last, (lowest, highest) = -(-len(titles) // columns), stretches[-1].last, limits
    figure = new_figure(WIDTH, 0.8 + rows * np.clip(5 / rows, 0.85, 1.8), Margins(top=0.35))
    axes, panels = figure.axes[0], np.arange(len(titles))

    def place(panel: Any, rounds: Any, action: Any) -> Floats:
        across, up = (rounds - 1) / (last - 1), (action - lowest) / (highest - lowest)
        return np.column_stack([panel % columns + across * _WIDE, up * _TALL - panel // columns])

    def rule(start: tuple[float, float], end: tuple[float, float], **style: Any) -> None:
        ends = np.stack([place(panels, *start), place(panels, *end)], axis=1)
        axes.add_collection(LineCollection(list(ends), **style))

    def steps(table: pd.DataFrame, action: pd.Series, *line: str) -> Floats:
        """For each row, a line from the round before. A NaN separates it from the next line."""
        points = pd.DataFrame(place(table["panel"], table["round"], action), table.index)
        before = points.groupby([table[key] for key in ("panel", "block", *line)]).shift()
        return np.stack([before.fillna(points), points, points * np.nan], axis=1)

    levels = np.linspace(lowest, highest, 3)
    for level in levels:
        rule((1, level), (last, level), colors="#dde2e6", lw=0.6)
    for each in stretches:
        if each.first > 1:
            style = {"colors": "black", "lw": 0.8} if each.has_new_rules else {"colors": "#c3c9cf"}
            rule((each.first - 0.5, lowest), (each.first - 0.5, highest), **style)
        if each.is_practice:
            starts, ends = place(panels, each.first, lowest), place(panels, each.last + 0.5, lowest)
            x, y = starts.T
            axes.bar(x, _TALL, ends[:, 0] - x, y, align="edge", color=PRACTICE, zorder=0)
    group = moves.groupby(["panel", "block", "round"])["followed"].mean().reset_index()
    thick = steps(group, group["followed"]).reshape(-1, 2).T
    axes.plot(*thick, "k", lw=1.6, solid_capstyle="round", zorder=3, label=name.capitalize())
    offset = moves["line"] / moves.groupby("panel")["line"].transform("max") - 0.6
    thin = steps(moves, moves["action"] + 0.05 * offset * (highest - lowest), "line")
    human = moves["human"]
    styles = [(human, "Person", COLOURS[0], False), (~human, "Agent", COLOURS[3], human.any())]
    for whose, label, colour, marked in styles:
        if whose.any():
            width, dashes = (1.1, ":") if marked else (0.6, "-")
            axes.plot(*thin[whose].reshape(-1, 2).T, c=colour, label=label, lw=width, ls=dashes)
    corners = place(panels, 1, highest)
    for (x, y), title, costs in zip(corners, titles, _costs(moves), strict=True):
        text = f"{title}  {costs}"[: 130 // columns]
        axes.text(x, y + 0.07, text, fontsize=6.5 if columns > 3 else 7.5, in_layout=False)

    across, down = np.arange(columns)[:, None], np.arange(rows)[:, None]
    axes.set_xticks((across + np.array([0, _WIDE])).ravel(), ["1", str(last)] * columns)
    labels = [f"{level:g}" for level in levels]
    axes.set_yticks((np.linspace(0, _TALL, 3) - down).ravel(), labels * rows)
    axes.set(xlim=(-0.02, columns - 0.05), ylim=(0.92 - rows, 0.9), xlabel="Round")
    axes.tick_params(labelsize=7, color=GREY)
    axes.spines[:].set_visible(False)
    figure.legend(loc="upper right", ncols=3)
    return figure


def _costs(moves: pd.DataFrame) -> list[str]:
    """For each panel, the cost in each block, where costs differ."""
    costs = moves.groupby(["panel", "block"])["cost"].agg(["min", "max"])
    if moves["cost"].nunique() == 1 or (costs["min"] < costs["max"]).any():
        return [""] * moves["panel"].nunique()
    return ["c = " + ", ".join(map("{:g}".format, own)) for _, own in costs["min"].groupby("panel")]


def _rows(
    moves: pd.DataFrame, titles: list[str], stretches: Sequence[Stretch], colours: dict[str, Any]
) -> Figure:
    last, ticks = stretches[-1].last, colours.pop("ticks")
    grid = moves.pivot(index=["panel", "line"], columns="round", values="action")
    grid = grid.reindex(columns=range(1, last + 1)).dropna(how="all")
    grid = grid.iloc[evenly(len(grid), MOST_ROWS)]
    height = float(np.clip(0.9 + 0.06 * len(grid), 2.2, 6))
    figure = new_figure(WIDTH, height, Margins(left=1.2, right=0.6))
    axes = figure.axes[0]
    image = axes.imshow(
        grid, aspect="auto", interpolation="nearest", **colours,
        extent=(0.5, last + 0.5, len(grid) - 0.5, -0.5),
    )  # fmt: skip
    label_bands(axes, pd.Series(titles)[grid.index.get_level_values("panel")], "white")
    round_axis(axes)
    mark_blocks(axes, stretches, over_colours=True)
    scale = figure.colorbar(image, fraction=0.05, pad=0.02)
    if ticks:
        scale.set_ticks(list(ticks), labels=list(ticks.values()))
    return figure


def _colours(lists: set[Actions], limits: tuple[float, float]) -> dict[str, Any]:
    """A colour for each of a few actions, and otherwise a scale from dark to light."""
    words: dict[float, set[str]] = {}
    for each in lists:
        for value, word in zip(
            each.values, each.labels or map("{:g}".format, each.values), strict=True
        ):
            words.setdefault(value, set()).add(word)
    is_few = all(each.values for each in lists) and 1 < len(words) <= len(COLOURS)
    if not is_few or (len(words) > 2 and all(each.ordered and not each.labels for each in lists)):
        return {"cmap": colormaps["viridis"], "vmin": limits[0], "vmax": limits[1], "ticks": {}}
    values = np.sort(list(words))
    middles = (values[1:] + values[:-1]) / 2
    edges = [2 * values[0] - middles[0], *middles, 2 * values[-1] - middles[-1]]
    return {
        "cmap": ListedColormap(COLOURS[: len(values)]),
        "norm": BoundaryNorm(edges, len(values)),
        "ticks": {value: "\n".join(sorted(w[:10] for w in own)) for value, own in words.items()},
    }
