"""Figures that compare costs. Each colour has its own marker, for colour-blind readers."""

from typing import NamedTuple

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.patheffects import withStroke
from scipy import special

from coordlab import analysis
from coordlab.analysis.effort import SIMILARNESS
from coordlab.output.figures import COLOURS, MARKERS, Margins, new_figure
from coordlab.report.drawing import GREY, LINES, WIDTH, evenly, round_axis
from coordlab.report.line_figures import draw_shares

_MOST_COSTS = len(LINES)
_MOST_DOTS = 150  # at each cost
# From dark to light, so that the order survives any colour vision and a grey print.
SHADES = ("#08306b", "#56B4E9", "#f5deb3", "#f4f4f4")


class Panel(NamedTuple):
    title: str
    samples: dict[str, pd.DataFrame]  # one row for each group
    published: pd.DataFrame | None


def by_cost(panels: list[Panel], limits: tuple[float, float] | None = None) -> Figure:
    """The axis spans `limits`, or else the groups' means. Intervals may be too wide to fit."""
    named = len(panels[0].samples) > 1 or panels[0].published is not None
    figure = new_figure(
        WIDTH,
        3.4,
        Margins(bottom=0.8 if named else 0.45, between=0.06),
        ncols=len(panels),
        sharey=True,
    )
    for axes, panel in zip(figure.axes, panels, strict=True):
        _by_cost(axes, panel)
    means = [groups["mean"] for panel in panels for groups in panel.samples.values()]
    means += [panel.published["mean_published"] for panel in panels if panel.published is not None]
    low, high = limits or pd.concat(means).agg(["min", "max"])
    padding = (0.04 if limits else 0.1) * ((high - low) or abs(high) or 1)
    figure.axes[0].set_ylim(low - padding, high + padding)
    handles, labels = figure.axes[0].get_legend_handles_labels()
    if named:
        figure.legend(handles, labels, loc="lower center", ncols=3)
    return figure


def _by_cost(axes: Axes, panel: Panel) -> None:
    groups = next(iter(panel.samples.values()))
    costs = pd.Index(np.sort(groups["cost"].unique()))
    for place, cost in enumerate(costs):
        means = np.sort(groups.loc[groups["cost"] == cost, "mean"])
        means = means[evenly(len(means), _MOST_DOTS)]
        spread = np.arange(len(means)) * 0.618 % 1  # an even scatter that is the same in every run
        alpha = 0.8 if len(means) < 40 else 0.35
        axes.scatter(place - 0.32 + 0.2 * spread, means, s=12, color=GREY, alpha=alpha, lw=0)
    for number, (label, sample) in enumerate(panel.samples.items()):
        table = analysis.by_cost(sample)
        margin = table["se"].astype(float) * special.stdtrit(table["groups"].astype(int) - 1, 0.975)
        axes.errorbar(
            costs.get_indexer(pd.Index(table["cost"])) + 0.13 * number, table["mean"], margin,
            fmt=MARKERS[number], color=COLOURS[number], capsize=2, markersize=5, label=label,
        )  # fmt: skip
    if panel.published is not None and len(paper := panel.published.query("cost in @costs")):
        axes.plot(
            costs.get_indexer(pd.Index(paper["cost"])) + 0.14 * len(panel.samples),
            paper["mean_published"], "D", color="black", mfc="none", ms=5, label="Myung and Romero",
        )  # fmt: skip
    named = evenly(len(costs), 8)
    axes.set_xticks(named, [f"{cost:g}" for cost in costs[named]])
    axes.set(title=panel.title, xlabel="Cost", xlim=(-0.6, len(costs) - 0.4))


def converged(groups: pd.DataFrame, length: int) -> Figure:
    rounds, lines = np.arange(1, length), {}
    for cost in _shown_costs(groups):
        ends = np.sort(groups.loc[groups["cost"] == cost, "mean"])
        shares = np.searchsorted(ends, rounds, "right") / len(ends)
        lines[f"Cost {cost:g}"] = pd.DataFrame({"round": rounds, "share": shares})
    return draw_shares("Share of groups converged", lines, "share")


def similarness(table: pd.DataFrame) -> Figure:
    costs = _shown_costs(table)
    figure = new_figure(
        WIDTH, 2.8, Margins(bottom=0.75, between=0.12), ncols=len(costs), sharey=True, sharex=True
    )
    for axes, cost in zip(figure.axes, costs, strict=True):
        shares = table[table["cost"] == cost].set_index("round")[list(SIMILARNESS)]
        shares = shares.reindex(range(1, shares.index.max() + 1)).fillna(0)
        edges, tops = np.arange(len(shares) + 1) + 0.5, shares.cumsum(axis=1)
        for name, shade in zip(SIMILARNESS, SHADES, strict=True):
            label = name.replace("_", " ").replace("same", "the same").capitalize()
            axes.stairs(
                tops[name], edges, baseline=tops[name] - shares[name], fill=True,
                facecolor=shade, edgecolor=GREY, linewidth=0.3, label=label,
            )  # fmt: skip
        axes.plot(
            *table.loc[table["cost"] == cost, ["round", "modal_share"]].to_numpy(float).T,
            color="black", lw=1.2, label="On the commonest effort",
            path_effects=[withStroke(linewidth=2.6, foreground="white")],
        )  # fmt: skip
        axes.set(title=f"Cost {cost:g}", ylim=(0, 1.02), xlim=(0.5, table["round"].max() + 0.5))
        round_axis(axes, 4 if len(costs) > 2 else 8)
    figure.axes[0].set_ylabel("Share")
    figure.legend(*axes.get_legend_handles_labels(), loc="lower center", ncols=5, fontsize=8)
    return figure


def _shown_costs(table: pd.DataFrame) -> list[float]:
    costs = np.sort(table["cost"].unique())
    return costs[evenly(len(costs), _MOST_COSTS)].tolist()
