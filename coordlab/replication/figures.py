"""The papers' figures, drawn from the studies' tables."""

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from coordlab.output.figures import COLOURS, MARKERS, new_figure
from coordlab.replication.goeree_holt import MIDPOINT
from coordlab.replication.group_size import PAIRS


def _lines(axes: Axes, table: pd.DataFrame, by: str, x: str, y: str, marked: bool = True) -> None:
    """A line for each value of `by`, in the band from the table's `low` to its `high`."""
    for index, (name, line) in enumerate(table.groupby(by, sort=False)):
        colour, marker = COLOURS[index], MARKERS[index] if marked else None
        axes.plot(line[x], line[y], color=colour, marker=marker, markersize=4, label=str(name))
        axes.fill_between(line[x], line["low"], line["high"], color=colour, alpha=0.2, lw=0)
    axes.set(xlabel=x, ylabel=y)


def _jittered(axes: Axes, table: pd.DataFrame, x: str, y: str, title: str) -> None:
    points = table[[x, y]].to_numpy()
    jitter = np.random.default_rng(0).normal(0, 0.015 * max(points.max(), 2), points.shape)
    across, up = (points + jitter).T
    axes.scatter(across, up, s=12, alpha=0.5, linewidths=0)
    axes.set(title=title, xlabel=x, ylabel=y, box_aspect=1)


def goeree_holt(table: pd.DataFrame) -> Figure:
    figure = new_figure()
    axes = figure.axes[0]
    for colour, (cost, rows) in zip(COLOURS, table.groupby("cost"), strict=False):
        axes.plot(rows["round"], rows["mean"], color=colour, lw=2.5, label=f"cost {cost}")
        axes.plot(rows["round"], rows.filter(like="session"), color=colour, lw=0.7)
        axes.fill_between(rows["round"], rows["5%"], rows["95%"], color=colour, alpha=0.12, lw=0)
    axes.axhline(MIDPOINT, color="grey", ls=":")
    axes.set(xlabel="round", ylabel="mean effort", ylim=(110, 170), xticks=[1, 5, 10, 15, 20])
    axes.legend(loc="lower left")
    return figure


def convergence_points(table: pd.DataFrame) -> Figure:
    figure = new_figure(8, 2.9, ncols=3, sharey=True)
    for axes, (learner, runs) in zip(
        figure.axes, table.groupby("learner", sort=False), strict=True
    ):
        for size, points in runs.groupby("group size")["point"]:
            axes.ecdf(points, label=f"{size} players")
        axes.set(title=learner, xlabel="convergence point", xlim=(0, 1))
    figure.axes[0].set_ylabel("share of runs at or below")
    figure.axes[0].legend()
    return figure


def group_size(table: pd.DataFrame) -> Figure:
    figure = new_figure()
    axes = figure.axes[0]
    _lines(axes, table, "learner", "group size", "convergence point")
    printed = [float(point) for point in PAIRS.values()]
    axes.scatter([2] * len(printed), printed, marker="x", color="black", zorder=3, label="paper")
    axes.set(ylim=(0, 1), xticks=table["group size"].unique())
    axes.legend()
    return figure


def battle_examples(table: pd.DataFrame) -> Figure:
    examples = table.groupby(["learner", "ending"], sort=False)
    figure = new_figure(8, 1.4 * examples.ngroups, nrows=examples.ngroups, sharex=True)
    for axes, (names, run) in zip(figure.axes, examples, strict=True):
        for seat, style in {"seat 1": "-", "seat 2": "--"}.items():
            axes.plot(run["round"], run[seat], style, lw=1, label=seat)
        axes.set(title=": ".join(map(str, names)), ylabel="action", ylim=(-0.05, 1.05))
    figure.axes[-1].set_xlabel("round")
    figure.legend(*figure.axes[0].get_legend_handles_labels(), loc="outside right center")
    return figure


def cost_sweep(table: pd.DataFrame) -> Figure:
    figure = new_figure(8, 3, ncols=2)
    for axes, (measure, rows) in zip(figure.axes, table.groupby("measure"), strict=True):
        _lines(axes, rows, "measure", "cost", "mean")
        axes.set_ylabel(str(measure))
    return figure


def payoff_by_horizon(table: pd.DataFrame) -> Figure:
    figure = new_figure()
    axes = figure.axes[0]
    for rounds, marker in zip((4, 10, 15, 25, 50), MARKERS, strict=False):
        rows = table[table["rounds"] == rounds]
        axes.plot(rows["cost"], rows["payoff"], marker=marker, ms=4, label=f"first {rounds} rounds")
    axes.set(xlabel="cost", ylabel="mean payoff")
    axes.legend()
    return figure


def rises(table: pd.DataFrame) -> Figure:
    designs = table.groupby("design", sort=False)
    figure = new_figure(9, 3.4, ncols=designs.ngroups)
    for axes, (design, rows) in zip(figure.axes, designs, strict=True):
        highest = rows["costs"].unique()[-3 if design == "simulated design" else -2 :]
        _lines(axes, rows[rows["costs"].isin(highest)], "costs", "rounds", "rise", marked=False)
        axes.axhline(0, color="grey", ls=":")
        axes.set(title=design, xlabel="horizon, in rounds", ylabel=None)
        axes.legend(loc="upper center", bbox_to_anchor=(0.5, -0.2), ncols=2, fontsize=8)
    figure.axes[0].set_ylabel("higher cost's payoff less lower's")
    return figure


def self_play_rewards(table: pd.DataFrame) -> Figure:
    figure = new_figure(9, 2.7, ncols=4, sharex=True, sharey=True)
    for axes, (name, games) in zip(figure.axes, table.groupby("learner", sort=False), strict=True):
        _jittered(axes, games, "seat 1", "seat 2", str(name))
    return figure


def alternator(table: pd.DataFrame) -> Figure:
    figure = new_figure()
    _lines(figure.axes[0], table, "learner", "memory", "rounds met")
    figure.axes[0].legend(loc="lower right")
    return figure


def priors(table: pd.DataFrame) -> Figure:
    figure = new_figure(7, 3)
    _lines(figure.axes[0], table, "learner", "prior weight", "alternates")
    figure.axes[0].set(xscale="log", ylabel="share of matches that alternate")
    weights = table["prior weight"].unique()
    figure.axes[0].set_xticks(weights, map(str, weights))
    figure.axes[0].legend()
    return figure


def recorded_games(table: pd.DataFrame) -> Figure:
    figure = new_figure(7, 3.6, ncols=2, sharex=True, sharey=True)
    for axes, (name, games) in zip(figure.axes, table.groupby("players", sort=False), strict=True):
        _jittered(axes, games, "reward", "partner's reward", str(name))
    return figure
